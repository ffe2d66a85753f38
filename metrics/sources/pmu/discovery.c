/* The PMUs that describe their own events in sysfs, and that say something about a GPU's work. */
#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "base/thread.h"
#include "metrics/sources/pmu/source.h"

enum {
    INTEL = 0x8086,
    XE_GT_LIMIT = 4,
    XE_INSTANCE_LIMIT = 16,
    FOUR_COUNTERS = 0xf,
};

struct kind {
    const char *glob, *category, *what;
    bool is_intel_gpu;
};

static const struct kind kinds[] = {
    {"uncore_imc*", "Memory", "the memory controllers, which the CPU uses too", false},
    {"power", "Energy", "the energy meters (RAPL), which step about once a millisecond", false},
    {"i915*", "GPU", "the i915 driver, for all processes", true},
    {"xe_*", "GPU", "the xe driver, for all processes", true},
};

struct discovery {
    struct dm_pmu_source *source;
    const struct kind *kind;
    struct dm_pmu *pmu;
    const char *event;
};

/* The application's locale may have a decimal comma. */
static double read_scale(const struct discovery *discovery)
{
    char text[DM_SYSFS_LINE];
    if (!dm_pmu_read_event(discovery->pmu, discovery->event, ".scale", text))
        return 1;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double scale = plain ? strtod_l(text, NULL, plain) : 0;
    if (plain)
        freelocale(plain);
    return scale;
}

/* i915 adds up megahertz over seconds, which is millions of cycles. */
static double read_unit(const struct discovery *discovery, enum dm_unit *unit)
{
    static const struct {
        const char *name;
        enum dm_unit unit;
        double factor;
    } units[] = {
        {"", DM_UNIT_COUNT, 1},        {"Bytes", DM_UNIT_BYTES, 1},    {"MiB", DM_UNIT_BYTES, 1 << 20},
        {"Joules", DM_UNIT_JOULES, 1}, {"ns", DM_UNIT_NANOSECONDS, 1}, {"ms", DM_UNIT_NANOSECONDS, 1e6},
        {"M", DM_UNIT_CYCLES, 1e6},    {"MHz", DM_UNIT_CYCLES, 1e6},
    };
    char name[DM_SYSFS_LINE];
    dm_pmu_read_event(discovery->pmu, discovery->event, ".unit", name);
    for (size_t i = 0; i < DM_COUNT_OF(units); i++) {
        *unit = units[i].unit;
        if (!strcmp(name, units[i].name))
            return units[i].factor;
    }
    return 0;
}

static bool is_xe(const struct dm_pmu *pmu)
{
    return !strncmp(pmu->name, "xe_", strlen("xe_"));
}

/* i915 adds to these from a timer of 200 Hz. */
static uint64_t step_period_for(const struct discovery *discovery)
{
    bool is_timed = strstr(discovery->event, "-frequency") || strstr(discovery->event, "-wait") ||
                    strstr(discovery->event, "-sema");
    return is_timed && !strncmp(discovery->pmu->name, "i915", strlen("i915")) ? 5 * DM_MILLISECOND : 0;
}

/* A server's controller has programmable counters. The others run freely. */
static uint32_t counters_for(const struct discovery *discovery)
{
    bool is_programmable = !strncmp(discovery->event, "cas_count", strlen("cas_count")) ||
                           !strcmp(discovery->event, "clockticks");
    return is_programmable ? FOUR_COUNTERS : 0;
}

/* `place` goes into the ID, and `terms` select it. */
static bool add_event(const struct discovery *discovery, const char *place, const char *terms)
{
    struct dm_pmu_source *source = discovery->source;
    struct dm_arena *arena = &source->machine.arena;
    const char *family = discovery->pmu->family;
    struct dm_pmu_found found = {.input = source->inputs.count};
    struct dm_pmu_input input = {
        .counters = counters_for(discovery), .factor = 1, .step_period = step_period_for(discovery)};
    double scale = read_unit(discovery, &found.info.unit) * read_scale(discovery);
    input.is_megahertz = is_xe(discovery->pmu) && found.info.unit == DM_UNIT_CYCLES;
    if (input.is_megahertz)
        scale = 1;

    char all_terms[2 * DM_SYSFS_LINE];
    snprintf(all_terms, sizeof(all_terms), "%s%s", discovery->event, terms);
    struct dm_error unused;
    /* A driver lists events that some of its devices lack, so each is tried. */
    discovery->pmu->has_accepted = false;
    if (!(scale > 0 && scale < 0x1p32) || !dm_pmu_resolve(source, family, all_terms, &input, &unused))
        return false;

    if (scale == (double)(uint64_t)scale) {
        input.factor = (uint64_t)scale;
    } else {
        found.scale = scale;
        found.info.type = DM_TYPE_FLOAT64;
    }
    found.info.id = dm_arena_printf(arena, "pmu.%s.%s%s", family, place, discovery->event);
    found.info.name = dm_arena_printf(arena, "%s%s", place, discovery->event);
    found.info.category = discovery->kind->category;
    found.info.description =
        dm_arena_printf(arena, "The event %s%s of %s.%s", place, discovery->event, discovery->kind->what,
                        found.info.unit == DM_UNIT_CYCLES ? " It is the frequency summed over time." : "");
    arena->failed = arena->failed || !DM_PUSH(&source->inputs, input) || !DM_PUSH(&source->found, found);
    return !arena->failed;
}

/* In the order of DRM_XE_ENGINE_CLASS_*. */
static void add_xe_engines(const struct discovery *discovery, unsigned gt)
{
    static const char *const classes[] = {"rcs", "bcs", "vcs", "vecs", "ccs"};
    for (unsigned class = 0; class < DM_COUNT_OF(classes); class ++) {
        for (unsigned instance = 0; instance < XE_INSTANCE_LIMIT; instance++) {
            char place[32], terms[64];
            snprintf(place, sizeof(place), "gt%u.%s%u.", gt, classes[class], instance);
            snprintf(terms, sizeof(terms), ",gt=%u,engine_class=%u,engine_instance=%u", gt, class, instance);
            if (!add_event(discovery, place, terms))
                break;
        }
    }
}

/* xe's events do not say which GTs and engines there are; it refuses those that are not. */
static void add_xe_event(const struct discovery *discovery, unsigned gt)
{
    if (!strncmp(discovery->event, "engine-", strlen("engine-"))) {
        add_xe_engines(discovery, gt);
        return;
    }
    char place[32], terms[32];
    snprintf(place, sizeof(place), "gt%u.", gt);
    snprintf(terms, sizeof(terms), ",gt=%u", gt);
    add_event(discovery, place, terms);
}

static void add_family(struct discovery *discovery, struct dm_probe *probe)
{
    struct dm_pmu_source *source = discovery->source;
    uint32_t earlier = source->found.count;
    for (const char *const *event = dm_pmu_list_events(&source->machine, discovery->pmu);
         *event && !source->is_denied; event++) {
        discovery->event = *event;
        if (strchr(*event, '.'))
            continue;
        if (!is_xe(discovery->pmu))
            add_event(discovery, "", "");
        for (unsigned gt = 0; is_xe(discovery->pmu) && gt < XE_GT_LIMIT; gt++)
            add_xe_event(discovery, gt);
    }
    struct dm_error detail;
    dm_error_set(&detail, "%s describes itself: %u events can be counted", discovery->pmu->family,
                 source->found.count - earlier);
    if (source->found.count > earlier)
        dm_probe_note(probe, "pmu", true, detail.message, NULL);
}

static const struct kind *kind_of(const struct dm_pmu *pmu)
{
    for (size_t i = 0; i < DM_COUNT_OF(kinds); i++) {
        if (!fnmatch(kinds[i].glob, pmu->name, 0))
            return &kinds[i];
    }
    return NULL;
}

void dm_pmu_discover(struct dm_pmu_source *source, struct dm_probe *probe)
{
    /* Trying an event may wake its GPU, which is not to happen for the sake of another vendor's. */
    bool is_other_gpu = probe->render_minor >= 0 && probe->vendor_id != INTEL;
    const char *previous = "";
    DM_EACH (pmu, &source->machine.pmus) {
        const struct kind *kind = kind_of(pmu);
        if (!kind || !strcmp(pmu->family, previous) || (kind->is_intel_gpu && is_other_gpu))
            continue;
        previous = pmu->family;
        add_family(&(struct discovery){.source = source, .kind = kind, .pmu = pmu}, probe);
    }
}
