#include "capture_file/texts.h"

#include <string.h>

#include "base/hash.h"
#include "capture_file/format.h"

_Static_assert(DM_CAPTURE_TEXT_LIMIT == 4095, "a message gives this limit");

bool dm_texts_init(struct dm_texts *texts)
{
    return DM_PUSH(&texts->strings, (struct dm_stored_string){"", 0});
}

void dm_texts_finish(struct dm_texts *texts)
{
    free(texts->strings.items);
    dm_map_finish(&texts->by_text, NULL);
    dm_map_finish(&texts->facts, NULL);
    dm_arena_finish(&texts->arena);
}

static uint32_t find_string(const struct dm_texts *texts, const char *text)
{
    uint32_t number = (uint32_t)dm_map_get(&texts->by_text, dm_hash_text(text));
    return strcmp(texts->strings.items[number].text, text) ? 0 : number;
}

static bool add_string(struct dm_texts *texts, const char *text, size_t length)
{
    struct dm_stored_string string = texts->strings.items[find_string(texts, text)];
    if (length && !string.first) {
        string =
            (struct dm_stored_string){dm_arena_copy(&texts->arena, text, length + 1), texts->strings.count};
        if (!string.text || !dm_map_insert(&texts->by_text, dm_hash_text(text), string.first))
            return false;
    }
    texts->has_repeats |= string.first != texts->strings.count;
    return DM_PUSH(&texts->strings, string);
}

const char *dm_texts_learn(struct dm_texts *texts, const char *payload, size_t size)
{
    for (const char *text = payload, *end = text + size; text < end;) {
        size_t length = strnlen(text, (size_t)(end - text));
        if (length > DM_CAPTURE_TEXT_LIMIT)
            return "a string is longer than the limit of 4095 bytes";
        if (text + length == end)
            return "a string has no end";
        if (!add_string(texts, text, length))
            return "its strings do not fit in memory";
        text += length + 1;
    }
    return NULL;
}

bool dm_texts_set_fact(struct dm_texts *texts, uint32_t key, uint32_t value)
{
    dm_map_remove(&texts->facts, key);
    return !key || dm_map_insert(&texts->facts, key, value);
}

uint32_t dm_texts_fact(const struct dm_texts *texts, const char *key)
{
    return (uint32_t)dm_map_get(&texts->facts, find_string(texts, key));
}
