/* Threads and waiting, inside a process that is not ours. Times are CLOCK_MONOTONIC nanoseconds. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define DM_MICROSECOND UINT64_C(1000)
#define DM_MILLISECOND UINT64_C(1000000)
#define DM_SECOND UINT64_C(1000000000)

uint64_t dm_now(void);
/* The time `duration` from now, or UINT64_MAX if that lies beyond it. */
uint64_t dm_deadline(uint64_t duration);

/* The thread receives no signal but its own faults, so the host's handlers run where it expects them. */
bool dm_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* Runs `handler` when the calling thread ends or calls exit(): before keys' destructors and exit handlers. */
void dm_at_thread_end(void (*handler)(void *unused));

/* For polling: sleeps a little longer on each call, up to a millisecond. Start `*rounds` at 0. */
void dm_back_off(unsigned *rounds);
