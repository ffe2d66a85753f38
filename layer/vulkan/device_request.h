/* The application's VkDeviceCreateInfo as it goes down: without our extension, with what measuring needs. */
#pragma once

#include "layer/vulkan/gpu.h"

struct dm_device_request {
    VkDeviceCreateInfo info;
    const VkDeviceCreateInfo *original;
    struct dm_arena arena;
    uint32_t disabled_inputs; /* DM_INPUT and DM_CHANNEL bits that this device cannot measure. */
    bool imports_memory;
    bool has_mesh_queries;
    bool has_timeline_semaphores;
    bool has_host_query_reset; /* Set only where capture needs it. */
};

/* The caller finishes the arena, whatever the result. */
VkResult dm_device_request_init(struct dm_device_request *request, const struct dm_gpu *gpu,
                                const VkDeviceCreateInfo *info);
bool dm_spans_several_gpus(const VkDeviceCreateInfo *info);
/* The arena records a failure. */
void dm_device_request_add_extension(struct dm_device_request *request, const char *name);
/* For a device without the extension. Our feature structure still goes, since some drivers refuse it. */
void dm_device_request_init_unused(struct dm_device_request *request, const VkDeviceCreateInfo *info);
