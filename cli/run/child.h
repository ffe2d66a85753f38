/* Runs the program as a shell would, passing signals on to it. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct dm_ending {
    int status; /* As a shell gives it. */
    int signal; /* Or 0. */
};

/* Signals stay blocked afterwards, so that a late one cannot interrupt putting the files in order. */
bool dm_child_run(char **argv, struct dm_ending *ending, struct dm_error *error);

enum dm_leftovers {
    DM_LEFTOVERS_GONE,
    DM_LEFTOVERS_RUNNING,
    DM_LEFTOVERS_SIGNALLED, /* Running, and they have just been told to end. */
};

/* Waits a moment for the processes that the program left behind, passing signals on to them. */
enum dm_leftovers dm_child_await_leftovers(void);
