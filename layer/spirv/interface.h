/* What the rewriter is asked for, what it returns, and the memory that its shaders count into. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

enum dm_spirv_stage {
    DM_SPIRV_VERTEX,
    DM_SPIRV_TESS_CONTROL,
    DM_SPIRV_TESS_EVALUATION,
    DM_SPIRV_GEOMETRY,
    DM_SPIRV_FRAGMENT,
    DM_SPIRV_COMPUTE,
    DM_SPIRV_TASK,
    DM_SPIRV_MESH,
    DM_SPIRV_STAGE_COUNT
};

enum dm_spirv_counter {
    DM_SPIRV_INVOCATIONS,
    DM_SPIRV_ALU_OPS,
    DM_SPIRV_TEXTURE_OPS,
    DM_SPIRV_BRANCHES,
    DM_SPIRV_ATOMICS,
    DM_SPIRV_BYTES_READ,
    DM_SPIRV_BYTES_WRITTEN,
    DM_SPIRV_DISCARDS,
    DM_SPIRV_COUNTER_COUNT
};

/*
 * What the pushed address points to: zeroed memory, aligned to 64 bytes. A shader adds to the low half
 * of a count and carries into the high half, so read it only once the work has finished.
 *
 * Each stage has the row of its own number. Fragment and compute shaders, which run the most
 * invocations at once, spread theirs over that row and the spare ones. Read with dm_spirv_slot_count.
 */
enum {
    DM_SPIRV_SHARDS = 4
};
struct dm_spirv_slot {
    uint64_t rows[DM_SPIRV_STAGE_COUNT + 2 * (DM_SPIRV_SHARDS - 1)][DM_SPIRV_COUNTER_COUNT];
};

static inline uint32_t dm_spirv_shard_count(enum dm_spirv_stage stage)
{
    return stage == DM_SPIRV_FRAGMENT || stage == DM_SPIRV_COMPUTE ? DM_SPIRV_SHARDS : 1;
}

static inline uint32_t dm_spirv_row(enum dm_spirv_stage stage, uint32_t shard)
{
    return shard ? DM_SPIRV_STAGE_COUNT + 2 * (shard - 1) + (stage == DM_SPIRV_COMPUTE) : (uint32_t)stage;
}

static inline uint64_t dm_spirv_slot_count(const struct dm_spirv_slot *slot, enum dm_spirv_stage stage,
                                           enum dm_spirv_counter counter)
{
    uint64_t sum = 0;
    for (uint32_t shard = 0; shard < dm_spirv_shard_count(stage); shard++)
        sum += slot->rows[dm_spirv_row(stage, shard)][counter];
    return sum;
}

/* What one draw is told. Every address is 8 bytes, low half first. */
struct dm_spirv_ticket {
    uint64_t handed; /* For `uses_set`: the address that would otherwise be pushed. */
    uint64_t slot;
    uint64_t canvas; /* A dm_spirv_canvas. */
    uint32_t draw;   /* What the canvas knows the draw by, from 1. With 0, no footprint is marked. */
    uint32_t reserved;
};

enum {
    DM_CANVAS_DRAWS = 1 << 16,
    DM_CANVAS_FINE_TILES = 3 << 18,
    DM_CANVAS_COARSE_TILES = 1 << 17,
    DM_CANVAS_TILES = DM_CANVAS_FINE_TILES + DM_CANVAS_COARSE_TILES,
    DM_TILE_SHIFT = 3,
    DM_TILE_SIDE = 1 << DM_TILE_SHIFT,
    DM_COARSE_SHIFT = 4,     /* A cell of a coarse tile adds up 16x16 pixels. */
    DM_CELL_LIMIT = 1 << 15, /* A cell stops counting here. */
};

/*
 * Zeroed memory in which fragment shaders mark footprints. It is two hash tables of tiles, keyed by draw and
 * place, so a draw takes room only where it shades. A fragment that finds no fine tile tries a coarse one.
 */
struct dm_spirv_canvas {
    /* The box of the fragments that found no fine tile. Each word is a maximum, so two are complemented. */
    struct dm_spirv_spill {
        uint32_t not_left, not_top, right, bottom;
        uint32_t is_lost; /* Some found no coarse tile either. */
    } spills[DM_CANVAS_DRAWS];
    struct dm_spirv_tile_key {
        uint32_t draw;
        uint16_t column, row; /* In tiles, from 1. */
    } keys[DM_CANVAS_TILES];
    uint16_t tiles[DM_CANVAS_TILES][DM_TILE_SIDE][DM_TILE_SIDE];
};

enum dm_spirv_purpose {
    DM_SPIRV_COUNTS,
    /* These are handed the address of a ticket, in place of a slot's. Only fragment shaders mark footprints.
     */
    DM_SPIRV_COUNTS_AND_FOOTPRINTS,
    DM_SPIRV_FOOTPRINTS,
};

struct dm_spirv_options {
    const char *entry_point; /* The result keeps this entry point alone, under the same name. */
    enum dm_spirv_stage stage;
    enum dm_spirv_purpose purpose;
    /*
     * Where the slot's 8-byte address lies among the push constants: a multiple of 8, past the shader's
     * own. Prefer a multiple of 16, which never falls in the padding after a structure.
     */
    uint32_t push_offset;
    /* Unless 0, the slot's address is read from memory at this address, and `push_offset` is not used. */
    uint64_t mailbox;
    /* Or it is the start of the uniform buffer at binding 0 of `set`, which the shader does not use. */
    bool uses_set;
    uint32_t set;
    /* Vulkan 1.1 is in use, and this stage has basic and arithmetic subgroup operations. */
    bool subgroups;
    /* The pipeline has no alpha-to-coverage and no depth feedback, so tests may move before the shader. */
    bool early_tests;
    /*
     * For hot spots, or NULL. Called at most once, and returns the device address of `count` zeroed
     * uint64_t tallies, or 0 to do without. The address becomes part of the module. Each tally counts the
     * executions of some basic blocks, over every draw that uses the module.
     */
    uint64_t (*place_tallies)(void *context, uint32_t count);
    void *context;
};

/* The part of one source line that runs once for each step of one tally. */
struct dm_spirv_site {
    uint32_t tally;
    uint32_t line;        /* 0 without line information. */
    const char *file;     /* "" without line information. */
    const char *function; /* Its name, or "%<id>" in a stripped module. */
    uint32_t cost[DM_SPIRV_COUNTER_COUNT];
};

struct dm_spirv_result {
    uint32_t *words;
    size_t word_count;
    /* Counting may turn off early depth and stencil tests, so that hidden fragments run and are counted. */
    bool extra_fragments;
    uint32_t tally_count; /* 0 without hot spots. */
    uint32_t site_count;
    const struct dm_spirv_site *sites;
    struct dm_arena arena; /* Holds the sites and their text. */
};
