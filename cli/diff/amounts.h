/* Compares two amounts, and shows them. */
#pragma once

#include <math.h>

#include "cli/analysis/document.h"
#include "cli/analysis/spread.h"

/* Whether two counts differ by more than the rounding of their averages. False if either is NaN. */
static inline bool dm_differs(double a, double b)
{
    return fabs(a - b) > 1e-12 * fmax(fabs(a), fabs(b));
}

static inline struct dm_estimate dm_exactly(double value)
{
    return (struct dm_estimate){value, value, value};
}

/* Whether `new` is certainly more than `percent` above `old`. */
static inline bool dm_exceeds(struct dm_estimate old, struct dm_estimate new, double percent)
{
    double limit = old.high * (1 + percent / 100);
    return limit < new.low &&dm_differs(new.low, limit);
}

/* Whether `new` is certainly more than `percent` below `old`. */
static inline bool dm_falls_short(struct dm_estimate old, struct dm_estimate new, double percent)
{
    double limit = old.low * (1 - percent / 100);
    return limit > new.high &&dm_differs(new.high, limit);
}

/* Medians withstand a few long frames, and means notice work that only some frames do. */
static inline bool dm_spread_exceeds(const struct dm_spread *old, const struct dm_spread *new, double percent)
{
    return dm_exceeds(old->median, new->median, percent) || dm_exceeds(old->mean, new->mean, percent);
}

/* Such as "+12.5%". */
struct dm_words dm_change(double old, double new);
/* A cell with text of its own, and the value that JSON gives for it. */
void dm_figure_cell(json_t *document, const char *text, double value);
/* Adds three cells: both amounts, with enough digits to tell them apart, and the change. */
void dm_change_cells(json_t *document, double old, double new, enum dm_unit unit);
