#include "layer/spirv/footprint.h"

#include "layer/spirv/code.h"

#define FIRST_CELL(member) NUMBER(offsetof(struct dm_spirv_canvas, member) / sizeof(uint32_t))

enum {
    /* With this many tries, a table is two-thirds full before one tile in 400,000 finds no place. */
    FINE_PROBES = 32,
    ALL_PROBES = FINE_PROBES + 16,
    KEY_CELLS = sizeof(struct dm_spirv_tile_key) / sizeof(uint32_t),
    TILE_CELLS = DM_TILE_SIDE * DM_TILE_SIDE / 2,
    SPILL_CELLS = sizeof(struct dm_spirv_spill) / sizeof(uint32_t),
};

struct marking {
    const struct dm_spirv_memory *memory;
    uint32_t canvas, draw;
    struct dm_spirv_pixel pixel;
    uint32_t tries; /* A variable: how many probes it took to find a tile, or 0. */
};

static uint32_t scramble(struct dm_spirv_writer *writer, uint32_t hash, uint32_t value)
{
    hash = UINT(IMul, UINT(IAdd, hash, value), NUMBER(0x9e3779b1));
    return UINT(BitwiseXor, hash, UINT(ShiftRightLogical, hash, NUMBER(15)));
}

static uint32_t element(struct dm_spirv_writer *writer, uint32_t first, uint32_t index, uint32_t cells)
{
    return UINT(IAdd, first, UINT(IMul, index, NUMBER(cells)));
}

/* Continues only where the cell held the value, or was free and now does. Returns the label after that. */
static uint32_t begin_if_claimed(const struct marking *marking, uint32_t cell, uint32_t value)
{
    struct dm_spirv_writer *writer = marking->memory->writer;
    uint32_t held = dm_spirv_claim(marking->memory, marking->canvas, cell, value);
    uint32_t was_free = BOOL(IEqual, held, NUMBER(0));
    return dm_spirv_begin_if(writer, BOOL(LogicalOr, was_free, BOOL(IEqual, held, value)));
}

/* Two counts share a word. One past the limit is taken back, long before it could carry into its neighbour.
 */
static void count_in_tile(const struct marking *marking, uint32_t tile, uint32_t x, uint32_t y)
{
    struct dm_spirv_writer *writer = marking->memory->writer;
    uint32_t column = UINT(BitwiseAnd, x, NUMBER(DM_TILE_SIDE - 1));
    uint32_t index = element(writer, column, UINT(BitwiseAnd, y, NUMBER(DM_TILE_SIDE - 1)), DM_TILE_SIDE);
    uint32_t first = element(writer, FIRST_CELL(tiles), tile, TILE_CELLS);
    uint32_t cell = UINT(IAdd, first, UINT(ShiftRightLogical, index, NUMBER(1)));
    uint32_t shift = UINT(IMul, UINT(BitwiseAnd, index, NUMBER(1)), NUMBER(16));
    uint32_t one = UINT(ShiftLeftLogical, NUMBER(1), shift);
    uint32_t before = dm_spirv_atomic(marking->memory, SpvOpAtomicIAdd, marking->canvas, cell, one);
    uint32_t excess = UINT(BitwiseAnd, UINT(ShiftRightLogical, before, shift), NUMBER(DM_CELL_LIMIT));
    uint32_t counted = dm_spirv_begin_if(writer, BOOL(INotEqual, excess, NUMBER(0)));
    dm_spirv_atomic(marking->memory, SpvOpAtomicISub, marking->canvas, cell, one);
    dm_spirv_continue_at(writer, counted);
}

/* Each word of a key is written once, so an invocation that loses either just goes on, and never waits. */
static void try_tile(const struct marking *marking, uint32_t probe)
{
    struct dm_spirv_writer *writer = marking->memory->writer;
    uint32_t is_coarse = BOOL(UGreaterThanEqual, probe, NUMBER(FINE_PROBES));
    uint32_t shift = dm_spirv_choose(writer, is_coarse, NUMBER(DM_COARSE_SHIFT), NUMBER(0));
    uint32_t x = UINT(ShiftRightLogical, marking->pixel.x, shift);
    uint32_t y = UINT(ShiftRightLogical, marking->pixel.y, shift);
    uint32_t column = UINT(ShiftRightLogical, x, NUMBER(DM_TILE_SHIFT));
    uint32_t row = UINT(ShiftRightLogical, y, NUMBER(DM_TILE_SHIFT));
    uint32_t place = UINT(IAdd, element(writer, column, row, 1 << 16), NUMBER(1 << 16 | 1));

    uint32_t hash =
        scramble(writer, scramble(writer, scramble(writer, NUMBER(0), place), marking->draw), probe);
    uint32_t fine = UINT(UMod, hash, NUMBER(DM_CANVAS_FINE_TILES));
    uint32_t coarse =
        UINT(IAdd, UINT(UMod, hash, NUMBER(DM_CANVAS_COARSE_TILES)), NUMBER(DM_CANVAS_FINE_TILES));
    uint32_t tile = dm_spirv_choose(writer, is_coarse, coarse, fine);
    uint32_t key = element(writer, FIRST_CELL(keys), tile, KEY_CELLS);

    uint32_t other_draw = begin_if_claimed(marking, key, marking->draw);
    uint32_t other_place = begin_if_claimed(marking, UINT(IAdd, key, NUMBER(1)), place);
    count_in_tile(marking, tile, x, y);
    CODE(Store, marking->tries, UINT(IAdd, probe, NUMBER(1)));
    dm_spirv_continue_at(writer, other_place);
    dm_spirv_continue_at(writer, other_draw);
}

static void note_spill(const struct marking *marking)
{
    struct dm_spirv_writer *writer = marking->memory->writer;
    uint32_t tries = UINT(Load, marking->tries);
    uint32_t has_spilled = BOOL(UGreaterThanEqual, UINT(ISub, tries, NUMBER(1)), NUMBER(FINE_PROBES));
    uint32_t done = dm_spirv_begin_if(writer, has_spilled);
    uint32_t values[SPILL_CELLS];
    values[0] = UINT(Not, marking->pixel.x);
    values[1] = UINT(Not, marking->pixel.y);
    values[2] = marking->pixel.x;
    values[3] = marking->pixel.y;
    values[4] = dm_spirv_one_if(writer, BOOL(IEqual, tries, NUMBER(0)));
    uint32_t first = element(writer, FIRST_CELL(spills), marking->draw, SPILL_CELLS);
    for (uint32_t i = 0; i < SPILL_CELLS; i++)
        dm_spirv_atomic(marking->memory, SpvOpAtomicUMax, marking->canvas, UINT(IAdd, first, NUMBER(i)),
                        values[i]);
    dm_spirv_continue_at(writer, done);
}

/* A helper invocation's atomics change nothing, and whatever they return, its loop is bounded. */
uint32_t dm_spirv_define_marking(const struct dm_spirv_memory *memory)
{
    struct dm_spirv_writer *writer = memory->writer;
    struct marking marking = {.memory = memory};
    uint32_t function = dm_spirv_new_id(writer);
    dm_spirv_begin_function(writer, function);
    uint32_t probe = dm_spirv_local(writer, writer->uint_type);
    marking.tries = dm_spirv_local(writer, writer->uint_type);
    uint32_t ticket = dm_spirv_array_at(memory, dm_spirv_handed_address(memory));
    marking.draw = dm_spirv_read_word(memory, ticket, offsetof(struct dm_spirv_ticket, draw));

    uint32_t done = dm_spirv_begin_if(writer, BOOL(INotEqual, marking.draw, NUMBER(0)));
    marking.canvas = dm_spirv_array_at(
        memory, dm_spirv_read_address(memory, ticket, offsetof(struct dm_spirv_ticket, canvas)));
    marking.pixel = dm_spirv_load_pixel(writer);
    CODE(Store, marking.tries, NUMBER(0));
    struct dm_spirv_loop loop = dm_spirv_begin_loop(writer, probe, NUMBER(0));
    try_tile(&marking, loop.index);
    uint32_t is_marked = BOOL(INotEqual, UINT(Load, marking.tries), NUMBER(0));
    dm_spirv_end_loop(writer, loop, dm_spirv_choose(writer, is_marked, NUMBER(ALL_PROBES), NUMBER(1)),
                      ALL_PROBES);
    note_spill(&marking);
    dm_spirv_continue_at(writer, done);
    dm_spirv_end_function(writer);
    return function;
}
