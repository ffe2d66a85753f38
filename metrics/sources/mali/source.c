/* Joins a GPU to the tables that know it. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "metrics/catalog.h"
#include "metrics/sources/mali/gpu.h"
#include "metrics/store.h"

struct source {
    struct dm_source base;
    struct dm_mali_gpu gpu;
    struct dm_store store;
    bool has_clock;
};

static void destroy(struct dm_source *base)
{
    struct source *source = (struct source *)base;
    dm_store_finish(&source->store);
    free(source);
}

static union dm_value variable(const void *context, const char *name)
{
    const struct dm_mali_gpu *gpu = context;
    if (!strcmp(name, "Cores"))
        return dm_integer((uint64_t)__builtin_popcountll(gpu->core_mask));
    if (!strcmp(name, "Slices"))
        return dm_integer(gpu->slices);
    return dm_integer(strcmp(name, "BusBytes") ? 0 : gpu->bus_bytes);
}

/* All tables have the same inputs, so their counters share one pass. The first to have an ID defines it. */
static bool list(struct dm_source *base, struct dm_catalog *catalog)
{
    struct source *source = (struct source *)base;
    DM_EACH (table, &source->store.tables) {
        if (dm_mali_table_serves(*table, source->gpu.product) &&
            !dm_catalog_add_table(catalog, base,
                                  dm_binding_create(&catalog->arena, *table, 0, variable, &source->gpu)))
            return false;
    }
    return true;
}

static bool supplies(const struct dm_source *base, uint32_t input)
{
    const struct source *source = (const struct source *)base;
    if (input >= DM_MALI_TIME)
        return input == DM_MALI_TIME || source->has_clock;
    uint32_t slot = input % DM_MALI_SLOTS;
    return slot >= DM_MALI_HEADER_SLOTS && slot < source->gpu.slots[input / DM_MALI_SLOTS];
}

static struct dm_sampler *start(struct dm_source *base, const struct dm_config *config,
                                struct dm_error *error)
{
    return dm_mali_start(&((struct source *)base)->gpu, config, error);
}

static void complain(const char *message)
{
    dm_warn("%s", message);
}

static bool has_clock(const struct dm_mali_gpu *gpu)
{
    int file = dm_devfreq_open(gpu->devfreq);
    if (file < 0)
        return false;
    uint64_t rate = dm_devfreq_read(file);
    close(file);
    return rate;
}

static bool note_findings(struct dm_probe *probe, const struct source *source)
{
    const struct dm_mali_gpu *gpu = &source->gpu;
    bool has_table = false;
    DM_EACH (table, &source->store.tables)
        has_table |= dm_mali_table_serves(*table, gpu->product);

    char detail[160];
    snprintf(detail, sizeof(detail), "%sproduct 0x%x through %s; shader cores: %d, L2 slices: %u",
             has_table ? "" : "no table describes ", gpu->product, gpu->interface->name,
             __builtin_popcountll(gpu->core_mask), gpu->slices);
    dm_probe_note(probe, "mali", has_table, detail,
                  "drawmeter import the GPU's file from libGPUCounters "
                  "(specification/database/hardwarelayout) or Mesa (src/panfrost/perf)");
    if (has_table && !source->has_clock)
        dm_probe_note(
            probe, "mali clock", false,
            "the kernel does not give the GPU's clock rate, so gpu.busy and gpu.frequency are absent",
            "use a kernel with devfreq, and a device tree with the GPU's operating points");
    return has_table;
}

void dm_mali_add_source(struct dm_probe *probe, const struct dm_mali_gpu *gpu)
{
    static const struct dm_source_ops ops = {
        .destroy = destroy, .list = list, .supplies = supplies, .start = start};
    struct source *source = calloc(1, sizeof(*source));
    if (!source) {
        probe->failed = true;
        return;
    }
    /* The counters are the whole GPU's: no interface selects a process. */
    source->base = (struct dm_source){.ops = &ops,
                                      .name = "mali",
                                      .input_count = DM_MALI_INPUT_COUNT,
                                      .counter_flags = DM_COUNTER_TIMED,
                                      .status = DM_STATUS_SHARED};
    source->gpu = *gpu;
    source->has_clock = has_clock(gpu);
    bool is_loaded = dm_store_load(&source->store, "mali", complain);
    probe->failed |= !is_loaded;
    if (is_loaded && note_findings(probe, source))
        dm_probe_add(probe, &source->base);
    else
        destroy(&source->base);
}
