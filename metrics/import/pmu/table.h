/* The definition of one CPU's table, while perf event files are read into it. */
#pragma once

#include "base/arena.h"
#include "metrics/import/importer.h"
#include "metrics/store.h"

#define DM_PMU_TIME_INPUT "_time"

typedef DM_ARRAY(struct dm_pmu_table *) dm_pmu_table_list;

struct dm_pmu_table {
    const char *name, *cpu; /* `cpu` may be NULL. */
    json_t *inputs, *variables;
    json_t *counters;                  /* By ID. */
    json_t *events;                    /* An input's name, by its lower case. */
    json_t *metrics;                   /* The files' entries, by the lower case of their symbol. */
    const dm_pmu_table_list *siblings; /* All of this import's. */
    const struct dm_store *earlier;
    struct dm_arena *arena; /* Marked as failed when any memory runs out. */
};

/* These give "" when memory ran out, and the last also for a field that is absent. */
const char *dm_pmu_print(struct dm_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
const char *dm_pmu_lower(struct dm_arena *arena, const char *text);
const char *dm_pmu_field(struct dm_arena *arena, const json_t *entry, const char *key);
/* Takes the reference to `value`. */
void dm_pmu_set(struct dm_arena *arena, json_t *object, const char *key, json_t *value);

/* A name as equations and IDs can hold it. A hybrid CPU's small cores reuse the names of its large ones. */
const char *dm_pmu_symbol(struct dm_arena *arena, const char *unit, const char *name);

void dm_pmu_table_init(struct dm_pmu_table *table);
/* Frees the rest, and returns the definition. */
json_t *dm_pmu_table_finish(struct dm_pmu_table *table);

void dm_pmu_table_add_input(struct dm_pmu_table *table, const char *symbol, const char *pmu,
                            const char *terms, const char *counters);
/* The input of an event of this table, or of any other that is for all of its CPUs. */
const char *dm_pmu_table_find_event(struct dm_pmu_table *table, const char *symbol);

struct dm_pmu_counter {
    const char *symbol, *name, *category, *description;
    const char *value;      /* An operand of an equation. */
    const char *scale_unit; /* Such as "64Bytes", or "". */
    bool is_metric, is_hidden;
};

bool dm_pmu_table_add_counter(struct dm_pmu_table *table, const struct dm_pmu_counter *counter,
                              struct dm_error *error);
