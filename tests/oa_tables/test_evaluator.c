/* Fusing and reordering must change nothing: random equations, against the program run as it stands. */
#include "metrics/compiler/compiler.h"
#include "tests/interpreter.h"
#include "tests/oa_tables/subject.h"

enum {
    COUNTERS = 24,
    INPUTS = 19,
    TABLES = 300,
};

#define ONE_OF(array) ((array)[seeded_random() % DM_COUNT_OF(array)])

static const char *random_equation(struct dm_arena *arena, unsigned depth, unsigned earlier_counters)
{
    static const char *const constants[] = {"0", "1", "3", "64", "100", "0x8000000000000000", "0.5"};
    static const char *const operators[] = {"+", "+", "*", "*", "//", "//", "/", "/", "-", "%", "<", "? 7 :"};
    uint64_t choice = seeded_random() % 16;
    if (depth && choice == 11)
        return dm_arena_printf(arena, "(%s + 2 * @A[1] + @A[2] * @A[3])",
                               random_equation(arena, depth - 1, earlier_counters));
    if (depth && choice < 11) {
        const char *left = random_equation(arena, depth - 1, earlier_counters);
        const char *right = random_equation(arena, depth - 1, earlier_counters);
        return dm_arena_printf(arena, choice < 3 ? "uint(%s %s %s)" : "(%s %s %s)", left, ONE_OF(operators),
                               right);
    }
    if (choice % 4 == 0 && earlier_counters)
        return dm_arena_printf(arena, "c%u", (unsigned)(seeded_random() % earlier_counters));
    return choice % 2 ? dm_arena_printf(arena, "@A[%u]", (unsigned)(seeded_random() % INPUTS))
                      : ONE_OF(constants);
}

static struct dm_table *random_table(struct dm_arena *arena)
{
    json_t *counters = json_array();
    for (unsigned i = 0; i < COUNTERS; i++)
        json_array_append_new(
            counters,
            json_pack("{s:o s:s s:s s:s s:s s:s s:o}", "id", json_sprintf("c%u", i), "name", "", "category",
                      "", "description", "", "unit", "count", "type", i % 2 ? "uint64" : "float64",
                      "equation", json_sprintf(i % 2 ? "uint(%s)" : "%s", random_equation(arena, 4, i))));
    json_t *definition = json_pack("{s:s s:s s:{s:i} s:o}", "table", "t", "source", "s", "inputs", "A",
                                   INPUTS, "counters", counters);
    struct dm_error error;
    struct dm_table *table = dm_table_compile(definition, &error);
    if (!table)
        fail_msg("%s", error.message);
    json_decref(definition);
    return table;
}

static void compare_step(struct dm_step *step)
{
    for (size_t i = 0; i < INPUTS; i++) {
        step->deltas.values[i] = seeded_random() % 5 ? seeded_random() >> seeded_random() % 64 : 0;
        step->deltas.status[i] = seeded_random() % 8 ? 0 : 1 << seeded_random() % 6;
    }
    union dm_value results[COUNTERS] = {0}, expected[COUNTERS] = {0};
    uint8_t status = dm_evaluator_run(step->evaluator, results);
    assert_int_equal(status, interpret(&step->program, &step->deltas));
    DM_EACH (output, &step->outputs)
        expected[output->position] = step->program.registers.items[output->value];
    assert_memory_equal(results, expected, sizeof(results));
}

static void the_evaluator_equals_the_program(void **state)
{
    static const struct dm_source_ops no_limits = {0};
    for (int round = 0; round < TABLES; round++) {
        struct dm_source source = {.ops = &no_limits, .input_count = INPUTS}, other = source;
        struct dm_catalog catalog = {0};
        struct dm_table *table = random_table(&catalog.arena);
        assert_true(
            dm_catalog_add_table(&catalog, &source, dm_binding_create(&catalog.arena, table, 0, NULL, NULL)));
        /* Another source's counter leaves gaps among the positions. */
        assert_true(
            dm_catalog_add_input(&catalog, &other, &(struct dm_counter_info){"gap", "", "", ""}, 3, 0));
        const struct dm_counter *chosen[COUNTERS];
        uint32_t count = 1 + seeded_random() % COUNTERS;
        for (uint32_t i = 0; i < count; i++)
            chosen[i] = catalog.listed.items[seeded_random() % catalog.listed.count];

        struct dm_selection *selection = dm_selection_create(chosen, count);
        assert_non_null(selection);
        for (uint32_t i = 0; i < 20; i++)
            compare_step(selection->steps.items[i % selection->steps.count]);
        dm_selection_destroy(selection);
        dm_catalog_finish(&catalog);
        free(table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_evaluator_equals_the_program)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
