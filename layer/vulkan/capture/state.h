/*
 * Capture on one device. Each command buffer is cut into pieces (marks.h), which the harvest joins into
 * records in the order in which they ran (walk.h), frame by frame (boundaries.h).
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
    bool enables_boundaries;

    struct dm_map buffer_numbers;
    _Atomic uintptr_t last_buffer_number;
    PFN_vkCmdBindIndexBuffer CmdBindIndexBuffer;
    void(VKAPI_PTR *CmdBindIndexBuffer2)(VkCommandBuffer, VkBuffer, VkDeviceSize, VkDeviceSize, VkIndexType);
    PFN_vkCmdBindVertexBuffers CmdBindVertexBuffers;
    PFN_vkCmdBindVertexBuffers2 CmdBindVertexBuffers2;

    /* See ending.c. */
    _Atomic uint64_t save_count, save_time, last_idle_time, prompt_writes;
    _Atomic uint64_t polled[16]; /* Each a semaphore's hash plus its last value. */
    _Atomic bool has_unsaved_work, stays_armed;
    _Atomic uint32_t first_shaded_frame; /* Plus 1. */
    uint32_t renewed_at;
    bool is_drained, is_stuck;

    /* Under the session's lock. */
    enum dm_frame_source frame_source;
    /* The swapchain whose presents end frames, or none yet, and the others presented since the last of them.
     */
    VkSwapchainKHR leader, followers[16];
    uint32_t follower_count;
    _Atomic bool has_presented;

    /* Under the results lock. */
    DM_ARRAY(struct dm_records *) records; /* Per queue. */
    _Atomic uint64_t records_written;
    uint32_t lacking_needs;                           /* Those of the latest gap, */
    char lacking_counters[DM_CAPTURE_TEXT_LIMIT + 1]; /* and the columns that depend on them. */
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
