/* The page's data is a row of JSON parts, each with a kind and a key. script/data.js has their types. */
#pragma once

#include <stdio.h>

#include "cli/analysis/profile.h"

struct dm_page {
    FILE *file;
    struct dm_profile *profile;
    const json_t *document;
    uint64_t origin; /* Of times, which JavaScript could not hold whole. */
    /* Work that only ran in frames that were not analysed. Its indices follow the profile's. */
    struct dm_work_set other_work;
    DM_ARRAY(uint32_t) passes; /* In which each work last ran, by index. */
    bool lacks_events;
};

void dm_page_begin_part(FILE *file, const char *kind, const char *key);
void dm_page_end_part(FILE *file);
/* These take the value. */
void dm_page_write_json(FILE *file, const char *before, json_t *value);
void dm_page_write_part(FILE *file, const char *kind, const char *key, json_t *value);
void dm_page_append(json_t *array, json_t *value);

/* Null when it is not finite. */
json_t *dm_page_number(double value);
json_t *dm_page_text(const struct dm_page *page, uint32_t string);
json_t *dm_page_base64(const uint8_t *bytes, size_t size);
/* The index of a record's work. */
uint32_t dm_page_work_of(struct dm_page *page, const struct dm_capture_record *record);

static inline double dm_page_time(const struct dm_page *page, uint64_t time)
{
    return (double)(int64_t)(time - page->origin);
}
