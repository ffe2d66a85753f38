/* The files that libi915_perf predates, against a stack machine that runs their postfix as it is written. */
#include "metrics/import/xml.h"
#include "tests/oa_tables/imports.h"
#include "tests/oa_tables/subject.h"

struct number {
    bool is_real;
    uint64_t integer;
    double real;
};

struct machine {
    const struct subject *subject;
    const struct dm_xml_element *set;
    uint64_t inputs[DM_OA_INPUT_COUNT];
    unsigned long values, writes;
};

static struct number of_integer(uint64_t integer)
{
    return (struct number){false, integer, (double)integer};
}

static struct number of_real(double real)
{
    return (struct number){true, dm_truncate(real), real};
}

static struct number operate(const char *name, struct number a, struct number b)
{
    bool is_real = a.is_real || b.is_real;
    const struct {
        const char *name;
        struct number result;
    } results[] = {
        {"UADD", of_integer(is_real ? dm_truncate(a.real + b.real) : a.integer + b.integer)},
        {"USUB", of_integer(is_real ? dm_truncate(a.real - b.real) : a.integer - b.integer)},
        {"UMUL", of_integer(is_real ? dm_truncate(a.real * b.real) : a.integer * b.integer)},
        {"UDIV", of_integer(b.integer ? a.integer / b.integer : 0)},
        {"FADD", of_real(is_real ? a.real + b.real : (double)(a.integer + b.integer))},
        {"FSUB", of_real(is_real ? a.real - b.real : (double)(a.integer - b.integer))},
        {"FMUL", of_real(is_real ? a.real * b.real : (double)(a.integer * b.integer))},
        {"FDIV", of_real(b.real != 0 ? a.real / b.real : 0)},
        {"FMAX", of_real(fmax(a.real, b.real))},
        {"UGT", of_integer(a.real > b.real)},
        {"AND", of_integer(a.integer & b.integer)},
        {"<<", of_integer(a.integer << b.integer % 64)},
    };
    for (size_t i = 0; i < DM_COUNT_OF(results); i++) {
        if (!strcmp(name, results[i].name))
            return results[i].result;
    }
    fail_msg("the test lacks %s", name);
    return a;
}

static struct number run(const struct machine *machine, const char *postfix);

static struct number run_counter(const struct machine *machine, const struct dm_xml_element *counter)
{
    struct number value = run(machine, dm_xml_attribute(counter, "equation"));
    return strcmp(dm_xml_attribute(counter, "data_type"), "float") ? of_integer(value.integer)
                                                                   : of_real(value.real);
}

static bool read_operand(const struct machine *machine, const char *token, struct number *value)
{
    static const char *const banks[] = {[DM_OA_GPU_TIME] = "GPU_TIME",
                                        [DM_OA_GPU_CLOCK] = "GPU_CLOCK",
                                        [DM_OA_A] = "A",
                                        [DM_OA_B] = "B",
                                        [DM_OA_C] = "C",
                                        [DM_OA_PEC] = "PEC"};
    char *end;
    uint64_t integer = strtoull(token, &end, 0);
    bool is_operand =
        !*end || (*token == '$' && dm_oa_device_variable(&machine->subject->device, token + 1, &integer));
    for (size_t i = 0; !is_operand && i < DM_COUNT_OF(banks); i++) {
        is_operand = banks[i] && !strcmp(token, banks[i]);
        integer = i;
    }
    *value = of_integer(integer);
    DM_XML_EACH (counter, machine->set, "counter") {
        if (!is_operand && *token == '$' && !strcmp(token + 1, dm_xml_attribute(counter, "symbol_name"))) {
            *value = run_counter(machine, counter);
            return true;
        }
    }
    return is_operand;
}

static struct number run(const struct machine *machine, const char *postfix)
{
    struct number stack[32] = {0};
    size_t depth = 0;
    char token[128];
    for (int length; sscanf(postfix, "%127s%n", token, &length) == 1; postfix += length) {
        if (read_operand(machine, token, &stack[depth])) {
            assert_true(++depth < DM_COUNT_OF(stack));
            continue;
        }
        assert_true(depth >= 2);
        struct number *left = &stack[--depth - 1];
        *left = strcmp(token, "READ") ? operate(token, left[0], left[1])
                                      : of_integer(machine->inputs[left[0].integer + left[1].integer]);
    }
    assert_int_equal(depth, 1);
    return stack[0];
}

static void compare_counter(struct machine *machine, const struct dm_xml_element *element)
{
    const char *condition = dm_xml_attribute(element, "availability");
    const struct dm_counter *counter =
        subject_counter(machine->subject, dm_xml_attribute(machine->set, "symbol_name"),
                        dm_xml_attribute(element, "symbol_name"));
    assert_true(!condition || run(machine, condition).integer);
    assert_non_null(counter);
    struct number expected = run_counter(machine, element);
    if (!strcmp(dm_xml_attribute(element, "units"), "gbps"))
        expected.real *= 1e9;
    union dm_value value =
        subject_evaluate(machine->subject, counter->providers->member->value, machine->inputs);
    if (expected.is_real ? value.real != expected.real : value.integer != expected.integer)
        fail_msg("%s is not %.17g", counter->info.id, expected.real);
    machine->values++;
}

static void compare_registers(struct machine *machine, const struct dm_table *table)
{
    const struct dm_table_set *set = dm_table_set(table, dm_xml_attribute(machine->set, "symbol_name"));
    const struct dm_table_register_list *list = &dm_table_register_lists(table)[set->register_lists.first];
    DM_XML_EACH (config, machine->set, "register_config") {
        uint32_t count = 0;
        DM_XML_EACH (entry, config, "register") {
            const struct dm_table_register *stored =
                &dm_table_registers(table)[list->registers.first + count++];
            assert_int_equal(stored->address, strtoul(dm_xml_attribute(entry, "address"), NULL, 16));
            assert_int_equal(stored->value, strtoul(dm_xml_attribute(entry, "value"), NULL, 16));
        }
        assert_int_equal(count, list++->registers.count);
        machine->writes += count;
    }
}

static const struct dm_xml_element *read_xml(const char *path, struct dm_arena *arena)
{
    char *bytes = NULL;
    size_t capacity = 0;
    FILE *stream = fopen(path, "r");
    assert_non_null(stream);
    size_t size = (size_t)getdelim(&bytes, &capacity, '\0', stream);
    fclose(stream);
    struct dm_error error;
    const struct dm_xml_element *root =
        dm_xml_read(&(struct dm_import_file){path, bytes, size}, arena, &error);
    free(bytes);
    assert_non_null(root);
    return root;
}

static void compare_file(const char *path, uint32_t pci_id)
{
    struct dm_import import;
    const struct dm_table *table = import_file(&import, path);
    struct subject subject;
    subject_init(&subject, table, &(struct gpu){pci_id, .cores = {0xf, 0xf, 0xf, 0xf, 0xf, 0xf, 0xf}});
    struct machine machine = {&subject};
    DM_XML_EACH (set, read_xml(path, &subject.catalog.arena), "set") {
        machine.set = set;
        compare_registers(&machine, table);
        for (int round = 0; round < 4; round++) {
            for (size_t i = 0; i < DM_OA_INPUT_COUNT; i++)
                machine.inputs[i] = seeded_random() >> (24 + 10 * round);
            DM_XML_EACH (counter, set, "counter")
                compare_counter(&machine, counter);
        }
    }
    print_message("%-10s %3u sets: %6lu values and %5lu register writes equal\n",
                  dm_table_text(table, table->name), table->sets.count, machine.values, machine.writes);
    subject_finish(&subject);
    dm_import_finish(&import);
}

static void newer_files_match(void **state)
{
    skip_without_intel_data();
    compare_file(INTEL_DATA "igt-i915/oa-mtlgt3.xml", 0x7d55);
    compare_file(INTEL_DATA "igt-xe/oa-mtlgt3.xml", 0x7d55);
    compare_file(INTEL_DATA "mesa/oa-arlgt1.xml", 0x7d41);
    compare_file(INTEL_DATA "igt-xe/oa-lnl.xml", 0x6420);
    compare_file(INTEL_DATA "igt-xe/oa-bmg.xml", 0xe20b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(newer_files_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
