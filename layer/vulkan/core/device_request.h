/* The application's VkDeviceCreateInfo, as the features change it on its way down. */
#pragma once

#include "layer/vulkan/core/gpu.h"

struct dm_device_request {
    VkDeviceCreateInfo info;
    const VkDeviceCreateInfo *original;
    const struct dm_gpu *gpu;
    struct dm_arena arena; /* It records a failure of any change. */
};

void dm_device_request_add_extension(struct dm_device_request *request, const char *name);
/* Takes away an extension that only the layer has, and its structure of features. */
void dm_device_request_withhold(struct dm_device_request *request, const char *name,
                                VkStructureType features);

bool dm_enables_extension(const VkDeviceCreateInfo *info, const char *name);
bool dm_spans_several_gpus(const VkDeviceCreateInfo *info);
