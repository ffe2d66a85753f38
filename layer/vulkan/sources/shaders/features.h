/* What instrumented shaders need of a device. */
#pragma once

#include "base/error.h"
#include "layer/vulkan/core/device_request.h"

bool dm_gpu_has_addresses(const struct dm_gpu *gpu);
void dm_shader_features_request(struct dm_device_request *request);
/* Whether a device that was created so can count. */
bool dm_shader_features_check(const VkDeviceCreateInfo *info, const struct dm_gpu *gpu,
                              struct dm_error *error);
