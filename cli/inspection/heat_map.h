/* A pass's footprints, added up. */
#pragma once

#include "cli/inspection/image.h"
#include "cli/inspection/inspection.h"

enum dm_heat {
    DM_HEAT_OVERDRAW, /* How often each pixel was shaded. */
    DM_HEAT_COST,     /* Nanoseconds a pixel: each draw's time, spread evenly over its fragments. */
};

enum {
    DM_LEGEND_STOPS = 7
};

struct dm_heat_map {
    struct dm_image image; /* It covers what the pass's picture does. The caller frees its pixels. */
    /* Ascending from 0. Colours blend between stops, and the last stands for anything higher too. */
    struct {
        double value;
        uint32_t color;
    } legend[DM_LEGEND_STOPS];
    double maximum, mean;   /* The mean is over the pixels that were shaded. */
    uint32_t missing_draws; /* Left out, for want of a footprint or a time. */
    bool is_perturbed;      /* No draw ran in a clean frame, so costs are from the inspected one. */
};

/* False when the pass has no footprint or no size, or the file is damaged. */
bool dm_heat_map_compose(struct dm_heat_map *map, const struct dm_inspection *inspection,
                         const struct dm_inspected_pass *pass, enum dm_heat heat, struct dm_error *error);
