/* A reader's strings and facts. */
#pragma once

#include <stddef.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

struct dm_stored_string {
    const char *text;
    uint32_t first; /* The lowest number that has this text. */
};

struct dm_texts {
    DM_ARRAY(struct dm_stored_string) strings;
    struct dm_map by_text, facts;
    struct dm_arena arena;
    bool has_repeats; /* Some text has several numbers. */
};

bool dm_texts_init(struct dm_texts *texts);
void dm_texts_finish(struct dm_texts *texts);
/* Takes in a block of strings. Gives what is wrong with it, or NULL. */
const char *dm_texts_learn(struct dm_texts *texts, const char *payload, size_t size);
bool dm_texts_set_fact(struct dm_texts *texts, uint32_t key, uint32_t value);
/* A string's number, 0 when there is no such fact. */
uint32_t dm_texts_fact(const struct dm_texts *texts, const char *key);
