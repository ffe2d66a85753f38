#include "base/thread.h"

#include <signal.h>
#include <time.h>

#include "base/array.h"

uint64_t dm_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * DM_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t dm_deadline(uint64_t duration)
{
    uint64_t now = dm_now();
    return duration > UINT64_MAX - now ? UINT64_MAX : now + duration;
}

bool dm_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all, previous;
    sigfillset(&all);
    /* A blocked fault kills the process, past the handler of a crash reporter or of a page guard. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    for (size_t i = 0; i < DM_COUNT_OF(faults); i++)
        sigdelset(&all, faults[i]);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (started)
        pthread_setname_np(*thread, name);
    return started;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's and the compiler's, for C++'s thread_local. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *library);
extern void *__dso_handle __attribute__((visibility("hidden")));
/* NOLINTEND(bugprone-reserved-identifier) */

void dm_at_thread_end(void (*handler)(void *unused))
{
    __cxa_thread_atexit_impl(handler, NULL, &__dso_handle);
}

void dm_back_off(unsigned *rounds)
{
    struct timespec pause = {.tv_nsec = (long)(16 * DM_MICROSECOND) << *rounds};
    nanosleep(&pause, NULL);
    if (*rounds < 6)
        ++*rounds;
}
