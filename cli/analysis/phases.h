/* Cuts a capture where its frames begin to hold other work, as from loading to play. */
#pragma once

#include "base/array.h"
#include "capture_file/format.h"

enum {
    DM_CONTENT_WORDS = 8
};

/* What a frame holds. */
struct dm_content {
    uint64_t pipelines[DM_CONTENT_WORDS]; /* A bit for each, by hash. */
    int distinct;                         /* Bits of those. */
    double draws;                         /* And dispatches. */
    double transfers;
};

struct dm_phase {
    uint32_t first, last, frames;
    double time, draws, transfers; /* Of all its frames. */
    double weight;                 /* Each frame's draws times its pipelines. */
    bool is_steady;                /* Its frames are like one another. */
    const char *name;              /* A guess: "loading", "menu" or "play". */
};

/* A zeroed one is empty and valid. */
struct dm_phases {
    DM_ARRAY(struct dm_phase) all;
    uint32_t main;

    /* The frames since the last phase's latest: those that lead nowhere, then a run of alike ones. */
    struct dm_phase unsettled, run;
    struct dm_content latest, latest_of_run;
};

/* `draws` is how many the record stands for. */
void dm_content_add(struct dm_content *content, const struct dm_capture_record *record, double draws);
/* In the order of the frames. */
void dm_phases_add(struct dm_phases *phases, const struct dm_capture_frame *frame,
                   const struct dm_content *content);
/* After the last frame: chooses the main phase, without regard to time, and names them all. */
void dm_phases_settle(struct dm_phases *phases);
