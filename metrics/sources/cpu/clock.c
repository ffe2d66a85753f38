/*
 * The process's clock holds what threads on other CPUs had used at their last scheduler tick, up to 10 ms
 * ago. Reading a thread's own clock settles its account, so the busy threads' clocks are read first.
 */
#include "metrics/sources/cpu/clock.h"

#include <dirent.h>
#include <time.h>
#include <unistd.h>

#include "base/thread.h"

enum {
    READS_PER_LISTING = 128,
    READS_UNTIL_IDLE = 128,
    READS_PER_IDLE_CHECK = 32,
};

static uint64_t read_clock(clockid_t id)
{
    struct timespec time = {0};
    clock_gettime(id, &time);
    return (uint64_t)time.tv_sec * DM_SECOND + (uint64_t)time.tv_nsec;
}

/* What pthread_getcpuclockid gives, for a thread whose pthread_t we do not have. */
static clockid_t clock_of(int thread)
{
    const unsigned per_thread = 4, scheduler_time = 2;
    return (clockid_t)(~(unsigned)thread << 3 | per_thread | scheduler_time);
}

static struct dm_cpu_thread recall(const struct dm_cpu_clock *clock, int id)
{
    DM_EACH (thread, &clock->threads) {
        if (thread->id == id)
            return *thread;
    }
    return (struct dm_cpu_thread){.id = id};
}

bool dm_cpu_clock_find_threads(struct dm_cpu_clock *clock)
{
    DIR *directory = opendir("/proc/self/task");
    if (!directory)
        return false;
    __typeof__(clock->threads) threads = {0};
    bool is_whole = true;
    for (const struct dirent *entry; is_whole && (entry = readdir(directory));) {
        int id = (int)strtol(entry->d_name, NULL, 10);
        is_whole = !id || DM_PUSH(&threads, recall(clock, id));
    }
    closedir(directory);
    free(clock->threads.items);
    clock->threads = threads;
    return is_whole;
}

static void settle(struct dm_cpu_clock *clock, int reader)
{
    /* A thread that is missed here is still counted, at its next tick. */
    if (clock->reads++ % READS_PER_LISTING == 0)
        dm_cpu_clock_find_threads(clock);
    uint64_t turn = clock->reads;
    DM_EACH (thread, &clock->threads) {
        bool has_turn = turn++ % READS_PER_IDLE_CHECK == 0;
        if (thread->id == reader || (thread->idle_reads >= READS_UNTIL_IDLE && !has_turn))
            continue;
        uint64_t time = read_clock(clock_of(thread->id));
        thread->idle_reads = time == thread->time ? thread->idle_reads + 1 : 0;
        thread->time = time;
    }
}

uint64_t dm_cpu_clock_read(struct dm_cpu_clock *clock)
{
    int reader = gettid();
    settle(clock, reader);
    uint64_t process_time = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t reader_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t used = process_time - clock->process_time;
    /* The two clocks are read a moment apart. What that leaves over is taken off next time. */
    uint64_t own = DM_MIN(reader == clock->reader ? reader_time - clock->reader_time : 0, used);
    clock->reader_time = reader == clock->reader ? clock->reader_time + own : reader_time;
    clock->process_time = process_time;
    clock->reader = reader;
    return used - own;
}

void dm_cpu_clock_finish(struct dm_cpu_clock *clock)
{
    free(clock->threads.items);
}
