#include "base/log.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/hash.h"

enum {
    LINE_LIMIT = 256, /* Bounds what a host can be flooded with. */
    LINE_SIZE = 1024,
    PATIENCE_MS = 100,
};

static _Atomic enum dm_log_level threshold = DM_LOG_WARNING;

void dm_log_set_level(enum dm_log_level level)
{
    threshold = level;
}

/*
 * Past stdio, whose buffer and error flag are the program's. A pipe that nobody reads must neither kill the
 * program nor hold it up, so the signal that our write raises is taken back.
 */
static void print(const char *line)
{
    char text[LINE_SIZE + sizeof("drawmeter: \n")];
    int length = snprintf(text, sizeof(text), "drawmeter: %s\n", line);
    sigset_t fatal, previous, pending;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &previous);
    sigpending(&pending);
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&output, 1, PATIENCE_MS) && write(STDERR_FILENO, text, (size_t)length) < 0) {
        int raised = errno == EPIPE ? SIGPIPE : errno == EFBIG ? SIGXFSZ : 0;
        sigemptyset(&fatal);
        if (raised && !sigismember(&pending, raised) && !sigaddset(&fatal, raised))
            sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void print_if_new(const char *line)
{
    static _Atomic uint64_t printed[LINE_LIMIT];
    static atomic_flag is_full = ATOMIC_FLAG_INIT;
    uint64_t hash = dm_hash_text(line);
    for (size_t i = 0; i < DM_COUNT_OF(printed); i++) {
        uint64_t seen = 0;
        if (atomic_compare_exchange_strong(&printed[i], &seen, hash))
            print(line);
        if (!seen || seen == hash)
            return;
    }
    if (!atomic_flag_test_and_set(&is_full))
        print("there are too many different messages; no more will be printed");
}

void dm_log(enum dm_log_level level, const char *format, ...)
{
    if (level > threshold)
        return;

    int programs_errno = errno;
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);

    /* A line may quote the user's text, which must not break it or steer the terminal. */
    for (char *character = line; *character; character++) {
        if ((unsigned char)*character < ' ' || *character == 0x7f)
            *character = '?';
    }
    print_if_new(line);
    errno = programs_errno;
}
