/* The stream sources of metrics/sources/, for a GPU whose timestamps can be placed on their clock, or that
 * has none. */
#include "layer/vulkan/core/device_request.h"

static VkResult probe(struct dm_gpu *gpu)
{
    for (dm_probe_function *const *run = dm_stream_probes;
         (gpu->can_calibrate || gpu->lacks_timestamps) && *run; run++)
        (*run)(&gpu->probe);
    return VK_SUCCESS;
}

static VkResult request_clocks(struct dm_device_request *request)
{
    for (uint32_t i = 0; i < request->gpu->probe.source_count; i++) {
        if (request->gpu->can_calibrate && request->gpu->probe.sources[i]->ops->start)
            dm_device_request_add_extension(request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
    }
    return VK_SUCCESS;
}

struct dm_feature dm_streams_feature = {.probe = probe, .request = request_clocks};
