#include "layer/vulkan/sources/shaders/canvas.h"

#include <string.h>

#include "base/array.h"

enum {
    PIXEL_LIMIT = 1 << 24, /* A larger box is scaled down. */
    COARSE_SIDE = 1 << DM_COARSE_SHIFT,
};

/* Its edges are inclusive. It is empty while `right` is less than `left`. */
struct box {
    uint32_t left, top, right, bottom;
};

/* Reading the GPU's memory piecemeal is slow, so keys and tiles are copied out whole. */
struct tile_lists {
    struct dm_spirv_tile_key keys[DM_CANVAS_TILES];
    uint32_t first[DM_CANVAS_DRAWS], next[DM_CANVAS_TILES]; /* Tiles, from 1. */
};

struct tile {
    uint32_t x, y, shift; /* Of its first cell, in cells; and from cells to pixels. */
    uint16_t cells[DM_TILE_SIDE][DM_TILE_SIDE];
};

/* Counts over a box, in cells that are aligned with the target's corner. */
struct grid {
    uint32_t shift, x, y, width, height;
    uint32_t *cells;
    bool is_saturated;
};

struct reader {
    const struct dm_spirv_canvas *canvas;
    const struct tile_lists *lists;
    uint32_t draw;
};

static struct tile read_tile(const struct reader *reader, uint32_t index)
{
    const struct dm_spirv_tile_key *key = &reader->lists->keys[index];
    struct tile tile = {.x = (key->column - 1U) * DM_TILE_SIDE,
                        .y = (key->row - 1U) * DM_TILE_SIDE,
                        .shift = index < DM_CANVAS_FINE_TILES ? 0 : DM_COARSE_SHIFT};
    memcpy(tile.cells, reader->canvas->tiles[index], sizeof(tile.cells));
    return tile;
}

static struct box find_box(const struct reader *reader, const struct dm_spirv_spill *spill)
{
    struct box box = {~spill->not_left, ~spill->not_top, spill->right, spill->bottom};
    for (uint32_t number = reader->lists->first[reader->draw]; number;
         number = reader->lists->next[number - 1]) {
        const struct dm_spirv_tile_key *key = &reader->lists->keys[number - 1];
        uint32_t right = key->column * DM_TILE_SIDE - 1U, bottom = key->row * DM_TILE_SIDE - 1U;
        bool is_within = right - (DM_TILE_SIDE - 1) >= box.left && right <= box.right &&
                         bottom - (DM_TILE_SIDE - 1) >= box.top && bottom <= box.bottom;
        if (is_within || number > DM_CANVAS_FINE_TILES)
            continue;
        struct tile tile = read_tile(reader, number - 1);
        for (uint32_t cell = 0; cell < DM_TILE_SIDE * DM_TILE_SIDE; cell++) {
            uint32_t column = cell % DM_TILE_SIDE, row = cell / DM_TILE_SIDE;
            uint32_t x = tile.x + column, y = tile.y + row;
            if (tile.cells[row][column])
                box = (struct box){DM_MIN(box.left, x), DM_MIN(box.top, y), DM_MAX(box.right, x),
                                   DM_MAX(box.bottom, y)};
        }
    }
    return box;
}

static struct grid add_up(const struct reader *reader, struct box box, uint32_t shift)
{
    struct grid grid = {.shift = shift, .x = box.left >> shift, .y = box.top >> shift};
    grid.width = (box.right >> shift) - grid.x + 1;
    grid.height = (box.bottom >> shift) - grid.y + 1;
    grid.cells = calloc((size_t)grid.width * grid.height, sizeof(*grid.cells));
    if (!grid.cells)
        return grid;
    for (uint32_t number = reader->lists->first[reader->draw]; number;
         number = reader->lists->next[number - 1]) {
        struct tile tile = read_tile(reader, number - 1);
        for (uint32_t cell = 0; cell < DM_TILE_SIDE * DM_TILE_SIDE; cell++) {
            uint32_t column = cell % DM_TILE_SIDE, row = cell / DM_TILE_SIDE;
            uint32_t x = ((tile.x + column) << tile.shift >> shift) - grid.x;
            uint32_t y = ((tile.y + row) << tile.shift >> shift) - grid.y;
            if (x < grid.width && y < grid.height)
                grid.cells[(size_t)y * grid.width + x] += tile.cells[row][column];
            grid.is_saturated |= tile.cells[row][column] >= DM_CELL_LIMIT;
        }
    }
    return grid;
}

/* How many of the pixels from `first` to `last` lie in a coarse cell. */
static uint32_t overlap(uint32_t cell, uint32_t first, uint32_t last)
{
    return DM_MIN(cell * COARSE_SIDE + COARSE_SIDE - 1, last) - DM_MAX(cell * COARSE_SIDE, first) + 1;
}

/* The coarse cell under the middle of a stored pixel. Those are aligned with the box. */
static uint32_t cell_under(uint32_t stored, uint32_t first, uint32_t last)
{
    return DM_MIN(first + stored * COARSE_SIDE + COARSE_SIDE / 2, last) / COARSE_SIDE;
}

/* Turns sums into means, rounded up so that nothing shaded looks empty. It reads ahead of what it writes. */
static void scale_down(const struct grid *grid, struct box box, const struct dm_capture_blob *blob)
{
    uint32_t *stored = grid->cells;
    for (uint32_t row = 0; row < dm_blob_span(blob, blob->height); row++) {
        for (uint32_t column = 0; column < dm_blob_span(blob, blob->width); column++) {
            uint32_t x = cell_under(column, box.left, box.right), y = cell_under(row, box.top, box.bottom);
            uint32_t area = overlap(x, box.left, box.right) * overlap(y, box.top, box.bottom);
            *stored++ = (grid->cells[(size_t)(y - grid->y) * grid->width + x - grid->x] + area - 1) / area;
        }
    }
}

static void write_footprint(const struct reader *reader, struct dm_capture_blob blob, const char *caveat,
                            struct dm_writer *writer)
{
    struct dm_spirv_spill spill = reader->canvas->spills[reader->draw];
    struct box box = find_box(reader, &spill);
    if (box.right < box.left) {
        dm_writer_image(writer, blob, NULL);
        return;
    }
    blob.x = box.left;
    blob.y = box.top;
    blob.width = box.right - box.left + 1;
    blob.height = box.bottom - box.top + 1;
    bool is_coarse = spill.not_left || (uint64_t)blob.width * blob.height > PIXEL_LIMIT;
    struct grid grid = {0};
    if (!spill.is_lost)
        grid = add_up(reader, box, is_coarse ? DM_COARSE_SHIFT : 0);
    if (grid.cells && is_coarse) {
        blob.scale = COARSE_SIDE;
        scale_down(&grid, box, &blob);
    }
    char note[256];
    const char *notes[] = {is_coarse ? "scaled down, since memory for footprints ran short" : NULL,
                           grid.is_saturated ? "its highest counts are too low" : NULL, caveat};
    size_t length =
        (size_t)snprintf(note, sizeof(note), "%s",
                         grid.cells ? "" : "memory for footprints ran out, so only its box is known");
    for (size_t i = 0; grid.cells && i < DM_COUNT_OF(notes) && length < sizeof(note); i++) {
        if (notes[i])
            length +=
                (size_t)snprintf(note + length, sizeof(note) - length, "%s%s", length ? "; " : "", notes[i]);
    }
    blob.note = dm_writer_string(writer, note);
    dm_writer_image(writer, blob, grid.cells);
    free(grid.cells);
}

static struct tile_lists *list_tiles(const struct dm_spirv_canvas *canvas)
{
    struct tile_lists *lists = calloc(1, sizeof(*lists));
    if (!lists)
        return NULL;
    memcpy(lists->keys, canvas->keys, sizeof(lists->keys));
    for (uint32_t index = 0; index < DM_CANVAS_TILES; index++) {
        uint32_t draw = lists->keys[index].draw;
        if (draw && draw < DM_CANVAS_DRAWS) {
            lists->next[index] = lists->first[draw];
            lists->first[draw] = index + 1;
        }
    }
    return lists;
}

static void wipe(struct dm_spirv_canvas *canvas, const struct tile_lists *lists, uint32_t draw_count)
{
    memset(canvas->spills, 0, (draw_count + 1) * sizeof(canvas->spills[0]));
    for (uint32_t index = 0; index < DM_CANVAS_TILES; index++) {
        if (!lists || lists->keys[index].draw) {
            canvas->keys[index] = (struct dm_spirv_tile_key){0};
            memset(canvas->tiles[index], 0, sizeof(canvas->tiles[index]));
        }
    }
}

void dm_canvas_drain(struct dm_spirv_canvas *canvas, const struct dm_marked_draw *draws, uint32_t count,
                     struct dm_writer *writer)
{
    struct tile_lists *lists = list_tiles(canvas);
    for (uint32_t i = 0; i < count; i++) {
        struct dm_capture_blob blob = {.kind = DM_BLOB_FOOTPRINT,
                                       .frame = draws[i].frame,
                                       .position = draws[i].position,
                                       .pass = draws[i].pass};
        if (draws[i].is_placed && lists) {
            write_footprint(&(struct reader){canvas, lists, i + 1}, blob, draws[i].caveat, writer);
        } else if (draws[i].is_placed) {
            blob.note = dm_writer_string(writer, "memory ran out");
            dm_writer_image(writer, blob, NULL);
        }
    }
    wipe(canvas, lists, count);
    free(lists);
}
