#include "metrics/source.h"

__attribute__((weak)) void dm_oa_probe(struct dm_probe *probe)
{
}

__attribute__((weak)) void dm_mali_probe(struct dm_probe *probe)
{
}

__attribute__((weak)) void dm_pmu_probe(struct dm_probe *probe)
{
}

__attribute__((weak)) void dm_cpu_probe(struct dm_probe *probe)
{
}

dm_probe_function *const dm_stream_probes[] = {dm_oa_probe, dm_mali_probe, dm_pmu_probe, dm_cpu_probe, NULL};
