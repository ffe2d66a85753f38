/* The costliest single commands of one frame. */
#pragma once

#include "cli/report/report.h"

enum {
    DM_FOCUS_LIMIT = 5
};

struct dm_focus_entry {
    struct dm_work_key key;
    uint32_t position;
    uint8_t status;
    double time, primitives, fragments;
};

struct dm_focus {
    const struct dm_capture_frame *frame; /* NULL when there is none to look at. */
    uint32_t records, count;
    double time;
    struct dm_focus_entry costliest[DM_FOCUS_LIMIT];
};

struct dm_foci {
    struct dm_focus typical, slowest;
    int primitives, fragments;
};

void dm_foci_init(struct dm_foci *foci, const struct dm_profile *profile);
void dm_foci_visit(struct dm_foci *foci, const struct dm_profile *profile,
                   const struct dm_capture_record *record);
void dm_foci_report(const struct dm_foci *foci, struct dm_report *report);
