/* Work: the records that have the same identity, added together. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "capture_file/format.h"

/* Fields as in dm_capture_record. One that is left 0 does not tell work apart. */
struct dm_work_key {
    uint32_t kind, name, label, pipeline, shaders, pass_name;
    uint32_t pass;  /* Only for a pass that has no name of its own. */
    uint32_t frame; /* Only for work that is kept apart until its frame has ended. */
};

/* The kind of what no longer fitted, when a capture has more distinct work than is kept. */
#define DM_KIND_REST DM_RECORD_KIND_COUNT

/* Of the records in which a column has a value. */
struct dm_sum {
    double sum, weight;
};

struct dm_work {
    struct dm_work_key key;
    uint32_t index; /* In order of appearance. */
    uint32_t frame; /* The latest. */
    uint8_t status; /* Of any record. */
    uint64_t records;
    double time, longest;            /* Of all the records, and of one. */
    double frame_time, time_squares; /* The latest frame's time, and the squares of the earlier ones'. */
    double cost;                     /* For ranking; the caller's to set. */
    struct dm_sum sums[];
};

/* A zeroed set, with its column count filled in, is empty and valid. */
struct dm_work_set {
    uint32_t column_count;
    DM_ARRAY(struct dm_work *) all;
    struct dm_map by_key;
};

struct dm_work *dm_work_create(uint32_t column_count);
void dm_work_add(struct dm_work *work, const struct dm_work *part, uint32_t column_count);

/* NULL when absent. */
struct dm_work *dm_work_set_find(const struct dm_work_set *set, const struct dm_work_key *key);
/* Adds it when absent. */
struct dm_work *dm_work_set_get(struct dm_work_set *set, const struct dm_work_key *key);
/* Costliest first, then in order of appearance. */
void dm_work_set_sort(struct dm_work_set *set);
void dm_work_set_finish(struct dm_work_set *set);
