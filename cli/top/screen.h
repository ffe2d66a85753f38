/* Prints the view that `top` shows. */
#pragma once

#include "cli/top/recent.h"

struct dm_screen {
    unsigned width, height;
    uint32_t sorted_by;
    const char *state;    /* Such as "live". */
    const char *line_end; /* On a terminal, it also erases what was there. */
};

void dm_screen_print(const struct dm_screen *screen, struct dm_recent *recent);
