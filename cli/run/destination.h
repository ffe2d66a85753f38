/* Where a run's captures go, and putting those files in order afterwards. */
#pragma once

#include <limits.h>

#include "base/array.h"
#include "cli/run/explanation.h"

struct dm_destination {
    char name[PATH_MAX];     /* As the user would write it. */
    char absolute[PATH_MAX]; /* For the program, which may change directory. */
    char earlier[PATH_MAX];  /* Where an earlier capture of this name waits, or "". */
    bool was_created;
    DM_ARRAY(bool) was_taken; /* Whether name.2.ext, name.3.ext and so on predate the run. */
};

/* Leaves an empty file for the layer to claim. With no `path`, takes a free name after the program's. */
bool dm_destination_prepare(struct dm_destination *destination, const char *path, const char *program,
                            struct dm_error *error);
/* Whether a process has one of this run's files open. */
bool dm_destination_is_growing(const struct dm_destination *destination);
/* Says on stderr what was written, or why nothing was. */
void dm_destination_review(struct dm_destination *destination, const struct dm_outcome *outcome);
/* Brings the earlier capture back, unless the review replaced it, and removes an unused file. */
void dm_destination_finish(struct dm_destination *destination);
