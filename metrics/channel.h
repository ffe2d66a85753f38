/* A source as one user of the hardware has programmed it. Its front end guards it. */
#pragma once

#include "metrics/stream.h"

struct dm_channel {
    struct dm_source *source;
    /* Optional, for a source that is no stream. A NULL configuration gives the hardware up. */
    bool (*program)(struct dm_channel *channel, const struct dm_config *config, struct dm_error *error);

    struct dm_stream *stream;
    struct dm_config active;
    bool is_active;
    uint32_t users; /* Work that relies on `active`, which must not change under it. */
};

bool dm_channel_delivers(const struct dm_channel *channel, const struct dm_config *config);
/* Says why on stderr if it fails. The channel then stays active, without a stream, until it is stopped. */
bool dm_channel_configure(struct dm_channel *channel, const struct dm_config *config);
void dm_channel_stop(struct dm_channel *channel);
