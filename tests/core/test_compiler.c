#include "metrics/builtin.h"
#include "tests/core/tables.h"

#define WITH_SETS \
    TABLE(COUNT("p.X", "@A[0]") "," COUNTER("p.Y", "`unit`:`percent`,`equation`:`X * 2`,`maximum`:`100`"), \
          ",`properties`:{`pci_ids`:`7d55`},`sets`:[" \
          "{`symbol`:`One`,`name`:`n`,`counters`:[`p.X`,`p.Y`],`properties`:{`guid`:`g`},`registers`:[" \
          "{`kind`:`mux`,`writes`:`9888=1e040000 " \
          "d04=200`},{`kind`:`flex`,`available`:`$Zero`,`writes`:`e458=5`}]}," \
          "{`symbol`:`Two`,`name`:`n`,`counters`:[`p.X`],`registers`:[{`kind`:`mux`,`writes`:`9888=" \
          "1e040000 d04=200`}]}]")

static void assert_refused(const char *text, const char *place, const char *cause)
{
    struct dm_error error;
    assert_null(compile_text(text, &error));
    assert_contains(error.message, place);
    assert_contains(error.message, cause);
}

static void errors_name_the_counter_and_the_cause(void **state)
{
    const char *const cases[][2] = {
        {TABLE(COUNTER("bad", "`unit`:`furlongs`,`equation`:`1`"), ""), "unknown unit \"furlongs\""},
        {TABLE(COUNT("fine", "bad") "," COUNT("bad", "nobody"), ""), "unknown counter \"nobody\""},
        {TABLE(COUNT("bad", "$Nothing"), ""), "unknown variable \"$Nothing\""},
        {TABLE(COUNT("bad", "@B[0]"), ""), "unknown input \"@B\""},
        {TABLE(COUNT("bad", "@A[8]"), ""), "past the last input"},
        {TABLE(COUNT("first", "bad") "," COUNT("bad", "first"), ""), "cycle"},
        {TABLE(COUNT("bad", "bad"), ""), "cycle"},
        {TABLE(COUNT("bad", "1 / 2"), ""), "gives a float"},
        {TABLE(COUNT("bad", "1.5 & 1"), ""), "needs integers"},
        {TABLE(COUNT("bad", "(1 + 2"), ""), "expected \")\" at column 7"},
        {TABLE(COUNT("bad", "1 2"), ""), "expected an operator at column 3"},
        {TABLE(COUNT("bad", "sqrt(2)"), ""), "unknown function"},
        {TABLE(COUNT("bad", "18446744073709551616"), ""), "out of range"},
        {TABLE(COUNT("bad", "1") "," COUNT("bad", "2"), ""), "defined twice"},
        {TABLE(COUNTER("bad", "`unit`:`count`,`equation`:`1`,`available`:`@clock`"), ""),
         "only device variables"},
        {TABLE(COUNTER("bad", "`unit`:`count`,`equation`:`1`,`colour`:`red`"), ""),
         "unknown field \"colour\""},
        {TABLE(COUNTER("bad", "`unit`:`count`"), ""), "equation"},
        {TABLE(COUNT("bad", "1"), ",`sets`:[]"), "in no set"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(cases); i++)
        assert_refused(cases[i][0], "counter \"bad\"", cases[i][1]);
    assert_refused(
        TABLE(
            "",
            ",`sets`:[{`symbol`:`S`,`name`:`n`,`counters`:[],`registers`:[{`kind`:`mux`,`writes`:`4=x`}]}]"),
        "set \"S\"", "\"4=x\"");
}

static void text_and_nesting_have_limits(void **state)
{
    static char filler[100001], text[110000];
    const char *format = TABLE(
        "{`id`:`bad`,`name`:`n`,`category`:`c`,`unit`:`count`,`description`:`%.*s`,`equation`:`%.*s1`}", "");
    memset(filler, '(', sizeof(filler) - 1);
    struct dm_error error;
    snprintf(text, sizeof(text), format, 255, filler, 0, "");
    struct dm_table *table = compile_text(text, &error);
    assert_non_null(table);
    free(table);

    snprintf(text, sizeof(text), format, 256, filler, 0, "");
    assert_refused(text, "counter \"bad\"", "description has 256 bytes");
    snprintf(text, sizeof(text), format, 1, "d", 100000, filler);
    assert_refused(text, "counter \"bad\"", "nested more than");
    for (size_t i = 0; i < sizeof(filler) - 1; i++)
        filler[i] = "1+"[i % 2];
    snprintf(text, sizeof(text), format, 1, "d", 100000, filler);
    assert_refused(text, "counter \"bad\"", "operations deep");
}

static void an_image_keeps_sets_registers_and_properties_once(void **state)
{
    struct loaded loaded;
    load(&loaded, WITH_SETS, NULL);
    const struct dm_table *table = loaded.table;
    const struct dm_table_set *set = dm_table_set(table, "One");
    assert_string_equal(dm_table_property(table, table->own_properties, "pci_ids"), "7d55");
    assert_string_equal(dm_table_property(table, set->properties, "guid"), "g");
    assert_int_equal(dm_table_bank(table, "clock")->inputs.first, 8);
    assert_int_equal(table->counters.count, 2);
    assert_int_equal(table->registers.count, 3);

    const struct dm_table_register_list *lists = dm_table_register_lists(table) + set->register_lists.first;
    const struct dm_table_register expected[] = {{0x9888, 0x1e040000}, {0xd04, 0x200}};
    assert_int_equal(lists[0].registers.count, 2);
    assert_memory_equal(dm_table_registers(table) + lists[0].registers.first, expected, sizeof(expected));
    bool holds;
    assert_true(dm_binding_test(dm_catalog_find(&loaded.catalog, "p.X")->providers->binding,
                                lists[1].available, &holds));
    assert_false(holds);
    unload(&loaded);
}

static void a_damaged_image_is_refused(void **state)
{
    struct dm_error error;
    struct dm_table *table = compile_text(WITH_SETS, &error);
    assert_non_null(table);
    uint32_t size = table->size;
    for (uint32_t i = 0; i < size; i++) {
        assert_null(dm_table_open(table, i, &error));
        ((uint8_t *)table)[i] ^= 0x40;
        assert_null(dm_table_open(table, size, &error));
        ((uint8_t *)table)[i] ^= 0x40;
    }
    ((struct dm_table_member *)dm_table_members(table))->value = table->nodes.count;
    table->checksum = dm_table_checksum(table);
    assert_null(dm_table_open(table, size, &error));
    assert_contains(error.message, "members");
    table->version++;
    assert_null(dm_table_open(table, size, &error));
    assert_contains(error.message, "newer Drawmeter");
    free(table);
}

static void builtin_tables_are_valid(void **state)
{
    struct dm_error error;
    const struct dm_table *table;
    for (size_t i = 0; (table = dm_builtin_table_at(i)); i++)
        assert_non_null(dm_table_open(table, table->size, &error));
    assert_non_null(dm_builtin_table("portable"));
    assert_null(dm_builtin_table("none"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_name_the_counter_and_the_cause),
        cmocka_unit_test(text_and_nesting_have_limits),
        cmocka_unit_test(an_image_keeps_sets_registers_and_properties_once),
        cmocka_unit_test(a_damaged_image_is_refused),
        cmocka_unit_test(builtin_tables_are_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
