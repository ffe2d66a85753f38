#include "tests/core/tables.h"

/* @A[n] is 10 + n, except that @A[6] is 0 and @A[7] is 2^64 - 1. */
static union dm_value evaluate(const char *type, const char *equation)
{
    char text[1024];
    snprintf(text, sizeof(text),
             TABLE(COUNTER("x", "`unit`:`count`,`type`:`%s`,`equation`:`%s`") "," COUNT(
                       "p.Double", "@A[0] * 2") "," REAL("p.Third", "@A[0] / 3"),
                   ""),
             type, equation);
    struct loaded loaded;
    load(&loaded, text, NULL);
    struct dm_selection *selection = select_ids(&loaded, "x");
    struct dm_step *step = selection->steps.items[0];
    const uint64_t inputs[] = {10, 11, 12, 13, 14, 15, 0, UINT64_MAX, 1000};
    memcpy(step->deltas.values, inputs, sizeof(inputs));
    union dm_value value;
    assert_int_equal(dm_step_evaluate(step, &value), 0);
    dm_selection_destroy(selection);
    unload(&loaded);
    return value;
}

static void integer_arithmetic(void **state)
{
    const struct {
        const char *equation;
        uint64_t value;
    } cases[] = {
        {"@A[0] + @A[1] * 2", 32},
        {"(@A[0] + @A[1]) * 2", 42},
        {"@A[5] - @A[0] - 1", 4},
        {"@A[0] - @A[1]", UINT64_MAX},
        {"@A[7] * 2", UINT64_MAX - 1},
        {"@A[7] // 3", UINT64_MAX / 3},
        {"@A[1] // 2.9", 5},
        {"@A[1] // @A[6]", 0},
        {"@A[1] % 4", 3},
        {"@A[1] % 0", 0},
        {"uint(@A[0] / 3 * 100)", 333},
        {"uint(@A[0] / 3) * 100", 300},
        {"uint(-@A[0])", 0},
        {"uint(@A[7] * 2.0)", UINT64_MAX},
        {"min(@A[3], @A[1], 12)", 11},
        {"max(@A[3], @A[7])", UINT64_MAX},
        {"$Mask & 1 << 2", 4},
        {"$Mask | 0x10", 21},
        {"$Mask ^ 1", 4},
        {"@clock >> 3", 125},
        {"@A[0] << 64", 0},
        {"$Mask & 2 == 0", 1},
        {"@A[0] < @A[1]", 1},
        {"@A[0] > @A[1]", 0},
        {"@A[0] >= 10", 1},
        {"@A[0] <= 9.5", 0},
        {"@A[0] != 10", 0},
        {"2 && $Units", 1},
        {"true && $Zero", 0},
        {"$Zero || $Half", 1},
        {"!@A[6]", 1},
        {"@A[6] ? 1 : @A[0] ? 2 : 3", 2},
        {"Double + p.Double", 40},
        {"@clock // $Units", 250},
    };
    for (size_t i = 0; i < DM_COUNT_OF(cases); i++) {
        if (evaluate("uint64", cases[i].equation).integer != cases[i].value)
            fail_msg("%s", cases[i].equation);
    }
}

static void float_arithmetic(void **state)
{
    const struct {
        const char *equation;
        double value;
    } cases[] = {
        {"@A[1] / 2", 5.5},          {"@A[1] / @A[6]", 0},
        {"@A[0] - @A[1]", 0x1p64},   {"float(@A[0]) - @A[1]", -1},
        {"-@A[0] * $Half", -5},      {"Third * 3", 10.0 / 3 * 3},
        {"max(@A[0], 10.5)", 10.5},  {"min(@A[0], 1e3)", 10},
        {"@A[0] > 5 ? 1 : 0.25", 1}, {"@A[0] // $Units * 100 / @clock", 0.2},
        {"@A[0] + 0.25", 10.25},
    };
    for (size_t i = 0; i < DM_COUNT_OF(cases); i++) {
        if (evaluate("float64", cases[i].equation).real != cases[i].value)
            fail_msg("%s", cases[i].equation);
    }
}

static void a_selection_reads_only_what_it_needs(void **state)
{
    struct loaded loaded;
    load(&loaded,
         TABLE(COUNT("x", "$Zero ? @A[0] : (@A[1] + @A[2]) * ($Units * 2)") "," COUNT(
                   "y", "@A[1] + @A[2]") "," COUNT("z", "@A[5]"),
               ""),
         NULL);
    struct dm_selection *selection = select_ids(&loaded, "x y");
    const struct dm_step *step = selection->steps.items[0];
    assert_int_equal(step->config.input_count, 2);
    assert_memory_equal(step->config.inputs, ((uint32_t[]){1, 2}), 2 * sizeof(uint32_t));
    assert_int_equal(step->program.instructions.count, 2);
    dm_selection_destroy(selection);
    unload(&loaded);
}

static void availability_hides_a_counter_but_not_its_equation(void **state)
{
    struct loaded loaded;
    load(
        &loaded,
        TABLE(
            COUNTER("absent", "`unit`:`us`,`available`:`$Mask & 2`,`equation`:`@A[0]`") "," COUNTER(
                "present",
                "`unit`:`ms`,`available`:`$Mask & 4`,`equation`:`absent + 1`") "," COUNTER("helper",
                                                                                           "`unit`:`count`,`"
                                                                                           "flags`:[`hidden`]"
                                                                                           ",`equation`:`1`"),
            ""),
        NULL);
    assert_int_equal(loaded.catalog.listed.count, 1);
    assert_int_equal(dm_catalog_find(&loaded.catalog, "present")->info.unit, DM_UNIT_NANOSECONDS);
    struct dm_selection *selection = select_ids(&loaded, "present");
    union dm_value value;
    selection->steps.items[0]->deltas.values[0] = 6;
    dm_step_evaluate(selection->steps.items[0], &value);
    assert_int_equal(value.integer, 7000000);
    dm_selection_destroy(selection);
    unload(&loaded);
}

static void status_reaches_only_dependent_counters(void **state)
{
    struct loaded loaded;
    load(&loaded,
         TABLE(COUNT("sum", "@A[0]") "," REAL("broken", "@A[0] / 2") "," REAL("rough", "@A[1] / 2"), ""),
         NULL);
    struct dm_selection *selection = select_ids(&loaded, "sum broken rough");
    struct dm_step *step = selection->steps.items[0];
    step->deltas.values[0] = step->deltas.values[1] = 3;
    memcpy(step->deltas.status, (uint8_t[]){DM_STATUS_PARTIAL, DM_STATUS_INTERPOLATED, DM_STATUS_INVALID}, 3);
    union dm_value values[3];
    assert_int_equal(dm_step_evaluate(step, values), DM_STATUS_PARTIAL | DM_STATUS_INTERPOLATED);
    assert_int_equal(values[0].integer, 3);
    assert_true(isnan(values[1].real));
    assert_near(values[2].real, 1.5, 0);
    dm_selection_destroy(selection);
    unload(&loaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_arithmetic),
        cmocka_unit_test(float_arithmetic),
        cmocka_unit_test(a_selection_reads_only_what_it_needs),
        cmocka_unit_test(availability_hides_a_counter_but_not_its_equation),
        cmocka_unit_test(status_reaches_only_dependent_counters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
