/* The CPU time of this process's threads, up to date. A zeroed clock is valid. Not thread-safe. */
#pragma once

#include "base/array.h"

struct dm_cpu_thread {
    int id;
    uint32_t idle_reads; /* Since it was last seen to run. */
    uint64_t time;
};

struct dm_cpu_clock {
    DM_ARRAY(struct dm_cpu_thread) threads;
    uint64_t reads;
    int reader; /* The thread that read last, its own time and the process's. */
    uint64_t reader_time, process_time;
};

/* Brings `threads` up to date. False if some may be missing. */
bool dm_cpu_clock_find_threads(struct dm_cpu_clock *clock);
/* Nanoseconds since the previous read, without those of a thread that made both reads. */
uint64_t dm_cpu_clock_read(struct dm_cpu_clock *clock);
void dm_cpu_clock_finish(struct dm_cpu_clock *clock);
