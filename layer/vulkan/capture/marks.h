/*
 * Cuts a captured command buffer into pieces, and notes what lies between them.
 *
 * A piece's time runs from the last timestamp before it, wherever that was recorded. So time adds up across
 * secondaries and suspended passes.
 */
#pragma once

#include "layer/vulkan/capture/geometry.h"
#include "layer/vulkan/capture/state.h"
#include "layer/vulkan/measure/range.h"
#include "layer/vulkan/objects/pipeline.h"
#include "layer/vulkan/objects/render_pass.h"

enum dm_mark_type {
    DM_MARK_PIECE,      /* index: its range. */
    DM_MARK_ACTION,     /* A piece that holds one action. name: of its pipeline. */
    DM_MARK_PASS_BEGIN, /* index and shaders: the width and height of the render area. */
    DM_MARK_PASS_END,
    DM_MARK_LABEL_BEGIN, /* index: into the text. */
    DM_MARK_LABEL_END,
    DM_MARK_SECONDARY, /* index: among the children. */
};

/* A piece is noted where it ends. */
struct dm_mark {
    uint8_t type, kind;
    uint16_t command : 14, has_work : 1;
    uint16_t is_numbered : 1; /* It counts among the actions that inspecting features are told of. */
    uint32_t index;
    uint32_t name, shaders; /* Strings of the capture. */
    struct dm_extent extent;
};

/* Beside a recording. */
struct dm_marks {
    struct dm_addon addon;
    DM_ARRAY(struct dm_mark) list;
    DM_ARRAY(char) text;
    _Atomic uint32_t name; /* The command buffer's, which may be given at any time. */
    bool has_uncaptured_child;
};

extern const struct dm_addon_type dm_marks_type;

/* Beside a command buffer. */
struct dm_marker {
    struct dm_marks *marks; /* NULL unless this recording is captured; the rest is then unused. */
    struct dm_command_buffer *buffer;
    struct dm_meter *meter;
    struct dm_capture *capture;
    bool is_per_draw;
    bool piece_has_work;
    bool follows_action; /* The open piece began at the end of an action, and nothing has run since. */
    uint32_t needs, misses;
    struct dm_bound {
        uint32_t name, shaders;             /* Strings of the capture. */
    } bound[3];                             /* For draws, dispatches and traced rays. */
    uint64_t shader_hashes[DM_STAGE_COUNT]; /* Of bound shader objects. */
    uint32_t shader_names[DM_STAGE_COUNT];
    struct dm_geometry_sources sources;
};

static inline struct dm_marker *dm_marker_of(const struct dm_command_buffer *buffer)
{
    return buffer->states[dm_capture_feature.place];
}

static inline bool dm_can_be_captured(const struct dm_command_buffer *buffer)
{
    return !buffer->is_protected && dm_family_can_execute(buffer->device, buffer->family);
}

/* NULL text ends the innermost label. */
void dm_marks_label(struct dm_command_buffer *buffer, const char *text);

void dm_marks_recording_begun(struct dm_command_buffer *buffer, const VkCommandBufferBeginInfo *info);
void dm_marks_recording_ending(struct dm_command_buffer *buffer);
void dm_marks_secondary_coming(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary);
void dm_marks_pass_beginning(struct dm_command_buffer *buffer, const struct dm_pass_start *pass);
void dm_marks_pass_ended(struct dm_command_buffer *buffer);
void dm_marks_pipeline_bound(struct dm_command_buffer *buffer, VkPipelineBindPoint point,
                             const struct dm_pipeline *pipeline);
void dm_marks_shader_bound(struct dm_command_buffer *buffer, uint32_t count,
                           const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders);
void dm_marks_command_coming(struct dm_command_buffer *buffer, enum dm_command_class class);
void dm_marks_command_recorded(struct dm_command_buffer *buffer, enum dm_command_class class,
                               enum dm_command_index command);
