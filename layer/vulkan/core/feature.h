/*
 * A feature: a part of the layer that keeps its own state, and that only layer/vulkan/features.c names. Every
 * member is optional. Features lie on one another in the order of that list, the first next to the driver.
 *
 * A feature reaches the application's calls in two ways. It may hook any command, whoever else does, and pass
 * it on through dm_below(). Or it observes what objects/ and submit/ tell it. What is about to happen goes
 * down the list, and what has happened goes up.
 */
#pragma once

#include "layer/vulkan/core/command_class.h"
#include "layer/vulkan/core/dispatch.h"

struct dm_command_buffer;
struct dm_device;
struct dm_device_request;
struct dm_execution;
struct dm_gpu;
struct dm_instance;
struct dm_object;
struct dm_part;
struct dm_pass_start;
struct dm_pipeline;
struct dm_reading;
struct dm_recording;

enum {
    DM_FEATURE_LIMIT = 16
};

/* A structure of vkGetPhysicalDeviceFeatures2 or vkGetPhysicalDeviceProperties2 that the driver never sees.
 */
struct dm_answer {
    VkStructureType type;
    void (*fill)(VkPhysicalDevice handle, void *structure);
};

/* Where a record stands in the capture. */
struct dm_record_place {
    uint32_t frame, position, pass;
};

enum dm_start {
    DM_START_ON,
    DM_START_OFF,
    DM_START_OUT_OF_MEMORY
};

struct dm_feature {
    unsigned place; /* In the list. Set when the layer is loaded. */

    /* Whether it takes part in this instance. It may call dm_instance_need. */
    bool (*joins)(struct dm_instance *instance);
    const struct dm_hook *const *instance_hooks; /* Lists end in NULL or in zeros. */
    const struct dm_answer *answers;
    /* The layer measures a device that enables this extension of ours, or every device, and leaves others
     * alone. */
    const char *extension;
    bool takes_every_device;
    VkResult (*probe)(struct dm_gpu *gpu);
    VkResult (*request)(struct dm_device_request *request);

    /* Its state beside each device and each command buffer. The second is zeroed when a recording begins. */
    size_t device_size, buffer_size;
    enum dm_start (*start)(struct dm_device *device, const struct dm_device_request *request);
    /* All are stopped before any is finished. One that did not start is only finished. */
    void (*stop)(struct dm_device *device);
    void (*finish)(struct dm_device *device);
    const struct dm_hook *const *hooks;
    PFN_vkVoidFunction (*find_hook)(struct dm_device *device,
                                    const char *name); /* For names beyond `hooks`. */

    void (*object_made)(struct dm_device *device, struct dm_object *object, const void *info);
    void (*recording_begun)(struct dm_command_buffer *buffer, const VkCommandBufferBeginInfo *info);
    void (*recording_ending)(struct dm_command_buffer *buffer);
    void (*recording_dropped)(struct dm_command_buffer *buffer);
    void (*secondary_coming)(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary);
    void (*pass_beginning)(struct dm_command_buffer *buffer, const struct dm_pass_start *pass);
    void (*pass_ended)(struct dm_command_buffer *buffer);
    /* A scope is a subpass, or any other stretch that a query may not cross. */
    void (*scope_ending)(struct dm_command_buffer *buffer, bool next_is_barred);
    void (*scope_begun)(struct dm_command_buffer *buffer, bool last_was_barred);

    /* These come only to the watchers of a recording: see objects/command_buffer.h. */
    void (*pipeline_bound)(struct dm_command_buffer *buffer, VkPipelineBindPoint point,
                           const struct dm_pipeline *pipeline);
    void (*shader_bound)(struct dm_command_buffer *buffer, uint32_t count,
                         const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders);
    void (*command_coming)(struct dm_command_buffer *buffer, enum dm_command_class class);
    void (*command_recorded)(struct dm_command_buffer *buffer, enum dm_command_class class,
                             enum dm_command_index command);

    /* Gives the execution its frame, before any feature hears that it is submitted. False as below. */
    bool (*work_coming)(struct dm_device *device, struct dm_execution *execution);
    /* `chain` is the batch's. False when memory ran out. */
    bool (*work_submitted)(struct dm_device *device, struct dm_execution *execution, const void *chain);
    void (*work_unmeasured)(struct dm_device *device, const struct dm_recording *recording);
    /* Comes first, for every command buffer of such a batch, with the lock of that queue's lane held. */
    void (*buffer_unmeasured)(const struct dm_command_buffer *buffer, uint32_t queue);
    void (*prologue_recorded)(struct dm_device *device, const struct dm_execution *execution);
    void (*epilogue_recorded)(struct dm_device *device, const struct dm_execution *execution);
    /* Nothing of ours can fail any more: it goes to the driver. */
    void (*work_sent)(struct dm_device *device, const struct dm_execution *execution);
    /* These two come with the results lock held. */
    void (*work_harvested)(struct dm_reading *reading);
    void (*harvest_ended)(struct dm_device *device);
    /*
     * So do these, in the order in which an inspected execution ran, and before its frame is written. An
     * index counts from 0 in the part's own recording: its draws, mesh draws and dispatches, or the passes
     * that it begins and does not resume. A pass has the position of the next record.
     */
    void (*action_harvested)(struct dm_reading *reading, const struct dm_part *part, uint32_t index,
                             struct dm_record_place place);
    void (*pass_harvested)(struct dm_reading *reading, const struct dm_part *part, uint32_t index,
                           struct dm_record_place place);
    void (*inspection_harvested)(struct dm_reading *reading);
    /* The process ends with the device still open. */
    void (*exiting)(struct dm_device *device);
};

/* Ends in NULL. */
extern struct dm_feature *const dm_features[DM_FEATURE_LIMIT + 1];

/* Those that are on, in the order of the list. */
struct dm_feature_set {
    const struct dm_feature *items[DM_FEATURE_LIMIT];
    uint32_t count;
};

#define DM_EACH_UP(feature, set) \
    for (const struct dm_feature *const *at_ = (set)->items, *feature; \
         at_ < (set)->items + (set)->count && (feature = *at_, true); at_++)
#define DM_EACH_DOWN(feature, set) \
    for (const struct dm_feature *const *at_ = (set)->items + (set)->count, *feature; \
         at_ > (set)->items && (feature = at_[-1], true); at_--)

/* `direction` is UP or DOWN. */
#define DM_TELL(direction, device, event, ...) \
    do { \
        DM_EACH_##direction(observer, &(device)->features) \
        { \
            if (observer->event) \
                observer->event(__VA_ARGS__); \
        } \
    } while (0)
