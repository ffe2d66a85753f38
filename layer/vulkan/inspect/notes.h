/* What inspection notes of one recording, and what it follows while that is made. */
#pragma once

#include "layer/session/naming.h"
#include "layer/vulkan/inspect/draw_state.h"
#include "layer/vulkan/inspect/shaders.h"
#include "layer/vulkan/inspect/staging.h"
#include "layer/vulkan/measure/meter.h"

enum {
    DM_BOUND_SET_LIMIT = 32
};

#define DM_NOT_NOTED "its command buffer was recorded before inspection began"

enum dm_argument_layout {
    DM_ARGUMENTS_UNKNOWN,
    DM_ARGUMENTS_DRAW,    /* VkDrawIndirectCommand */
    DM_ARGUMENTS_INDEXED, /* VkDrawIndexedIndirectCommand */
    DM_ARGUMENTS_GROUPS,  /* VkDispatchIndirectCommand */
};

struct dm_arguments {
    enum dm_argument_layout layout;
    uint32_t words[5];           /* Of a direct command. The first is a total when it holds several draws. */
    uint32_t draw_count, stride; /* With a count in a buffer, the most that there may be. */
    bool is_indirect, is_counted, is_multiple;
};

static inline uint32_t dm_argument_words(enum dm_argument_layout layout)
{
    return layout == DM_ARGUMENTS_INDEXED ? 5 : layout == DM_ARGUMENTS_DRAW ? 4 : 3;
}

/* A zeroed one is no image. */
struct dm_image_facts {
    VkExtent3D extent;
    VkFormat format;
    uint32_t mips, layers;
};

struct dm_bound_image {
    uint32_t set, binding, element;
    uint32_t array_size;
    struct dm_image_facts facts; /* None for an array that is too long to list. */
};

struct dm_action {
    enum dm_command_class class;
    struct dm_arguments arguments;
    struct dm_draw_state state;
    struct dm_target_formats formats;
    struct dm_kept_shader *shaders[DM_STAGE_COUNT];
    uint32_t first_image, end_image;
};

enum dm_read_kind {
    DM_READ_PICTURE,
    DM_READ_RESUMED, /* The picture of a pass that began in another recording. number: the children so far. */
    DM_READ_ARGUMENTS,
    DM_READ_COUNT,
};

struct dm_read_key {
    uint32_t part; /* 0 for the recording itself, and then its children. */
    enum dm_read_kind kind;
    uint32_t number; /* Of the pass or the action, in that part. */
};

/* Something that the capture needs from the GPU's memory. It is pending while it has no copy and no refusal.
 */
struct dm_read {
    struct dm_read_key key;
    struct dm_origin origin;
    VkImageLayout next_layout; /* While a barrier is being looked through. */
    struct dm_staging staging;
    const char *refusal;
};

/* Beside a recording. */
struct dm_notes {
    struct dm_addon addon;
    struct dm_device *device; /* NULL unless this use of the recording is noted. */
    bool is_reusable;
    bool perturbs;  /* It copies or stores a target whenever it runs. */
    bool may_write; /* It does more than draw. */
    DM_ARRAY(struct dm_action) actions;
    DM_ARRAY(struct dm_bound_image) images;
    DM_ARRAY(struct dm_read) reads;
    DM_ARRAY(struct dm_bound_image) pushed[2];
};

/* Beside a command buffer. Pairs are for draws, then for dispatches. */
struct dm_recorder {
    struct dm_notes *notes; /* NULL unless it may run in an inspected frame; the rest is then unused. */
    struct dm_command_buffer *buffer;
    bool has_lost_action; /* For want of memory. Later ones would take its number, so none is noted. */

    struct dm_draw_state state;
    struct dm_kept_shader *shaders[DM_STAGE_COUNT];
    VkDescriptorSet sets[2][DM_BOUND_SET_LIMIT];
    struct dm_arguments arguments;    /* Of the command that is on its way down, */
    struct dm_origin indirect, count; /* and where the GPU will read them. */

    const struct dm_pass_facts *render_pass; /* NULL under dynamic rendering. */
    struct dm_target_formats formats;
    struct dm_read picture; /* Of the open pass. */
    uint32_t begun_passes;
    bool began_open_pass;

    uint32_t first_pending;
    bool has_synchronised; /* Since the last read was noted. Until then nothing may overwrite its origin. */
};

extern const struct dm_addon_type dm_notes_type;

static inline struct dm_recorder *dm_recorder_of(const struct dm_command_buffer *buffer)
{
    return buffer->states[dm_inspect_feature.place];
}

static inline bool dm_read_is_pending(const struct dm_read *read)
{
    return !read->staging.size && !read->refusal;
}

/* NULL unless its actions and passes are noted. */
struct dm_notes *dm_notes_of(const struct dm_recording *recording);
void dm_notes_release_copies(struct dm_notes *notes);
