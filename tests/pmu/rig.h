/* A stream source with no graphics API around it. */
#pragma once

#include <fnmatch.h>

#include "metrics/selection.h"
#include "metrics/stream.h"

dm_probe_function dm_cpu_probe, dm_pmu_probe;

struct rig {
    struct dm_settings settings;
    struct dm_probe probe;
    struct dm_catalog catalog;
    DM_ARRAY(const struct dm_counter *) chosen;
    struct dm_selection *selection;
};

static inline void rig_complain(const char *message)
{
    fprintf(stderr, "%s\n", message);
}

static inline void rig_init(struct rig *rig, dm_probe_function *probe, const char *glob)
{
    *rig = (struct rig){.probe = {.render_minor = -1, .settings = &rig->settings}};
    dm_settings_init(&rig->settings, rig_complain);
    dm_settings_load(&rig->settings);
    probe(&rig->probe);
    if (rig->probe.source_count && !rig->probe.sources[0]->ops->list(rig->probe.sources[0], &rig->catalog))
        abort();
    DM_EACH (counter, &rig->catalog.listed) {
        if (!fnmatch(glob, (*counter)->info.id, FNM_EXTMATCH) && !DM_PUSH(&rig->chosen, *counter))
            abort();
    }
    rig->selection = dm_selection_create(rig->chosen.items, rig->chosen.count);
    if (!rig->selection)
        abort();
}

static inline struct dm_stream *rig_start(const struct dm_step *step)
{
    struct dm_error error;
    struct dm_stream *stream = dm_stream_start(step->source, &step->config, &error);
    if (!stream) {
        rig_complain(error.message);
        exit(EXIT_FAILURE);
    }
    return stream;
}

static inline void rig_finish(struct rig *rig)
{
    dm_selection_destroy(rig->selection);
    free(rig->chosen.items);
    dm_catalog_finish(&rig->catalog);
    dm_probe_finish(&rig->probe);
    dm_settings_finish(&rig->settings);
}
