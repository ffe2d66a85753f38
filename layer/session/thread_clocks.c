#include "layer/session/thread_clocks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/descriptor.h"
#include "base/thread.h"

/* Short frames read the scheduler's file no more often, so that it costs them nothing to speak of. */
#define QUEUE_PERIOD (4 * DM_MILLISECOND)
#define UNREAD UINT64_MAX

static uint64_t cpu_time(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * DM_SECOND + (uint64_t)time.tv_nsec;
}

/* The second number is the time for which the thread was ready to run while no core was free. */
static uint64_t queued_time(struct dm_thread_clocks *clocks)
{
    if (!clocks->statistics)
        clocks->statistics = dm_descriptor_keep(open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC));
    char text[96] = "";
    const char *second = clocks->statistics > 0 && pread(clocks->statistics, text, sizeof(text) - 1, 0) > 0
                             ? strchr(text, ' ')
                             : NULL;
    return second ? strtoull(second, NULL, 10) : 0;
}

static uint64_t advance(uint64_t *last, uint64_t now, const struct dm_capture_frame *frame)
{
    uint64_t passed = now > *last ? DM_MIN(now - *last, frame->end - frame->begin) : 0;
    *last = now;
    return passed;
}

void dm_thread_clocks_read(struct dm_thread_clocks *clocks, struct dm_capture_frame *frame)
{
    if (frame->thread != clocks->thread) {
        dm_thread_clocks_finish(clocks);
        clocks->thread = frame->thread;
        clocks->cpu_time = clocks->queued_time = UNREAD;
    }
    frame->cpu_time = advance(&clocks->cpu_time, cpu_time(), frame);
    if (frame->end - clocks->queue_read_at >= QUEUE_PERIOD) {
        clocks->queue_read_at = frame->end;
        frame->queued_time = advance(&clocks->queued_time, queued_time(clocks), frame);
    }
}

void dm_thread_clocks_finish(struct dm_thread_clocks *clocks)
{
    if (clocks->statistics > 0)
        close(clocks->statistics);
    clocks->statistics = 0;
}
