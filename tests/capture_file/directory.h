/* Each test runs in a fresh directory. */
#pragma once

#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture_file/reader.h"
#include "tests/check.h"

#define PATH "test.dmc"

static char directory[PATH_MAX];

static inline int enter_directory(void **state)
{
    snprintf(directory, sizeof(directory), BUILD_DIRECTORY "/capture-XXXXXX");
    return !mkdtemp(directory) || chdir(directory);
}

static inline int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    return remove(path);
}

static inline int leave_directory(void **state)
{
    return chdir("/") || nftw(directory, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static inline struct dm_reader *open_capture(const char *path)
{
    struct dm_error error;
    struct dm_reader *reader = dm_reader_open(path, &error);
    if (!reader)
        fail_msg("%s", error.message);
    return reader;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_directory, leave_directory)
