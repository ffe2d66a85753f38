/* Turns vendors' files into table definitions. The layer does not link this. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct dm_import_file {
    const char *path;
    const char *bytes; /* Followed by a NUL. */
    size_t size;
};

struct dm_import_job {
    const struct dm_import_file *files; /* All of one command's that this importer recognised. */
    size_t file_count;
    const char *cpu;     /* --cpu, or NULL. */
    const char *kernel;  /* --kernel, or NULL. */
    const char *pci_ids; /* --pci-ids, or NULL. */
    void (*warn)(const char *format, ...) __attribute__((format(printf, 1, 2)));
    /*
     * The importer appends definitions in the format of docs/reference/tables.md. Each is stored under its
     * "table" name. Its sets, or its counters if it has no sets, replace those that an earlier import of that
     * name stored, and never remove others.
     */
    json_t *definitions;
};

struct dm_importer {
    const char *what; /* For messages: "Intel OA metric XML". */
    /* By content. Also true of a damaged file of its kind, so that `import` can say what is wrong. */
    bool (*recognises)(const struct dm_import_file *file);
    /* An error names the file, the place and the cause. */
    bool (*import)(struct dm_import_job *job, struct dm_error *error);
    /* Optional. Puts a definition's sets in order, once it has been merged with earlier ones. */
    bool (*arrange)(json_t *definition);
};
