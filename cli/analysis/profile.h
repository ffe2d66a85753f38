/*
 * A capture, added up in bounded memory: what report, diff and top start from. Opening one reads the file
 * once to choose the frames, and gathering reads it again for the records.
 */
#pragma once

#include <math.h>

#include "capture_file/reader.h"
#include "cli/analysis/document.h"
#include "cli/analysis/draws.h"
#include "cli/analysis/gaps.h"
#include "cli/analysis/phases.h"
#include "cli/analysis/sensors.h"
#include "cli/analysis/stutters.h"
#include "metrics/table.h"

/* How the values of several records become one. */
enum dm_combination {
    DM_COMBINE_SUM,
    DM_COMBINE_QUOTIENT, /* A ratio, worked out again from the sums of its parts. */
    DM_COMBINE_MEAN,     /* Any other ratio or rate. One that depends on time is weighted by time. */
    DM_COMBINE_NOT,
};

struct dm_column {
    const char *id;
    enum dm_unit unit;
    enum dm_combination combination;
    bool is_real, is_timed;
    uint32_t pass;
    int numerator, denominator; /* A ratio whose numerator is no column is its own, and is summed as that. */
};

struct dm_profile_options {
    struct dm_frame_list frames;
    /* For comparing runs: nothing depends on timing, nor on the names of passes and pipelines. */
    bool is_repeatable;
    bool tells_draws_apart; /* Work is one draw, followed across frames, and not all of its family. */
    bool chooses_phase;     /* Without `frames`, only the main phase is looked at. */
    bool finds_stutters;
    /* Optional. Hot spots are visited on opening, records on gathering. */
    void (*visit_hot_spot)(void *context, const struct dm_capture_hot_spot *spot);
    void (*visit_record)(void *context, const struct dm_capture_record *record, const struct dm_work *work);
    /* Of chosen frames that are not looked at. The work is NULL unless an earlier record made it. */
    void (*visit_other_record)(void *context, const struct dm_capture_record *record,
                               const struct dm_work *work);
    /* On gathering, every block that is not of records. */
    void (*visit_entries)(void *context, const struct dm_entries *entries);
    void *context;
};

struct dm_profile {
    const char *path;
    struct dm_profile_options options;
    struct dm_reader *reader;
    struct dm_column *columns;
    uint32_t column_count;
    DM_ARRAY(struct dm_slice) plain_columns; /* Runs of counts that every record has. */
    DM_ARRAY(int) other_columns;
    int time_column;
    struct dm_frame_times frames;
    /* Submits are too unlike one another to average, so "per frame" then means over all of them. */
    bool gives_totals;
    uint32_t unshown;                 /* Entries read since progress was shown. */
    uint64_t file_records;            /* Within the frames asked for, start-up included. */
    uint32_t first_frame, last_frame; /* Of the whole file. */
    const char *ending;               /* From dm_ending_words. */
    struct dm_draws draws;
    struct dm_gaps gaps;
    struct dm_phases phases;
    struct dm_map first_uses;
    bool skipped_early_frames;
    struct dm_map late_compiles; /* Shaders that were compiled after those. */

    /* The rest comes from gathering. */
    uint32_t position; /* Of the record that is being visited, in its frame. */
    struct dm_events events;
    struct dm_sensors sensors;
    struct dm_stutters stutters;
    uint32_t trend_frames[DM_TREND_LENGTH]; /* How many frames each stretch of a trend has. */
    struct dm_work_set work;
    struct dm_work *total;
    uint64_t flagged; /* Records whose status is not 0. */
    bool is_crowded;  /* Some work was merged for want of room. */
};

#define DM_NEVER UINT32_MAX

/* Either way, the caller finishes the profile. */
bool dm_profile_open(struct dm_profile *profile, const char *path, const struct dm_profile_options *options,
                     struct dm_error *error);
/* For a caller that reads the file itself. The profile takes the reader. */
void dm_profile_init(struct dm_profile *profile, struct dm_reader *reader);
void dm_profile_add(const struct dm_profile *profile, struct dm_work *work,
                    const struct dm_capture_record *record);
void dm_profile_gather(struct dm_profile *profile);
void dm_profile_finish(struct dm_profile *profile);

/* For the two readings. `activity` is shown with the progress. */
bool dm_profile_next(struct dm_profile *profile, struct dm_entries *entries, const char *activity);
/* The frame that first ran these shaders. DM_NEVER if none did, or if one before the capture's first may
 * have. */
uint32_t dm_profile_first_use(const struct dm_profile *profile, uint32_t shaders);

static inline int dm_profile_column(const struct dm_profile *profile, const char *id)
{
    return dm_reader_find_column(profile->reader, id);
}

static inline const char *dm_profile_text(const struct dm_profile *profile, uint32_t string)
{
    return dm_reader_text(profile->reader, string);
}

/* NaN when the column is -1, or was not measured in this record's counter pass. */
static inline double dm_record_value(const struct dm_profile *profile, const struct dm_capture_record *record,
                                     int column)
{
    if (column < 0)
        return NAN;
    const struct dm_column *about = &profile->columns[column];
    if (about->pass != DM_EVERY_PASS && about->pass != record->counter_pass)
        return NAN;
    union dm_value value = dm_record_values(record)[column];
    return about->is_real ? value.real : (double)value.integer;
}

static inline double dm_record_time(const struct dm_profile *profile, const struct dm_capture_record *record)
{
    double time = dm_record_value(profile, record, profile->time_column);
    if (isfinite(time))
        return time;
    return record->end > record->begin ? (double)(record->end - record->begin) : 0;
}

static inline void dm_sum_add(struct dm_sum *sum, const struct dm_column *column, double value, double time)
{
    if (!isfinite(value))
        return;
    double weight = column->combination == DM_COMBINE_MEAN && column->is_timed && time > 0 ? time : 1;
    sum->sum += value * weight;
    sum->weight += weight;
}

static inline double dm_per_frame(const struct dm_profile *profile, double sum)
{
    return profile->gives_totals ? sum : sum / (double)profile->frames.count;
}

static inline const char *dm_profile_basis(const struct dm_profile *profile)
{
    return profile->gives_totals ? "in all" : "per frame";
}

/* A count per frame, or a ratio. NaN when the column is -1 or was never measured. */
double dm_work_value(const struct dm_profile *profile, const struct dm_work *work, int column);
/* For each run of that shader. NaN without any. */
double dm_work_time_per_fragment(const struct dm_profile *profile, const struct dm_work *work);
double dm_work_time_per_vertex(const struct dm_profile *profile, const struct dm_work *work);
/* Such as `Scene/Trees: vkCmdDraw(864) "leaf" vs=01234567 fs=89abcdef`. The caller frees it. */
char *dm_work_describe(const struct dm_profile *profile, const struct dm_work_key *key);
/* Without a draw's arguments. */
struct dm_work_key dm_work_family_of(const struct dm_profile *profile,
                                     const struct dm_capture_record *record);
struct dm_work_key dm_work_key_of(const struct dm_profile *profile, const struct dm_capture_record *record);
/* A sparkline of the time per frame, from 0 to the highest. A dot is a stretch without the work. */
struct dm_words dm_trend_words(const float trend[DM_TREND_LENGTH], const uint32_t frames[DM_TREND_LENGTH]);
/* Such as "120 frames (1-120)". */
struct dm_words dm_profile_describe_frames(const struct dm_profile *profile);
