#include "tests/oa_tables/imports.h"

const struct dm_table *import_file(struct dm_import *import, const char *path)
{
    *import = (struct dm_import){0};
    struct dm_error error;
    if (!dm_import_files(import, (char *const *)&path, 1, &error))
        fail_msg("%s", error.message);
    assert_true(import->tables.count == 1);
    const struct dm_table *image = import->tables.items[0].image;
    assert_non_null(dm_table_open(image, image->size, &error));
    return image;
}
