#include "cli/inspection/heat_map.h"

#include <math.h>

#include "cli/analysis/spread.h"
#include "cli/command.h"
#include "cli/inspection/clean_times.h"

enum {
    CELL_LIMIT = 1 << 25,
    SIDE_LIMIT = 1 << 16,
    SAMPLE_LIMIT = 1 << 14,
};

/* From black through blue and orange to white, ever lighter, so that it reads without colour vision too. */
static const uint32_t colors[DM_LEGEND_STOPS] = {0xff000000, 0xff8a3020, 0xffb03c78, 0xff7840c8,
                                                 0xff2878f0, 0xff3cd2fa, 0xffffffff};
static const double overdraw_stops[DM_LEGEND_STOPS] = {0, 1, 2, 3, 5, 8, 16};

/* The part of the target that a map covers, in the target's pixels. */
struct grid {
    uint64_t left, top, right, bottom, scale;
    size_t width, height;
    float *cells;
};

static bool has_pixels(const struct dm_inspected_draw *draw)
{
    return draw->has_footprint && draw->footprint.size;
}

static bool lay_out(struct grid *grid, const struct dm_inspected_pass *pass)
{
    const struct dm_capture_blob *picture = &pass->picture;
    *grid = (struct grid){.left = picture->x,
                          .top = picture->y,
                          .right = (uint64_t)picture->x + picture->width,
                          .bottom = (uint64_t)picture->y + picture->height,
                          .scale = DM_MAX(picture->scale, 1)};
    DM_EACH (draw, &pass->draws) {
        const struct dm_capture_blob *box = &(*draw)->footprint;
        if (!picture->width && has_pixels(*draw)) {
            grid->right = DM_MAX(grid->right, (uint64_t)box->x + box->width);
            grid->bottom = DM_MAX(grid->bottom, (uint64_t)box->y + box->height);
        }
    }
    for (;; grid->scale *= 2) {
        uint64_t width = (grid->right - grid->left + grid->scale - 1) / grid->scale;
        uint64_t height = (grid->bottom - grid->top + grid->scale - 1) / grid->scale;
        grid->width = (size_t)width;
        grid->height = (size_t)height;
        if (width <= SIDE_LIMIT && height <= SIDE_LIMIT && width * height <= CELL_LIMIT)
            return width && height;
    }
}

/* Adds an amount for each of the target's pixels in a rectangle. A cell holds the mean of its own. */
static void add_rectangle(struct grid *grid, uint64_t left, uint64_t top, uint64_t right, uint64_t bottom,
                          double amount)
{
    left = DM_MAX(left, grid->left), right = DM_MIN(right, grid->right);
    top = DM_MAX(top, grid->top), bottom = DM_MIN(bottom, grid->bottom);
    for (uint64_t y = top; y < bottom;) {
        uint64_t row = (y - grid->top) / grid->scale, row_top = grid->top + row * grid->scale;
        uint64_t row_end = DM_MIN(row_top + grid->scale, grid->bottom);
        double rows = (double)(DM_MIN(row_end, bottom) - y) / (double)(row_end - row_top);
        for (uint64_t x = left; x < right;) {
            uint64_t column = (x - grid->left) / grid->scale, cell_left = grid->left + column * grid->scale;
            uint64_t cell_end = DM_MIN(cell_left + grid->scale, grid->right);
            grid->cells[row * grid->width + column] +=
                (float)(amount * rows * (double)(DM_MIN(cell_end, right) - x) /
                        (double)(cell_end - cell_left));
            x = cell_end;
        }
        y = row_end;
    }
}

static void add_footprint(struct grid *grid, const struct dm_capture_blob *box,
                          const struct dm_image *footprint, double weight)
{
    uint64_t scale = footprint->scale, right = (uint64_t)box->x + box->width,
             bottom = (uint64_t)box->y + box->height;
    bool is_aligned = scale == 1 && grid->scale == 1 && box->x >= grid->left && box->y >= grid->top &&
                      right <= grid->right && bottom <= grid->bottom;
    const uint32_t *count = footprint->pixels;
    for (uint64_t y = box->y; y < bottom; y += scale) {
        for (uint64_t x = box->x; x < right; x += scale, count++) {
            if (is_aligned)
                grid->cells[(y - grid->top) * grid->width + x - grid->left] += (float)(*count * weight);
            else if (*count)
                add_rectangle(grid, x, y, DM_MIN(x + scale, right), DM_MIN(y + scale, bottom),
                              *count * weight);
        }
    }
}

static bool add_draw(struct dm_heat_map *map, struct grid *grid, struct dm_reader *reader,
                     const struct dm_inspected_draw *draw, enum dm_heat heat, struct dm_error *error)
{
    double time = map->is_perturbed
                      ? dm_own_time(reader, dm_reader_find_column(reader, "gpu.time"), draw->record)
                      : draw->time;
    if (!has_pixels(draw)) {
        map->missing_draws += draw->has_footprint ? dm_blob_is_left_out(&draw->footprint)
                                                  : draw->record->kind == DM_RECORD_DRAW;
        return true;
    }
    if (heat == DM_HEAT_COST && isnan(time)) {
        map->missing_draws++;
        return true;
    }
    struct dm_image footprint;
    if (!dm_image_read(&footprint, reader, &draw->footprint, error))
        return false;
    double weight = heat == DM_HEAT_COST ? time / (double)dm_image_coverage(&footprint).fragments : 1;
    if (footprint.width && footprint.height && isfinite(weight))
        add_footprint(grid, &draw->footprint, &footprint, weight);
    free(footprint.pixels);
    return true;
}

/* The scale of costs ends at their 99th percentile: a draw of a few pixels would darken all the rest. */
static void make_legend(struct dm_heat_map *map, const struct grid *grid, enum dm_heat heat)
{
    size_t count = grid->width * grid->height, shaded = 0, seen = 0;
    for (size_t i = 0; i < count; i++) {
        shaded += grid->cells[i] > 0;
        map->mean += grid->cells[i];
        map->maximum = DM_MAX(map->maximum, grid->cells[i]);
    }
    map->mean /= (double)DM_MAX(shaded, 1);
    double *samples = dm_cli_need(calloc(SAMPLE_LIMIT, sizeof(*samples)));
    uint32_t taken = 0;
    for (size_t i = 0, next = 0; heat == DM_HEAT_COST && i < count; i++) {
        if (grid->cells[i] > 0 && seen++ == next) {
            samples[taken++] = grid->cells[i];
            next += shaded / SAMPLE_LIMIT + 1;
        }
    }
    double top = taken ? dm_spread_of(samples, taken).p99 : 1;
    free(samples);
    for (int i = 0; i < DM_LEGEND_STOPS; i++) {
        map->legend[i].value = heat == DM_HEAT_COST ? top * i / (DM_LEGEND_STOPS - 1) : overdraw_stops[i];
        map->legend[i].color = colors[i];
    }
}

static uint32_t color_of(const struct dm_heat_map *map, double value)
{
    int above = 1;
    while (above < DM_LEGEND_STOPS - 1 && map->legend[above].value < value)
        above++;
    double low = map->legend[above - 1].value,
           part = fmin((value - low) / (map->legend[above].value - low), 1);
    uint32_t color = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        double from = colors[above - 1] >> shift & 0xff, to = colors[above] >> shift & 0xff;
        color |= (uint32_t)lround(from + (to - from) * part) << shift;
    }
    return color;
}

static void paint(struct dm_heat_map *map, const struct grid *grid)
{
    size_t count = grid->width * grid->height;
    uint32_t *pixels = dm_cli_need(calloc(count, sizeof(*pixels)));
    for (size_t i = 0; i < count; i++)
        pixels[i] = i && grid->cells[i] == grid->cells[i - 1] ? pixels[i - 1] : color_of(map, grid->cells[i]);
    map->image = (struct dm_image){(uint32_t)grid->width, (uint32_t)grid->height, (uint32_t)grid->left,
                                   (uint32_t)grid->top,   (uint32_t)grid->scale,  pixels};
}

bool dm_heat_map_compose(struct dm_heat_map *map, const struct dm_inspection *inspection,
                         const struct dm_inspected_pass *pass, enum dm_heat heat, struct dm_error *error)
{
    *map = (struct dm_heat_map){.is_perturbed = heat == DM_HEAT_COST && pass->draws.count};
    bool has_draws = false, has_footprints = false, is_composed = true;
    DM_EACH (draw, &pass->draws) {
        has_draws |= (*draw)->record->kind == DM_RECORD_DRAW || (*draw)->record->kind == DM_RECORD_PASS;
        has_footprints |= (*draw)->has_footprint && !dm_blob_is_left_out(&(*draw)->footprint);
        map->is_perturbed &= !(*draw)->time_frames;
    }
    struct grid grid;
    if (has_draws && !has_footprints)
        return DM_FAIL(error, "none of its draws has a footprint");
    if (!lay_out(&grid, pass))
        return DM_FAIL(error, "it has no picture, and nothing was shaded");
    grid.cells = dm_cli_need(calloc(grid.width * grid.height, sizeof(*grid.cells)));
    DM_EACH (draw, &pass->draws)
        is_composed = is_composed && add_draw(map, &grid, inspection->reader, *draw, heat, error);
    if (is_composed) {
        make_legend(map, &grid, heat);
        paint(map, &grid);
    }
    free(grid.cells);
    return is_composed;
}
