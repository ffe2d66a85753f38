/*
 * The counters that one device offers, and the ways to measure each. A zeroed catalog is empty and valid.
 * Once filled it never changes, and any thread may read it.
 */
#pragma once

#include "base/arena.h"
#include "metrics/source.h"

struct dm_counter_info {
    const char *id, *name, *category, *description;
    enum dm_unit unit;
    enum dm_type type;
    uint16_t flags;
};

/* One way to measure a counter: a table's equation, or else a single input. */
struct dm_provider {
    struct dm_provider *next;
    const struct dm_binding *binding;
    const struct dm_table_set *set; /* NULL when any configuration will do. */
    const struct dm_table_member *member;
    uint32_t input;
    double scale;
};

struct dm_counter {
    struct dm_counter_info info;
    struct dm_source *source;
    struct dm_provider *providers;
};

struct dm_catalog {
    DM_ARRAY(const struct dm_counter *) listed;
    struct dm_map by_id; /* Also holds the long IDs that are accepted but not listed. */
    struct dm_arena arena;
};

/* Gives a device variable's value, by its name in the table. */
typedef union dm_value dm_variable_function(const void *context, const char *name);

/* NULL when memory ran out. The binding lives as long as the arena. */
const struct dm_binding *dm_binding_create(struct dm_arena *arena, const struct dm_table *table,
                                           uint32_t first_input, dm_variable_function *variable,
                                           const void *context);

/*
 * The add functions skip what is unavailable on the device, and return false when memory ran out.
 *
 * The first set to be added defines an ID. A later set with the same definition is another way to
 * measure it. In a table with a prefix, `prefix.Set.Symbol` names each member, and is listed for those
 * whose definition differs.
 */
bool dm_catalog_add_set(struct dm_catalog *catalog, struct dm_source *source,
                        const struct dm_binding *binding, const struct dm_table_set *set);
bool dm_catalog_add_table(struct dm_catalog *catalog, struct dm_source *source,
                          const struct dm_binding *binding);
/* A counter found at run time: one input, times `scale` unless that is 0. Its text is copied. */
bool dm_catalog_add_input(struct dm_catalog *catalog, struct dm_source *source,
                          const struct dm_counter_info *info, uint32_t input, double scale);

const struct dm_counter *dm_catalog_find(const struct dm_catalog *catalog, const char *id);
/*
 * The length of the first glob in a list. Commas separate them, and so do spaces, unless the text up to the
 * comma matches a counter: drivers put spaces in their counters' names.
 */
size_t dm_catalog_glob_length(const struct dm_catalog *catalog, const char *globs);
void dm_catalog_finish(struct dm_catalog *catalog);

uint32_t dm_provider_compile(const struct dm_provider *provider, struct dm_program *program);
/* Lists the inputs that the program reads. The caller finishes `config`. False when memory ran out. */
bool dm_config_from_program(struct dm_config *config, const struct dm_program *program);

/* XXH128 of "drawmeter.counter:" and the ID. */
void dm_counter_uuid(const char *id, uint8_t uuid[16]);
