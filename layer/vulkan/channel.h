/* A source that the host programs, on one device. Guarded by the device's mutex. */
#pragma once

#include "layer/vulkan/snapshot.h"
#include "metrics/portable.h"

struct dm_channel {
    struct dm_source *source;
    struct dm_snapshot_source *snapshot; /* With `slots`; NULL for a stream. Both never change. */
    struct dm_slot_kind *slots;
    struct dm_stream *stream;

    struct dm_config active;
    bool is_active;
    uint32_t users; /* Submissions that were let run with it and are not yet harvested. */
};

/* What a range needs or misses is one mask: DM_INPUT bits, and above them a bit per channel. */
enum {
    DM_FIRST_CHANNEL_BIT = 32 - DM_SOURCE_LIMIT
};
#define DM_CHANNEL(index) (UINT32_C(1) << (DM_FIRST_CHANNEL_BIT + (index)))
#define DM_ALL_CHANNELS (~UINT32_C(0) << DM_FIRST_CHANNEL_BIT)
_Static_assert((int)DM_PORTABLE_INPUT_COUNT <= DM_FIRST_CHANNEL_BIT, "inputs and channels share a mask");

/* False when memory ran out. */
bool dm_channel_open(struct dm_channel *channel, struct dm_device *device);
void dm_channel_finish(struct dm_channel *channel);

bool dm_channel_delivers(const struct dm_channel *channel, const struct dm_config *config);
/* Says why on stderr if it fails; the channel then delivers nothing. */
void dm_channel_configure(struct dm_channel *channel, VkQueue queue, const struct dm_config *config);
void dm_channel_stop(struct dm_channel *channel);
