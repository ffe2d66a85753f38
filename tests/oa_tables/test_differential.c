/* Every counter, maximum, condition and register list of a table, against libi915_perf. */
#include "metrics/builtin.h"
#include "tests/oa_tables/imports.h"
#include "tests/oa_tables/oracle.h"

enum {
    PAIRS = 12
};

struct tally {
    unsigned long values, maxima, writes;
};

struct comparison {
    const struct dm_table *table;
    struct subject subject;
    struct oracle *oracle;
    bool *member_is_compared, *list_is_compared;
    struct tally tally;
};

struct sample {
    uint64_t theirs[ORACLE_DELTAS], ours[DM_OA_INPUT_COUNT];
};

/* A third of the pairs are noise. In the rest, each word starts near its wrap and moves a little, or not. */
static void make_reports(struct oracle_record *begin, struct oracle_record *end, unsigned pair)
{
    *begin = *end = (struct oracle_record){{DRM_I915_PERF_RECORD_SAMPLE, .size = sizeof(*begin)}};
    for (size_t word = 0; word < DM_COUNT_OF(begin->report); word++) {
        uint32_t from = (uint32_t)seeded_random(), step = (uint32_t)seeded_random();
        if (pair % 3) {
            from = 0 - (from >> (pair % 3 == 1 ? 12 : 4));
            step = pair == 1 || step % 8 == 0 ? 0 : step >> 12;
        }
        begin->report[word] = from;
        end->report[word] = from + (pair % 3 == 2 && word > 40 && word < 46 ? 0 : step);
    }
}

static void make_sample(struct sample *sample, const struct comparison *comparison,
                        const struct oracle_set *set, unsigned pair)
{
    struct oracle_record begin, end;
    make_reports(&begin, &end, pair);
    *sample = (struct sample){0};
    oracle_accumulate(sample->theirs, comparison->oracle, set, &begin, &end);
    dm_oa_accumulate(dm_oa_chip_format(comparison->subject.device.chip), begin.report, end.report,
                     sample->ours);
    /* No report holds these. */
    for (int i = 0; i < 2; i++)
        sample->theirs[set->first_perfcnt + i] = sample->ours[DM_OA_PERFCNT + i] = seeded_random() >> 20;
}

static union dm_value in_our_unit(const struct oracle_counter *counter, union dm_value value)
{
    uint64_t factor = counter->unit == ORACLE_UNIT_MICROSECONDS           ? 1000
                      : counter->unit == ORACLE_UNIT_GIGABYTES_PER_SECOND ? 1000000000
                                                                          : 1;
    return counter->is_real ? dm_real(value.real * (double)factor) : dm_integer(value.integer * factor);
}

static void assert_same(const struct dm_counter *counter, const char *what, union dm_value ours,
                        union dm_value theirs)
{
    if (ours.integer != theirs.integer)
        fail_msg("the %s of %s is %llu (as a float, %.17g), not %llu (%.17g)", what, counter->info.id,
                 (unsigned long long)ours.integer, ours.real, (unsigned long long)theirs.integer,
                 theirs.real);
}

static void compare_counter(struct comparison *comparison, const struct oracle_set *set, int index,
                            const struct whole_set *whole, struct sample *sample)
{
    const struct oracle_counter *theirs = &set->counters[index];
    const struct dm_counter *ours = subject_counter(&comparison->subject, set->symbol, theirs->symbol);
    uint32_t position = 0;
    while (position < whole->counters.count && whole->counters.items[position] != ours)
        position++;
    if (position == whole->counters.count)
        fail_msg("%s lacks %s", set->symbol, theirs->symbol);
    assert_int_equal(ours->info.type == DM_TYPE_FLOAT64, !!theirs->is_real);

    const struct dm_table_member *member = ours->providers->member;
    union dm_value value =
        in_our_unit(theirs, oracle_read(comparison->oracle, set, theirs, theirs->value, sample->theirs));
    assert_same(ours, "value", whole->results[position], value);
    comparison->member_is_compared[member - dm_table_members(comparison->table)] = true;
    comparison->tally.values++;

    assert_int_equal(member->maximum != DM_NO_NODE, theirs->maximum.integer != NULL);
    if (member->maximum == DM_NO_NODE)
        return;
    assert_same(
        ours, "maximum", subject_evaluate(&comparison->subject, member->maximum, sample->ours),
        in_our_unit(theirs, oracle_read(comparison->oracle, set, theirs, theirs->maximum, sample->theirs)));
    comparison->tally.maxima++;
}

static void compare_registers(struct comparison *comparison, const struct dm_table_set *set, const char *kind,
                              struct oracle_registers theirs)
{
    const struct dm_table *table = comparison->table;
    uint32_t count = 0;
    for (uint32_t i = set->register_lists.first; i < set->register_lists.first + set->register_lists.count;
         i++) {
        const struct dm_table_register_list *list = &dm_table_register_lists(table)[i];
        bool applies;
        assert_true(dm_binding_test(comparison->subject.binding, list->available, &applies));
        if (!applies || strcmp(dm_table_text(table, list->kind), kind) != 0)
            continue;
        assert_in_range(count + list->registers.count, 0, theirs.count);
        assert_memory_equal(&dm_table_registers(table)[list->registers.first], theirs.items + count,
                            list->registers.count * sizeof(*theirs.items));
        count += list->registers.count;
        comparison->list_is_compared[i] = true;
    }
    assert_int_equal(count, theirs.count);
    comparison->tally.writes += count;
}

static void compare_set(struct comparison *comparison, const struct dm_table_set *ours,
                        const struct oracle_set *theirs)
{
    assert_string_equal(dm_table_property(comparison->table, ours->properties, "guid"), theirs->guid);
    compare_registers(comparison, ours, "mux", theirs->mux);
    compare_registers(comparison, ours, "boolean", theirs->boolean);
    compare_registers(comparison, ours, "flex", theirs->flex);

    struct whole_set whole;
    whole_set_init(&whole, &comparison->subject, ours);
    if (whole.counters.count != (uint32_t)theirs->counter_count)
        fail_msg("%s offers %u counters, not %d", theirs->symbol, whole.counters.count,
                 theirs->counter_count);
    for (unsigned pair = 0; pair < PAIRS; pair++) {
        struct sample sample;
        make_sample(&sample, comparison, theirs, pair);
        memcpy(whole.step->deltas.values, sample.ours, sizeof(sample.ours));
        assert_int_equal(dm_step_evaluate(whole.step, whole.results), 0);
        for (int i = 0; i < theirs->counter_count; i++)
            compare_counter(comparison, theirs, i, &whole, &sample);
    }
    whole_set_finish(&whole);
}

static void compare_on(struct comparison *comparison, const struct gpu *gpu, bool has_every_set)
{
    subject_init(&comparison->subject, comparison->table, gpu);
    comparison->oracle = oracle_create(gpu);
    uint32_t count = 0;
    for (const struct oracle_set *set = NULL; (set = oracle_next_set(comparison->oracle, set));) {
        const struct dm_table_set *ours = dm_table_set(comparison->table, set->symbol);
        assert_true(ours || !has_every_set);
        if (ours)
            compare_set(comparison, ours, set);
        count += !!ours;
    }
    assert_int_equal(count, comparison->table->sets.count);
    oracle_destroy(comparison->oracle);
    subject_finish(&comparison->subject);
}

static void assert_all_were_compared(const struct comparison *comparison)
{
    const struct dm_table *table = comparison->table;
    for (uint32_t i = 0; i < table->members.count; i++) {
        const char *id =
            dm_table_text(table, dm_table_counters(table)[dm_table_members(table)[i].counter].id);
        if (!strncmp(id, "oa.", 3) && !comparison->member_is_compared[i])
            fail_msg("%s was never compared", id);
    }
    for (uint32_t i = 0; i < table->register_lists.count; i++)
        assert_true(comparison->list_is_compared[i]);
}

/*
 * The largest device of its kind, then two with parts fused off, at the revisions that registers depend on.
 * The library takes $XeCoreMask for the slice mask, so the first core stays; test_arithmetic.c removes it.
 */
static void compare_table(const struct dm_table *table, uint32_t pci_id, bool has_every_set)
{
    struct comparison comparison = {table, .member_is_compared = calloc(table->members.count, sizeof(bool)),
                                    .list_is_compared = calloc(table->register_lists.count, sizeof(bool))};
    unsigned generation = dm_oa_chip_by_id(pci_id)->generation;
    unsigned slices = generation >= 125 ? 8 : generation >= 110 ? 2 : 3;
    uint8_t all_cores = generation >= 125 ? 0xf : generation >= 110 ? 0xff : 0x7;
    static const uint32_t revisions[] = {0, 2, 5};
    for (size_t variant = 0; variant < DM_COUNT_OF(revisions); variant++) {
        struct gpu gpu = {pci_id, revisions[variant], .query_mode = !variant};
        for (unsigned slice = 0; slice < (variant == 2 ? 1 : slices); slice++)
            gpu.cores[slice] = (variant ? seeded_random() | !slice : 0xff) & all_cores;
        compare_on(&comparison, &gpu, has_every_set);
    }
    assert_all_were_compared(&comparison);

    const struct tally *tally = &comparison.tally;
    print_message("%-10s %3u sets: %6lu values, %5lu maxima and %5lu register writes equal\n",
                  dm_table_text(table, table->name), table->sets.count, tally->values, tally->maxima,
                  tally->writes);
    free(comparison.member_is_compared);
    free(comparison.list_is_compared);
}

static void builtin_tables_match(void **state)
{
    skip_unless(oracle_is_installed(), ORACLE_ABSENT);
    compare_table(dm_builtin_table("mtlgt2"), 0x7d45, true);
    compare_table(dm_builtin_table("mtlgt3"), 0x7d55, true);
}

/* The library predates the Meteor Lake files in igt-i915/ and igt-xe/; test_postfix.c checks those. */
static void imported_tables_match(void **state)
{
    skip_unless(oracle_is_installed(), ORACLE_ABSENT);
    skip_without_intel_data();
    static const struct {
        const char *path;
        uint32_t pci_id;
    } files[] = {
        {INTEL_DATA "igt-i915/oa-hsw.xml", 0x0412},    {INTEL_DATA "igt-i915/oa-bdw.xml", 0x1616},
        {INTEL_DATA "igt-i915/oa-sklgt2.xml", 0x1912}, {INTEL_DATA "igt-i915/oa-icl.xml", 0x8a52},
        {INTEL_DATA "igt-i915/oa-tglgt1.xml", 0x9a60}, {INTEL_DATA "igt-i915/oa-tglgt2.xml", 0x9a49},
        {INTEL_DATA "igt-xe/oa-tglgt2.xml", 0x9a49},   {INTEL_DATA "igt-i915/oa-dg1.xml", 0x4905},
        {INTEL_DATA "igt-i915/oa-adl.xml", 0x4680},    {INTEL_DATA "igt-i915/oa-acmgt1.xml", 0x5693},
        {INTEL_DATA "mtl-2022/oa-mtlgt2.xml", 0x7d45}, {INTEL_DATA "mtl-2022/oa-mtlgt3.xml", 0x7d55},
    };
    for (size_t i = 0; i < DM_COUNT_OF(files); i++) {
        struct dm_import import;
        compare_table(import_file(&import, files[i].path), files[i].pci_id,
                      !strstr(files[i].path, "igt-xe/"));
        dm_import_finish(&import);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(builtin_tables_match),
        cmocka_unit_test(imported_tables_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
