/* What the parts of `drawmeter report` share. Each part adds its sections to the document. */
#pragma once

#include "cli/analysis/profile.h"

enum {
    DM_WHY_LIMIT = 4
};

struct dm_report {
    struct dm_profile profile;
    json_t *document;
    uint32_t top; /* Rows in a ranking. */
    /* What work is ranked by: this column, or when it is -1 the GPU's time, or without that its records. */
    int cost_column;
    /* The counters that rankings show beside the cost. */
    int why[DM_WHY_LIMIT];
    uint32_t why_count;
};

/* overview.c */
void dm_report_overview(struct dm_report *report);
void dm_report_totals(struct dm_report *report);

/* rankings.c. Sets each work's cost and sorts by it, which the other parts rely on. */
void dm_report_rank(struct dm_report *report);
void dm_report_rankings(struct dm_report *report);
/* Ends a row with the work's description and flags. */
void dm_report_name_cell(struct dm_report *report, const struct dm_work_key *key, unsigned status);
/* The key of the render pass alone. */
struct dm_work_key dm_pass_key(const struct dm_work_key *key);

/* shaders.c */
void dm_report_shaders(struct dm_report *report);
