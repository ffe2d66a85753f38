#include "cli/import/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "cli/command.h"
#include "metrics/compiler/text_file.h"

struct staged_file {
    const char *temporary, *path;
};

struct storage {
    const char *directory;
    struct dm_arena arena;
    DM_ARRAY(struct staged_file) staged;
    struct dm_error *error;
};

/* Two imports at once would each drop the other's sets. The lock ends with the descriptor. */
static int lock_directory(struct storage *storage)
{
    char *path = dm_cli_need(dm_arena_printf(&storage->arena, "%s/", storage->directory));
    bool exists = true;
    for (char *slash = path; exists && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        exists = !mkdir(path, 0777) || errno == EEXIST;
        *slash = '/';
    }
    int descriptor = exists ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        dm_error_set(storage->error, "cannot create %s: %s", storage->directory, strerror(errno));
    else
        flock(descriptor, LOCK_EX);
    return descriptor;
}

static const char *path_of(struct storage *storage, const struct dm_imported_table *table,
                           const char *extension)
{
    return dm_cli_need(dm_arena_printf(&storage->arena, "%s/%s.%s.%s", storage->directory, table->source,
                                       table->name, extension));
}

static bool keep_earlier(struct storage *storage, struct dm_imported_table *table)
{
    const char *path = path_of(storage, table, "json"), *image = path_of(storage, table, "dmtable");
    if (access(path, F_OK) && access(image, F_OK))
        return true;
    json_t *earlier = dm_json_read(path, 0, storage->error);
    bool kept = earlier && dm_import_keep(table, earlier, storage->error);
    json_decref(earlier);
    return kept ||
           DM_FAIL_IN(storage->error,
                      "cannot add to the earlier import %s (to start afresh, remove it and its .dmtable)",
                      path);
}

static bool stage(struct storage *storage, const char *path, const void *bytes, size_t size)
{
    struct staged_file staged = {dm_cli_need(dm_arena_printf(&storage->arena, "%s.new", path)), path};
    dm_cli_need_memory(DM_PUSH(&storage->staged, staged));
    FILE *file = fopen(staged.temporary, "we");
    bool written = (file && fwrite(bytes, 1, size, file) == size && !fflush(file) && !fsync(fileno(file))) ||
                   DM_FAIL(storage->error, "cannot write %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    return written;
}

/* The definition goes first: should the image not follow, the next import makes it. */
static bool stage_table(struct storage *storage, const struct dm_imported_table *table)
{
    char *text = dm_cli_need(json_dumps(table->definition, JSON_INDENT(1)));
    bool staged =
        (strlen(text) <= DM_TEXT_FILE_LIMIT ||
         DM_FAIL(storage->error, "the definition of table \"%s\" would be larger than the limit of %d MiB",
                 table->name, DM_TEXT_FILE_LIMIT >> 20)) &&
        stage(storage, path_of(storage, table, "json"), text, strlen(text)) &&
        stage(storage, path_of(storage, table, "dmtable"), table->image, table->image->size);
    free(text);
    return staged;
}

bool dm_import_store(struct dm_import *import, const char *directory, struct dm_error *error)
{
    struct storage storage = {directory, .error = error};
    int lock = lock_directory(&storage);
    bool stored = lock >= 0;
    DM_EACH (table, &import->tables)
        stored = stored && keep_earlier(&storage, table) && stage_table(&storage, table);
    DM_EACH (file, &storage.staged) {
        if (stored && rename(file->temporary, file->path))
            stored = DM_FAIL(error, "cannot write %s: %s", file->path, strerror(errno));
        if (!stored)
            unlink(file->temporary);
    }
    if (lock >= 0)
        close(lock);
    free(storage.staged.items);
    dm_arena_finish(&storage.arena);
    return stored;
}
