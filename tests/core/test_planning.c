#include "tests/core/tables.h"

#define SET(symbol, counters) "{`symbol`:`" symbol "`,`name`:`n`,`counters`:[" counters "]}"

static uint32_t passes_for(const struct loaded *loaded, const char *ids)
{
    struct dm_selection *selection = select_ids(loaded, ids);
    uint32_t passes = selection->pass_count;
    dm_selection_destroy(selection);
    return passes;
}

static void sets_become_few_passes(void **state)
{
    /* Taking the largest set first would need three passes for all six. */
    struct loaded loaded;
    load(&loaded,
         TABLE(COUNT("a", "@A[0]") "," COUNT("b", "@A[1]") "," COUNT("c", "@A[2]") "," COUNT(
                   "d", "@A[3]") "," COUNT("e", "@A[4]") "," COUNT("f", "@A[5]"),
               ",`sets`:[" SET("Small", "`a`") "," SET("Big", "`a`,`b`,`d`,`e`") "," SET(
                   "Left", "`a`,`b`,`c`") "," SET("Right", "`d`,`e`,`f`") "]"),
         NULL);
    assert_int_equal(passes_for(&loaded, "a b c d e f"), 2);
    assert_int_equal(passes_for(&loaded, "f e d c b a a"), 2);
    assert_int_equal(passes_for(&loaded, "a b d e"), 1);
    assert_int_equal(passes_for(&loaded, "c a"), 1);
    assert_int_equal(passes_for(&loaded, ""), 1);
    unload(&loaded);
}

static void a_differing_definition_is_listed_under_its_long_id(void **state)
{
    struct loaded loaded;
    load(&loaded,
         TABLE(COUNT("p.X", "@A[0]") "," COUNTER("p.X", "`key`:`other`,`unit`:`count`,`equation`:`@A[1]`"),
               ",`sets`:[" SET("First", "`p.X`") "," SET("Same", "`p.X`") "," SET("Differs", "`other`") "]"),
         NULL);
    assert_int_equal(loaded.catalog.listed.count, 2);
    assert_string_equal(loaded.catalog.listed.items[0]->info.id, "p.X");
    assert_string_equal(loaded.catalog.listed.items[1]->info.id, "p.Differs.X");
    assert_int_equal(passes_for(&loaded, "p.X p.Same.X"), 1);
    assert_int_equal(passes_for(&loaded, "p.First.X p.Same.X"), 2);
    assert_int_equal(passes_for(&loaded, "p.X p.Differs.X"), 2);
    unload(&loaded);
}

static bool has_two_counters(const struct dm_source *source, const struct dm_config *config)
{
    return config->input_count <= 2;
}

static bool lacks_the_clock(const struct dm_source *source, uint32_t input)
{
    return input != 8;
}

static void hardware_limits_become_passes(void **state)
{
    static const struct dm_source_ops ops = {.fits = has_two_counters, .supplies = lacks_the_clock};
    struct loaded loaded;
    load(&loaded,
         TABLE(COUNT("a", "@A[0]") "," COUNT("b", "@A[1]") "," COUNT("c", "@A[2]") "," REAL(
                   "ratio", "a / b") "," COUNT("too_wide", "a + b + c") "," COUNT("unsupplied", "@clock"),
               ""),
         &ops);
    assert_null(dm_catalog_find(&loaded.catalog, "too_wide"));
    assert_null(dm_catalog_find(&loaded.catalog, "unsupplied"));
    assert_int_equal(passes_for(&loaded, "a b ratio"), 1);
    assert_int_equal(passes_for(&loaded, "a b c ratio"), 2);
    unload(&loaded);
}

static void a_discovered_counter_is_scaled_and_its_text_cut_whole(void **state)
{
    char text[301] = "";
    for (size_t i = 0; i < 300; i++)
        text[i] = "\xc3\xa9"[i % 2];
    struct loaded loaded;
    load(&loaded, TABLE("", ""), NULL);
    struct dm_counter_info info = {"found", "n", "c", text, DM_UNIT_JOULES, DM_TYPE_FLOAT64, 0};
    assert_true(dm_catalog_add_input(&loaded.catalog, &loaded.source, &info, 3, 0.25));
    assert_int_equal(strlen(dm_catalog_find(&loaded.catalog, "found")->info.description), 254);

    struct dm_selection *selection = select_ids(&loaded, "found");
    union dm_value value;
    selection->steps.items[0]->deltas.values[3] = 10;
    dm_step_evaluate(selection->steps.items[0], &value);
    assert_near(value.real, 2.5, 0);
    dm_selection_destroy(selection);
    unload(&loaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_become_few_passes),
        cmocka_unit_test(a_differing_definition_is_listed_under_its_long_id),
        cmocka_unit_test(hardware_limits_become_passes),
        cmocka_unit_test(a_discovered_counter_is_scaled_and_its_text_cut_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
