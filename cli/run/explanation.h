/* Why a run captured nothing. */
#pragma once

#include "cli/run/child.h"

enum dm_reach {
    DM_REACHED_NOTHING,
    DM_REACHED_INSTANCE,
    DM_REACHED_DEVICE, /* Or an OpenGL context. */
};

struct dm_outcome {
    const char *program;
    const char *limit; /* How the options may have kept capture off, or "". */
    bool has_gl, has_leftovers;
    struct dm_ending ending;
};

void dm_explain_empty_run(const struct dm_outcome *outcome, enum dm_reach reach);
