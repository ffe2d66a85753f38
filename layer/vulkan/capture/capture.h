/*
 * Capture on one device. Each command buffer is cut into pieces (marks.h), which the harvest joins into
 * records in the order in which they ran (records.h), frame by frame (frames.h).
 */
#pragma once

#include <sys/types.h>

#include "layer/session/session.h"
#include "layer/vulkan/device.h"

enum dm_frame_source {
    DM_FRAMES_UNDECIDED, /* The program may yet create a swapchain. */
    DM_FRAMES_FROM_SUBMITS,
    DM_FRAMES_FROM_PRESENTS,
    DM_FRAMES_FROM_BOUNDARIES,
};

struct dm_capture {
    struct dm_session session; /* Under the device's mutex. */
    struct dm_device *device;
    struct dm_capture *next; /* In the process. */
    pid_t process;
    uint32_t needs; /* Inputs and channels. */

    /* The application's objects: see identity.h. */
    struct dm_map names, parents, programs;

    /* Guarded by the device's mutex. */
    enum dm_frame_source frame_source;
    uint32_t command_names[DM_COMMAND_COUNT];
};

static inline bool dm_capture_is_requested(const struct dm_instance *instance)
{
    return dm_capture_is_set(&instance->settings) && !instance->serves_captured_gl;
}

/* Sets device->capture and device->writer; if it cannot, it says why, and the application goes on. */
void dm_capture_start(struct dm_device *device, const VkDeviceCreateInfo *info);
/* Once all work has been harvested. The file stays open until dm_capture_destroy. */
void dm_capture_stop(struct dm_device *device);
void dm_capture_destroy(struct dm_device *device);

/* Which of the capture's needs a queue family can meet. */
uint32_t dm_capture_family_needs(const struct dm_device *device, uint32_t family);
