/*
 * Every mutex of the product, and the order in which a thread may take them: down this list, and never two
 * of one rank. Test builds abort on any other order. A zeroed lock is free and valid.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum dm_rank {
    DM_LOCK_PROCESS, /* dm_process_lock: GPUs being probed, OpenGL's contexts and programs, open captures. */
    DM_LOCK_PROFILING, /* A device's count of who holds the profiling lock. */
    DM_LOCK_QUEUE,     /* Held through a measured submit. */
    DM_LOCK_RESULTS,   /* Held while results are evaluated or read. A submit only tries it. */
    DM_LOCK_SCHEDULE,  /* Work in flight, and channels. */
    DM_LOCK_SESSION,   /* A capture's frames. */
    DM_LOCK_SHADERS,   /* The memory that instrumented shaders share. */
    DM_LOCK_SPARES,    /* A device's idle recordings, slots and blocks. */
    DM_LOCK_STREAM,    /* A stream's samples. */
    DM_LOCK_FILES,     /* Lists of files that are being written. */
    DM_LOCK_WRITER,    /* What a capture has yet to write. */
    DM_LOCK_MAP,       /* Among the writers of a dm_map. */
};

struct dm_lock {
    pthread_mutex_t mutex;
};

extern struct dm_lock dm_process_lock;

void dm_lock(struct dm_lock *lock, enum dm_rank rank);
/* Gives up after `patience` nanoseconds, which may be 0. It cannot deadlock, so any order will do. */
bool dm_try_lock(struct dm_lock *lock, enum dm_rank rank, uint64_t patience);
void dm_unlock(struct dm_lock *lock, enum dm_rank rank);
/* Whether it stays held for `patience` nanoseconds, as when a signal handler has interrupted its holder. */
bool dm_lock_is_stuck(struct dm_lock *lock, enum dm_rank rank, uint64_t patience);
/* Lets go of the lock until the condition is signalled, or until `deadline` unless that is UINT64_MAX. */
void dm_await(pthread_cond_t *condition, struct dm_lock *lock, uint64_t deadline);
