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
    uint32_t count, instances;
    uint64_t geometry;
};

/* A record, as `drawmeter show` is told it. */
struct dm_place {
    uint32_t frame, position;
};

enum {
    DM_TREND_LENGTH = 10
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
    double elements, instances;      /* The records' counts and instances. */
    struct dm_place example;         /* In an inspected frame, else in the typical one, else the first. */
    struct dm_place slowest;         /* The longest record, */
    uint32_t slowest_shaders;        /* and its shaders. */
    float trend[DM_TREND_LENGTH];    /* The time in each of as many stretches of frames. */
    struct dm_sum sums[];
};

/* A hash that is quick enough for every record, and is never stored. */
static inline uint64_t dm_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xd6e8feb86659fd93) + word;
    return (hash ^ (hash >> 29)) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Never 0. */
static inline uint64_t dm_work_key_hash(const struct dm_work_key *key)
{
    uint64_t names =
        dm_mix((uint64_t)key->kind << 32 | key->name, (uint64_t)key->label << 32 | key->pipeline);
    uint64_t place =
        dm_mix((uint64_t)key->shaders << 32 | key->pass_name, (uint64_t)key->pass << 32 | key->frame);
    uint64_t arguments = dm_mix((uint64_t)key->count << 32 | key->instances, key->geometry);
    return dm_mix(dm_mix(names, place), arguments) | 1;
}

/* The key without a draw's arguments. */
static inline struct dm_work_key dm_work_family(const struct dm_work_key *key)
{
    struct dm_work_key family = *key;
    family.count = family.instances = 0;
    family.geometry = 0;
    return family;
}

/* A zeroed set, with its column count filled in, is empty and valid. */
struct dm_work_set {
    uint32_t column_count;
    DM_ARRAY(struct dm_work *) all;
    struct dm_map by_key;
};

struct dm_work *dm_work_create(uint32_t column_count);
void dm_work_add(struct dm_work *work, const struct dm_work *part, uint32_t column_count);
/* Whether one execution outweighs the rest together. */
bool dm_work_has_outlier(const struct dm_work *work);

/* NULL when absent. */
struct dm_work *dm_work_set_find(const struct dm_work_set *set, const struct dm_work_key *key);
/* Adds it when absent. */
struct dm_work *dm_work_set_get(struct dm_work_set *set, const struct dm_work_key *key);
/* Costliest first, then in order of appearance. */
void dm_work_set_sort(struct dm_work_set *set);
void dm_work_set_finish(struct dm_work_set *set);
