#include "layer/vulkan/snapshot.h"

dm_snapshot_probe_function dm_oa_snapshot_probe, dm_shaders_probe;

dm_snapshot_probe_function *const dm_snapshot_probes[] = {dm_oa_snapshot_probe, dm_shaders_probe, NULL};
