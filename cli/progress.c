#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/thread.h"

#define PERIOD (200 * DM_MILLISECOND)

static uint64_t next_time;
static bool is_shown;

void dm_progress_show(const char *activity, double fraction)
{
    uint64_t now = dm_now();
    if (now < next_time)
        return;
    if (next_time && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%s: %.0f%%\033[K", activity, fraction * 100);
        is_shown = true;
    }
    next_time = now + PERIOD;
}

void dm_progress_clear(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}
