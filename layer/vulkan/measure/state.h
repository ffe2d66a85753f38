/* What one device can measure, and with what. */
#pragma once

#include "layer/vulkan/measure/snapshot.h"
#include "metrics/channel.h"
#include "metrics/selection.h"

/* A stream, or a snapshot source with slots. The schedule's lock guards `channel` and `queue`. */
struct dm_gpu_channel {
    struct dm_channel channel;
    struct dm_snapshot_source *snapshot; /* With `slots`; NULL for a stream. Both never change. */
    struct dm_slot_kind *slots;
    VkQueue queue; /* Whose work it is being programmed for. */
};

/* What a range needs or misses is one mask: DM_INPUT bits, and above them a bit per channel. */
enum {
    DM_FIRST_CHANNEL_BIT = 32 - DM_SOURCE_LIMIT
};
#define DM_CHANNEL(index) (UINT32_C(1) << (DM_FIRST_CHANNEL_BIT + (index)))
#define DM_ALL_CHANNELS (~UINT32_C(0) << DM_FIRST_CHANNEL_BIT)
_Static_assert((int)DM_PORTABLE_INPUT_COUNT <= DM_FIRST_CHANNEL_BIT, "inputs and channels share a mask");

enum {
    DM_RECORDING_CLASSES = 8
};

struct dm_measure {
    uint32_t disabled_inputs; /* Inputs and channels that this device cannot measure. */
    bool has_mesh_queries, resets_on_host, needs_spare_timestamps, serializes;
    _Atomic bool uses_channels; /* Some selection has chosen one. */
    uint32_t channel_count;
    struct dm_gpu_channel channels[DM_SOURCE_LIMIT];
    struct dm_slot_kind builtin_kinds[DM_BUILTIN_KINDS];
    /* By how much their last use held. Under the device's spares_lock. */
    struct dm_recording *idle_recordings[DM_RECORDING_CLASSES];
};

extern struct dm_feature dm_measure_feature;

static inline struct dm_measure *dm_measure_of(const struct dm_device *device)
{
    return device->states[dm_measure_feature.place];
}

/* -1 for the portable source, and for one with queries of its own. */
int dm_channel_index(const struct dm_device *device, const struct dm_source *source);
/* The inputs and channels that a range must record. Also sets `uses_channels`. */
uint32_t dm_selection_needs(struct dm_device *device, const struct dm_selection *selection);

/* Whether the family has the commands that an execution's epilogue uses. */
bool dm_family_can_execute(const struct dm_device *device, uint32_t family);
/* The snapshot sources that cannot be recorded for the family's queues. */
uint32_t dm_family_lacking_channels(const struct dm_device *device, uint32_t family);
enum dm_kind_index dm_family_timestamp_kind(const struct dm_device *device, uint32_t family);
