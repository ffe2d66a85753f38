/* A made-up sysfs, which SYSFS_PATH names, with one GPU behind render node 128. */
#pragma once

#include <ftw.h>
#include <sys/stat.h>

#include "tests/check.h"

static char sysfs[64];

static inline void sysfs_create(void)
{
    strcpy(sysfs, "/tmp/drawmeter-sysfs-XXXXXX");
    assert_non_null(mkdtemp(sysfs));
    setenv("SYSFS_PATH", sysfs, 1);
}

static inline int sysfs_remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    return remove(path);
}

static inline int sysfs_remove(void)
{
    return nftw(sysfs, sysfs_remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

/* Replaces a file of the GPU's folder in one step, as a reader on another thread needs. */
static inline void put_bytes(const char *name, const void *bytes, size_t size)
{
    char path[256], draft[96];
    snprintf(path, sizeof(path), "%s/dev/char/226:128/device/%s", sysfs, name);
    snprintf(draft, sizeof(draft), "%s/draft", sysfs);
    for (char *slash = path + strlen(sysfs); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(draft, "w");
    assert_true(file && fwrite(bytes, 1, size, file) == size && !fclose(file) && !rename(draft, path));
}

static inline void put(const char *name, const char *text)
{
    put_bytes(name, text, strlen(text));
}

static inline void put_amd_hwmon(void)
{
    put("power/runtime_status", "active\n");
    put("hwmon/hwmon3/freq1_input", "1600000000\n");
    put("hwmon/hwmon3/power1_average", "15250000\n");
    put("hwmon/hwmon3/temp1_input", "61000\n");
    put("mem_info_vram_used", "536870912\n");
}
