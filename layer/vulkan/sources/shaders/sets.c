#include "layer/vulkan/sources/shaders/sets.h"

#include "layer/vulkan/sources/shaders/bindings.h"

static uint32_t incompatible_below(const struct dm_sets *sets, const struct dm_layout *layout, uint32_t end)
{
    uint32_t found = 0;
    for (uint32_t set = 0; set < DM_MIN(end, DM_FOLLOWED_SETS); set++)
        found |= (uint32_t)(sets->items[set].compatibility != layout->sets[set].compatibility) << set;
    return found;
}

/* Binding one set again may disturb the higher ones in turn. */
static uint32_t disturbed_by_spare(const struct dm_sets *sets, const struct dm_layout *layout)
{
    uint32_t hit =
        sets->bound & (incompatible_below(sets, layout, layout->set_count) | ~0U << layout->set_count);
    return hit ? sets->bound & ~0U << __builtin_ctz(hit) : 0;
}

bool dm_sets_allow_spare(const struct dm_sets *sets, const struct dm_layout *layout)
{
    return !sets->uses_buffers && !(disturbed_by_spare(sets, layout) & sets->unrepeatable);
}

void dm_sets_bind_spare(struct dm_bindings *bindings, VkPipelineBindPoint point,
                        const struct dm_layout *layout, VkDescriptorSet spare, uint32_t offset)
{
    struct dm_sets *sets = &bindings->sets[point];
    sets->disturbed |= disturbed_by_spare(sets, layout) & ~sets->unrepeatable;
    bindings->counting->below.CmdBindDescriptorSets(bindings->handle, point, layout->spare, layout->set_count,
                                                    1, &spare, 1, &offset);
}

void dm_sets_restore(struct dm_bindings *bindings, VkPipelineBindPoint point)
{
    struct dm_sets *sets = &bindings->sets[point];
    for (; sets->disturbed; sets->disturbed &= sets->disturbed - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(sets->disturbed);
        const struct dm_bound_set *set = &sets->items[index];
        bindings->counting->below.CmdBindDescriptorSets(bindings->handle, point, set->layout, index, 1,
                                                        &set->handle, set->offset_count, set->offsets);
    }
}

/* Forgets what the application's own bind disturbs, by the rules of pipeline layout compatibility. */
static void note_set(struct dm_sets *sets, const struct dm_layout *layout, uint32_t index, bool is_repeatable)
{
    uint32_t bit = 1U << DM_MIN(index, DM_FOLLOWED_SETS);
    bool keeps_higher =
        index >= DM_FOLLOWED_SETS || sets->items[index].compatibility == layout->sets[index].compatibility;
    sets->bound &= ~incompatible_below(sets, layout, index) & (keeps_higher ? ~0U : bit - 1);
    for (uint32_t set = 0; set <= DM_MIN(index, DM_FOLLOWED_SETS - 1); set++)
        sets->items[set].compatibility = layout->sets[set].compatibility;
    sets->bound |= bit;
    sets->unrepeatable = is_repeatable ? sets->unrepeatable & ~bit : sets->unrepeatable | bit;
    sets->uses_buffers = false;
}

void dm_sets_note_bind(struct dm_bindings *bindings, uint32_t points, const struct dm_bind_sets_info *bind)
{
    const struct dm_layout *layout = dm_layout_of(bindings->counting, bind->layout);
    bindings->uses_heaps = false;
    for (VkPipelineBindPoint point = 0; layout && point <= VK_PIPELINE_BIND_POINT_COMPUTE; point++) {
        if (!(points >> point & 1))
            continue;
        struct dm_sets *sets = &bindings->sets[point];
        dm_sets_restore(bindings, point);
        for (uint32_t i = 0, first_offset = 0; i < bind->descriptorSetCount; i++) {
            uint32_t index = bind->firstSet + i;
            uint32_t offset_count = index < DM_FOLLOWED_SETS ? layout->sets[index].dynamic_offsets : 0;
            bool is_repeatable = index < DM_FOLLOWED_SETS && offset_count <= DM_FOLLOWED_OFFSETS &&
                                 first_offset + offset_count <= bind->dynamicOffsetCount &&
                                 bind->pDescriptorSets[i] && !layout->has_independent_sets;
            note_set(sets, layout, index, is_repeatable);
            if (is_repeatable) {
                struct dm_bound_set *set = &sets->items[index];
                set->layout = bind->layout;
                set->handle = bind->pDescriptorSets[i];
                for (set->offset_count = 0; set->offset_count < offset_count; set->offset_count++)
                    set->offsets[set->offset_count] = bind->pDynamicOffsets[first_offset + set->offset_count];
            }
            first_offset += offset_count;
        }
    }
}

struct dm_bindings *dm_sets_note_push(VkCommandBuffer handle, uint32_t points, VkPipelineLayout pushed,
                                      uint32_t index)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    const struct dm_layout *layout = dm_layout_of(bindings->counting, pushed);
    bindings->uses_heaps = false;
    for (VkPipelineBindPoint point = 0; layout && point <= VK_PIPELINE_BIND_POINT_COMPUTE; point++) {
        if (!(points >> point & 1))
            continue;
        struct dm_sets *sets = &bindings->sets[point];
        bool uses_buffers = sets->uses_buffers;
        dm_sets_restore(bindings, point);
        note_set(sets, layout, index, false);
        sets->uses_buffers = uses_buffers;
    }
    return bindings;
}

struct dm_bindings *dm_sets_note_buffers(VkCommandBuffer handle, uint32_t points)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    bindings->uses_heaps = false;
    for (int point = 0; point <= DM_POINT_COMPUTE; point++) {
        if (!(points >> point & 1))
            continue;
        dm_sets_clear(&bindings->sets[point]);
        bindings->sets[point].uses_buffers = true;
    }
    return bindings;
}

/* Heaps and their data undo all sets and push constants, and either would undo them. */
struct dm_bindings *dm_sets_note_heap(VkCommandBuffer handle)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    for (int point = 0; point <= DM_POINT_COMPUTE; point++)
        dm_sets_clear(&bindings->sets[point]);
    dm_pushes_clear(&bindings->pushes);
    bindings->uses_heaps = true;
    return bindings;
}
