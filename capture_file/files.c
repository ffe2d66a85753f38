#include "capture_file/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture_file/format.h"

bool dm_file_has_bytes(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size;
}

static int open_unless_empty(const char *path)
{
    return dm_file_has_bytes(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

bool dm_file_is_capture(const char *path)
{
    int file = open_unless_empty(path);
    if (file < 0)
        return false;
    char magic[8];
    bool matches =
        read(file, magic, sizeof(magic)) == sizeof(magic) && !memcmp(magic, DM_CAPTURE_MAGIC, sizeof(magic));
    close(file);
    return matches;
}

bool dm_file_is_being_written(const char *path)
{
    int file = open_unless_empty(path);
    if (file < 0)
        return false;
    bool is_held = flock(file, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    close(file);
    return is_held;
}
