#include "layer/vulkan/channel.h"

#include "base/log.h"
#include "metrics/stream.h"

bool dm_channel_open(struct dm_channel *channel, struct dm_device *device)
{
    if (channel->snapshot)
        channel->slots = channel->snapshot->open(channel->snapshot, device);
    return !channel->snapshot || channel->slots;
}

void dm_channel_finish(struct dm_channel *channel)
{
    dm_channel_stop(channel);
    if (channel->slots) {
        dm_slot_kind_finish(channel->slots);
        channel->snapshot->close(channel->slots);
    }
}

static bool needs_configuring(const struct dm_channel *channel)
{
    return !channel->snapshot || channel->snapshot->configure;
}

bool dm_channel_delivers(const struct dm_channel *channel, const struct dm_config *config)
{
    return !needs_configuring(channel) || (channel->is_active && dm_config_covers(&channel->active, config));
}

static bool program(struct dm_channel *channel, VkQueue queue, const struct dm_config *config,
                    struct dm_error *error)
{
    dm_config_finish(&channel->active);
    if (!dm_config_copy(&channel->active, config))
        return DM_FAIL_MEMORY(error);
    if (channel->snapshot)
        return channel->snapshot->configure(channel->slots, queue, &channel->active, error);

    dm_stream_stop(channel->stream);
    channel->stream = dm_stream_start(channel->source, config, error);
    return channel->stream;
}

void dm_channel_configure(struct dm_channel *channel, VkQueue queue, const struct dm_config *config)
{
    struct dm_error error;
    channel->is_active = true;
    if (!program(channel, queue, config, &error)) {
        dm_warn("the %s counters are flagged invalid: %s", channel->source->name, error.message);
        dm_channel_stop(channel);
    }
}

void dm_channel_stop(struct dm_channel *channel)
{
    struct dm_error unused;
    if (channel->is_active && channel->snapshot)
        channel->snapshot->configure(channel->slots, VK_NULL_HANDLE, NULL, &unused);
    dm_stream_stop(channel->stream);
    dm_config_finish(&channel->active);
    channel->stream = NULL;
    channel->is_active = false;
}
