#include "base/lock.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/thread.h"

struct dm_lock dm_process_lock;

/* A bit for each rank. Only test builds touch it. */
static _Thread_local uint32_t held;

static void free_process_lock(void)
{
    dm_process_lock = (struct dm_lock){0};
}

/* The thread that held it does not exist in the child. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, free_process_lock);
}

void dm_lock(struct dm_lock *lock, enum dm_rank rank)
{
    if (DM_CHECKS_LOCKS && held >> rank) {
        fprintf(stderr, "drawmeter: a lock of rank %d is taken out of order, under ranks %#x\n", rank, held);
        abort();
    }
    pthread_mutex_lock(&lock->mutex);
    if (DM_CHECKS_LOCKS)
        held |= 1U << rank;
}

bool dm_try_lock(struct dm_lock *lock, enum dm_rank rank, uint64_t patience)
{
    uint64_t deadline = patience ? dm_deadline(patience) : 0;
    for (unsigned rounds = 0; pthread_mutex_trylock(&lock->mutex); dm_back_off(&rounds)) {
        if (dm_now() >= deadline)
            return false;
    }
    if (DM_CHECKS_LOCKS)
        held |= 1U << rank;
    return true;
}

bool dm_lock_is_stuck(struct dm_lock *lock, enum dm_rank rank, uint64_t patience)
{
    if (!dm_try_lock(lock, rank, patience))
        return true;
    dm_unlock(lock, rank);
    return false;
}

void dm_unlock(struct dm_lock *lock, enum dm_rank rank)
{
    if (DM_CHECKS_LOCKS)
        held &= ~(1U << rank);
    pthread_mutex_unlock(&lock->mutex);
}

void dm_await(pthread_cond_t *condition, struct dm_lock *lock, uint64_t deadline)
{
    struct timespec until = {(time_t)(deadline / DM_SECOND), (long)(deadline % DM_SECOND)};
    if (deadline == UINT64_MAX)
        pthread_cond_wait(condition, &lock->mutex);
    else
        pthread_cond_clockwait(condition, &lock->mutex, CLOCK_MONOTONIC, &until);
}
