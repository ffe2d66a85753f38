/*
 * Capture on one device. Each command buffer is cut into pieces (marks.h), which the harvest joins into
 * records in the order in which they ran (records.h), frame by frame (boundaries.h).
 */
#pragma once

#include <sys/types.h>

#include "layer/session/session.h"
#include "layer/vulkan/submit/state.h"

enum dm_frame_source {
    DM_FRAMES_UNDECIDED, /* The program may yet create a swapchain. */
    DM_FRAMES_FROM_SUBMITS,
    DM_FRAMES_FROM_PRESENTS,
    DM_FRAMES_FROM_BOUNDARIES,
};

struct dm_capture {
    struct dm_session session;
    struct dm_device *device;
    struct dm_capture *next; /* In the process. */
    pid_t process;
    uint32_t needs; /* Inputs and channels. */
    bool driver_marks_frames;
    bool recordings_keep_turns, opens_first; /* See measure/snapshot.h. */
    _Atomic uint32_t early_turns;
    enum dm_frame_source frame_source; /* Under the session's lock. */

    /* Under the results lock. */
    DM_ARRAY(struct dm_records *) records; /* Per queue. */
    uint32_t command_names[DM_COMMAND_COUNT];
};

extern struct dm_feature dm_capture_feature;

/* NULL for a device that is not captured. */
static inline struct dm_capture *dm_capture_of(const struct dm_device *device)
{
    return device->states[dm_capture_feature.place];
}

/* Which of the capture's needs a queue family can meet. */
static inline uint32_t dm_capture_family_needs(const struct dm_device *device, uint32_t index)
{
    const struct dm_family *family = &device->gpu->families[index];
    uint32_t possible =
        family->portable.supplied | (DM_ALL_CHANNELS & ~dm_family_lacking_channels(device, index));
    if (dm_measure_of(device)->resets_on_host && family->properties.timestampValidBits)
        possible |= DM_INPUT(DM_IN_TIME);
    return dm_capture_of(device)->needs & possible;
}
