#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "metrics/sensors/driver.h"

int dm_sysfs_open_folder(int folder, const char *path)
{
    return folder == -1 ? -1 : dm_descriptor_keep(openat(folder, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

void dm_sysfs_close(int folder)
{
    if (folder >= 0)
        close(folder);
}

int dm_sysfs_open_child(int folder, const char *path, const char *prefix)
{
    int parent = dm_sysfs_open_folder(folder, path), child = -1;
    DIR *entries = parent < 0 ? NULL : fdopendir(parent);
    if (!entries) {
        dm_sysfs_close(parent);
        return -1;
    }
    for (const struct dirent *entry; child < 0 && (entry = readdir(entries));) {
        if (!strncmp(entry->d_name, prefix, strlen(prefix)))
            child = dm_sysfs_open_folder(parent, entry->d_name);
    }
    closedir(entries);
    return child;
}

ssize_t dm_sysfs_read(int folder, const char *name, void *bytes, size_t size)
{
    int file = folder < 0 ? -1 : dm_descriptor_keep(openat(folder, name, O_RDONLY | O_CLOEXEC));
    if (file < 0)
        return -1;
    ssize_t length = read(file, bytes, size);
    close(file);
    return length;
}

bool dm_sysfs_number(int folder, const char *name, double *number)
{
    char text[32] = "", *end = text;
    if (dm_sysfs_read(folder, name, text, sizeof(text) - 1) > 0)
        *number = (double)strtoll(text, &end, 10);
    return end != text;
}

void dm_sysfs_sense(int folder, const char *name, double scale, double offset, enum dm_sensor sensor,
                    struct dm_sensor_values *values)
{
    double number;
    if (!(values->known & 1U << sensor) && dm_sysfs_number(folder, name, &number))
        dm_sensor_set(values, sensor, number * scale + offset);
}
