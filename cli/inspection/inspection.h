/* What a capture holds of its inspected frames and its shaders. Pixels and code stay in the file until asked
 * for. */
#pragma once

#include <string.h>

#include "base/map.h"
#include "capture_file/frame_list.h"
#include "capture_file/reader.h"
#include "cli/analysis/gaps.h"
#include "cli/inspection/source.h"

/* Any record of the frame. Only draws and dispatches have properties, and only draws footprints. */
struct dm_inspected_draw {
    uint32_t position;
    struct dm_capture_record *record;                /* With its values. Its times are perturbed. */
    DM_ARRAY(struct dm_capture_property) properties; /* One for each key. */
    /* It has no size when the draw shaded nothing, and then a note too if it was left out. */
    struct dm_capture_blob footprint;
    bool has_footprint;
    /* In nanoseconds: the median of the same draw in the clean frames around. NaN when none has it. */
    double time;
    uint32_t time_frames;
};

struct dm_inspected_pass {
    uint32_t number, queue; /* As in records. */
    uint32_t name;          /* A string. */
    /* One that was left out has a note and no size. */
    struct dm_capture_blob picture;
    bool has_picture;
    DM_ARRAY(const struct dm_inspected_draw *) draws;
};

struct dm_inspected_frame {
    uint32_t number;
    bool is_inspected; /* False only for a frame that dm_inspection_load_frame was asked for. */
    DM_ARRAY(struct dm_inspected_draw) draws; /* Indexed by position. */
    DM_ARRAY(struct dm_inspected_pass) passes;
    /* As the file gave them. */
    DM_ARRAY(struct dm_capture_blob) blobs;
    DM_ARRAY(struct dm_capture_property) properties;
};

/* A shader that has code or hot spots in the capture. */
struct dm_inspected_shader {
    const char *id; /* Such as "fs=0123456789abcdef". */
    struct dm_capture_blob code;
    bool has_code;
    DM_ARRAY(struct dm_shader_place) places;
};

struct dm_inspection {
    struct dm_reader *reader;
    DM_ARRAY(struct dm_inspected_frame) frames; /* Ascending. */
    DM_ARRAY(struct dm_inspected_shader) shaders;
    DM_ARRAY(struct dm_capture_statistic) statistics;
    struct dm_gaps gaps;     /* Of the chosen frames. */
    struct dm_map inspected; /* 1 + the number of every inspected frame, chosen or not. */
};

/* There a footprint tells which pixels a draw changed, and not how often it shaded them. */
static inline bool dm_is_opengl(const struct dm_reader *reader)
{
    return !strncmp(dm_reader_fact(reader, "api"), "OpenGL", strlen("OpenGL"));
}

/* Loads the inspected frames among `frames`, or all if NULL. It reads the file from start to end. */
void dm_inspection_load(struct dm_inspection *inspection, struct dm_reader *reader,
                        const struct dm_frame_list *frames);
/* The same for one frame, which need not have been inspected. */
void dm_inspection_load_frame(struct dm_inspection *inspection, struct dm_reader *reader, uint32_t frame);
/* The reader stays open. */
void dm_inspection_finish(struct dm_inspection *inspection);

/* "" when the draw has no such property. */
const char *dm_inspection_property(const struct dm_inspection *inspection,
                                   const struct dm_inspected_draw *draw, const char *key);
/* The source of a shader such as "fs=0123456789abcdef", for the caller to finish. It may have no text. */
void dm_inspection_source(const struct dm_inspection *inspection, const char *id, struct dm_source *source);
/* NULL when the capture has neither its code nor hot spots. */
const struct dm_inspected_shader *dm_inspection_shader(const struct dm_inspection *inspection,
                                                       const char *id);
/* The shader's `code.size` bytes, which the caller frees. NULL on failure. */
void *dm_inspection_code(const struct dm_inspection *inspection, const char *id, struct dm_error *error);
