/* What the parts of `drawmeter report` share. Each part adds its sections to the document. */
#pragma once

#include "cli/analysis/profile.h"

enum {
    DM_WHY_LIMIT = 4,
    DM_LEAD_LIMIT = 3,
};

/* Something that is worth a look. */
struct dm_lead {
    double weight; /* About the share of the frames' time that it takes. */
    char *text;
    json_t *link;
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
    unsigned unshown_status; /* Flags that say nothing of those counters. */

    char verdict[256];
    double gpu_share;                    /* Of the frames' time; 1 when that is not known. */
    struct dm_lead leads[DM_LEAD_LIMIT]; /* The weightiest first. */
};

/* overview.c */
void dm_report_heading(struct dm_report *report);
void dm_report_phases(struct dm_report *report);
void dm_report_totals(struct dm_report *report);

/* summary.c. Takes the link. */
void dm_report_suggest(struct dm_report *report, double weight, json_t *link, const char *format, ...)
    DM_PRINTF(4);
/* After the other parts. Its section goes right after the heading. */
void dm_report_summary(struct dm_report *report);

/* missing.c */
void dm_report_missing(struct dm_report *report);
/* Whether that section has anything to say. */
bool dm_profile_misses_work(const struct dm_profile *profile);
/* Whether the frames that are looked at lack some of this counter. */
bool dm_profile_lacks(const struct dm_profile *profile, const char *id);
/* Whether the gaps show that what makes records partial is other counters than this. */
bool dm_partial_spares(const struct dm_profile *profile, const char *id);

/* limit.c */
void dm_report_frame_times(struct dm_report *report);

/* stutters.c */
void dm_report_stutters(struct dm_report *report);
void dm_report_events(struct dm_report *report);

/* rankings.c. Sets each work's cost and sorts by it, which the other parts rely on. */
void dm_report_rank(struct dm_report *report);
void dm_report_rankings(struct dm_report *report);

/* cells.c */
/* Ends a row with the work's description and flags, and links the row to that work. */
void dm_report_name_cell(struct dm_report *report, const struct dm_work_key *key, unsigned status);
/* Such as " [partial]". */
struct dm_words dm_report_flags(const struct dm_report *report, unsigned status);
json_t *dm_work_link(const struct dm_profile *profile, const struct dm_work_key *key);
json_t *dm_place_link(struct dm_place place);
json_t *dm_section_link(const char *id);
/* "frame 7" or "frames 7-9". */
struct dm_words dm_frames_words(uint32_t first, uint32_t last);
/* Such as "1 frame" or "2 frames". */
struct dm_words dm_counted(uint64_t count, const char *noun);
/* The key of the render pass alone. */
struct dm_work_key dm_pass_key(const struct dm_work_key *key);
/* The stage's word in a list such as "vs=0123 fs=4567". Its length is 0 when absent. */
const char *dm_find_shader(const char *shaders, const char *stage, size_t *length);

/* hardware.c */
void dm_report_bounds(struct dm_report *report);
void dm_report_sensors(struct dm_report *report);

/* shaders.c */
void dm_report_shaders(struct dm_report *report);
