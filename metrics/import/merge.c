#include "metrics/import/merge.h"

#include <stdio.h>
#include <string.h>

#include "base/value.h"

static const char *text_of(const json_t *object, const char *field)
{
    const char *text = json_string_value(json_object_get(object, field));
    return text ? text : "";
}

static const char *key_of(const json_t *counter)
{
    return text_of(counter, json_object_get(counter, "key") ? "key" : "id");
}

const char *dm_merge_counter(json_t *by_key, json_t *counter)
{
    char stem[DM_TEXT_LIMIT + 1], key[DM_TEXT_LIMIT + 16];
    snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(key_of(counter), "~"), key_of(counter));
    json_t *copy = json_copy(counter), *stored = NULL;
    for (unsigned number = 1; copy && !json_equal(stored, copy); number++) {
        snprintf(key, sizeof(key), number > 1 ? "%s~%u" : "%s", stem, number);
        if (!strcmp(key, text_of(copy, "id")))
            json_object_del(copy, "key");
        else if (json_object_set_new(copy, "key", json_string(key)))
            break;
        stored = json_object_get(by_key, key);
        if (!stored && json_object_set(by_key, key, stored = copy))
            stored = NULL;
        if (!stored)
            break;
    }
    bool is_stored = json_equal(stored, copy);
    json_decref(copy);
    return is_stored ? key_of(stored) : NULL;
}

bool dm_merge_set_counters(json_t *definition, json_t *by_key)
{
    json_t *counters = json_array(), *counter;
    const char *key;
    bool added = !json_object_set_new(definition, "counters", counters);
    json_object_foreach (by_key, key, counter)
        added = added && !json_array_append(counters, counter);
    return added;
}

static json_t *index_counters(const json_t *definition)
{
    json_t *by_key = json_object(), *counter;
    size_t i;
    json_array_foreach (json_object_get(definition, "counters"), i, counter) {
        if (json_object_set(by_key, key_of(counter), counter)) {
            json_decref(by_key);
            return NULL;
        }
    }
    return by_key;
}

static bool has_set(const json_t *sets, const char *symbol)
{
    size_t i;
    json_t *set;
    json_array_foreach (sets, i, set) {
        if (!strcmp(text_of(set, "symbol"), symbol))
            return true;
    }
    return false;
}

static bool keep_set(json_t *sets, json_t *counters, json_t *older_set, const json_t *older_counters)
{
    json_t *set = json_deep_copy(older_set), *key;
    if (json_array_append_new(sets, set))
        return false;
    size_t i;
    json_array_foreach (json_object_get(set, "counters"), i, key) {
        json_t *counter = json_object_get(older_counters, json_string_value(key));
        if (counter && json_string_set(key, dm_merge_counter(counters, counter)))
            return false;
    }
    return true;
}

static bool keep_sets(json_t *sets, json_t *counters, json_t *older_sets, const json_t *older_counters)
{
    size_t i;
    json_t *set;
    json_array_foreach (older_sets, i, set) {
        if (!has_set(sets, text_of(set, "symbol")) && !keep_set(sets, counters, set, older_counters))
            return false;
    }
    return true;
}

static bool keep_fields(json_t *newer, const json_t *older, const char *name)
{
    json_t *own = json_object_get(newer, name), *kept = json_object_get(older, name);
    return !kept || !(own ? json_object_update_missing(own, kept) : json_object_set(newer, name, kept));
}

bool dm_merge_definitions(json_t *newer, json_t *older)
{
    json_t *counters = index_counters(newer), *older_counters = index_counters(older);
    json_t *sets = json_object_get(newer, "sets");
    bool merged = counters && older_counters &&
                  (sets ? keep_sets(sets, counters, json_object_get(older, "sets"), older_counters)
                        : !json_object_update_missing(counters, older_counters)) &&
                  dm_merge_set_counters(newer, counters) && keep_fields(newer, older, "properties") &&
                  keep_fields(newer, older, "variables") && keep_fields(newer, older, "inputs");
    json_decref(counters);
    json_decref(older_counters);
    return merged;
}
