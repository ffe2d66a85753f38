/* A Mali GPU as its kernel driver describes it, and the three interfaces that read its counters. */
#pragma once

#include "metrics/source.h"
#include "metrics/sources/mali/inputs.h"

enum {
    DM_MALI_DUMP_WORDS = 64 /* Per block, in a dump that has the hardware's own layout. */
};

struct dm_mali_gpu {
    const struct dm_mali_interface *interface;
    char path[32];
    char devfreq[64]; /* The directory that may hold its clock rate. */
    uint32_t product; /* See dm_mali_product. */
    uint64_t core_mask;
    uint32_t core_groups, slices, bus_bytes;
    uint32_t slots[DM_MALI_BLOCK_COUNT];
};

/* Open counters. The sampler closes and unmaps whatever an interface leaves here. */
struct dm_mali_session {
    const struct dm_mali_gpu *gpu;
    int device, reader;
    void *memory;
    size_t memory_size;
    uint32_t stride; /* Of vinstr's buffers, or of kinstr_prfcnt's metadata items. */

    /* The selected inputs of block b are inputs[starts[b]] up to inputs[starts[b + 1]]. */
    const uint32_t *inputs;
    uint32_t starts[DM_MALI_BLOCK_COUNT + 1];
};

/* What was counted since the previous sample. */
struct dm_mali_sample {
    uint64_t *deltas;  /* One for each selected input. */
    uint64_t raw_time; /* CLOCK_MONOTONIC_RAW, or 0 when the kernel does not say. */
    uint64_t clock;
    uint8_t status;
};

/* Both return false with errno set. */
struct dm_mali_interface {
    const char *name;
    /* `device` is open. Counting starts from zero. */
    bool (*start)(struct dm_mali_session *session);
    /* Adds to a zeroed sample. */
    bool (*sample)(struct dm_mali_session *session, struct dm_mali_sample *sample);
};

/* These describe the GPU behind an open device and choose its interface. False with errno set. */
bool dm_panfrost_describe(int device, struct dm_mali_gpu *gpu);
bool dm_kbase_describe(int device, struct dm_mali_gpu *gpu);
/* Does not disturb the counters' owner. */
bool dm_panfrost_allows_counters(int device);

/* Makes a new kbase file usable. `has_kinstr` may be NULL. */
bool dm_kbase_greet(int device, bool *has_kinstr);
bool dm_kinstr_describe(int device, struct dm_mali_gpu *gpu);
extern const struct dm_mali_interface dm_vinstr_interface;

/* The product ID of a GPU_ID register, without the bits that vary within a product. */
uint32_t dm_mali_product(uint64_t gpu_id);
/* Fills in what the registers say, with the slots of the hardware's own layout. */
void dm_mali_decode_registers(struct dm_mali_gpu *gpu, uint64_t gpu_id, uint64_t l2_present,
                              uint64_t l2_features);
size_t dm_mali_dump_size(const struct dm_mali_gpu *gpu);
void dm_mali_add_dump(const struct dm_mali_session *session, const uint32_t *dump,
                      struct dm_mali_sample *sample);

/* The hardware's counters stop at their largest value, and the true count is then unknown. */
static inline void dm_mali_add_count(struct dm_mali_sample *sample, uint32_t index, uint64_t count)
{
    sample->deltas[index] += count;
    if (count == UINT32_MAX)
        sample->status |= DM_STATUS_PARTIAL;
}

/* The file with the clock's present rate, or -1. */
int dm_devfreq_open(const char *directory);
/* In hertz; 0 on failure. */
uint64_t dm_devfreq_read(int file);

/* Adds the source, if a table knows the GPU, and the findings. */
void dm_mali_add_source(struct dm_probe *probe, const struct dm_mali_gpu *gpu);
struct dm_sampler *dm_mali_start(const struct dm_mali_gpu *gpu, const struct dm_config *config,
                                 struct dm_error *error);
