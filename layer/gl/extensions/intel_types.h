/* The query types: one for the portable counters, and one for each pass of each stream source. */
#pragma once

#include "layer/gl/measure/context.h"

struct dm_intel_type {
    const char *name;
    GLuint native; /* The driver's ID, if the type is its own. */
    DM_ARRAY(const struct dm_counter *) counters;
    struct dm_selection *selection; /* Made with its first instance. */
    GLuint instances;
};

struct dm_gl_intel {
    DM_ARRAY(struct dm_intel_type) types; /* An ID is a position plus one. */
    struct dm_arena arena;
    struct dm_map instances;
    GLuint last_handle;
};

/* The current context, with its types listed. NULL if there is none, or memory ran out, which it raises. */
struct dm_gl_context *dm_intel_context(void);
/* Raises GL_INVALID_VALUE for an unknown ID. */
struct dm_intel_type *dm_intel_type(struct dm_gl_context *context, GLuint id);
void dm_intel_types_destroy(struct dm_gl_intel *intel);
