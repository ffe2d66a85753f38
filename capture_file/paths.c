#include "capture_file/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"

enum {
    BACKDATED = 1000000000 /* In 2001, on an even second, which every file system can store. */
};

bool dm_capture_name(char name[PATH_MAX], const char *path, unsigned number)
{
    if (number == 1)
        return snprintf(name, PATH_MAX, "%s", path) < PATH_MAX;
    const char *base = basename(path);
    const char *extension = strrchr(base, '.');
    if (!extension || extension == base)
        extension = base + strlen(base);
    return snprintf(name, PATH_MAX, "%.*s.%u%s", (int)(extension - path), path, number, extension) < PATH_MAX;
}

/* The size is checked under the lock, so a writer that came and went since the open is seen too. */
static bool is_free(int file)
{
    struct stat status;
    return (!flock(file, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK) && !fstat(file, &status) &&
           !status.st_size;
}

int dm_capture_claim(char name[PATH_MAX], const char *path, struct dm_error *error)
{
    for (unsigned number = 1; dm_capture_name(name, path, number); number++) {
        struct stat status;
        if (!stat(name, &status) && S_ISREG(status.st_mode) && status.st_size)
            continue;
        /* A pipe that nobody reads must not hold the application up. */
        int file = dm_descriptor_keep(
            open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666));
        if (file < 0) {
            dm_error_set(error, "cannot write %s: %m", name);
            return -1;
        }
        if (is_free(file))
            return file;
        close(file);
    }
    dm_error_set(error, "the capture's path is too long");
    return -1;
}

void dm_capture_await_visit(const char *path)
{
    utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = BACKDATED}}, 0);
}

bool dm_capture_was_visited(const char *path)
{
    struct stat status;
    return !stat(path, &status) && status.st_mtime != BACKDATED;
}

void dm_capture_visit(const char *path)
{
    if (!dm_capture_was_visited(path))
        utimensat(AT_FDCWD, path, NULL, 0);
}
