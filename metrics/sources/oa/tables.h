/* The metric sets of one chip, drawn from its imported and built-in tables. */
#pragma once

#include "metrics/catalog.h"
#include "metrics/sources/oa/device.h"
#include "metrics/store.h"

struct dm_oa_set {
    const char *symbol;
    const struct dm_binding *binding;
    const struct dm_table_set *set;
};

/* Zeroed, it is empty and valid. It must outlive any catalog that its sets were added to. */
struct dm_oa_tables {
    struct dm_store store;
    DM_ARRAY(struct dm_oa_set) sets; /* RenderBasic first, then by symbol. */
    struct dm_arena arena;
};

/* These three return false when memory ran out. */
bool dm_oa_tables_load(struct dm_oa_tables *tables, void (*complain)(const char *message));
/*
 * Gathers the chip's sets. Of those with one symbol, an imported one beats a built-in one, and one made
 * for this kernel driver beats one made for the other. Without a device, every condition holds.
 */
bool dm_oa_tables_bind(struct dm_oa_tables *tables, const struct dm_oa_chip *chip, enum dm_oa_kernel kernel,
                       const struct dm_oa_device *device);
bool dm_oa_tables_list(const struct dm_oa_tables *tables, struct dm_source *source,
                       struct dm_catalog *catalog);

/* An imported table's "pci_ids" property comes before what we know. NULL when there is none. */
const struct dm_oa_chip *dm_oa_tables_chip(struct dm_oa_tables *tables, uint32_t pci_id);
const struct dm_oa_set *dm_oa_tables_set(const struct dm_oa_tables *tables, const char *symbol);
void dm_oa_tables_finish(struct dm_oa_tables *tables);
