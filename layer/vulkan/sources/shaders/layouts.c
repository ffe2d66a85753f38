/* Every layout with room gets the same push range, so layouts that were compatible stay so. */
#include "layer/vulkan/sources/shaders/interposer.h"

bool dm_widen_ranges(const struct dm_interposer *interposer, uint32_t *count,
                     const VkPushConstantRange **ranges)
{
    for (uint32_t i = 0; i < *count; i++) {
        if ((*ranges)[i].offset + (*ranges)[i].size > dm_address_offset(interposer))
            return false;
    }
    *count = 1;
    *ranges = &interposer->range;
    return true;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_layout(VkDevice owner, const VkPipelineLayoutCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkPipelineLayout *handle)
{
    struct dm_interposer *interposer = dm_interposer_of(owner);
    VkPipelineLayoutCreateInfo widened = *info;
    bool has_room =
        dm_widen_ranges(interposer, &widened.pushConstantRangeCount, &widened.pPushConstantRanges);
    VkResult result = interposer->next.CreatePipelineLayout(owner, &widened, allocator, handle);
    if (result != VK_SUCCESS || !has_room || dm_map_insert(&interposer->roomy_layouts, DM_KEY(*handle), true))
        return result;
    interposer->next.DestroyPipelineLayout(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL destroy_layout(VkDevice owner, VkPipelineLayout handle,
                                                 const VkAllocationCallbacks *allocator)
{
    struct dm_interposer *interposer = dm_interposer_of(owner);
    dm_map_remove(&interposer->roomy_layouts, DM_KEY(handle));
    interposer->next.DestroyPipelineLayout(owner, handle, allocator);
}

const struct dm_hook dm_layout_hooks[] = {
    DM_HOOK(CreatePipelineLayout, create_layout),
    DM_HOOK(DestroyPipelineLayout, destroy_layout),
    {0},
};
