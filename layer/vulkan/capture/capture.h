/*
 * Capture on one device. Each command buffer is cut into pieces (marks.h), which the harvest joins into
 * records in the order in which they ran (records.h), frame by frame (frames.h).
 */
#pragma once

#include <sys/types.h>

#include "layer/capture/choice.h"
#include "layer/capture/writer.h"
#include "layer/vulkan/device.h"

/* In the order of the `per` setting's values. */
enum dm_granularity {
    DM_PER_DRAW,
    DM_PER_PASS,
    DM_PER_LABEL,
    DM_PER_FRAME,
};

enum dm_frame_source {
    DM_FRAMES_UNDECIDED, /* The program may yet create a swapchain. */
    DM_FRAMES_FROM_SUBMITS,
    DM_FRAMES_FROM_PRESENTS,
    DM_FRAMES_FROM_BOUNDARIES,
};

struct dm_pending_frame {
    struct dm_capture_frame stored;
    uint32_t executions; /* Not yet harvested. */
};

struct dm_capture {
    struct dm_device *device;
    struct dm_capture *next; /* In the process. */
    pid_t process;
    enum dm_granularity per;
    DM_ARRAY(const struct dm_counter *) columns;
    uint32_t needs; /* Inputs and channels. */
    struct dm_frames chosen_frames;
    const char *trigger; /* Or NULL. */

    /* The application's objects: see identity.h. */
    struct dm_map names, parents, programs;

    _Atomic bool is_armed; /* A frame that is submitted soon may be captured. */
    _Atomic bool is_over;  /* No later frame will be. */
    _Atomic uint64_t submit_time, present_time, wait_time;

    /* Guarded by the device's mutex. */
    enum dm_frame_source frame_source;
    struct dm_pending_frame frame; /* The one being submitted. */
    bool frame_is_chosen;
    uint32_t triggered_frames; /* How many in a row have seen the trigger. */
    uint64_t trigger_checked_at;
    bool trigger_exists;
    DM_ARRAY(struct dm_pending_frame) ended_frames; /* Captured, and waiting for the GPU. */
    uint32_t command_names[DM_COMMAND_COUNT];
};

static inline bool dm_capture_is_requested(const struct dm_instance *instance)
{
    return *dm_setting_text(&instance->settings, DM_SETTING_CAPTURE);
}

/* Sets device->capture and device->writer; if it cannot, it says why, and the application goes on. */
void dm_capture_start(struct dm_device *device, const VkDeviceCreateInfo *info);
/* Once all work has been harvested. The file stays open until dm_capture_destroy. */
void dm_capture_stop(struct dm_device *device);
void dm_capture_destroy(struct dm_device *device);

/* Which of the capture's needs a queue family can meet. */
uint32_t dm_capture_family_needs(const struct dm_device *device, uint32_t family);
