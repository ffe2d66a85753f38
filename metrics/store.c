#include "metrics/store.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "metrics/builtin.h"

/* Images back to back. Only a build with DRAWMETER_VENDOR_TABLES has them. */
extern const uint64_t dm_vendor_images[] __attribute__((weak, visibility("hidden")));
extern const size_t dm_vendor_images_count __attribute__((weak, visibility("hidden")));

bool dm_store_directory(char *path, size_t size)
{
    const char *data = secure_getenv("XDG_DATA_HOME"), *home = secure_getenv("HOME");
    if (data && *data)
        return (size_t)snprintf(path, size, "%s/drawmeter/tables", data) < size;
    return home && (size_t)snprintf(path, size, "%s/.local/share/drawmeter/tables", home) < size;
}

/* For free(). It is read rather than mapped, so that a later change to the file cannot reach the host. */
static struct dm_table *read_image(const char *path, struct dm_error *error)
{
    struct stat status;
    if (stat(path, &status))
        status = (struct stat){.st_mode = S_IFREG};
    if (!S_ISREG(status.st_mode)) {
        dm_error_set(error, "not a Drawmeter table");
        return NULL;
    }
    if (status.st_size > DM_IMAGE_LIMIT) {
        dm_error_set(error, "it is larger than the limit of %d MiB", DM_IMAGE_LIMIT >> 20);
        return NULL;
    }
    FILE *file = fopen(path, "re");
    void *image = file ? malloc((size_t)status.st_size + 1) : NULL;
    if (!image)
        dm_error_set(error, "%s", strerror(errno));
    if (image && !dm_table_open(image, fread(image, 1, (size_t)status.st_size, file), error)) {
        free(image);
        image = NULL;
    }
    if (file)
        fclose(file);
    return image;
}

static bool add_file(struct dm_store *store, const char *directory, const char *name,
                     void (*complain)(const char *))
{
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof(path), "%s/%s", directory, name);
    if (!DM_RESERVE(&store->tables, 1))
        return false;
    struct dm_error error;
    const struct dm_table *table = read_image(path, &error);
    if (table) {
        store->tables.items[store->tables.count++] = table;
        store->imported_count++;
    } else {
        dm_error_prefix(&error, "ignoring %s", path);
        complain(error.message);
    }
    return true;
}

static int compare_names(const void *left, const void *right)
{
    const struct dm_table *a = *(const struct dm_table *const *)left,
                          *b = *(const struct dm_table *const *)right;
    return strcmp(dm_table_text(a, a->name), dm_table_text(b, b->name));
}

static bool load_imported(struct dm_store *store, const char *source, void (*complain)(const char *))
{
    char path[PATH_MAX], pattern[NAME_MAX];
    snprintf(pattern, sizeof(pattern), "%s.*.dmtable", source ? source : "*");
    DIR *directory = dm_store_directory(path, sizeof(path)) ? opendir(path) : NULL;
    if (!directory)
        return true;
    bool loaded = true;
    for (const struct dirent *entry; loaded && (entry = readdir(directory));)
        loaded =
            fnmatch(pattern, entry->d_name, FNM_PERIOD) || add_file(store, path, entry->d_name, complain);
    closedir(directory);
    if (store->tables.count)
        qsort(store->tables.items, store->tables.count, sizeof(struct dm_table *), compare_names);
    return loaded;
}

static bool add_embedded(struct dm_store *store, const char *source, const struct dm_table *table)
{
    return (source && strcmp(source, dm_table_text(table, table->source)) != 0) ||
           DM_PUSH(&store->tables, table);
}

bool dm_store_load(struct dm_store *store, const char *source, void (*complain)(const char *message))
{
    bool loaded = load_imported(store, source, complain);
    const struct dm_table *table = (const void *)dm_vendor_images;
    for (size_t i = 0; loaded && table && i < dm_vendor_images_count; i++) {
        loaded = add_embedded(store, source, table);
        table = (const void *)((const char *)table + table->size);
    }
    for (size_t i = 0; loaded && (table = dm_builtin_table_at(i)); i++)
        loaded = add_embedded(store, source, table);
    return loaded;
}

void dm_store_finish(struct dm_store *store)
{
    for (uint32_t i = 0; i < store->imported_count; i++)
        free((void *)store->tables.items[i]);
    free(store->tables.items);
    *store = (struct dm_store){0};
}
