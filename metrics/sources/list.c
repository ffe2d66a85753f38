#include "metrics/source.h"

dm_probe_function dm_oa_probe, dm_mali_probe, dm_pmu_probe, dm_cpu_probe, dm_sensors_probe;

dm_probe_function *const dm_stream_probes[] = {dm_oa_probe,  dm_mali_probe,    dm_pmu_probe,
                                               dm_cpu_probe, dm_sensors_probe, NULL};
