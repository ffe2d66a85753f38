/* Executed work by place in a shader, for the capture file. Thread-safe. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "layer/spirv/instrument.h"
#include "layer/vulkan/core/memory.h"
#include "layer/vulkan/submit/execution.h"

/* One instrumented shader, shared by all its pipelines. It lasts as long as the device. */
struct dm_tallies {
    char shader[sizeof("mesh=0123456789abcdef")];
    _Atomic bool was_bound;
    VkDeviceAddress address;
    const _Atomic uint32_t *halves, *copied_halves; /* As shaders write them, and in the slab's copy. */
    struct dm_spirv_result places;                  /* Without its words. */
    uint32_t count;
    struct {
        uint64_t written, news;
    } totals[];
};

/* The host reads the first slowly across a bus, so while the program runs, the GPU copies it to the second.
 */
struct dm_tally_slab {
    struct dm_buffer live, copy;
    VkDeviceSize size;
};

struct dm_tally_store {
    struct dm_device *device;
    struct dm_lock lock;
    struct dm_map by_key;
    DM_ARRAY(struct dm_tallies *) all;
    DM_ARRAY(struct dm_tally_slab) slabs;
    size_t slab_room; /* Tallies that are free at the start of the last slab. */
    _Atomic uint64_t next_copy;
    _Atomic bool is_copying; /* Until the one execution that copies has been released. */
};

/* Finds or makes the tallies for `key`. NULL when memory ran out. */
struct dm_tallies *dm_tallies_get(struct dm_tally_store *store, uint64_t key, const char *shader,
                                  uint32_t count);
/* Takes the result's sites, if the tallies have none yet. */
void dm_tallies_describe(struct dm_tally_store *store, struct dm_tallies *tallies,
                         struct dm_spirv_result *result);

/* Room for a dm_spirv_slot that is never read. 0 when memory ran out. */
VkDeviceAddress dm_spare_slot_address(struct dm_tally_store *store);

/* These write what was counted since the last write. */
void dm_tallies_write(struct dm_tally_store *store, struct dm_tallies *tallies);
void dm_tally_store_write(struct dm_tally_store *store);

/* About once a second, an execution's epilogue copies the tallies out, and its harvest writes the news. */
void dm_tally_store_submitted(struct dm_tally_store *store, struct dm_execution *execution);
void dm_tally_store_copy(struct dm_tally_store *store, const struct dm_execution *execution);
void dm_tally_store_harvested(struct dm_tally_store *store, const struct dm_execution *execution);

void dm_tally_store_finish(struct dm_tally_store *store);
