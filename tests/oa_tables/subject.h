/* An OA table on a made-up device, evaluated the way the layer does it. */
#pragma once

#include <i915_drm.h>

#include "metrics/selection.h"
#include "metrics/sources/oa/device.h"
#include "tests/check.h"

enum {
    EUS_PER_CORE = 8,
    TIMESTAMP_HZ = 19200000,
    MIN_HZ = 300000000,
    MAX_HZ = 2250000000,
};

struct gpu {
    uint32_t pci_id, revision;
    uint8_t cores[8]; /* Per slice, a bit for each. */
    bool query_mode;
};

/* As i915 reports it. */
union topology {
    struct drm_i915_query_topology_info info;
    uint8_t bytes[256];
};

struct subject {
    struct dm_oa_device device;
    const struct dm_binding *binding;
    struct dm_source source;
    struct dm_catalog catalog;
};

/* The counters of one set that the device has, all in one step. */
struct whole_set {
    DM_ARRAY(const struct dm_counter *) counters;
    struct dm_selection *selection;
    struct dm_step *step; /* NULL without counters. */
    union dm_value *results;
};

union topology gpu_topology(const struct gpu *gpu);
void subject_init(struct subject *subject, const struct dm_table *table, const struct gpu *gpu);
void subject_finish(struct subject *subject);
/* NULL if the device lacks it. */
const struct dm_counter *subject_counter(const struct subject *subject, const char *set, const char *symbol);
/* Any equation of the table. */
union dm_value subject_evaluate(const struct subject *subject, uint32_t node, const uint64_t *inputs);

/* The set's oa.* counters, in its order. */
void whole_set_init(struct whole_set *whole, const struct subject *subject, const struct dm_table_set *set);
void whole_set_finish(struct whole_set *whole);

/* The same sequence in every run. */
uint64_t seeded_random(void);
