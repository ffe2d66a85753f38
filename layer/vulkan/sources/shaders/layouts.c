/* Every layout with room gets the same push range, so layouts that were compatible stay so. */
#include "layer/vulkan/sources/shaders/state.h"

bool dm_widen_ranges(const struct dm_counting *counting, uint32_t *count, const VkPushConstantRange **ranges)
{
    for (uint32_t i = 0; i < *count; i++) {
        if ((*ranges)[i].offset + (*ranges)[i].size > dm_address_offset(counting))
            return false;
    }
    *count = 1;
    *ranges = &counting->range;
    return true;
}

static VkResult create_layout(VkDevice owner, const VkPipelineLayoutCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkPipelineLayout *handle)
{
    struct dm_counting *counting = dm_counting_of(dm_device_of(owner));
    VkPipelineLayoutCreateInfo widened = *info;
    bool has_room = dm_widen_ranges(counting, &widened.pushConstantRangeCount, &widened.pPushConstantRanges);
    VkResult result = dm_below_counting(counting)->CreatePipelineLayout(owner, &widened, allocator, handle);
    if (result != VK_SUCCESS || !has_room || dm_map_insert(&counting->roomy_layouts, DM_KEY(*handle), true))
        return result;
    dm_below_counting(counting)->DestroyPipelineLayout(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_layout(VkDevice owner, VkPipelineLayout handle, const VkAllocationCallbacks *allocator)
{
    struct dm_counting *counting = dm_counting_of(dm_device_of(owner));
    dm_map_remove(&counting->roomy_layouts, DM_KEY(handle));
    dm_below_counting(counting)->DestroyPipelineLayout(owner, handle, allocator);
}

const struct dm_hook dm_layout_hooks[] = {
    DM_HOOK(CreatePipelineLayout, create_layout),
    DM_HOOK(DestroyPipelineLayout, destroy_layout),
    {0},
};
