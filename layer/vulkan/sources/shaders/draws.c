/*
 * Twins are swapped in and out just before a draw. Only there is it certain that binding again overwrites
 * no dynamic state that the application means to use (VUID-vkCmdDraw-None-08608).
 */
#include "layer/vulkan/sources/shaders/draws.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/command_buffer.h"

static const struct dm_twin unknown = {.stages = DM_ALL_SHADER_STAGES};

static const struct dm_twin *twin_of(const struct dm_map *map, uint64_t handle)
{
    const struct dm_twin *twin = dm_map_pointer(map, handle);
    return twin || !handle ? twin : &unknown;
}

static enum dm_bind_point point_of(enum dm_spirv_stage stage)
{
    return stage == DM_SPIRV_COMPUTE ? DM_POINT_COMPUTE : DM_POINT_GRAPHICS;
}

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
            (VkShaderEXT)(bound->twin && point_of(stage) == point ? choose(recorder, bound, is_measured) : 0);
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

static void prepare_shaders(struct dm_recorder *recorder, enum dm_bind_point point)
{
    swap(recorder, point, recorder->notes);
    bool counts = account(recorder, &recorder->pipelines[point]);
    for (int stage = 0; !recorder->pipelines[point].twin && stage < DM_SPIRV_STAGE_COUNT; stage++)
        counts |= point_of(stage) == point && account(recorder, &recorder->objects[stage]);
    VkDeviceAddress address = recorder->notes ? recorder->slot_address : recorder->discard_address;
    if (counts && recorder->pushes.address != address)
        dm_push_address(recorder, address);
}

static void prepare(struct dm_recorder *recorder, enum dm_command_class class)
{
    enum dm_bind_point point = class == DM_CLASS_DISPATCH     ? DM_POINT_COMPUTE
                               : class == DM_CLASS_TRACE_RAYS ? DM_POINT_RAYS
                                                              : DM_POINT_GRAPHICS;
    if (recorder->pushes.disturbed_points >> point & 1)
        dm_pushes_restore(recorder, point);
    if (class < DM_CLASS_TRACE_RAYS) {
        prepare_shaders(recorder, point);
        return;
    }
    /* Some of these run a bound shader, which must then be the original. */
    struct dm_shader_notes *notes = recorder->notes;
    recorder->notes = NULL;
    if (class == DM_CLASS_OPAQUE) {
        prepare_shaders(recorder, DM_POINT_GRAPHICS);
        prepare_shaders(recorder, DM_POINT_COMPUTE);
    }
    recorder->notes = notes;
    if (notes) {
        notes->missed_stages = DM_ALL_SHADER_STAGES;
        dm_warn("some shader counts are flagged partial: ray tracing and vendors' own kinds of work run "
                "uncounted");
    }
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

static void forget_bindings(struct dm_recorder *recorder)
{
    memset(recorder->pipelines, 0, sizeof(recorder->pipelines));
    memset(recorder->objects, 0, sizeof(recorder->objects));
    dm_pushes_clear(&recorder->pushes);
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer handle,
                                                   const VkCommandBufferBeginInfo *info)
{
    struct dm_interposer *interposer = dm_interposer_of(handle);
    struct dm_recorder *recorder = dm_recorder_of(handle);
    if (!recorder) {
        recorder = malloc(sizeof(*recorder));
        if (!recorder ||
            !dm_map_insert(&interposer->recorders, DM_POINTER_KEY(handle), (uintptr_t)recorder)) {
            free(recorder);
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    recorder->interposer = interposer;
    recorder->handle = handle;
    recorder->notes = NULL;
    recorder->discard_address = 0;
    recorder->feeds_back = false;
    forget_bindings(recorder);
    VkResult result = interposer->next.BeginCommandBuffer(handle, info);
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    if (interposer->placeholder && result == VK_SUCCESS && buffer && !buffer->is_secondary)
        interposer->next.CmdBindPipeline(handle, VK_PIPELINE_BIND_POINT_GRAPHICS, interposer->placeholder);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer handle)
{
    struct dm_interposer *interposer = dm_interposer_of(handle);
    free((void *)dm_map_remove(&interposer->recorders, DM_POINTER_KEY(handle)));
    return interposer->next.EndCommandBuffer(handle);
}

static VKAPI_ATTR void VKAPI_CALL execute_commands(VkCommandBuffer handle, uint32_t count,
                                                   const VkCommandBuffer *secondaries)
{
    struct dm_recorder *recorder = dm_recorder_of(handle);
    forget_bindings(recorder);
    recorder->interposer->next.CmdExecuteCommands(handle, count, secondaries);
}

static VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                VkPipeline pipeline)
{
    struct dm_recorder *recorder = dm_recorder_of(handle);
    recorder->interposer->next.CmdBindPipeline(handle, point, pipeline);
    if (point > VK_PIPELINE_BIND_POINT_COMPUTE)
        return;
    recorder->pipelines[point] =
        (struct dm_bound_twin){twin_of(&recorder->interposer->pipelines, DM_KEY(pipeline)), false};
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        if (point_of(stage) == (enum dm_bind_point)point)
            recorder->objects[stage] = (struct dm_bound_twin){0};
    }
    /* Under multiview each subpass starts with no push constants, and with a bind. */
    recorder->pushes.address = 0;
}

static VKAPI_ATTR void VKAPI_CALL bind_objects(VkCommandBuffer handle, uint32_t count,
                                               const VkShaderStageFlagBits *stages,
                                               const VkShaderEXT *objects)
{
    struct dm_recorder *recorder = dm_recorder_of(handle);
    recorder->interposer->next.CmdBindShadersEXT(handle, count, stages, objects);
    for (uint32_t i = 0; i < count; i++) {
        enum dm_spirv_stage stage = dm_spirv_stage_of(stages[i]);
        if (stage == DM_SPIRV_STAGE_COUNT)
            continue;
        recorder->objects[stage] = (struct dm_bound_twin){
            twin_of(&recorder->interposer->objects, objects ? DM_KEY(objects[i]) : 0), false};
        recorder->pipelines[point_of(stage)] = (struct dm_bound_twin){0};
    }
    recorder->pushes.address = 0;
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
    DM_HOOK(BeginCommandBuffer, begin_buffer),
    DM_HOOK(EndCommandBuffer, end_buffer),
    DM_HOOK(CmdExecuteCommands, execute_commands),
    DM_HOOK(CmdBindPipeline, bind_pipeline),
    DM_HOOK(CmdBindShadersEXT, bind_objects),
    DM_HOOK(CmdBeginTransformFeedbackEXT, begin_feedback),
    DM_HOOK(CmdEndTransformFeedbackEXT, end_feedback),
    DM_NEWER_HOOK(CmdBeginTransformFeedback2EXT, begin_feedback2),
    DM_NEWER_HOOK(CmdEndTransformFeedback2EXT, end_feedback2),
    {0},
};
