/*
 * Twins are swapped in and out just before a draw. Only there is it certain that binding again overwrites
 * no dynamic state that the application means to use (VUID-vkCmdDraw-None-08608).
 */
#include "layer/vulkan/sources/shaders/draws.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/command_buffer.h"
#include "layer/vulkan/sources/shaders/mailbox.h"
#include "layer/vulkan/sources/shaders/recorder.h"

/* Gives the handle to bind, or 0 if the right one is bound or must stay (VUID-vkCmdBindPipeline-None-02323).
 */
static uint64_t choose(const struct dm_recorder *recorder, struct dm_bound_twin *bound, bool is_measured)
{
    bool wants_twin = is_measured && bound->twin->instrumented;
    if (wants_twin == bound->is_instrumented || recorder->feeds_back)
        return 0;
    bound->is_instrumented = wants_twin;
    for (int stage = 0; wants_twin && stage < DM_SPIRV_STAGE_COUNT; stage++) {
        struct dm_tallies *tallies = bound->twin->tallies[stage];
        if (tallies && !tallies->was_bound)
            tallies->was_bound = true;
    }
    return wants_twin ? bound->twin->instrumented : bound->twin->original;
}

static void swap(struct dm_recorder *recorder, enum dm_bind_point point, bool is_measured)
{
    const struct dm_interposer *interposer = recorder->interposer;
    if (recorder->pipelines[point].twin) {
        uint64_t pipeline = choose(recorder, &recorder->pipelines[point], is_measured);
        if (pipeline)
            interposer->next.CmdBindPipeline(recorder->handle, (VkPipelineBindPoint)point,
                                             (VkPipeline)pipeline);
        return;
    }
    VkShaderStageFlagBits stages[DM_SPIRV_STAGE_COUNT];
    VkShaderEXT objects[DM_SPIRV_STAGE_COUNT];
    uint32_t count = 0;
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        struct dm_bound_twin *bound = &recorder->objects[stage];
        stages[count] = dm_vulkan_stages[stage];
        objects[count] =
            (VkShaderEXT)(bound->twin && dm_point_of(stage) == point ? choose(recorder, bound, is_measured)
                                                                     : 0);
        count += objects[count] != VK_NULL_HANDLE;
    }
    if (count)
        interposer->next.CmdBindShadersEXT(recorder->handle, count, stages, objects);
}

/* Notes what the segment misses. True if a shader will count. */
static bool account(const struct dm_recorder *recorder, const struct dm_bound_twin *bound)
{
    if (!bound->twin || !recorder->notes)
        return bound->is_instrumented;
    recorder->notes->missed_stages |=
        bound->twin->stages & ~(bound->is_instrumented ? bound->twin->counted_stages : 0);
    recorder->notes->late_test_draws += bound->is_instrumented && bound->twin->has_late_tests;
    if (DM_UNLIKELY(bound->twin->instrumented && !bound->is_instrumented))
        dm_warn("some shader counts are flagged partial: a range began while transform feedback was active");
    return bound->is_instrumented;
}

/* Of a bound compute shader. */
static bool reads_mailbox(const struct dm_recorder *recorder)
{
    const struct dm_twin *pipeline = recorder->pipelines[DM_POINT_COMPUTE].twin;
    return (pipeline ? pipeline : recorder->objects[DM_SPIRV_COMPUTE].twin)->reads_mailbox;
}

static void prepare_shaders(struct dm_recorder *recorder, enum dm_bind_point point)
{
    swap(recorder, point, recorder->notes);
    bool counts = account(recorder, &recorder->pipelines[point]);
    for (int stage = 0; !recorder->pipelines[point].twin && stage < DM_SPIRV_STAGE_COUNT; stage++)
        counts |= dm_point_of(stage) == point && account(recorder, &recorder->objects[stage]);
    VkDeviceAddress address = recorder->notes ? recorder->slot_address : recorder->discard_address;
    if (counts && point == DM_POINT_COMPUTE && reads_mailbox(recorder))
        dm_mailbox_post(recorder->interposer, recorder->handle, address);
    else if (counts && recorder->pushes.address != address)
        dm_push_address(recorder, address);
}

static void restore_pushes(struct dm_recorder *recorder, enum dm_bind_point point)
{
    if (DM_UNLIKELY(recorder->pushes.disturbed_points >> point & 1))
        dm_pushes_restore(recorder, point);
}

/* Generated commands name the shaders that must be bound, and may push constants of their own. */
static void prepare_originals(struct dm_recorder *recorder, VkShaderStageFlags stages)
{
    enum dm_bind_point point = dm_bind_point_of(stages);
    restore_pushes(recorder, point);
    if (point == DM_POINT_RAYS)
        return;
    struct dm_shader_notes *notes = recorder->notes;
    recorder->notes = NULL;
    prepare_shaders(recorder, point);
    recorder->notes = notes;
    recorder->pushes.address = 0;
}

static void note_uncounted_work(const struct dm_recorder *recorder)
{
    if (!recorder->notes)
        return;
    recorder->notes->missed_stages = DM_ALL_SHADER_STAGES;
    dm_warn("some shader counts are flagged partial: ray tracing, generated commands and vendors' own kinds "
            "of work run uncounted");
}

static void prepare(struct dm_recorder *recorder, enum dm_command_class class)
{
    if (class < DM_CLASS_TRACE_RAYS) {
        enum dm_bind_point point = class == DM_CLASS_DISPATCH ? DM_POINT_COMPUTE : DM_POINT_GRAPHICS;
        restore_pushes(recorder, point);
        prepare_shaders(recorder, point);
        return;
    }
    if (class == DM_CLASS_TRACE_RAYS) {
        restore_pushes(recorder, DM_POINT_RAYS);
    } else {
        prepare_originals(recorder, VK_SHADER_STAGE_COMPUTE_BIT);
        prepare_originals(recorder, VK_SHADER_STAGE_ALL_GRAPHICS);
    }
    note_uncounted_work(recorder);
}

static VKAPI_ATTR void VKAPI_CALL preprocess(VkCommandBuffer handle, const struct dm_generated_info *info,
                                             VkCommandBuffer state)
{
    struct dm_recorder *recorder = dm_recorder_of(state);
    prepare_originals(recorder, info->shaderStages);
    recorder->interposer->next.CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

static VKAPI_ATTR void VKAPI_CALL execute_generated(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                                    const struct dm_generated_info *info)
{
    struct dm_recorder *recorder = dm_recorder_of(handle);
    prepare_originals(recorder, info->shaderStages);
    note_uncounted_work(recorder);
    recorder->pushes.disturbed_points |=
        recorder->pushes.used_points & ~(1U << dm_bind_point_of(info->shaderStages));
    recorder->interposer->next.CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, info);
}

#define DM_PLAIN_COMMAND(name)
#define DM_COMMAND(name, class, parameters, arguments) \
    static inline VKAPI_ATTR void VKAPI_CALL hook_##name parameters \
    { \
        struct dm_recorder *recorder = dm_recorder_of(handle); \
        prepare(recorder, DM_CLASS_##class); \
        ((__typeof__(&hook_##name))recorder->interposer->next_commands[DM_COMMAND_##name]) arguments; \
    }
#include "layer/vulkan/generated/commands.inc"
#undef DM_COMMAND

static const struct dm_hook shading_commands[DM_COMMAND_COUNT] = {
#define DM_COMMAND(name, class, ...) \
    [DM_COMMAND_##name] = { \
        #name, DM_CLASS_##class <= DM_CLASS_OPAQUE ? (PFN_vkVoidFunction)hook_##name : NULL, false},
#include "layer/vulkan/generated/commands.inc"
#undef DM_COMMAND
};
#undef DM_PLAIN_COMMAND

void dm_shading_commands_load(struct dm_interposer *interposer)
{
    for (size_t i = 0; i < DM_COMMAND_COUNT; i++) {
        if (shading_commands[i].function)
            interposer->next_commands[i] =
                interposer->next.GetDeviceProcAddr(interposer->handle, shading_commands[i].name);
    }
}

PFN_vkVoidFunction dm_shading_command_hook(const char *name)
{
    for (size_t i = 0; i < DM_COMMAND_COUNT; i++) {
        if (shading_commands[i].function && !strcmp(shading_commands[i].name, name))
            return shading_commands[i].function;
    }
    return NULL;
}

/* Nothing can be bound until the feedback ends. Capture will open a range for each draw until then. */
static void swap_for_feedback(struct dm_recorder *recorder)
{
    if (recorder->notes || dm_command_buffer_of(recorder->handle)->is_captured)
        recorder->discard_address = dm_spare_slot_address(&recorder->interposer->hot_spots);
    else
        recorder->discard_address = 0;
    swap(recorder, DM_POINT_GRAPHICS, recorder->discard_address);
}

static const struct dm_interposer *set_feedback(VkCommandBuffer handle, bool is_active)
{
    struct dm_recorder *recorder = dm_recorder_of(handle);
    if (is_active)
        swap_for_feedback(recorder);
    recorder->feeds_back = is_active;
    return recorder->interposer;
}

static VKAPI_ATTR void VKAPI_CALL begin_feedback(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                                 const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    set_feedback(handle, true)->next.CmdBeginTransformFeedbackEXT(handle, first, count, buffers, offsets);
}

static VKAPI_ATTR void VKAPI_CALL end_feedback(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                               const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    set_feedback(handle, false)->next.CmdEndTransformFeedbackEXT(handle, first, count, buffers, offsets);
}

static VKAPI_ATTR void VKAPI_CALL begin_feedback2(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                                  const void *counters)
{
    set_feedback(handle, true)->next.CmdBeginTransformFeedback2EXT(handle, first, count, counters);
}

static VKAPI_ATTR void VKAPI_CALL end_feedback2(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                                const void *counters)
{
    set_feedback(handle, false)->next.CmdEndTransformFeedback2EXT(handle, first, count, counters);
}

const struct dm_hook dm_draw_hooks[] = {
    DM_NEWER_HOOK(CmdPreprocessGeneratedCommandsEXT, preprocess),
    DM_NEWER_HOOK(CmdExecuteGeneratedCommandsEXT, execute_generated),
    DM_HOOK(CmdBeginTransformFeedbackEXT, begin_feedback),
    DM_HOOK(CmdEndTransformFeedbackEXT, end_feedback),
    DM_NEWER_HOOK(CmdBeginTransformFeedback2EXT, begin_feedback2),
    DM_NEWER_HOOK(CmdEndTransformFeedback2EXT, end_feedback2),
    {0},
};
