#include "metrics/sources/oa/source.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "base/log.h"
#include "metrics/sources/oa/configuration.h"
#include "metrics/sources/oa/sampler.h"

struct stream_source {
    struct dm_source source;
    struct dm_oa_access access;
};

bool dm_oa_try_lock(struct dm_oa_access *access)
{
    if (atomic_exchange(&access->is_locked, true))
        return false;
    /* No stream is held for the lock: it would keep the GPU awake even if no OA counter is chosen. */
    const struct dm_oa_unit *unit = &access->unit;
    struct dm_config any = {.binding = unit->tables.sets.items->binding, .set = unit->tables.sets.items->set};
    if (dm_oa_configuration_try(unit, &any) != -EBUSY)
        return true;
    dm_warn("the profiling lock is not free: another program is using the OA unit");
    access->is_locked = false;
    return false;
}

void dm_oa_offer(struct dm_probe *probe, struct dm_source *source, const struct dm_oa_unit *unit,
                 const char *route)
{
    char detail[512];
    snprintf(detail, sizeof(detail), "%u sets for %s on %s, by %s", unit->tables.sets.count,
             unit->device.chip->name, unit->ops->name, route);
    dm_probe_note(probe, DM_OA_SOURCE_NAME, true, detail, NULL);
    dm_probe_add(probe, source);
    probe->displaces_driver = true;
}

static struct dm_oa_access *access_of(const struct dm_source *source)
{
    return &((struct stream_source *)source)->access;
}

static void destroy(struct dm_source *source)
{
    dm_oa_unit_finish(&access_of(source)->unit);
    free(source);
}

static bool list(struct dm_source *source, struct dm_catalog *catalog)
{
    return dm_oa_tables_list(&access_of(source)->unit.tables, source, catalog);
}

static bool supplies(const struct dm_source *source, uint32_t input)
{
    return dm_oa_format_supplies(access_of(source)->unit.format, input);
}

static bool try_lock(struct dm_source *source)
{
    return dm_oa_try_lock(access_of(source));
}

static void unlock(struct dm_source *source)
{
    access_of(source)->is_locked = false;
}

static struct dm_sampler *start(struct dm_source *source, const struct dm_config *config,
                                struct dm_error *error)
{
    return dm_oa_sampler_start(&access_of(source)->unit, config, error);
}

static bool is_wanted(struct dm_probe *probe)
{
    for (uint32_t i = 0; i < probe->source_count; i++) {
        if (!strcmp(probe->sources[i]->name, DM_OA_SOURCE_NAME))
            return false;
    }
    int64_t route = dm_setting_number(probe->settings, DM_SETTING_OA_ROUTE);
    if (route == DM_OA_ROUTE_DRIVER)
        dm_probe_note(probe, DM_OA_SOURCE_NAME, true, "left to the driver's own extension, as oa_route asks",
                      NULL);
    return route == DM_OA_ROUTE_AUTO || route == DM_OA_ROUTE_STREAM;
}

void dm_oa_probe(struct dm_probe *probe)
{
    static const struct dm_source_ops ops = {.destroy = destroy,
                                             .list = list,
                                             .supplies = supplies,
                                             .try_lock = try_lock,
                                             .unlock = unlock,
                                             .start = start};
    if (probe->vendor_id != DM_OA_VENDOR || !is_wanted(probe))
        return;
    struct stream_source *stream = calloc(1, sizeof(*stream));
    if (!stream) {
        probe->failed = true;
        return;
    }
    stream->source = (struct dm_source){.ops = &ops,
                                        .name = DM_OA_SOURCE_NAME,
                                        .input_count = DM_OA_INPUT_COUNT,
                                        .counter_flags = DM_COUNTER_TIMED,
                                        .status = DM_STATUS_SHARED};
    struct dm_oa_unit *unit = &stream->access.unit;
    if (dm_oa_unit_open(unit, probe) && dm_oa_unit_bind(unit, probe))
        dm_oa_offer(probe, &stream->source, unit,
                    "the stream route: periodic reports, which count every process");
    else
        destroy(&stream->source);
}
