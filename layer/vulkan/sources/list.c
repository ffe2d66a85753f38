#include "layer/vulkan/snapshot.h"

dm_snapshot_probe_function *const dm_snapshot_probes[] = {
    NULL,
};
