/*
 * The application's descriptor sets at one bind point. Binding the spare set replaces or disturbs those that
 * were bound for other layouts, so they are bound again before anything could tell.
 */
#pragma once

#include "layer/vulkan/sources/shaders/layouts.h"

enum {
    DM_FOLLOWED_OFFSETS = 12
};

struct dm_bound_set {
    uint64_t compatibility; /* As in dm_layout. Also of an unbound set, below a bound one. */
    VkPipelineLayout layout;
    VkDescriptorSet handle;
    uint32_t offset_count, offsets[DM_FOLLOWED_OFFSETS];
};

struct dm_sets {
    /* A bit for each set. One more stands for all that are not followed. */
    uint32_t bound, disturbed;
    uint32_t unrepeatable; /* Such as pushed descriptors, of which no copy is kept. */
    bool uses_buffers;     /* Binding any set would undo the descriptor buffers' offsets. */
    struct dm_bound_set items[DM_FOLLOWED_SETS];
};

/* VkBindDescriptorSetsInfo */
struct dm_bind_sets_info {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t firstSet, descriptorSetCount;
    const VkDescriptorSet *pDescriptorSets;
    uint32_t dynamicOffsetCount;
    const uint32_t *pDynamicOffsets;
};

struct dm_bindings;

static inline void dm_sets_clear(struct dm_sets *sets)
{
    sets->bound = sets->disturbed = sets->unrepeatable = 0;
    sets->uses_buffers = false;
}

/* Whether all that the layout's spare set would disturb can be bound again. */
bool dm_sets_allow_spare(const struct dm_sets *sets, const struct dm_layout *layout);
void dm_sets_bind_spare(struct dm_bindings *bindings, VkPipelineBindPoint point,
                        const struct dm_layout *layout, VkDescriptorSet spare, uint32_t offset);
void dm_sets_restore(struct dm_bindings *bindings, VkPipelineBindPoint point);

/* What the application is about to do. `points` has a bit for each bind point. */
void dm_sets_note_bind(struct dm_bindings *bindings, uint32_t points, const struct dm_bind_sets_info *bind);
struct dm_bindings *dm_sets_note_push(VkCommandBuffer handle, uint32_t points, VkPipelineLayout pushed,
                                      uint32_t index);
struct dm_bindings *dm_sets_note_buffers(VkCommandBuffer handle, uint32_t points);
struct dm_bindings *dm_sets_note_heap(VkCommandBuffer handle);
