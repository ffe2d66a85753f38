/* Captures a program that knows nothing of us. */
#include <dlfcn.h>

#include "base/log.h"
#include "capture_file/paths.h"
#include "layer/vulkan/capture/boundaries.h"
#include "layer/vulkan/capture/buffers.h"
#include "layer/vulkan/capture/debug_utils.h"
#include "layer/vulkan/capture/ending.h"
#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/capture/marks.h"
#include "layer/vulkan/capture/records.h"
#include "layer/vulkan/capture/walk.h"
#include "layer/vulkan/measure/device_features.h"
#include "layer/vulkan/submit/scheduler.h"

/* Command buffers are recorded up to this many frames before they are submitted. */
enum {
    LEAD_FRAMES = 4
};

static bool joins(struct dm_instance *instance)
{
    /* Under our GL library, Zink's work is captured already. */
    const VkApplicationInfo *program = instance->request->pApplicationInfo;
    bool serves_captured_gl = program && program->pEngineName && !strcmp(program->pEngineName, "mesa zink") &&
                              dlsym(RTLD_DEFAULT, "drawmeter_gl_inspect");
    if (!dm_capture_is_set(&instance->settings) || serves_captured_gl)
        return false;
    dm_capture_visit(dm_setting_text(&instance->settings, DM_SETTING_CAPTURE));
    dm_boundaries_note_instance(instance);
    dm_instance_need(instance, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
    return true;
}

static void offer_boundaries(VkPhysicalDevice handle, void *features)
{
    ((struct dm_frame_boundary *)features)->flags = VK_TRUE;
}

static VkResult request_device(struct dm_device_request *request)
{
    if (!dm_gpu_has_extension(request->gpu, DM_FRAME_BOUNDARY_EXTENSION_NAME))
        dm_device_request_withhold(request, DM_FRAME_BOUNDARY_EXTENSION_NAME,
                                   DM_STRUCTURE_TYPE_FRAME_BOUNDARY_FEATURES);
    if (request->gpu->can_calibrate)
        dm_device_request_add_extension(request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
    dm_host_query_reset_request(request);
    return VK_SUCCESS;
}

/* Every queue's records have the same columns: those of the family that can count the most. */
static const struct dm_family *richest_family(const struct dm_device *device)
{
    const struct dm_family *richest = &device->gpu->families[device->families.items[0]];
    DM_EACH (index, &device->families) {
        if (device->gpu->families[*index].counters.count > richest->counters.count)
            richest = &device->gpu->families[*index];
    }
    return richest;
}

/* A source's own queries stand under the application's pools, which capture does not have. */
static const struct dm_source *uncapturable_source(const struct dm_device *device)
{
    const struct dm_measure *measure = dm_measure_of(device);
    for (uint32_t i = 0; i < measure->channel_count; i++) {
        const struct dm_gpu_channel *each = &measure->channels[i];
        if (each->snapshot && each->snapshot->prepare && !each->slots->ops)
            return each->channel.source;
    }
    return (struct dm_source *)dm_querying_source(device->gpu);
}

static bool prepare_sources(struct dm_capture *capture, const struct dm_selection *selection)
{
    const struct dm_measure *measure = dm_measure_of(capture->device);
    for (uint32_t i = 0; i < measure->channel_count; i++) {
        const struct dm_gpu_channel *each = &measure->channels[i];
        if (!each->snapshot || !each->snapshot->prepare || !(capture->needs & DM_CHANNEL(i)))
            continue;
        if (!each->snapshot->prepare(each->slots, selection))
            return false;
        capture->opens_first |= each->snapshot->opens_first;
        DM_EACH (step, &selection->steps)
            capture->recordings_keep_turns |= (*step)->source == each->channel.source && (*step)->pass;
    }
    return true;
}

static bool set_up(struct dm_capture *capture, struct dm_error *error)
{
    struct dm_device *device = capture->device;
    const struct dm_gpu *gpu = device->gpu;
    const struct dm_settings *settings = &device->instance->settings;
    capture->session.gpu = &gpu->probe;
    capture->session.lead_frames = LEAD_FRAMES;
    capture->session.flush_frame = dm_records_flush_frame;
    if (!dm_session_choose(&capture->session, settings, &richest_family(device)->catalog,
                           uncapturable_source(device), error))
        return false;
    const struct dm_selection *selection = dm_records_create(capture);
    if (!selection)
        return DM_FAIL_MEMORY(error);
    capture->needs = dm_selection_needs(device, selection);
    struct dm_session_device described = {"Vulkan", gpu->properties.deviceName, gpu->driver_description,
                                          gpu->can_calibrate};
    if (!dm_session_open(&capture->session, settings, selection, described, error))
        return false;
    device->session = &capture->session;
    device->writer = capture->session.writer;
    return prepare_sources(capture, selection) || DM_FAIL_MEMORY(error);
}

/* If it cannot start, it says why, and the application goes on. */
static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    struct dm_capture *capture = dm_capture_of(device);
    struct dm_schedule *schedule = dm_schedule_of(device);
    struct dm_error error;
    capture->device = device;
    capture->driver_marks_frames = dm_gpu_has_extension(device->gpu, DM_FRAME_BOUNDARY_EXTENSION_NAME);
    if (!capture->driver_marks_frames && !DM_PUSH(&schedule->withheld, DM_STRUCTURE_TYPE_FRAME_BOUNDARY))
        return DM_START_OUT_OF_MEMORY;
    /* VK_KHR_maintenance9 allows a device without queues, for compiling pipelines. */
    if (!device->queues.count || !dm_readback_is_possible(device))
        return DM_START_OFF;
    if (!set_up(capture, &error)) {
        dm_warn("nothing will be captured: %s", error.message);
        return DM_START_OFF;
    }
    schedule->harvests_unasked = dm_objects_of(device)->hashes_shaders = true;
    dm_boundaries_start(capture, request->original);
    dm_buffers_start(capture);
    dm_ending_watch(capture);
    return DM_START_ON;
}

static void stop(struct dm_device *device)
{
    dm_ending_forget(dm_capture_of(device));
    dm_boundaries_end_all(dm_capture_of(device));
}

static void finish(struct dm_device *device)
{
    device->session = NULL;
    device->writer = NULL;
    dm_session_finish(&dm_capture_of(device)->session);
    dm_map_finish(&dm_capture_of(device)->buffer_numbers, NULL);
    dm_records_destroy(dm_capture_of(device));
}

struct dm_feature dm_capture_feature = {
    .joins = joins,
    .instance_hooks = (const struct dm_hook *const[]){dm_debug_utils_hooks, dm_surface_hooks, NULL},
    .answers = (const struct dm_answer[]){{DM_STRUCTURE_TYPE_FRAME_BOUNDARY_FEATURES, offer_boundaries}, {0}},
    .extension = DM_FRAME_BOUNDARY_EXTENSION_NAME,
    .takes_every_device = true,
    .request = request_device,
    .device_size = sizeof(struct dm_capture),
    .buffer_size = sizeof(struct dm_marker),
    .start = start,
    .stop = stop,
    .finish = finish,
    .hooks = (const struct dm_hook *const[]){dm_boundary_hooks, dm_buffer_hooks, dm_ending_hooks,
                                             dm_debug_utils_hooks, dm_debug_marker_hooks, NULL},
    .object_made = dm_identity_object_made,
    .recording_begun = dm_marks_recording_begun,
    .recording_ending = dm_marks_recording_ending,
    .secondary_coming = dm_marks_secondary_coming,
    .pass_beginning = dm_marks_pass_beginning,
    .pass_ended = dm_marks_pass_ended,
    .pipeline_bound = dm_marks_pipeline_bound,
    .shader_bound = dm_marks_shader_bound,
    .command_coming = dm_marks_command_coming,
    .command_recorded = dm_marks_command_recorded,
    .work_coming = dm_records_coming,
    .work_submitted = dm_records_submitted,
    .buffer_unmeasured = dm_records_buffer_unmeasured,
    .work_sent = dm_records_sent,
    .work_harvested = dm_walk_execution,
    .harvest_ended = dm_ending_harvest_ended,
};
