/*
 * Twins are swapped in and out just before a draw. Only there is it certain that binding again overwrites
 * no dynamic state that the application means to use (VUID-vkCmdDraw-None-08608).
 */
#include "layer/vulkan/sources/shaders/draws.h"

#include "base/log.h"
#include "layer/vulkan/measure/meter.h"
#include "layer/vulkan/sources/shaders/alternation.h"
#include "layer/vulkan/sources/shaders/footprints.h"
#include "layer/vulkan/sources/shaders/gaps.h"
#include "layer/vulkan/sources/shaders/mailbox.h"
#include "layer/vulkan/sources/shaders/tickets.h"

/* Gives the handle to bind, or 0 if the right one is bound or must stay (VUID-vkCmdBindPipeline-None-02323).
 */
static uint64_t choose(const struct dm_bindings *bindings, struct dm_bound_twin *bound, bool is_measured)
{
    bool wants_twin = is_measured && bound->twin->instrumented;
    if (wants_twin == bound->is_instrumented || bindings->feeds_back)
        return 0;
    bound->is_instrumented = wants_twin;
    for (int stage = 0; wants_twin && stage < DM_SPIRV_STAGE_COUNT; stage++) {
        struct dm_tallies *tallies = bound->twin->tallies[stage];
        if (tallies && !tallies->was_bound)
            tallies->was_bound = true;
    }
    return wants_twin ? bound->twin->instrumented : bound->twin->original;
}

static void swap(struct dm_bindings *bindings, enum dm_bind_point point, bool is_measured)
{
    const struct dm_counting *counting = bindings->counting;
    if (bindings->pipelines[point].twin) {
        uint64_t pipeline = choose(bindings, &bindings->pipelines[point], is_measured);
        if (pipeline)
            counting->device->next.CmdBindPipeline(bindings->handle, (VkPipelineBindPoint)point,
                                                   (VkPipeline)pipeline);
        return;
    }
    VkShaderStageFlagBits stages[DM_SPIRV_STAGE_COUNT];
    VkShaderEXT objects[DM_SPIRV_STAGE_COUNT];
    uint32_t count = 0;
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        struct dm_bound_twin *bound = &bindings->objects[stage];
        stages[count] = dm_vulkan_stages[stage];
        objects[count] =
            (VkShaderEXT)(bound->twin && dm_point_of(stage) == point ? choose(bindings, bound, is_measured)
                                                                     : 0);
        count += objects[count] != VK_NULL_HANDLE;
    }
    if (count)
        counting->device->next.CmdBindShadersEXT(bindings->handle, count, stages, objects);
}

static void note_missed(const struct dm_bindings *bindings, enum dm_bind_point point,
                        const struct dm_bound_twin *bound, uint32_t missed, const char *obstacle)
{
    const struct dm_twin *twin = bound->twin;
    bindings->notes->missed_stages |= missed;
    if (missed & twin->counted_stages) {
        dm_warn("a shader runs uncounted: %s", obstacle);
        dm_note_uncounted(bindings, point, missed & twin->counted_stages,
                          dm_reason(bindings->counting, obstacle));
    }
    for (uint32_t left = missed & ~twin->counted_stages, alike; left; left &= ~alike) {
        enum dm_spirv_stage first = __builtin_ctz(left);
        alike = 0;
        for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++)
            alike |= (uint32_t)(twin->reasons[stage] == twin->reasons[first]) << stage;
        dm_note_uncounted(bindings, point, left & alike, dm_twin_reason(bindings->counting, twin, first));
    }
}

/* Notes what the segment misses. True if an instrumented shader will run. */
static bool account(const struct dm_bindings *bindings, enum dm_bind_point point,
                    const struct dm_bound_twin *bound, const char *obstacle)
{
    if (!bound->twin || !bindings->notes)
        return bound->is_instrumented;
    uint32_t missed = bound->twin->stages & ~(bound->is_instrumented ? bound->twin->counted_stages : 0);
    if (DM_UNLIKELY(missed))
        note_missed(bindings, point, bound, missed, obstacle);
    bindings->notes->late_test_draws += bound->is_instrumented && bound->twin->has_late_tests;
    return bound->is_instrumented;
}

/* Why the bound shaders cannot be told an address here, or NULL. */
static const char *find_obstacle(const struct dm_bindings *bindings, enum dm_bind_point point)
{
    const struct dm_twin *pipeline = bindings->pipelines[point].twin;
    if (DM_UNLIKELY(bindings->uses_heaps) && !(pipeline && pipeline->reads_mailbox))
        return DM_HEAP_OBSTACLE;
    if (pipeline && pipeline->spare && !dm_sets_allow_spare(&bindings->sets[point], pipeline->spare))
        return "its layout fills the push constants, and another layout's descriptors are in the way";
    return NULL;
}

/* Tells the instrumented shaders where to count. Gives their ticket, if they have one. */
static struct dm_ticket hand_over(struct dm_bindings *bindings, enum dm_bind_point point,
                                  VkDeviceAddress slot)
{
    struct dm_counting *counting = bindings->counting;
    const struct dm_twin *pipeline = bindings->pipelines[point].twin;
    const struct dm_layout *spare = pipeline ? pipeline->spare : NULL;
    bool expects_ticket = point == DM_POINT_GRAPHICS && counting->purpose != DM_SPIRV_COUNTS;
    struct dm_ticket ticket = {0};
    if (spare || expects_ticket) {
        struct dm_command_buffer *buffer = dm_command_buffer_of(bindings->handle);
        ticket = dm_ticket_take(counting, dm_meter_recording(dm_meter_of(buffer)), slot, expects_ticket);
        buffer->ran_out_of_memory |= !ticket.slab;
        if (!ticket.slab)
            return ticket;
    }
    VkDeviceAddress address = expects_ticket ? dm_ticket_address(ticket) : slot;
    if (spare)
        dm_sets_bind_spare(bindings, (VkPipelineBindPoint)point, spare, ticket.slab->set,
                           (uint32_t)ticket.offset);
    else if (point == DM_POINT_COMPUTE && dm_bound_for(bindings, DM_SPIRV_COMPUTE)->twin->reads_mailbox)
        dm_mailbox_post(counting, bindings->handle, address);
    else if (bindings->pushes.address != address)
        dm_push_address(bindings, address);
    return ticket;
}

/* What became of a draw's or a dispatch's shaders. */
struct preparation {
    struct dm_ticket ticket;
    const char *obstacle; /* What kept a twin from being bound, if one was. */
};

static struct preparation prepare_shaders(struct dm_bindings *bindings, enum dm_bind_point point,
                                          bool is_measured)
{
    const char *obstacle = is_measured ? find_obstacle(bindings, point) : NULL;
    swap(bindings, point, is_measured && !obstacle);
    if (!obstacle)
        obstacle = "transform feedback was active when its measuring began";
    bool is_instrumented = account(bindings, point, &bindings->pipelines[point], obstacle);
    for (int stage = 0; !bindings->pipelines[point].twin && stage < DM_SPIRV_STAGE_COUNT; stage++)
        is_instrumented |=
            dm_point_of(stage) == point && account(bindings, point, &bindings->objects[stage], obstacle);
    struct preparation done = {.obstacle = obstacle};
    if (is_instrumented)
        done.ticket =
            hand_over(bindings, point, bindings->notes ? bindings->slot_address : bindings->discard_address);
    return done;
}

/* False when a twin could not run here without a range. One that only marks footprints needs no slot. */
static bool provide_discard_slot(struct dm_bindings *bindings)
{
    if (bindings->counting->purpose == DM_SPIRV_FOOTPRINTS)
        return true;
    if (!bindings->discard_address)
        bindings->discard_address = dm_spare_slot_address(&bindings->counting->tallies);
    return bindings->discard_address;
}

static struct dm_noted_action describe_draw(const struct dm_command_buffer *buffer, struct preparation done)
{
    const struct dm_bindings *bindings = dm_bindings_in(buffer);
    const struct dm_bound_twin *bound = dm_bound_for(bindings, DM_SPIRV_FRAGMENT);
    const struct dm_twin *twin = bound->twin;
    struct dm_noted_action action = {.is_draw = true};
    if (!twin || !(twin->stages >> DM_SPIRV_FRAGMENT & 1)) {
        action.reason = dm_reason(bindings->counting, "it has no fragment shader");
    } else if (!(twin->counted_stages >> DM_SPIRV_FRAGMENT & 1)) {
        action.reason = dm_twin_reason(bindings->counting, twin, DM_SPIRV_FRAGMENT);
    } else if (!bound->is_instrumented || !done.ticket.slab) {
        action.reason = dm_reason(bindings->counting, done.obstacle);
    } else {
        action.ticket = done.ticket;
        action.caveat = buffer->target.views > 1 ? "all views are added up"
                        : twin->has_late_tests   ? "hidden fragments may be included"
                                                 : NULL;
    }
    return action;
}

static bool after_original(struct dm_command_buffer *buffer)
{
    dm_condition_end(dm_bindings_in(buffer));
    buffer->repeats = NULL;
    return false;
}

static bool after_twin(struct dm_command_buffer *buffer)
{
    struct dm_bindings *bindings = dm_bindings_in(buffer);
    dm_condition_end(bindings);
    swap(bindings, DM_POINT_GRAPHICS, false);
    dm_condition_begin(bindings, bindings->alternating, false);
    buffer->repeats = after_original;
    return true;
}

/* With the twin bound. False when the draw has to use it in every frame. */
static bool alternate(struct dm_command_buffer *buffer, struct dm_ticket ticket)
{
    struct dm_bindings *bindings = dm_bindings_in(buffer);
    if (bindings->notes || !dm_can_alternate(buffer))
        return false;
    bindings->alternating = ticket;
    dm_condition_begin(bindings, ticket, true);
    buffer->repeats = after_twin;
    return true;
}

/* Pieces are what gives a draw a record, and so a place for its footprint. */
static void prepare_action(struct dm_command_buffer *buffer, enum dm_bind_point point)
{
    struct dm_bindings *bindings = dm_bindings_in(buffer);
    const struct dm_meter *meter = dm_meter_of(buffer);
    bool is_noted = bindings->counting->purpose != DM_SPIRV_COUNTS && meter->has_pieces;
    bool marks = is_noted && buffer->expects_inspection && point == DM_POINT_GRAPHICS;
    struct preparation done =
        prepare_shaders(bindings, point, bindings->notes || (marks && provide_discard_slot(bindings)));
    if (marks || (is_noted && point == DM_POINT_COMPUTE)) {
        struct dm_noted_action action = marks ? describe_draw(buffer, done) : (struct dm_noted_action){0};
        action.index = bindings->action_count;
        bool perturbs = marks && done.ticket.slab && !alternate(buffer, done.ticket);
        buffer->ran_out_of_memory |= !dm_footprints_note(meter->recording, action, perturbs);
    }
    bindings->action_count++;
}

/* Puts back what our own pushes and sets, and the widening of the application's pushes, have overwritten. */
static void restore(struct dm_bindings *bindings, enum dm_bind_point point)
{
    if (DM_UNLIKELY(bindings->pushes.disturbed_points >> point & 1))
        dm_pushes_restore(bindings, point);
    if (point != DM_POINT_RAYS && DM_UNLIKELY(bindings->sets[point].disturbed))
        dm_sets_restore(bindings, (VkPipelineBindPoint)point);
}

/* Generated commands name the shaders that must be bound, and may push constants of their own. */
static void prepare_originals(struct dm_bindings *bindings, VkShaderStageFlags stages)
{
    enum dm_bind_point point = dm_bind_point_of(stages);
    restore(bindings, point);
    if (point == DM_POINT_RAYS)
        return;
    struct dm_shader_notes *notes = bindings->notes;
    bindings->notes = NULL;
    prepare_shaders(bindings, point, false);
    bindings->notes = notes;
    bindings->pushes.address = 0;
}

static void note_uncounted_work(const struct dm_bindings *bindings)
{
    if (!bindings->notes)
        return;
    bindings->notes->missed_stages = DM_ALL_SHADER_STAGES;
    dm_warn("some shader counts are flagged partial: ray tracing, generated commands and vendors' own kinds "
            "of work run uncounted");
    dm_note_all_uncounted(bindings->counting,
                          "it is ray tracing, a generated command or a vendor's own kind of work");
}

void dm_draws_command_coming(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    struct dm_bindings *bindings = dm_bindings_in(buffer);
    if (class > DM_CLASS_OPAQUE)
        return;
    if (class < DM_CLASS_TRACE_RAYS) {
        enum dm_bind_point point = class == DM_CLASS_DISPATCH ? DM_POINT_COMPUTE : DM_POINT_GRAPHICS;
        restore(bindings, point);
        prepare_action(buffer, point);
        return;
    }
    if (class == DM_CLASS_TRACE_RAYS) {
        restore(bindings, DM_POINT_RAYS);
    } else if (bindings->generated_stages) {
        prepare_originals(bindings, bindings->generated_stages);
        bindings->pushes.disturbed_points |=
            bindings->pushes.used_points & ~(1U << dm_bind_point_of(bindings->generated_stages));
    } else {
        prepare_originals(bindings, VK_SHADER_STAGE_COMPUTE_BIT);
        prepare_originals(bindings, VK_SHADER_STAGE_ALL_GRAPHICS);
    }
    note_uncounted_work(bindings);
}

static void preprocess(VkCommandBuffer handle, const struct dm_generated_info *info, VkCommandBuffer state)
{
    struct dm_bindings *bindings = dm_bindings_of(state);
    prepare_originals(bindings, info->shaderStages);
    dm_below_counting(bindings->counting)->CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

static void execute_generated(VkCommandBuffer handle, VkBool32 is_preprocessed,
                              const struct dm_generated_info *info)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    bindings->generated_stages = info->shaderStages;
    dm_below_counting(bindings->counting)->CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, info);
    bindings->generated_stages = 0;
}

/* Nothing can be bound until the feedback ends. A piece will be opened for each draw until then. */
static void swap_for_feedback(struct dm_bindings *bindings)
{
    bool is_wanted = bindings->counting->purpose != DM_SPIRV_FOOTPRINTS ||
                     dm_command_buffer_of(bindings->handle)->expects_inspection;
    bool is_measured =
        bindings->notes || (is_wanted && dm_meter_of(dm_command_buffer_of(bindings->handle))->has_pieces);
    swap(bindings, DM_POINT_GRAPHICS,
         is_measured && provide_discard_slot(bindings) && !find_obstacle(bindings, DM_POINT_GRAPHICS));
}

static const struct dm_device_functions *set_feedback(VkCommandBuffer handle, bool is_active)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    if (is_active)
        swap_for_feedback(bindings);
    bindings->feeds_back = is_active;
    return dm_below_counting(bindings->counting);
}

static void begin_feedback(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkBuffer *buffers,
                           const VkDeviceSize *offsets)
{
    set_feedback(handle, true)->CmdBeginTransformFeedbackEXT(handle, first, count, buffers, offsets);
}

static void end_feedback(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkBuffer *buffers,
                         const VkDeviceSize *offsets)
{
    set_feedback(handle, false)->CmdEndTransformFeedbackEXT(handle, first, count, buffers, offsets);
}

static void begin_feedback2(VkCommandBuffer handle, uint32_t first, uint32_t count, const void *counters)
{
    set_feedback(handle, true)->CmdBeginTransformFeedback2EXT(handle, first, count, counters);
}

static void end_feedback2(VkCommandBuffer handle, uint32_t first, uint32_t count, const void *counters)
{
    set_feedback(handle, false)->CmdEndTransformFeedback2EXT(handle, first, count, counters);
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
