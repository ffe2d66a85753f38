/* libGPUCounters' equations. Their syntax is a subset of ours, but all their arithmetic is real. */
#include <ctype.h>
#include <string.h>

#include "metrics/compiler/compiler.h"
#include "metrics/compiler/equation.h"
#include "metrics/import/mali/import.h"

enum {
    NESTING_LIMIT = 64,
    LENGTH_LIMIT = 4096
};

typedef DM_ARRAY(char) growing_text;

struct translation {
    growing_text equation;
    growing_text outline;    /* With a number for each reference, so that it compiles alone. */
    bool is_real;            /* Its value need not be whole. */
    unsigned depth, deepest; /* In operations: of the outline, and of the counters that it refers to. */
    struct dm_error error;
};

static const struct {
    const char *name, *text;
    bool is_real;
} words[] = {
    {"min", "min", false},
    {"max", "max", false},
    {"MALI_CONFIG_SHADER_CORE_COUNT", "float($Cores)", false},
    {"MALI_CONFIG_L2_CACHE_COUNT", "float($Slices)", false},
    {"MALI_CONFIG_EXT_BUS_BYTE_SIZE", "float($BusBytes)", false},
    {"MALI_CONFIG_TIME_SPAN", "(@time / 1e9)", true},
};

static void add_entry(struct dm_mali_table *table, dm_mali_entries *entries, struct dm_mali_entry *entry,
                      unsigned depth);

static bool extend(growing_text *text, const char *more)
{
    if (!DM_RESERVE(text, strlen(more) + 1))
        return false;
    text->count = (uint32_t)(stpcpy(text->items + text->count, more) - text->items);
    return true;
}

static bool append(struct translation *result, const char *text, const char *outline)
{
    return (extend(&result->equation, text) && extend(&result->outline, outline)) ||
           DM_FAIL_MEMORY(&result->error);
}

static bool translate_name(struct dm_mali_table *table, dm_mali_entries *entries, const char *name,
                           unsigned depth, struct translation *result)
{
    for (size_t i = 0; i < DM_COUNT_OF(words); i++) {
        if (!strcmp(name, words[i].name)) {
            result->is_real |= words[i].is_real;
            return append(result, words[i].text, words[i].text);
        }
    }
    DM_EACH (entry, entries) {
        if (strcmp(name, entry->name) != 0)
            continue;
        if (depth == NESTING_LIMIT && !entry->id)
            return DM_FAIL(&result->error, "its references go more than %d deep", NESTING_LIMIT);
        add_entry(table, entries, entry, depth + 1);
        if (!entry->id)
            break;
        result->is_real |= entry->is_real;
        result->deepest = DM_MAX(result->deepest, entry->depth);
        return append(result, DM_MALI_FORMAT(table->import, "float(%s)", entry->id), "float(1)");
    }
    return DM_FAIL(&result->error, "it needs %s, which is missing or cannot be computed", name);
}

static size_t token_length(const char *at)
{
    if (isdigit((unsigned char)*at))
        return strspn(at, "0123456789.");
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length ? length : 1;
}

static bool translate(struct dm_mali_table *table, dm_mali_entries *entries, const char *text, unsigned depth,
                      struct translation *result)
{
    if (strlen(text) > LENGTH_LIMIT)
        return DM_FAIL(&result->error, "its equation is longer than %d bytes", LENGTH_LIMIT);
    for (const char *at = text; *at; at += token_length(at)) {
        const char *token = DM_MALI_FORMAT(table->import, "%.*s", (int)token_length(at), at);
        if (isalpha((unsigned char)*at)) {
            if (!translate_name(table, entries, token, depth, result))
                return false;
            continue;
        }
        result->is_real |= strpbrk(token, "./") != NULL;
        if (isdigit((unsigned char)*at))
            token = DM_MALI_FORMAT(table->import, "float(%s)", token);
        else if (!strchr("+-*/(), ", *at))
            return DM_FAIL(&result->error, "column %td of its equation is not arithmetic", at - text + 1);
        if (!append(result, token, token))
            return false;
    }
    return true;
}

/* One bad equation would otherwise cost the whole table. The maximum nests as a count's equation does. */
static bool check_syntax(const char *text, struct translation *result)
{
    const char *outline = result->outline.items;
    json_t *definition =
        dm_mali_definition("mali", "",
                           json_pack("[{s:s s:s s:s s:s s:s s:s s:s s:s++}]", "id", "x", "name", "x",
                                     "category", "x", "description", "x", "unit", "ratio", "type", "float64",
                                     "equation", outline, "maximum", "(", outline, ")"));
    struct dm_table *image = definition ? dm_table_compile(definition, &result->error) : NULL;
    json_decref(definition);
    if (!image)
        return DM_FAIL(&result->error, "\"%.200s\" is not a valid equation, or is too deep", text);
    result->depth = dm_table_nodes(image)[dm_table_members(image)->value].depth + result->deepest + 1;
    free(image);
    return result->depth <= DM_OPERATION_LIMIT ||
           DM_FAIL(&result->error, "it is more than %d operations deep", DM_OPERATION_LIMIT);
}

static bool compute(struct dm_mali_table *table, dm_mali_entries *entries, const struct dm_mali_entry *entry,
                    unsigned depth, struct translation *result)
{
    const char *text = dm_mali_child_text(entry->element, "Equation");
    if (!*text)
        return DM_FAIL(&result->error, "%s has no known slot",
                       dm_mali_child_text(entry->element, "SourceName"));
    if (!dm_mali_is_symbol(entry->name))
        return DM_FAIL(&result->error, "a name is made of letters, digits and \"_\"");
    return translate(table, entries, text, depth, result) && check_syntax(text, result);
}

/* An entry that refers to itself finds itself visited and without an ID, and so is skipped. */
static void add_entry(struct dm_mali_table *table, dm_mali_entries *entries, struct dm_mali_entry *entry,
                      unsigned depth)
{
    if (entry->id || entry->is_visited)
        return;
    entry->is_visited = true;
    struct translation result = {0};
    if (compute(table, entries, entry, depth, &result)) {
        struct dm_mali_counter counter = dm_mali_describe(entry->element);
        counter.block = "derived";
        counter.symbol = entry->name;
        counter.is_real = entry->is_real = result.is_real;
        counter.equation =
            DM_MALI_FORMAT(table->import, result.is_real ? "%s" : "uint(%s)", result.equation.items);
        entry->id = dm_mali_table_add(table, &counter);
        entry->depth = result.depth;
    } else {
        table->import->job->warn("%s:%lu: skipping \"%s\" on Mali-%s: %s", entry->path, entry->element->line,
                                 entry->name, table->gpu, result.error.message);
    }
    free(result.equation.items);
    free(result.outline.items);
}

void dm_mali_add_equations(struct dm_mali_table *table, dm_mali_entries *entries)
{
    DM_EACH (entry, entries)
        add_entry(table, entries, entry, 0);
}
