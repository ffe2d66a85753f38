/* What the loader calls to find the layer's functions. */
#pragma once

#include "layer/vulkan/compat.h"

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL dm_get_instance_proc_addr(VkInstance handle, const char *name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL dm_get_device_proc_addr(VkDevice handle, const char *name);
