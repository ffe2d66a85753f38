#include "layer/vulkan/core/device_request.h"

#include <string.h>

#include "layer/vulkan/core/chain.h"

static void change_extensions(struct dm_device_request *request, const char *name, bool is_wanted)
{
    VkDeviceCreateInfo *info = &request->info;
    const char **names = dm_arena_alloc(&request->arena, (info->enabledExtensionCount + 1) * sizeof(*names));
    if (!names)
        return;
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], name) != 0)
            names[count++] = info->ppEnabledExtensionNames[i];
    }
    if (is_wanted)
        names[count++] = name;
    info->ppEnabledExtensionNames = names;
    info->enabledExtensionCount = count;
}

void dm_device_request_add_extension(struct dm_device_request *request, const char *name)
{
    change_extensions(request, name, true);
}

bool dm_spans_several_gpus(const VkDeviceCreateInfo *info)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    return group && group->physicalDeviceCount > 1;
}

void dm_device_request_withhold(struct dm_device_request *request, const char *name, VkStructureType features)
{
    change_extensions(request, name, false);
    dm_chain_remove(&request->arena, &request->info.pNext, features);
}

bool dm_enables_extension(const VkDeviceCreateInfo *info, const char *name)
{
    return dm_names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount, name);
}

/* They go in pEnabledFeatures or in the chain, never both (VUID-VkDeviceCreateInfo-pNext-00373). */
VkPhysicalDeviceFeatures *dm_device_request_features(struct dm_device_request *request)
{
    VkDeviceCreateInfo *info = &request->info;
    if (dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
        VkPhysicalDeviceFeatures2 *chained =
            dm_chain_edit(&request->arena, &info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
        return chained ? &chained->features : NULL;
    }
    VkPhysicalDeviceFeatures *features = dm_arena_alloc(&request->arena, sizeof(*features));
    if (features && info->pEnabledFeatures)
        *features = *info->pEnabledFeatures;
    info->pEnabledFeatures = features;
    return features;
}

bool dm_feature_is_on(const void *chain, VkStructureType type, size_t offset)
{
    const char *structure = dm_chain_find(chain, type);
    return structure && *(const VkBool32 *)(structure + offset);
}

void dm_device_request_enable(struct dm_device_request *request, size_t core_offset, VkStructureType type,
                              size_t offset)
{
    const void **chain = &request->info.pNext;
    if (dm_chain_find(*chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
        type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
        offset = core_offset;
    }
    VkBaseInStructure *structure = NULL;
    if (dm_chain_find(*chain, type)) {
        structure = dm_chain_edit(&request->arena, chain, type);
    } else if ((structure = dm_arena_alloc(&request->arena, dm_structure_size(type)))) {
        *structure = (VkBaseInStructure){type, *chain};
        *chain = structure;
    }
    if (structure)
        *(VkBool32 *)((char *)structure + offset) = VK_TRUE;
}
