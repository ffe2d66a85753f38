/* The application's command buffers. Vulkan's rules let one thread at a time use each. */
#pragma once

#include "layer/vulkan/objects/targets.h"

/* In the order of DM_COMMAND_INPUTS. */
enum dm_command_count {
    DM_COUNT_DRAWS,
    DM_COUNT_DISPATCHES,
    DM_COUNT_RENDER_PASSES,
    DM_COUNT_BARRIERS,
    DM_COUNT_PIPELINE_BINDS,
    DM_COMMAND_COUNTS
};

enum dm_suspension {
    DM_SUSPENSION_UNCHANGED, /* It has no dynamic render pass. */
    DM_SUSPENSION_ENDED,
    DM_SUSPENSION_PENDING, /* A later command buffer will resume its last render pass. */
};

/* Whether primitives are dropped before rasterization. */
enum dm_discard {
    DM_DISCARD_OFF,
    DM_DISCARD_ON,
    DM_DISCARD_DYNAMIC,
};

struct dm_command_buffer {
    struct dm_object object;
    struct dm_command_pool *pool;
    struct dm_command_buffer *previous, *next; /* In the pool. */
    void *states[DM_FEATURE_LIMIT];            /* By place. */
    size_t size;                               /* With those. */
    const PFN_vkVoidFunction *next_commands;
    struct dm_device *device;
    VkCommandBuffer handle;
    uint32_t family;
    bool is_secondary;
    bool is_protected;  /* No query may be used in it. */
    uint32_t last_size; /* Ranges in its last measured recording. UINT32_MAX before the first. */

    /* From here on, everything starts from zero at each vkBeginCommandBuffer. */
    uint32_t counts[DM_COMMAND_COUNTS];
    /* The features that hear of each command before it, after it, and of binds: dm_watcher bits. */
    uint32_t watchers, late_watchers, bind_watchers;
    /* For late watchers: those of the draw or dispatch, after the command buffer. A pointer reads 0. */
    uint64_t arguments[6];
    /* A watcher may set this when a draw is coming: the draw is recorded again for as long as it says so. */
    bool (*repeats)(struct dm_command_buffer *buffer);
    bool is_simultaneous;
    bool has_opaque_work;
    /* It is likely to run in an inspected frame, which is worth perturbing it for. From its first command on.
     */
    bool expects_inspection;
    bool ran_out_of_memory; /* vkEndCommandBuffer will say so. */

    bool is_in_render_pass;
    bool is_barred; /* The layer may record nothing here. */
    enum dm_suspension suspension;
    const struct dm_render_pass *render_pass;
    uint32_t subpass;
    struct dm_target target;

    VkPipeline unresolved_pipeline; /* Bound, but not yet looked up into `stages`. */
    VkShaderStageFlags stages;
    enum dm_discard discard;
    bool dynamic_discard;
    uint32_t stage_inputs; /* The statistics that those stages define, or 0 since the last bind. */
};

extern struct dm_map dm_command_buffers;
extern const struct dm_hook dm_command_buffer_hooks[];

/* For a handle that the application allocated. */
static inline struct dm_command_buffer *dm_command_buffer_of(const void *handle)
{
    return dm_map_existing(&dm_command_buffers, DM_POINTER_KEY(handle));
}

/* NULL for a null handle, or one of the layer's own. */
static inline struct dm_command_buffer *dm_command_buffer_find(const void *handle)
{
    return dm_map_pointer(&dm_command_buffers, DM_POINTER_KEY(handle));
}

/* NULL for a class that is not counted. */
static inline uint32_t *dm_count_of(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    if (class == DM_CLASS_DRAW || class == DM_CLASS_MESH_DRAW)
        return &buffer->counts[DM_COUNT_DRAWS];
    if (class == DM_CLASS_DISPATCH || class == DM_CLASS_TRACE_RAYS)
        return &buffer->counts[DM_COUNT_DISPATCHES];
    return class == DM_CLASS_BARRIER ? &buffer->counts[DM_COUNT_BARRIERS] : NULL;
}

static inline uint32_t dm_watcher(const struct dm_feature *feature)
{
    return 1U << feature->place;
}

/* Down the list. */
#define DM_TELL_WATCHERS(watchers, event, ...) \
    for (uint32_t left = (watchers), place; left && (place = 31 ^ __builtin_clz(left), true); \
         left ^= 1U << place) \
    dm_features[place]->event(__VA_ARGS__)

void dm_scope_begin(struct dm_command_buffer *buffer, bool is_barred);
