#include "cli/output_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "capture_file/files.h"

bool dm_output_file_save(const char *path, const void *bytes, size_t size, struct dm_error *error)
{
    if (dm_file_is_capture(path))
        return DM_FAIL(error, "%s is a capture, so it was not overwritten", path);
    FILE *file = fopen(path, "wbe");
    bool is_written = file && fwrite(bytes, 1, size, file) == size;
    return (file && !fclose(file) && is_written) ||
           DM_FAIL(error, "cannot write %s: %s", path, strerror(errno));
}
