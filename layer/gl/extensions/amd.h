/* GL_AMD_performance_monitor. There is a group per source; the driver's own follow, renumbered. */
#pragma once

#include "layer/gl/measure/context.h"

struct dm_amd_group {
    const struct dm_source *source; /* NULL for one of the driver's. */
    GLuint native;
    uint32_t first, count; /* Among the catalog's listed counters. */
};

struct dm_gl_amd {
    DM_ARRAY(struct dm_amd_group) groups; /* An ID is a position. */
    struct dm_map monitors;
    GLuint last_monitor;
};

/* The current context, with its groups listed. NULL if there is none, or memory ran out, which it raises. */
struct dm_gl_context *dm_amd_context(void);
/* Raises GL_INVALID_VALUE for an unknown ID. */
const struct dm_amd_group *dm_amd_group(struct dm_gl_context *context, GLuint id);
/* The bytes of one of the driver's counters' values. */
size_t dm_amd_native_size(GLuint group, GLuint counter);

/* After the context's meter is destroyed. */
void dm_gl_amd_forget(struct dm_gl_context *context);
