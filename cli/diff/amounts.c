#include "cli/diff/amounts.h"

#include <string.h>

enum {
    MOST_DECIMALS = 12
};

struct dm_words dm_change(double old, double new)
{
    if (!dm_differs(old, new))
        return dm_words("0%%");
    if (old == 0)
        return dm_words("from 0");
    double percent = 100 * (new - old) / fabs(old);
    return dm_words("%+.*f%%", (int)fmax(1, ceil(-log10(fabs(percent)))), percent);
}

static json_t *last(const json_t *array)
{
    return json_array_get(array, json_array_size(array) - 1);
}

void dm_figure_cell(json_t *document, const char *text, double value)
{
    dm_quantity_cell(document, value, DM_UNIT_COUNT);
    json_t *row = last(json_object_get(last(document), "rows"));
    json_array_set_new(row, json_array_size(row) - 1, dm_safe_string(text));
}

void dm_change_cells(json_t *document, double old, double new, enum dm_unit unit)
{
    struct dm_words before = dm_quantity(old, unit), after = dm_quantity(new, unit);
    for (int decimals = 0;
         decimals <= MOST_DECIMALS && dm_differs(old, new) && !strcmp(before.text, after.text); decimals++) {
        before = dm_words("%.*f", decimals, old);
        after = dm_words("%.*f", decimals, new);
    }
    dm_figure_cell(document, before.text, old);
    dm_figure_cell(document, after.text, new);
    dm_figure_cell(document, dm_change(old, new).text, dm_differs(old, new) ? (new - old) / fabs(old) : 0);
}
