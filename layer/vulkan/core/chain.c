#include "layer/vulkan/core/chain.h"

#include <vulkan/vk_layer.h>

#include "base/array.h"

struct aligned_probe {
    char before;
    uint64_t value;
};

static const struct known_structure {
    uint32_t type, size;
} known_structures[] = {
#define DM_STRUCTURE(type, name, wide, packed, padded) \
    {type, sizeof(void *) == 8 ? (wide) : offsetof(struct aligned_probe, value) == 4 ? (packed) : (padded)},
#include "layer/vulkan/core/generated/structures.inc"
#undef DM_STRUCTURE
};

static int compare_type(const void *key, const void *entry)
{
    uint32_t a = *(const uint32_t *)key, b = ((const struct known_structure *)entry)->type;
    return (a > b) - (a < b);
}

size_t dm_structure_size(VkStructureType type)
{
    if (type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
        return sizeof(VkLayerDeviceCreateInfo);
    uint32_t key = type;
    const struct known_structure *known =
        bsearch(&key, known_structures, DM_COUNT_OF(known_structures), sizeof(*known), compare_type);
    return known ? known->size : 0;
}

const void *dm_chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *node = chain;
    while (node && node->sType != type)
        node = node->pNext;
    return node;
}

/* Copies the nodes before the target. Gives the last copy, which is `anchor` if the target comes first. */
static VkBaseInStructure *copy_up_to(struct dm_arena *arena, VkBaseInStructure *anchor, VkStructureType type)
{
    if (!dm_chain_find(anchor->pNext, type))
        return NULL;
    VkBaseInStructure *last = anchor;
    while (last->pNext->sType != type) {
        size_t size = dm_structure_size(last->pNext->sType);
        VkBaseInStructure *copy = size ? dm_arena_copy(arena, last->pNext, size) : NULL;
        if (!copy)
            return NULL;
        last->pNext = copy;
        last = copy;
    }
    return last;
}

void *dm_chain_edit(struct dm_arena *arena, const void **head, VkStructureType type)
{
    VkBaseInStructure anchor = {.pNext = *head};
    VkBaseInStructure *last = copy_up_to(arena, &anchor, type);
    VkBaseInStructure *copy = last ? dm_arena_copy(arena, last->pNext, dm_structure_size(type)) : NULL;
    if (copy) {
        last->pNext = copy;
        *head = anchor.pNext;
    }
    return copy;
}

void dm_chain_remove(struct dm_arena *arena, const void **head, VkStructureType type)
{
    VkBaseInStructure anchor = {.pNext = *head};
    VkBaseInStructure *last = copy_up_to(arena, &anchor, type);
    if (last) {
        last->pNext = last->pNext->pNext;
        *head = anchor.pNext;
    }
}
