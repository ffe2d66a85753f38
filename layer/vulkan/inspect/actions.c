#include "layer/vulkan/inspect/actions.h"

#include "layer/vulkan/inspect/bound_images.h"
#include "layer/vulkan/inspect/passes.h"
#include "layer/vulkan/inspect/reads.h"

enum {
    LARGEST_READ = 1 << 22
};

static void note_read(struct dm_recorder *recorder, enum dm_read_kind kind, struct dm_origin origin)
{
    struct dm_read read = {.key = {0, kind, recorder->notes->actions.count - 1}, .origin = origin};
    if (origin.size > LARGEST_READ)
        read.refusal = "they take more than 4 MiB";
    else if (dm_inspect_of(recorder->buffer->device)->has_unreadable_arguments)
        read.refusal = "their buffer cannot be copied from";
    if (origin.buffer)
        dm_reads_add(recorder, read);
}

static void note_action(struct dm_recorder *recorder, enum dm_command_class class)
{
    struct dm_notes *notes = recorder->notes;
    recorder->has_lost_action = recorder->has_lost_action || !DM_RESERVE_ONE(&notes->actions);
    if (recorder->has_lost_action)
        return;
    struct dm_action *action = &notes->actions.items[notes->actions.count++];
    *action = (struct dm_action){.class = class,
                                 .arguments = recorder->arguments,
                                 .state = recorder->state,
                                 .formats = dm_passes_formats(recorder)};
    for (unsigned stage = 0; stage < DM_STAGE_COUNT; stage++) {
        if ((stage == DM_COMPUTE_STAGE) == (class == DM_CLASS_DISPATCH))
            action->shaders[stage] = recorder->shaders[stage];
    }
    dm_bound_images_note(recorder, action);
    if (action->arguments.is_indirect)
        note_read(recorder, DM_READ_ARGUMENTS, recorder->indirect);
    if (action->arguments.is_counted)
        note_read(recorder, DM_READ_COUNT, recorder->count);
    recorder->arguments = (struct dm_arguments){0};
}

void dm_actions_command_coming(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    struct dm_recorder *recorder = dm_recorder_of(buffer);
    if (class != DM_CLASS_BARRIER && !buffer->is_in_render_pass) {
        recorder->notes->may_write = true;
        dm_reads_before_work(recorder);
        recorder->has_synchronised = false;
    }
    if (class == DM_CLASS_DRAW || class == DM_CLASS_MESH_DRAW || class == DM_CLASS_DISPATCH)
        note_action(recorder, class);
}

static const struct dm_inspect *expect(VkCommandBuffer handle, struct dm_arguments arguments)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    if (dm_recorder_of(buffer)->notes)
        dm_recorder_of(buffer)->arguments = arguments;
    return dm_inspect_of(buffer->device);
}

static const struct dm_inspect *expect_groups(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    return expect(handle, (struct dm_arguments){.layout = DM_ARGUMENTS_GROUPS, .words = {x, y, z}});
}

static const struct dm_inspect *expect_counted(VkCommandBuffer handle, enum dm_argument_layout layout,
                                               VkBuffer buffer, VkDeviceSize offset, uint32_t most,
                                               uint32_t stride, VkBuffer count, VkDeviceSize count_offset)
{
    struct dm_recorder *recorder = dm_recorder_of(dm_command_buffer_of(handle));
    if (recorder->notes) {
        uint64_t size = (uint64_t)(most - 1) * stride + dm_argument_words(layout) * sizeof(uint32_t);
        recorder->indirect =
            (struct dm_origin){.buffer = most ? buffer : VK_NULL_HANDLE, .offset = offset, .size = size};
        recorder->count =
            (struct dm_origin){.buffer = count, .offset = count_offset, .size = sizeof(uint32_t)};
    }
    return expect(handle, (struct dm_arguments){.layout = layout,
                                                .draw_count = most,
                                                .stride = stride,
                                                .is_indirect = true,
                                                .is_counted = count != VK_NULL_HANDLE});
}

static void draw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances, uint32_t first,
                 uint32_t first_instance)
{
    expect(handle, (struct dm_arguments){.layout = DM_ARGUMENTS_DRAW,
                                         .words = {vertices, instances, first, first_instance}})
        ->below.CmdDraw(handle, vertices, instances, first, first_instance);
}

static void draw_indexed(VkCommandBuffer handle, uint32_t indices, uint32_t instances, uint32_t first,
                         int32_t offset, uint32_t first_instance)
{
    expect(handle,
           (struct dm_arguments){.layout = DM_ARGUMENTS_INDEXED,
                                 .words = {indices, instances, first, (uint32_t)offset, first_instance}})
        ->below.CmdDrawIndexed(handle, indices, instances, first, offset, first_instance);
}

/* Both kinds of a multiple draw's entries begin alike. */
static const struct dm_inspect *expect_multiple(VkCommandBuffer handle, enum dm_argument_layout layout,
                                                uint32_t count, const void *draws, uint32_t stride,
                                                uint32_t instances)
{
    struct dm_arguments arguments = {
        .layout = layout, .words = {0, instances}, .draw_count = count, .is_multiple = true};
    for (size_t i = 0; i < count && dm_recorder_of(dm_command_buffer_of(handle))->notes; i++)
        arguments.words[0] += ((const VkMultiDrawInfoEXT *)((const char *)draws + i * stride))->vertexCount;
    return expect(handle, arguments);
}

static void draw_multiple(VkCommandBuffer handle, uint32_t count, const VkMultiDrawInfoEXT *draws,
                          uint32_t instances, uint32_t first_instance, uint32_t stride)
{
    expect_multiple(handle, DM_ARGUMENTS_DRAW, count, draws, stride, instances)
        ->below.CmdDrawMultiEXT(handle, count, draws, instances, first_instance, stride);
}

static void draw_multiple_indexed(VkCommandBuffer handle, uint32_t count,
                                  const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances,
                                  uint32_t first_instance, uint32_t stride, const int32_t *offset)
{
    expect_multiple(handle, DM_ARGUMENTS_INDEXED, count, draws, stride, instances)
        ->below.CmdDrawMultiIndexedEXT(handle, count, draws, instances, first_instance, stride, offset);
}

static void dispatch_indirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    expect_counted(handle, DM_ARGUMENTS_GROUPS, buffer, offset, 1, 0, VK_NULL_HANDLE, 0)
        ->below.CmdDispatchIndirect(handle, buffer, offset);
}

#define GROUPS(Name, unused) \
    static void hook_##Name(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z) \
    { \
        expect_groups(handle, x, y, z)->below.Name(handle, x, y, z); \
    }
#define BASED(Name, unused) \
    static void hook_##Name(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y, uint32_t base_z, \
                            uint32_t x, uint32_t y, uint32_t z) \
    { \
        expect_groups(handle, x, y, z)->below.Name(handle, base_x, base_y, base_z, x, y, z); \
    }
#define INDIRECT(Name, layout) \
    static void hook_##Name(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, uint32_t count, \
                            uint32_t stride) \
    { \
        expect_counted(handle, DM_ARGUMENTS_##layout, buffer, offset, count, stride, VK_NULL_HANDLE, 0) \
            ->below.Name(handle, buffer, offset, count, stride); \
    }
#define COUNTED(Name, layout) \
    static void hook_##Name(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkBuffer count, \
                            VkDeviceSize count_offset, uint32_t most, uint32_t stride) \
    { \
        expect_counted(handle, DM_ARGUMENTS_##layout, buffer, offset, most, stride, count, count_offset) \
            ->below.Name(handle, buffer, offset, count, count_offset, most, stride); \
    }

/* An alias has a hook of its own, ahead of the core name's, because records carry the name that was called.
 */
/* clang-format off */
#define ALIKE(GROUPS, BASED, INDIRECT, COUNTED) \
    GROUPS(CmdDispatch, ) GROUPS(CmdDrawMeshTasksEXT, ) BASED(CmdDispatchBaseKHR, ) BASED(CmdDispatchBase, ) \
    INDIRECT(CmdDrawIndirect, DRAW) INDIRECT(CmdDrawIndexedIndirect, INDEXED) \
    INDIRECT(CmdDrawMeshTasksIndirectEXT, GROUPS) COUNTED(CmdDrawMeshTasksIndirectCountEXT, GROUPS) \
    COUNTED(CmdDrawIndirectCountKHR, DRAW) COUNTED(CmdDrawIndirectCount, DRAW) \
    COUNTED(CmdDrawIndexedIndirectCountKHR, INDEXED) COUNTED(CmdDrawIndexedIndirectCount, INDEXED)
/* clang-format on */

ALIKE(GROUPS, BASED, INDIRECT, COUNTED)

#define HOOK(Name, unused) DM_HOOK(Name, hook_##Name),
const struct dm_hook dm_action_hooks[] = {
    DM_HOOK(CmdDraw, draw),
    DM_HOOK(CmdDrawIndexed, draw_indexed),
    DM_HOOK(CmdDrawMultiEXT, draw_multiple),
    DM_HOOK(CmdDrawMultiIndexedEXT, draw_multiple_indexed),
    DM_HOOK(CmdDispatchIndirect, dispatch_indirect),
    ALIKE(HOOK, HOOK, HOOK, HOOK){0},
};
