/*
 * The first line of the input names a language, and the next two are equations in it: those of the counters
 * X and Y, which may refer to each other. They go through the compiler or the importer of that language.
 */
#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "base/array.h"
#include "metrics/compiler/compiler.h"
#include "tests/fuzz/evaluation.h"
#include "tests/fuzz/vendor_files.h"

static json_t *own_counter(const char *id, const char *type, const char *equation)
{
    return json_pack("{ss ss ss ss ss ss ss}", "id", id, "name", id, "category", "c", "description", "d",
                     "unit", "us", "type", type, "equation", equation);
}

static void compile_infix(const char *x, const char *y)
{
    json_t *definition =
        json_pack("{ss ss ss s{si si} s{ss ss} s[oo]}", "table", "t", "source", "s", "prefix", "p", "inputs",
                  "A", 8, "clock", 1, "variables", "Units", "uint64", "Half", "float64", "counters",
                  own_counter("p.X", "uint64", x), own_counter("p.Y", "float64", y));
    struct dm_error error = {""};
    struct dm_table *table = definition ? dm_table_compile(definition, &error) : NULL;
    PROMISE(table || !definition || *error.message);
    PROMISE_OR(!table || evaluate_image(table, table->size, &error), error);
    json_decref(definition);
    free(table);
}

/* `format` has a %s for each equation. */
#define IMPORT_XML(error, format, x, y) \
    import_text(error, dm_cli_need(dm_arena_printf(&arena, format, escape(&arena, x), escape(&arena, y))))

static const char *escape(struct dm_arena *arena, const char *text)
{
    char *escaped = dm_cli_need(dm_arena_alloc(arena, strlen(text) * sizeof("&#255;") + 1)), *end = escaped;
    for (; *text; text++) {
        unsigned character = DM_MAX((unsigned char)*text, ' ');
        end += sprintf(end, character >= 0x7f || strchr("<>&'", *text) ? "&#%u;" : "%c", character);
    }
    return escaped;
}

static bool import_text(struct dm_error *error, const char *text)
{
    return import_and_evaluate(write_memory_file(FIRST_INPUT, text, strlen(text)), NULL, error);
}

static void import_intel(const char *x, const char *y)
{
    struct dm_arena arena = {0};
    struct dm_error error;
    bool imported = IMPORT_XML(&error,
                               "<metrics><set chipset='C' symbol_name='S'>"
                               "<counter symbol_name='X' data_type='uint64' equation='%s'/>"
                               "<counter symbol_name='Y' data_type='float' equation='%s'/></set></metrics>",
                               x, y);
    /* The compiler may find a cycle or a depth, but never bad syntax or types in the translation. */
    PROMISE_OR(imported || strstr(error.message, ": equation: ") ||
                   strstr(error.message, "no \"equation\"") || strstr(error.message, "a cycle") ||
                   strstr(error.message, " deep"),
               error);
    dm_arena_finish(&arena);
}

/* In these two languages, a bad equation costs only itself. */
static void import_arm(const char *x, const char *y)
{
#define INFO(name, body) \
    "<CounterInfo><MachineName>" name "</MachineName>" body \
    "<SupportedGPUs><GPU>Mali-G720</GPU></SupportedGPUs></CounterInfo>"
    struct dm_arena arena = {0};
    struct dm_error error;
    PROMISE_OR(
        IMPORT_XML(&error,
                   "<HardwareLayout gpu='Mali-G720'><CounterBlock type='Tiler'><Counter name='A' index='4'/>"
                   "</CounterBlock></HardwareLayout><CounterInfoList>" //
                   INFO("A", "<SourceName>A</SourceName>")             //
                   INFO("X", "<Equation>%s</Equation>")                //
                   INFO("Y", "<Equation>%s</Equation>") "</CounterInfoList>",
                   x, y),
        error);
    dm_arena_finish(&arena);
}

static void import_perf(const char *x, const char *y)
{
    json_t *entries = json_pack("[{ss ss ss} {ss ss} {ss ss ss}]", "EventName", "A", "EventCode", "1", "Unit",
                                "box", "MetricName", "X", "MetricExpr", x, "MetricName", "Y", "MetricExpr", y,
                                "ScaleUnit", "100%");
    char *text = json_dumps(entries, 0);
    struct dm_error error;
    PROMISE_OR(!text || import_text(&error, text), error);
    free(text);
    json_decref(entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*use)(const char *x, const char *y);
    } languages[] = {
        {"infix", compile_infix}, {"intel", import_intel}, {"arm", import_arm}, {"perf", import_perf}};
    char *text = dm_cli_need(strndup((const char *)data, size)), *rest = text;
    const char *name = strsep(&rest, "\n"), *x = strsep(&rest, "\n"), *y = strsep(&rest, "\n");
    for (size_t i = 0; x && i < DM_COUNT_OF(languages); i++) {
        if (!strcmp(name, languages[i].name))
            languages[i].use(x, y && *y ? y : "1");
    }
    free(text);
    return 0;
}
