/* Which Intel chip a GPU is, how much of it is enabled, and the variables that equations read from that. */
#pragma once

#include "base/error.h"
#include "base/value.h"
#include "metrics/sources/oa/report.h"

enum dm_oa_kernel {
    DM_OA_KERNEL_I915,
    DM_OA_KERNEL_XE,
};

struct dm_oa_chip {
    const char *name;    /* The lower-case chipset, which names its table. */
    const char *in_igt;  /* The chip whose sets IGT's recorder programs on it, or NULL for its own. */
    uint16_t generation; /* Times ten: 125 is DG2 and Meteor Lake. */
    uint8_t threads;     /* Per EU. */
    const char *pci_ids; /* Hexadecimal, separated by spaces; "a-b" is a range. */
};

enum {
    DM_OA_SLICE_LIMIT = 16,
    DM_OA_CORES_PER_SLICE = 4, /* From DG2 on. */
};

struct dm_oa_device {
    const struct dm_oa_chip *chip;
    uint32_t revision;
    uint64_t timestamp_frequency; /* Hz, of the GPU_TIME input. */
    uint64_t min_frequency, max_frequency;
    bool query_mode;

    uint32_t eu_count;
    uint8_t cores[DM_OA_SLICE_LIMIT]; /* Per slice, a bit for each (dual) subslice or Xe core. */
    uint32_t l3_banks, compute_engines, copy_engines;
    uint32_t threads;                     /* Per EU, where the kernel says; else the chip's. */
    uint32_t pixel_pipes, geometry_pipes; /* Per slice. */
};

/* These give NULL when there is none. */
const struct dm_oa_chip *dm_oa_chip_by_id(uint32_t pci_id);
const struct dm_oa_chip *dm_oa_chip_by_name(const char *name);
bool dm_oa_ids_include(const char *pci_ids, uint32_t pci_id);
/* Where its oa-*.xml is published. */
const char *dm_oa_chip_origin(const struct dm_oa_chip *chip);
enum dm_oa_format dm_oa_chip_format(const struct dm_oa_chip *chip);

/* Adds a core by its index on the whole GPU, as xe numbers them. `chip` must be set. */
void dm_oa_device_add_core(struct dm_oa_device *device, uint32_t index, uint32_t eu_count);
/* Reads a drm_i915_query_topology_info, which may come from a file. `chip` must be set. */
bool dm_oa_device_read_topology(struct dm_oa_device *device, const void *topology, size_t size,
                                struct dm_error *error);

/* False for a name that is no variable of this device. */
bool dm_oa_device_variable(const struct dm_oa_device *device, const char *name, uint64_t *value);
/* A dm_variable_function whose context is a device. */
union dm_value dm_oa_variable(const void *device, const char *name);
