#include "layer/vulkan/sources/shaders/pushes.h"

#include <string.h>

#include "layer/vulkan/sources/shaders/bindings.h"

enum {
    WORD = sizeof(uint32_t),
    GRAPHICS_STAGES =
        VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT,
    RAY_STAGES = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                 VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                 VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR,
};

enum dm_bind_point dm_bind_point_of(VkShaderStageFlags stages)
{
    return stages & GRAPHICS_STAGES ? DM_POINT_GRAPHICS
           : stages & RAY_STAGES    ? DM_POINT_RAYS
                                    : DM_POINT_COMPUTE;
}

uint32_t dm_bind_points_of(VkShaderStageFlags stages)
{
    return (stages & GRAPHICS_STAGES ? 1U << DM_POINT_GRAPHICS : 0) |
           (stages & VK_SHADER_STAGE_COMPUTE_BIT ? 1U << DM_POINT_COMPUTE : 0) |
           (stages & RAY_STAGES ? 1U << DM_POINT_RAYS : 0);
}

void dm_pushes_clear(struct dm_pushes *pushes)
{
    pushes->address = 0;
    pushes->used_points = pushes->disturbed_points = 0;
    for (int point = 0; point < DM_POINT_COUNT; point++)
        pushes->copies[point].end = 0;
}

static void keep(struct dm_push_copy *copy, const struct dm_push_info *push, VkPipelineLayout layout)
{
    uint32_t first = push->offset / WORD, end = DM_MIN((push->offset + push->size) / WORD, DM_PUSH_WORDS);
    if (first >= end)
        return;
    for (uint32_t word = copy->end; word < first; word++)
        copy->stages[word] = 0;
    memcpy(&copy->values[first], push->pValues, (size_t)(end - first) * WORD);
    for (uint32_t word = first; word < end; word++) {
        copy->stages[word] = push->stageFlags;
        copy->layouts[word] = layout;
    }
    copy->end = DM_MAX(copy->end, end);
}

/* Notes a push of the application's, and widens its stages as its layout was. */
static void note_push(struct dm_bindings *bindings, struct dm_push_info *push)
{
    const struct dm_counting *counting = bindings->counting;
    struct dm_pushes *pushes = &bindings->pushes;
    uint32_t points = dm_bind_points_of(push->stageFlags);
    const struct dm_layout *layout = dm_layout_of(counting, push->layout);
    bool is_roomy = layout && layout->has_room;
    bindings->uses_heaps = false;
    if (is_roomy)
        push->stageFlags = counting->range.stageFlags;
    else
        pushes->address = 0;

    for (int point = 0; point < DM_POINT_COUNT; point++) {
        if (!(points >> point & 1))
            continue;
        struct dm_push_copy *copy = &pushes->copies[point];
        /* Layouts with and without room are never compatible, so the older values are void. */
        if (copy->end && (copy->layouts[copy->end - 1] == counting->layout) != is_roomy)
            copy->end = 0;
        keep(copy, push, is_roomy ? counting->layout : push->layout);
        if (!push->offset && push->size >= copy->end * WORD)
            pushes->disturbed_points &= ~(1U << point);
    }
    pushes->disturbed_points |= pushes->used_points & ~points;
    pushes->used_points |= points;
}

void dm_pushes_restore(struct dm_bindings *bindings, enum dm_bind_point point)
{
    struct dm_pushes *pushes = &bindings->pushes;
    const struct dm_push_copy *copy = &pushes->copies[point];
    for (uint32_t first = 0, end; first < copy->end; first = end) {
        end = first + 1;
        if (!copy->stages[first])
            continue;
        while (end < copy->end && copy->stages[end] == copy->stages[first] &&
               copy->layouts[end] == copy->layouts[first])
            end++;
        bindings->counting->device->next.CmdPushConstants(bindings->handle, copy->layouts[first],
                                                          copy->stages[first], first * WORD,
                                                          (end - first) * WORD, &copy->values[first]);
        if (copy->layouts[first] != bindings->counting->layout)
            pushes->address = 0;
    }
    pushes->disturbed_points = pushes->used_points & ~(1U << point);
}

void dm_push_address(struct dm_bindings *bindings, VkDeviceAddress address)
{
    const struct dm_counting *counting = bindings->counting;
    struct dm_pushes *pushes = &bindings->pushes;
    counting->device->next.CmdPushConstants(bindings->handle, counting->layout, counting->range.stageFlags,
                                            dm_address_offset(counting), sizeof(address), &address);
    pushes->address = address;
    for (int point = 0; point < DM_POINT_COUNT; point++) {
        const struct dm_push_copy *copy = &pushes->copies[point];
        if (copy->end && copy->layouts[copy->end - 1] != counting->layout)
            pushes->disturbed_points |= 1U << point;
    }
}

static void push_constants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
                           uint32_t offset, uint32_t size, const void *values)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    struct dm_push_info push = {
        .layout = layout, .stageFlags = stages, .offset = offset, .size = size, .pValues = values};
    note_push(bindings, &push);
    dm_below_counting(bindings->counting)
        ->CmdPushConstants(handle, layout, push.stageFlags, offset, size, values);
}

static void push_constants2(VkCommandBuffer handle, const struct dm_push_info *info)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    struct dm_push_info push = *info;
    note_push(bindings, &push);
    dm_below_counting(bindings->counting)->CmdPushConstants2(handle, &push);
}

const struct dm_hook dm_push_hooks[] = {
    DM_HOOK(CmdPushConstants, push_constants),
    DM_NEWER_HOOK(CmdPushConstants2, push_constants2),
    {0},
};
