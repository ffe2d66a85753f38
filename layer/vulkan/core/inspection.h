/*
 * How the drawmeter command asks the layer for what the extension cannot carry. Chained to
 * VkPhysicalDeviceProperties2. Private: both ends come from one release.
 */
#pragma once

#include <vulkan/vulkan.h>

#include "metrics/catalog.h"

#define DM_EXPLICIT_LAYER_NAME "VK_LAYER_DRAWMETER_perf"
#define DM_IMPLICIT_LAYER_NAME "VK_LAYER_DRAWMETER_perf_implicit"
#define DM_STRUCTURE_TYPE_INSPECTION ((VkStructureType)0x7d4d0001)

struct dm_inspection {
    /* These four keep their place in every release. The callbacks run only if the versions are equal. */
    VkStructureType sType;
    void *pNext;
    const char *caller_version;
    const char *layer_version;

    VkResult result;
    void *context;
    void (*on_counter)(void *context, const struct dm_counter_info *info, const char *source);
    void (*on_finding)(void *context, const struct dm_finding *finding);
};
