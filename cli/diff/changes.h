/* Says what differs between two runs. Counts are exact, so they are kept apart from times, which are not. */
#pragma once

#include "cli/diff/match.h"

struct dm_changes {
    struct dm_comparison *comparison;
    json_t *document;
    uint32_t top;
    double threshold; /* In percent. */
    /* What was found. */
    uint32_t totals, added, removed, changed, statistics;
    bool has_hidden;
};

/* Adds sections to the document. */
void dm_changes_report(struct dm_changes *changes);

/* How much a pair matters to a list: 0 when it does not belong there. */
typedef double dm_weigh_function(struct dm_changes *changes, const struct dm_pair *pair);
typedef void dm_add_function(struct dm_changes *changes, const struct dm_pair *pair, const char *name);

struct dm_pair_list {
    const char *id, *title, *heading;
    dm_weigh_function *weigh;
    dm_add_function *add;
};

/* Adds a section of the weightiest pairs, unless it would be empty. Returns how many belong there. */
uint32_t dm_changes_list(struct dm_changes *changes, const struct dm_pair_list *list);

/* counts.c */
void dm_changes_report_counts(struct dm_changes *changes);
/* times.c */
void dm_changes_report_times(struct dm_changes *changes);
