/* Events that are open through perf_event_open, read a group at a time and summed into columns. */
#pragma once

#include "base/array.h"

struct dm_perf_event {
    uint32_t type;
    uint64_t config[3];
};

/* Either all that happens on one CPU, or the user-space work of a thread and of the threads it starts. */
struct dm_perf_target {
    int cpu, thread;  /* One is -1. */
    const void *unit; /* Tells PMUs apart: only the events of one can be a group. */
};

struct dm_perf_column {
    uint32_t index;
    uint64_t factor;
    bool is_megahertz; /* Each read adds the present frequency, which is turned into cycles. */
};

/* A zeroed one is empty and valid. */
struct dm_perf_counters {
    DM_ARRAY(struct dm_perf_group) groups;
};

/* These give 0 or an errno. An event that is added twice for a target is opened once. */
int dm_perf_try(const struct dm_perf_event *event, struct dm_perf_target target);
int dm_perf_add(struct dm_perf_counters *counters, const struct dm_perf_event *event,
                struct dm_perf_target target, struct dm_perf_column column);

/* Adds what was counted in the `duration` since the previous read, and returns its dm_status. */
uint8_t dm_perf_read(struct dm_perf_counters *counters, uint64_t duration, uint64_t *deltas);
/* A millisecond, or longer where there is so much to read that it would burden the application. */
uint64_t dm_perf_period(const struct dm_perf_counters *counters);
void dm_perf_finish(struct dm_perf_counters *counters);

bool dm_perf_is_denial(int cause);
