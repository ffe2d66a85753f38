#include "metrics/channel.h"

#include "base/log.h"

bool dm_channel_delivers(const struct dm_channel *channel, const struct dm_config *config)
{
    return (!channel->program && !channel->source->ops->start) ||
           (channel->is_active && dm_config_covers(&channel->active, config));
}

static bool program(struct dm_channel *channel, const struct dm_config *config, struct dm_error *error)
{
    dm_stream_stop(channel->stream);
    channel->stream = NULL;
    dm_config_finish(&channel->active);
    if (!dm_config_copy(&channel->active, config)) {
        channel->active = (struct dm_config){0};
        return DM_FAIL_MEMORY(error);
    }
    if (channel->program)
        return channel->program(channel, &channel->active, error);
    return (channel->stream = dm_stream_start(channel->source, config, error));
}

bool dm_channel_configure(struct dm_channel *channel, const struct dm_config *config)
{
    struct dm_error error;
    channel->is_active = true;
    if (program(channel, config, &error))
        return true;
    dm_warn("the %s counters are flagged invalid: %s", channel->source->name, error.message);
    return false;
}

void dm_channel_stop(struct dm_channel *channel)
{
    if (channel->is_active && channel->program)
        channel->program(channel, NULL, &(struct dm_error){0});
    dm_stream_stop(channel->stream);
    dm_config_finish(&channel->active);
    channel->stream = NULL;
    channel->is_active = false;
}
