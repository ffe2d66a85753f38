/* Stores the state, shaders and pictures of the frames that the setting `inspect` names. See state.h. */
#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/inspect/actions.h"
#include "layer/vulkan/inspect/bound_images.h"
#include "layer/vulkan/inspect/descriptor_sets.h"
#include "layer/vulkan/inspect/habits.h"
#include "layer/vulkan/inspect/passes.h"
#include "layer/vulkan/inspect/pictures.h"
#include "layer/vulkan/inspect/pipelines.h"
#include "layer/vulkan/inspect/properties.h"
#include "layer/vulkan/inspect/reads.h"
#include "layer/vulkan/inspect/render_passes.h"
#include "layer/vulkan/inspect/results.h"

static bool joins(struct dm_instance *instance)
{
    return dm_inspect_is_set(&instance->settings);
}

static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    if (!device->session)
        return DM_START_OFF;
    struct dm_inspect *inspect = dm_inspect_of(device);
#define FIND(table, feature, name) \
    inspect->table.name = (__typeof__(inspect->table.name))dm_function_below(device, feature, "vk" #name);
#define FIND_BELOW(name, ...) FIND(below, &dm_inspect_feature, name)
#define FIND_NEXT(name) FIND(next, NULL, name)
    DM_INSPECT_HOOKED(FIND_BELOW)
    DM_INSPECT_NEWER_HOOKED(FIND_BELOW)
    DM_INSPECT_CALLED(FIND_NEXT)
    inspect->can_resolve_depth =
        DM_MIN(device->instance->api_version, device->gpu->properties.apiVersion) >= VK_API_VERSION_1_2 ||
        dm_enables_extension(request->original, VK_KHR_DEPTH_STENCIL_RESOLVE_EXTENSION_NAME);
    const void *features = request->original->pNext;
    inspect->has_separate_stencil_layouts = DM_HAS_1_2_FEATURE(
        features, SEPARATE_DEPTH_STENCIL_LAYOUTS, SeparateDepthStencilLayouts, separateDepthStencilLayouts);
    inspect->has_imageless_framebuffers =
        DM_HAS_1_2_FEATURE(features, IMAGELESS_FRAMEBUFFER, ImagelessFramebuffer, imagelessFramebuffer);
    inspect->memory_limit =
        (uint64_t)dm_setting_number(&device->instance->settings, DM_SETTING_INSPECT_MEMORY) << 20;
    dm_objects_of(device)->keeps_code = true;
    return DM_START_ON;
}

static void recording_begun(struct dm_command_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
    struct dm_device *device = buffer->device;
    if (!device->session->inspects_later || buffer->is_protected ||
        !dm_family_can_execute(device, buffer->family))
        return;
    struct dm_recording *recording = dm_meter_of(buffer)->recording;
    if (!recording)
        return;
    struct dm_recorder *recorder = dm_recorder_of(buffer);
    bool is_reusable = !(info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    recorder->buffer = buffer;
    buffer->expects_inspection = dm_habits_expect_inspection(buffer, recording, is_reusable);
    recorder->notes =
        dm_may_be_inspected(device, info->flags) ? dm_addon_get(&recording->addons, &dm_notes_type) : NULL;
    if (!recorder->notes)
        return;
    recorder->notes->device = device;
    recorder->notes->is_reusable = is_reusable;
    buffer->watchers |= dm_watcher(&dm_inspect_feature);
    buffer->bind_watchers |= dm_watcher(&dm_inspect_feature);
    if (buffer->is_in_render_pass)
        dm_passes_inherit(recorder, info->pInheritanceInfo);
}

static void recording_ending(struct dm_command_buffer *buffer)
{
    dm_habits_recording_ending(buffer);
    /* The next secondary may follow in the same command, where no copy could go between them. */
    if (buffer->is_secondary)
        dm_reads_copy_all(dm_recorder_of(buffer));
}

static void secondary_coming(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary)
{
    struct dm_recorder *recorder = dm_recorder_of(buffer);
    if (!recorder->notes)
        return;
    dm_reads_copy_all(recorder);
    if (secondary->counts[DM_COUNT_RENDER_PASSES] || secondary->suspension == DM_SUSPENSION_ENDED)
        recorder->began_open_pass = false;
    if (dm_recorder_of(secondary)->notes)
        dm_reads_adopt(recorder, dm_recorder_of(secondary)->notes,
                       1 + dm_meter_of(buffer)->recording->children.count);
}

static bool work_submitted(struct dm_device *device, struct dm_execution *execution, const void *chain)
{
    dm_habits_work_submitted(device, execution);
    dm_results_work_submitted(device, execution);
    return true;
}

struct dm_feature dm_inspect_feature = {
    .joins = joins,
    .device_size = sizeof(struct dm_inspect),
    .buffer_size = sizeof(struct dm_recorder),
    .start = start,
    .finish = dm_kept_shaders_finish,
    .hooks = (const struct dm_hook *const[]){dm_action_hooks, dm_barrier_hooks, dm_bound_image_hooks,
                                             dm_descriptor_set_hooks, dm_dynamic_state_hooks,
                                             dm_inspected_pass_hooks, dm_pass_object_hooks, dm_resource_hooks,
                                             NULL},
    .object_made = dm_inspect_object_made,
    .recording_begun = recording_begun,
    .recording_ending = recording_ending,
    .recording_dropped = dm_habits_recording_dropped,
    .secondary_coming = secondary_coming,
    .pass_ended = dm_passes_ended,
    .pipeline_bound = dm_inspect_pipeline_bound,
    .shader_bound = dm_inspect_shader_bound,
    .command_coming = dm_actions_command_coming,
    .work_submitted = work_submitted,
    .epilogue_recorded = dm_results_epilogue_recorded,
    .work_harvested = dm_results_work_harvested,
    .action_harvested = dm_properties_action_harvested,
    .pass_harvested = dm_pictures_pass_harvested,
};
