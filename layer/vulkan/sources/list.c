#include "layer/vulkan/snapshot.h"

__attribute__((weak)) void dm_oa_snapshot_probe(struct dm_gpu *gpu)
{
}

__attribute__((weak)) void dm_shaders_probe(struct dm_gpu *gpu)
{
}

dm_snapshot_probe_function *const dm_snapshot_probes[] = {dm_oa_snapshot_probe, dm_shaders_probe, NULL};
