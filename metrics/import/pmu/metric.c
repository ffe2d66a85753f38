#include "metrics/import/pmu/metric.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "metrics/compiler/equation.h"
#include "metrics/import/pmu/event.h"
#include "metrics/import/pmu/expression.h"

#define TIME "float(@" DM_PMU_TIME_INPUT ")"

enum {
    REFERENCE_LIMIT = 32,
    OPERAND_DEPTH = 4,
    DEPTH_LIMIT = 480, /* Within what the table compiler takes. */
};

struct translation {
    struct dm_pmu_expression expression;
    struct dm_pmu_table *table;
    const json_t *entry;
    const char *unit;
    unsigned level;     /* How many metrics are waiting for this one. */
    json_int_t deepest; /* Of the metrics that it refers to. */
};

static const char *translate(struct dm_pmu_table *table, json_t *metric, unsigned level,
                             struct dm_error *error);

static const char *fail(struct translation *translation, const char *what, const char *name)
{
    dm_error_set(translation->expression.error, "%s \"%.200s\"", what, name);
    return NULL;
}

static const char *use_variable(struct dm_pmu_table *table, const char *name)
{
    dm_pmu_set(table->arena, table->variables, name, json_string("uint64"));
    return dm_pmu_print(table->arena, "float($%s)", name);
}

static const char *resolve_constant(struct translation *translation, const char *name)
{
    static const char *const constants[][2] = {
        {"duration_time", "(" TIME " / 1e9)"},
        {"DURATIONTIMEINSECONDS", "(" TIME " / 1e9)"},
        {"DURATIONTIMEINMILLISECONDS", "(" TIME " / 1e6)"},
        {"#num_packages", "float($Packages)"},
        {"SOCKET_COUNT", "float($Packages)"},
        {"#num_dies", "float($Dies)"},
        {"#num_cores", "float($Cores)"},
        {"#num_cpus", "float($Cpus)"},
        {"#num_cpus_online", "float($Cpus)"},
        {"CORES_PER_SOCKET", "($Cores / $Packages)"},
        {"THREADS_PER_CORE", "($Cpus / $Cores)"},
        {"#smt_on", "float($Cpus > $Cores)"},
        {"HYPERTHREADING_ON", "float($Cpus > $Cores)"},
        {"#core_wide", "1.0"},
    };
    static const char *const variables[] = {"Packages", "Dies", "Cores", "Cpus"};
    for (size_t i = 0; i < DM_COUNT_OF(constants); i++) {
        if (strcasecmp(name, constants[i][0]) != 0)
            continue;
        for (size_t k = 0; k < DM_COUNT_OF(variables); k++) {
            if (strstr(constants[i][1], variables[k]))
                use_variable(translation->table, variables[k]);
        }
        return constants[i][1];
    }
    return NULL;
}

static const char *add_anonymous(struct dm_pmu_table *table, const char *pmu, const char *terms,
                                 const char *counters)
{
    const char *symbol =
        dm_pmu_print(table->arena, "_%016" PRIx64, dm_hash(terms, strlen(terms), dm_hash_text(pmu)));
    dm_pmu_table_add_input(table, symbol, pmu, terms, counters);
    return symbol;
}

/* An event of a table with more terms, and on one box if `pmu` is not NULL. */
static const char *add_variant(struct dm_pmu_table *table, const char *input, const char *pmu,
                               const char *more)
{
    const json_t *own = json_object_get(json_object_get(table->inputs, input), "properties");
    return add_anonymous(table, pmu ? pmu : dm_pmu_field(table->arena, own, "pmu"),
                         dm_pmu_print(table->arena, "%s%s", dm_pmu_field(table->arena, own, "terms"), more),
                         json_string_value(json_object_get(own, "counters")));
}

static const char *find_named(struct translation *translation, const char *unit, const char *name,
                              size_t length)
{
    struct dm_pmu_table *table = translation->table;
    const char *stem = dm_pmu_print(table->arena, "%.*s", (int)length, name);
    const char *input = dm_pmu_table_find_event(table, dm_pmu_symbol(table->arena, unit, stem));
    if (input || (strcasecmp(stem, "cycles") != 0 && strcasecmp(stem, "instructions") != 0))
        return input;
    return add_anonymous(table, *unit ? unit : "cpu",
                         strcasecmp(stem, "cycles") ? "instructions" : "cpu-cycles",
                         dm_pmu_usual_counters("cpu"));
}

/* pmu@event,term=1@ or pmu@term=1,term=2@. */
static const char *find_on_pmu(struct translation *translation, const char *name)
{
    struct dm_pmu_table *table = translation->table;
    const char *open = strchr(name, '@'), *close = strrchr(name, '@');
    if (open == close || close[1])
        return NULL;
    const char *pmu = dm_pmu_print(table->arena, "%.*s", (int)(open - name), name);
    const char *terms = dm_pmu_print(table->arena, "%.*s", (int)(close - open - 1), open + 1);
    /* perf lets the prefix of an uncore PMU be left out. */
    const char *pmus = dm_pmu_print(table->arena, "uncore_%s|%s", pmu, pmu);
    size_t length = strcspn(terms, ",");
    const char *input = find_named(translation, pmu, terms, length);
    return input ? add_variant(table, input, pmus, terms + length)
                 : add_anonymous(table, pmus, terms, dm_pmu_usual_counters(pmu));
}

/* perfmon's modifiers: EVENT:c1:e1. Those that choose user or kernel mode have no term. */
static const char *find_modified(struct translation *translation, const char *name)
{
    static const char letters[] = "ceiu";
    static const char *const terms[] = {"cmask", "edge", "inv", "umask"};
    const char *input = find_named(translation, translation->unit, name, strcspn(name, ":")), *more = "";
    for (const char *at = strchr(name, ':'); input && at; at = strchr(at + 1, ':')) {
        const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
        if (!letter || !isdigit((unsigned char)at[2]))
            return NULL;
        more = dm_pmu_print(translation->table->arena, "%s,%s=%.*s", more, terms[letter - letters],
                            (int)strcspn(at + 2, ":"), at + 2);
    }
    return input && *more ? add_variant(translation->table, input, NULL, more) : input;
}

static const char *follow_alias(struct translation *translation, const char *name)
{
    static const char *const lists[] = {"Events", "Constants"};
    struct dm_arena *arena = translation->expression.arena;
    for (size_t list = 0; list < DM_COUNT_OF(lists); list++) {
        size_t i;
        json_t *alias;
        json_array_foreach (json_object_get(translation->entry, lists[list]), i, alias) {
            if (!strcmp(dm_pmu_field(arena, alias, "Alias"), name))
                return dm_pmu_field(arena, alias, "Name");
        }
    }
    return name;
}

static json_t *find_metric(struct dm_pmu_table *table, const char *unit, const char *name)
{
    return json_object_get(table->metrics,
                           dm_pmu_lower(table->arena, dm_pmu_symbol(table->arena, unit, name)));
}

static const char *resolve_metric(struct translation *translation, const char *name)
{
    struct dm_error *error = translation->expression.error;
    json_t *metric = find_metric(translation->table, translation->unit, name);
    if (!metric)
        return fail(translation,
                    *name == '#' ? "it needs the unknown constant" : "it needs the unknown event", name);
    if (translation->level == REFERENCE_LIMIT)
        return fail(translation,
                    dm_pmu_print(translation->expression.arena,
                                 "its references go in a circle, or more than %d deep, through",
                                 REFERENCE_LIMIT),
                    name);
    const char *value = translate(translation->table, metric, translation->level + 1, error);
    json_int_t depth = json_integer_value(json_object_get(metric, "depth"));
    translation->deepest = DM_MAX(translation->deepest, depth);
    return value;
}

static const char *resolve(struct dm_pmu_expression *expression, const char *function, const char *alias)
{
    struct translation *translation = (struct translation *)expression;
    struct dm_arena *arena = expression->arena;
    const char *name = follow_alias(translation, alias);
    char *end;
    errno = 0;
    double number = strtod(name, &end);
    if (isdigit((unsigned char)*name) && !*end && !errno)
        return dm_pmu_print(arena, "%.17e", number);
    const char *constant = resolve_constant(translation, name);
    if (constant && !function)
        return constant;

    const char *input = strchr(name, '@') ? find_on_pmu(translation, name) : find_modified(translation, name);
    if (!function)
        return input ? dm_pmu_print(arena, "float(@%s)", input) : resolve_metric(translation, name);
    if (strcmp(function, "has_event") != 0 && strcmp(function, "source_count") != 0)
        return fail(translation, "it calls the unknown function", function);
    const char *sources =
        input ? use_variable(translation->table, dm_pmu_print(arena, "Sources.%s", input)) : NULL;
    if (!strcmp(function, "has_event"))
        return sources ? dm_pmu_print(arena, "float(%s > 0)", sources) : "0.0";
    return sources ? sources : fail(translation, "it needs the unknown event", name);
}

/* A bracket costs the compiler at most two levels: its own, and that of a sign or a branch. */
static bool nests_within_limit(const char *equation)
{
    for (unsigned open = 0; *equation; equation++) {
        open += (*equation == '(') - (*equation == ')');
        if (2 * open >= DM_NESTING_LIMIT)
            return false;
    }
    return true;
}

static bool add_hidden(struct translation *translation, json_t *metric, const char *symbol,
                       struct dm_error *error)
{
    const char *value = dm_pmu_translate(&translation->expression);
    if (!value)
        return false;
    json_int_t depth = translation->deepest + translation->expression.depth + OPERAND_DEPTH;
    if (depth > DEPTH_LIMIT || !nests_within_limit(value))
        return DM_FAIL(error, "its formula is too deep for an equation");
    dm_pmu_set(translation->table->arena, metric, "depth", json_integer(depth));
    struct dm_pmu_counter hidden = {symbol, "", "", "", value, "", .is_metric = true, .is_hidden = true};
    return dm_pmu_table_add_counter(translation->table, &hidden, error);
}

/* Other metrics see a value before its ScaleUnit, so that goes into a hidden counter, whose ID is returned.
 */
static const char *translate(struct dm_pmu_table *table, json_t *metric, unsigned level,
                             struct dm_error *error)
{
    struct dm_arena *arena = table->arena;
    const char *symbol = dm_pmu_print(arena, "_%s", dm_pmu_field(arena, metric, "symbol"));
    const char *id = dm_pmu_print(arena, "pmu.%s", symbol);
    if (json_object_get(metric, "depth"))
        return id;
    if (strlen(symbol) > DM_PMU_NAME_LIMIT) {
        dm_error_set(error, "a name has at most %d letters", DM_PMU_NAME_LIMIT);
        return NULL;
    }
    const json_t *entry = json_object_get(metric, "entry");
    const char *formula =
        dm_pmu_field(arena, entry, json_object_get(entry, "Formula") ? "Formula" : "MetricExpr");
    /* Each operator copies its operands' text, and none of it outlives the definition. */
    struct dm_arena scratch = {0};
    struct translation translation = {{&scratch, resolve, error, .at = formula},
                                      table,
                                      entry,
                                      dm_pmu_field(arena, metric, "unit"),
                                      .level = level};
    bool is_added = add_hidden(&translation, metric, symbol, error);
    arena->failed |= scratch.failed;
    dm_arena_finish(&scratch);
    return is_added ? id : NULL;
}

void dm_pmu_declare_metric(struct dm_pmu_table *table, const json_t *entry, const char *unit)
{
    const char *symbol = dm_pmu_symbol(table->arena, unit, dm_pmu_field(table->arena, entry, "MetricName"));
    dm_pmu_set(table->arena, table->metrics, dm_pmu_lower(table->arena, symbol),
               json_pack("{ss ss sO}", "symbol", symbol, "unit", unit, "entry", entry));
}

bool dm_pmu_import_metric(struct dm_pmu_table *table, const json_t *entry, const char *unit,
                          struct dm_error *error)
{
    struct dm_arena *arena = table->arena;
    const char *name = dm_pmu_field(arena, entry, "MetricName");
    const char *symbol = dm_pmu_symbol(arena, unit, name), *group = dm_pmu_field(arena, entry, "MetricGroup");
    if (*symbol == '_')
        return DM_FAIL(error, "a name starts with a letter or a digit");
    if (json_object_get(table->inputs, symbol))
        return DM_FAIL(error, "an event has the same name");
    struct dm_pmu_counter counter = {
        .symbol = symbol,
        .name = name,
        .category = *group ? group : "Metric",
        .description = dm_pmu_field(arena, entry, "BriefDescription"),
        .value = translate(table, find_metric(table, unit, name), 0, error),
        .scale_unit =
            dm_pmu_field(arena, entry, json_object_get(entry, "Formula") ? "UnitOfMeasure" : "ScaleUnit"),
        .is_metric = true,
    };
    return counter.value && dm_pmu_table_add_counter(table, &counter, error);
}
