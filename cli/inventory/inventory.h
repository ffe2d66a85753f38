/* The counters and findings of this machine's devices, as the layer itself reports them, or of one table. */
#pragma once

#include "metrics/catalog.h"

struct dm_listed_counter {
    struct dm_counter_info info;
    const char *source;
};

struct dm_listed_device {
    const char *name;
    const char *driver; /* NULL for a table. */
    DM_ARRAY(struct dm_listed_counter) counters;
    DM_ARRAY(struct dm_finding) findings;
};

/* A zeroed inventory is empty and valid. */
struct dm_inventory {
    bool tries_locks; /* Set it first, to have findings on the drivers' profiling locks. */
    DM_ARRAY(struct dm_listed_device) devices;
    struct dm_arena arena;
    struct dm_map seen;
};

/* On failure the message also says what to do. */
bool dm_inventory_add_vulkan(struct dm_inventory *inventory, struct dm_error *error);
bool dm_inventory_add_gl(struct dm_inventory *inventory, struct dm_error *error);
bool dm_inventory_add_table(struct dm_inventory *inventory, const char *name, struct dm_error *error);
void dm_inventory_finish(struct dm_inventory *inventory);

/* These copy their text. A counter or a finding goes to the newest device; a repeated ID is dropped. */
void dm_inventory_add_device(struct dm_inventory *inventory, const char *name, const char *driver);
void dm_inventory_add_counter(void *inventory, const struct dm_counter_info *info, const char *source);
void dm_inventory_add_finding(void *inventory, const struct dm_finding *finding);

/* Whether the Vulkan loader finds a layer, with the environment as it is now. */
bool dm_loader_finds_layer(const char *name);
