/* Measures the ranges that other features ask for. */
#include "layer/vulkan/core/quirks.h"
#include "layer/vulkan/measure/counters.h"
#include "layer/vulkan/measure/device_features.h"
#include "layer/vulkan/measure/own_queries.h"
#include "layer/vulkan/measure/range.h"

static bool program_snapshots(struct dm_channel *channel, const struct dm_config *config,
                              struct dm_error *error)
{
    const struct dm_gpu_channel *whole = (struct dm_gpu_channel *)channel;
    return whole->snapshot->configure(whole->slots, config ? whole->queue : VK_NULL_HANDLE, config, error);
}

static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    struct dm_measure *measure = dm_measure_of(device);
    dm_query_features_read(measure, request);
    measure->needs_spare_timestamps = dm_gpu_needs_spare_timestamps(device->gpu);
    measure->serializes = dm_setting_number(&device->instance->settings, DM_SETTING_SERIALIZE);
    dm_builtin_kinds_init(measure->builtin_kinds, device);
    for (uint32_t i = 0; i < device->gpu->probe.source_count; i++) {
        struct dm_source *source = device->gpu->probe.sources[i];
        struct dm_snapshot_source *snapshot = dm_as_snapshot_source(source);
        if (snapshot && snapshot->queries)
            continue;
        struct dm_slot_kind *slots = snapshot ? snapshot->open(snapshot, device) : NULL;
        if (snapshot && !slots)
            return DM_START_OUT_OF_MEMORY;
        measure->disabled_inputs |= slots && !slots->ops ? DM_CHANNEL(measure->channel_count) : 0;
        measure->channels[measure->channel_count++] = (struct dm_gpu_channel){
            .channel = {.source = source,
                        .program = snapshot && snapshot->configure ? program_snapshots : NULL},
            .snapshot = snapshot,
            .slots = slots};
    }
    return DM_START_ON;
}

static void finish(struct dm_device *device)
{
    struct dm_measure *measure = dm_measure_of(device);
    dm_recordings_finish(device);
    for (struct dm_gpu_channel *each = measure->channels; each < measure->channels + measure->channel_count;
         each++) {
        dm_channel_stop(&each->channel);
        if (each->slots) {
            dm_slot_kind_finish(each->slots);
            if (each->snapshot->close)
                each->snapshot->close(each->slots);
            free(each->slots);
        }
    }
    for (int i = 0; i < DM_BUILTIN_KINDS; i++)
        dm_slot_kind_finish(&measure->builtin_kinds[i]);
}

static void recording_begun(struct dm_command_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
    struct dm_meter *meter = dm_meter_of(buffer);
    meter->buffer = buffer;
    meter->device = buffer->device;
    meter->measure = dm_measure_of(buffer->device);
    meter->handle = buffer->handle;
    meter->timestamp_kind = dm_family_timestamp_kind(buffer->device, buffer->family);
    /* The primary may have these active (VUID-vkCmdExecuteCommands-pCommandBuffers-00105). */
    if (buffer->is_secondary)
        meter->taken_tracks = (info->pInheritanceInfo->occlusionQueryEnable ? 1U << DM_TRACK_OCCLUSION : 0) |
                              (info->pInheritanceInfo->pipelineStatistics ? 1U << DM_TRACK_STATISTICS : 0);
}

static void recording_ending(struct dm_command_buffer *buffer)
{
    struct dm_recording *recording = dm_meter_of(buffer)->recording;
    if (recording) {
        recording->is_simultaneous = buffer->is_simultaneous;
        buffer->last_size = recording->ranges.count;
        dm_recording_seal(recording);
    }
}

static void recording_dropped(struct dm_command_buffer *buffer)
{
    dm_recording_release(dm_meter_of(buffer)->recording);
}

static void command_recorded(struct dm_command_buffer *buffer, enum dm_command_class class,
                             enum dm_command_index command)
{
    dm_tracks_close(dm_meter_of(buffer), DM_DRAW_TRACKS);
}

/* The driver's queries count what it generates, once we know which kind of query the stages allow. */
static void execute_generated(VkCommandBuffer handle, VkBool32 is_preprocessed,
                              const struct dm_generated_info *info)
{
    struct dm_meter *meter = dm_meter_of(dm_command_buffer_of(handle));
    meter->generated_stages = info->shaderStages;
    dm_below(meter->device, &dm_measure_feature)
        ->CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, info);
    meter->generated_stages = 0;
}

static const struct dm_hook hooks[] = {DM_NEWER_HOOK(CmdExecuteGeneratedCommandsEXT, execute_generated), {0}};

struct dm_feature dm_measure_feature = {
    .answers = dm_inspection_answers,
    .probe = dm_counters_list,
    .request = dm_query_features_request,
    .device_size = sizeof(struct dm_measure),
    .buffer_size = sizeof(struct dm_meter),
    .start = start,
    .finish = finish,
    .hooks = (const struct dm_hook *const[]){hooks, dm_own_query_hooks, NULL},
    .recording_begun = recording_begun,
    .recording_ending = recording_ending,
    .recording_dropped = recording_dropped,
    .secondary_coming = dm_ranges_secondary_coming,
    .scope_ending = dm_ranges_scope_ending,
    .scope_begun = dm_ranges_scope_begun,
    .command_coming = dm_ranges_command_coming,
    .command_recorded = command_recorded,
};
