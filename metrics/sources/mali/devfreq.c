#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "metrics/sources/mali/gpu.h"

/* The directory has one entry, named after the GPU's bus address. */
int dm_devfreq_open(const char *directory)
{
    DIR *entries = opendir(directory);
    if (!entries)
        return -1;
    int file = -1;
    for (const struct dirent *entry; file < 0 && (entry = readdir(entries));) {
        char path[NAME_MAX + sizeof("/cur_freq")];
        snprintf(path, sizeof(path), "%s/cur_freq", entry->d_name);
        if (entry->d_name[0] != '.')
            file = dm_descriptor_keep(openat(dirfd(entries), path, O_RDONLY | O_CLOEXEC));
    }
    closedir(entries);
    return file;
}

uint64_t dm_devfreq_read(int file)
{
    char text[24] = {0};
    return pread(file, text, sizeof(text) - 1, 0) > 0 ? strtoull(text, NULL, 10) : 0;
}
