#include "metrics/sources/pmu/source.h"

#include <errno.h>
#include <string.h>

#include "base/log.h"

/* How a table's events fared, for `drawmeter doctor`. */
struct tally {
    uint32_t events, delivered;
    struct dm_error first_failure;
};

static bool try_part(struct dm_pmu_source *source, struct dm_pmu *pmu, const struct dm_perf_event *event,
                     struct dm_error *error)
{
    int cause = dm_perf_try(event, (struct dm_perf_target){pmu->cpus.items[0], -1, pmu});
    source->is_denied = dm_perf_is_denial(cause);
    /* Whoever has it now may be gone by the time that it is wanted. */
    bool is_accepted = !cause || cause == EBUSY;
    pmu->has_accepted |= is_accepted;
    pmu->has_refused |= !is_accepted;
    return is_accepted || DM_FAIL(error, "%s refuses it: %s", pmu->name, strerror(cause));
}

bool dm_pmu_resolve(struct dm_pmu_source *source, const char *name, const char *terms,
                    struct dm_pmu_input *input, struct dm_error *error)
{
    struct dm_machine *machine = &source->machine;
    if (source->is_denied)
        return DM_FAIL(error, "perf_event_open is not allowed");
    struct dm_pmu *first = NULL;
    uint32_t count = 0;
    DM_EACH (pmu, &machine->pmus) {
        if (dm_pmu_is_called(pmu, name) && dm_pmu_load(machine, pmu) && !count++)
            first = pmu;
    }
    if (!first)
        return DM_FAIL(error, "the kernel has no PMU called %s", name);
    struct dm_pmu_part *parts = dm_arena_alloc(&machine->arena, count * sizeof(*parts));
    if (!parts)
        return DM_FAIL_MEMORY(error);

    struct dm_pmu *pmu = first;
    for (uint32_t i = 0; i < count; pmu++) {
        if (!dm_pmu_is_called(pmu, name) || !pmu->cpus.count)
            continue;
        parts[i].pmu = pmu;
        if (!dm_pmu_encode(machine, pmu, terms, &parts[i++].event, error))
            return false;
    }
    /* One event speaks for a PMU that has refused none: a table may have a thousand. */
    if ((!first->has_accepted || first->has_refused) && !try_part(source, first, &parts[0].event, error))
        return false;
    input->parts = parts;
    input->part_count = count;
    return true;
}

static uint32_t parse_counters(const char *list)
{
    uint32_t mask = 0;
    for (char *end; list && *list; list = end + 1) {
        unsigned long counter = strtoul(list, &end, 10);
        mask |= end != list && counter < 32 ? UINT32_C(1) << counter : 0;
        if (!*end)
            break;
    }
    return mask;
}

/* "pmu" may give several names, for a unit that kernels name differently. */
static struct dm_pmu_input resolve_bank(struct dm_pmu_source *source, const struct dm_table *table,
                                        const struct dm_table_bank *bank, struct tally *tally)
{
    const char *pmus = dm_table_property(table, bank->properties, "pmu");
    const char *terms = dm_table_property(table, bank->properties, "terms");
    struct dm_pmu_input input = {
        .is_time = !pmus,
        .counters = parse_counters(dm_table_property(table, bank->properties, "counters")),
        .factor = 1,
    };
    if (!pmus || !terms)
        return input;

    char names[DM_SYSFS_LINE], *rest = names;
    snprintf(names, sizeof(names), "%s", pmus);
    struct dm_error error = {0};
    bool is_resolved = false;
    for (const char *name; !is_resolved && (name = strsep(&rest, "|"));)
        is_resolved = dm_pmu_resolve(source, name, terms, &input, &error);
    if (!is_resolved && tally->events == tally->delivered)
        dm_error_set(&tally->first_failure, "%s: %s", dm_table_text(table, bank->name), error.message);
    tally->events++;
    tally->delivered += is_resolved;
    return input;
}

struct variables {
    const struct dm_table *table;
    const struct dm_pmu_input *inputs; /* The table's. */
};

/* "Sources.<input>" is how many boxes and packages that input sums. */
static union dm_value read_variable(const void *context, const char *name)
{
    static const char *const levels[][2] = {
        {"Packages", "package"}, {"Dies", "die"}, {"Cores", "core"}, {"Cpus", NULL}};
    for (size_t i = 0; i < DM_COUNT_OF(levels); i++) {
        if (!strcmp(name, levels[i][0]))
            return dm_integer(dm_machine_count(levels[i][1]));
    }
    const struct variables *variables = context;
    const char *dot = strchr(name, '.');
    const struct dm_table_bank *bank = dot ? dm_table_bank(variables->table, dot + 1) : NULL;
    const struct dm_pmu_input *input = bank ? &variables->inputs[bank->inputs.first] : NULL;
    uint64_t sources = 0;
    for (uint32_t i = 0; input && i < input->part_count; i++)
        sources += input->parts[i].pmu->cpus.count;
    return dm_integer(sources);
}

static void report_table(struct dm_probe *probe, const char *name, const struct tally *tally)
{
    struct dm_error detail;
    dm_error_set(&detail, "table %s: %u of %u events can be counted%s%s", name, tally->delivered,
                 tally->events, tally->delivered < tally->events ? "; not " : "",
                 tally->first_failure.message);
    dm_probe_note(probe, "pmu", tally->delivered, detail.message,
                  "load the PMU's driver, such as intel_uncore; a virtual machine seldom has uncore PMUs");
}

static bool bind_table(struct dm_pmu_source *source, const struct dm_table *table, struct dm_probe *probe)
{
    uint32_t first = source->inputs.count;
    if (!DM_RESERVE(&source->inputs, table->input_count + 1))
        return false;
    struct dm_pmu_input *inputs =
        memset(source->inputs.items + first, 0, table->input_count * sizeof(*inputs));
    source->inputs.count += table->input_count;

    struct tally tally = {0};
    for (uint32_t i = 0; i < table->banks.count; i++) {
        const struct dm_table_bank *bank = &dm_table_banks(table)[i];
        if (bank->inputs.count)
            inputs[bank->inputs.first] = resolve_bank(source, table, bank, &tally);
    }
    if (!source->is_denied)
        report_table(probe, dm_table_text(table, table->name), &tally);
    if (!tally.delivered)
        return true;
    const struct dm_binding *binding = dm_binding_create(&source->machine.arena, table, first, read_variable,
                                                         &(struct variables){table, inputs});
    return binding && DM_PUSH(&source->bindings, binding);
}

/* Another model accepts the same bits and counts something else, so the CPU must be known to match. */
static bool add_table(struct dm_pmu_source *source, const struct dm_table *table, struct dm_probe *probe)
{
    const char *cpu = dm_table_property(table, table->own_properties, "cpu");
    if (cpu)
        return !dm_cpu_id_matches(source->machine.cpu_id, cpu) || bind_table(source, table, probe);

    struct dm_error detail, fix;
    dm_error_set(&detail, "table %s names no CPU, so its events are never opened",
                 dm_table_text(table, table->name));
    dm_error_set(&fix, "if its file is for this CPU, import it again with --cpu %s", source->machine.cpu_id);
    dm_probe_note(probe, "pmu", false, detail.message, fix.message);
    return true;
}

static bool list(struct dm_source *base, struct dm_catalog *catalog)
{
    struct dm_pmu_source *source = (struct dm_pmu_source *)base;
    bool listed = true;
    DM_EACH (binding, &source->bindings)
        listed = listed && dm_catalog_add_table(catalog, base, *binding);
    DM_EACH (found, &source->found)
        listed = listed && dm_catalog_add_input(catalog, base, &found->info, found->input, found->scale);
    return listed;
}

static bool supplies(const struct dm_source *source, uint32_t index)
{
    const struct dm_pmu_input *input = &((const struct dm_pmu_source *)source)->inputs.items[index];
    return input->is_time || input->part_count;
}

static void destroy(struct dm_source *base)
{
    struct dm_pmu_source *source = (struct dm_pmu_source *)base;
    dm_machine_finish(&source->machine);
    dm_store_finish(&source->store);
    free(source->inputs.items);
    free(source->bindings.items);
    free(source->found.items);
    free(source);
}

static uint64_t step_period(const struct dm_source *source, uint32_t input)
{
    return ((const struct dm_pmu_source *)source)->inputs.items[input].step_period;
}

static void complain(const char *message)
{
    dm_warn("%s", message);
}

static void explain_absence(const struct dm_pmu_source *source, struct dm_probe *probe)
{
    if (source->is_denied) {
        dm_probe_note(probe, "pmu", false, "perf_event_open does not allow system-wide events",
                      "sudo sysctl kernel.perf_event_paranoid=0, or give the program CAP_PERFMON as an "
                      "ambient capability; "
                      "setcap would hide the environment, and so turn capture off");
        return;
    }
    struct dm_error detail;
    dm_error_set(&detail, "no table is for this CPU (%s), and there is no memory, energy or GPU PMU",
                 source->machine.cpu_id);
    dm_probe_note(probe, "pmu", false, detail.message,
                  "drawmeter import this CPU's files from Linux's tools/perf/pmu-events or intel/perfmon");
}

void dm_pmu_probe(struct dm_probe *probe)
{
    static const struct dm_source_ops ops = {.destroy = destroy,
                                             .list = list,
                                             .supplies = supplies,
                                             .step_period = step_period,
                                             .fits = dm_pmu_fits,
                                             .start = dm_pmu_start};
    struct dm_pmu_source *source = calloc(1, sizeof(*source));
    if (!source) {
        dm_probe_add(probe, NULL);
        return;
    }
    uint32_t earlier_findings = probe->findings.count;
    dm_machine_read(&source->machine);
    probe->failed |= !dm_store_load(&source->store, "pmu", complain);
    DM_EACH (table, &source->store.tables)
        probe->failed |= !add_table(source, *table, probe);
    dm_pmu_discover(source, probe);
    probe->failed |= source->machine.arena.failed;
    if (source->is_denied || probe->findings.count == earlier_findings)
        explain_absence(source, probe);

    source->source = (struct dm_source){.ops = &ops,
                                        .name = "pmu",
                                        .input_count = source->inputs.count,
                                        .counter_flags = DM_COUNTER_TIMED,
                                        .status = DM_STATUS_SHARED};
    if (source->bindings.count || source->found.count)
        dm_probe_add(probe, &source->source);
    else
        destroy(&source->source);
}
