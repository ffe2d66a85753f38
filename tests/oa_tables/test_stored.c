/* sample/oa-sample.xml, however its table arrives. format-1/ holds it as the first release stored it. */
#include "metrics/store.h"
#include "tests/oa_tables/imports.h"
#include "tests/oa_tables/subject.h"

static union dm_value value_of(const struct subject *subject, const char *id, const uint64_t *inputs)
{
    const struct dm_counter *counter = dm_catalog_find(&subject->catalog, id);
    assert_non_null(counter);
    return subject_evaluate(subject, counter->providers->member->value, inputs);
}

static void assert_is_the_sample(const struct dm_table *table)
{
    assert_string_equal(dm_table_text(table, table->name), "sample");
    struct subject subject;
    subject_init(&subject, table, &(struct gpu){0x9a49, .cores = {1, 1}});
    uint64_t inputs[DM_OA_INPUT_COUNT] = {[DM_OA_GPU_CLOCK] = 1000,
                                          [DM_OA_A + 7] = 2 * EUS_PER_CORE * 250ull,
                                          [DM_OA_B + 1] = 7,
                                          [DM_OA_B + 2] = 600,
                                          [DM_OA_C] = 2,
                                          [DM_OA_C + 1] = 3};
    assert_near(value_of(&subject, "oa.EuActive", inputs).real, 25, 0);
    assert_near(value_of(&subject, "shader.busy", inputs).real, 25, 0);
    assert_int_equal(value_of(&subject, "oa.Reads", inputs).integer, 5 * 64);
    assert_int_equal(value_of(&subject, "oa.Extra.Reads", inputs).integer, 7 * 32);
    assert_near(value_of(&subject, "oa.Idle", inputs).real, 40, 0);
    /* In C this difference wraps, and its product is undefined. */
    inputs[DM_OA_B + 2] = 1001;
    assert_near(value_of(&subject, "oa.Idle", inputs).real, 0, 0);

    const struct dm_table_register_list *flex =
        &dm_table_register_lists(table)[dm_table_set(table, "RenderBasic")->register_lists.first + 1];
    assert_string_equal(dm_table_text(table, flex->kind), "flex");
    assert_memory_equal(&dm_table_registers(table)[flex->registers.first],
                        (&(struct dm_table_register){0xe458, 0x5004}), sizeof(struct dm_table_register));
    subject_finish(&subject);
}

static void complain(const char *message)
{
    fail_msg("%s", message);
}

static void it_is_imported(void **state)
{
    struct dm_import import;
    assert_is_the_sample(import_file(&import, SOURCE_DIRECTORY "/tests/oa_tables/sample/oa-sample.xml"));
    dm_import_finish(&import);
}

static void format_1_comes_before_a_packagers_table_and_that_before_ours(void **state)
{
    setenv("XDG_DATA_HOME", SOURCE_DIRECTORY "/tests/oa_tables/format-1", true);
    struct dm_store store = {0};
    assert_true(dm_store_load(&store, "oa", complain));
    assert_int_equal(store.imported_count, 1);
    assert_int_equal(store.tables.items[0]->version, 1);
    assert_is_the_sample(store.tables.items[0]);
    assert_is_the_sample(store.tables.items[1]);
    const struct dm_table *last = store.tables.items[store.tables.count - 1];
    assert_string_equal(dm_table_text(last, last->name), "mtlgt3");
    dm_store_finish(&store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_imported),
        cmocka_unit_test(format_1_comes_before_a_packagers_table_and_that_before_ours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
