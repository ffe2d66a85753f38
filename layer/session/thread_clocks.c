#include "layer/session/thread_clocks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/thread.h"

uint64_t dm_thread_cpu_time(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * DM_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t dm_thread_queued_time(void)
{
    char text[96] = "";
    int programs_errno = errno, file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    const char *second_number =
        file >= 0 && read(file, text, sizeof(text) - 1) > 0 ? strchr(text, ' ') : NULL;
    if (file >= 0)
        close(file);
    errno = programs_errno;
    return second_number ? strtoull(second_number, NULL, 10) : 0;
}
