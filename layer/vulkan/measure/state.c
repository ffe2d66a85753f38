#include "layer/vulkan/measure/state.h"

int dm_channel_index(const struct dm_device *device, const struct dm_source *source)
{
    const struct dm_measure *measure = dm_measure_of(device);
    int index = (int)measure->channel_count - 1;
    while (index >= 0 && measure->channels[index].channel.source != source)
        index--;
    return index;
}

uint32_t dm_selection_needs(struct dm_device *device, const struct dm_selection *selection)
{
    struct dm_measure *measure = dm_measure_of(device);
    const struct dm_snapshot_source *querying = dm_querying_source(device->gpu);
    uint32_t needs = 0, stream_needs = device->gpu->lacks_timestamps ? 0 : DM_INPUT(DM_IN_TIME);
    DM_EACH (step, &selection->steps) {
        int index = dm_channel_index(device, (*step)->source);
        if (index >= 0) {
            needs |= measure->channels[index].snapshot ? DM_CHANNEL(index) : stream_needs;
            measure->uses_channels = true;
        } else if ((*step)->source != (const struct dm_source *)querying) {
            needs |= dm_portable_inputs(&(*step)->config);
        }
    }
    return needs & ~measure->disabled_inputs;
}

bool dm_family_can_execute(const struct dm_device *device, uint32_t index)
{
    const struct dm_family *family = &device->gpu->families[index];
    /* Vulkan 1.0 cannot fill a buffer on a transfer-only queue. */
    return family->counters.count ||
           (family->properties.queueFlags & VK_QUEUE_TRANSFER_BIT &&
            DM_MIN(device->instance->api_version, device->gpu->properties.apiVersion) >= VK_API_VERSION_1_1);
}

uint32_t dm_family_lacking_channels(const struct dm_device *device, uint32_t family)
{
    const struct dm_measure *measure = dm_measure_of(device);
    uint32_t channels = 0;
    for (uint32_t i = 0; i < measure->channel_count; i++) {
        const struct dm_snapshot_source *snapshot = measure->channels[i].snapshot;
        if (snapshot && !(snapshot->queue_flags & device->gpu->families[family].properties.queueFlags))
            channels |= DM_CHANNEL(i);
    }
    return channels;
}

enum dm_kind_index dm_family_timestamp_kind(const struct dm_device *device, uint32_t family)
{
    return device->gpu->families[family].counters.count ? DM_KIND_TIMESTAMP : DM_KIND_HOST_TIMESTAMP;
}
