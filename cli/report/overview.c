#include <inttypes.h>
#include <string.h>

#include "cli/analysis/spread.h"
#include "cli/command.h"
#include "cli/report/report.h"

/* A side that is busy for this much of the frame sets the frame rate. */
static const double BUSY = 0.8;

enum {
    HITCH_FACTOR = 3,
    MOST_WITHOUT_NAMES = 5, /* Kinds of work that can be told apart by eye. */
};

enum part {
    FRAME,
    GPU,
    CPU,
    SUBMIT,
    PRESENT,
    WAIT,
    PART_COUNT
};

static double time_of(const struct dm_capture_frame *frame, enum part part)
{
    double whole = dm_frame_duration(frame), present = (double)frame->present_time,
           wait = (double)frame->wait_time;
    /* Several threads may wait at once, for longer in all than the frame took. */
    const double times[PART_COUNT] = {
        whole, (double)frame->gpu_time, fmax(0, whole - present - wait), (double)frame->submit_time, present,
        wait};
    return times[part];
}

static const char *verdict(double gpu, double cpu, double present, double wait)
{
    if (gpu >= BUSY)
        return "GPU-bound";
    if (cpu >= BUSY)
        return "CPU-bound";
    if (gpu + cpu >= BUSY && gpu > cpu)
        return "Mostly GPU-bound, with little overlap between the two";
    if (gpu + cpu >= BUSY)
        return "Mostly CPU-bound, with little overlap between the two";
    return present > wait ? "Limited by presentation, as with vertical sync" : "Limited by waiting";
}

static void say_bound(json_t *document, const struct dm_spread parts[PART_COUNT])
{
    double share[PART_COUNT];
    for (int part = 0; part < PART_COUNT; part++)
        share[part] = parts[part].mean.value / parts[FRAME].mean.value;
    if (share[GPU] > 0)
        dm_line(document, "%s: the GPU works for %.0f%% of the time, and the CPU for %.0f%%.",
                verdict(share[GPU], share[CPU], share[PRESENT], share[WAIT]), 100 * fmin(1, share[GPU]),
                100 * share[CPU]);
    else
        dm_line(document, "The GPU was not timed, so which side limits the frame rate is not known.");
}

/* A few long frames can outweigh all the others in the rankings, which the reader should know. */
static void say_hitches(json_t *document, const struct dm_frame_times *frames, const struct dm_spread *spread)
{
    uint32_t count = 0;
    double time = 0;
    DM_EACH (frame, &frames->kept) {
        if (dm_frame_duration(frame) > HITCH_FACTOR * spread->median.value) {
            count++;
            time += dm_frame_duration(frame);
        }
    }
    if (count)
        dm_line(document, "%" PRIu32 " frame%s took over %d times the median, and %s of all the time.", count,
                count == 1 ? "" : "s", HITCH_FACTOR, dm_share(time, spread->mean.value * spread->count).text);
}

static void report_frame_times(struct dm_report *report)
{
    static const char *const names[PART_COUNT] = {"frame",
                                                  "GPU working",
                                                  "CPU working",
                                                  "of which in submits",
                                                  "CPU in present and acquire",
                                                  "CPU waiting for the GPU"};
    const struct dm_frame_times *frames = &report->profile.frames;
    json_t *document = report->document;
    struct dm_spread parts[PART_COUNT];
    double *samples = dm_cli_need(calloc(frames->kept.count + 1, sizeof(*samples)));
    for (int part = 0; part < PART_COUNT; part++) {
        for (uint32_t i = 0; i < frames->kept.count; i++)
            samples[i] = time_of(&frames->kept.items[i], part);
        parts[part] = dm_spread_of(samples, frames->kept.count);
    }
    free(samples);
    if (parts[FRAME].mean.value <= 0)
        return;

    dm_section(document, "Frame time");
    say_bound(document, parts);
    if (!report->profile.gives_totals) {
        dm_line(document, "%.1f frames a second.", 1e9 / parts[FRAME].mean.value);
        say_hitches(document, frames, &parts[FRAME]);
    }
    if (frames->kept.count < frames->count)
        dm_line(document, "From a random sample of %" PRIu32 " frames.", frames->kept.count);
    dm_heading(document, "mean|p50|p90|p99|max|time");
    for (int part = 0; part < PART_COUNT; part++) {
        const struct dm_spread *spread = &parts[part];
        const double figures[] = {spread->mean.value, spread->median.value, spread->p90, spread->p99,
                                  spread->maximum};
        if (spread->maximum <= 0)
            continue;
        dm_row(document);
        for (size_t i = 0; i < DM_COUNT_OF(figures); i++)
            dm_quantity_cell(document, figures[i], DM_UNIT_NANOSECONDS);
        dm_cell(document, "%s", names[part]);
    }
}

static void say_caveats(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    const struct dm_frame_times *frames = &profile->frames;
    json_t *document = report->document;
    if (frames->start_up_count)
        dm_line(document, "Start-up is left out: the first %s, %s. --frames 0- includes it.",
                frames->start_up_count == 1 ? "frame"
                                            : dm_words("%" PRIu32 " frames", frames->start_up_count).text,
                dm_quantity((double)frames->start_up_time, DM_UNIT_NANOSECONDS).text);
    if (profile->gives_totals)
        dm_line(document,
                "The program did not present, so each submit counts as a frame, and values are totals.");
    const char *passes = dm_reader_fact(profile->reader, "passes");
    if (strtol(passes, NULL, 10) > 1)
        dm_line(document,
                "Counters rotate through %s passes. Each is averaged over the frames that measured it.",
                passes);
    if (strtoull(dm_reader_fact(profile->reader, "dropped"), NULL, 10))
        dm_line(document, "%s records were dropped while capturing, so totals are too low.",
                dm_reader_fact(profile->reader, "dropped"));
    if (profile->flagged)
        dm_line(document, "%" PRIu64 " of %" PRIu64 " records are flagged: %s.", profile->flagged,
                profile->total->records, dm_status_words(profile->total->status).text);
    if (profile->total->status & DM_STATUS_PERTURBED)
        dm_line(document, "Instrumentation slowed the work: take times from a capture without it.");
}

static void say_if_nameless(struct dm_report *report)
{
    DM_EACH (work, &report->profile.work.all) {
        if ((*work)->key.label || (*work)->key.pipeline)
            return;
    }
    if (report->profile.work.all.count > MOST_WITHOUT_NAMES)
        dm_line(report->document,
                "Nothing has a label or a name. Many engines set them in a debug build or with an option.");
}

void dm_report_overview(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    const char *program = dm_reader_fact(profile->reader, "program");
    const char *device = dm_reader_fact(profile->reader, "device");
    const char *driver = dm_reader_fact(profile->reader, "driver");
    const char *per = dm_reader_fact(profile->reader, "per");
    dm_section(report->document, "%s", *program ? program : profile->path);
    if (*device)
        dm_line(report->document, "%s%s%s", device, *driver ? ", " : "", driver);
    dm_line(report->document, "%s, %" PRIu64 " record%s%s%s.", dm_profile_describe_frames(profile).text,
            profile->total->records, profile->total->records == 1 ? "" : "s", *per ? ", one per " : "", per);
    say_caveats(report);
    say_if_nameless(report);
    report_frame_times(report);
}

void dm_report_totals(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    bool has_begun = false;
    for (uint32_t i = 0; i < profile->column_count; i++) {
        const struct dm_column *column = &profile->columns[i];
        double value = dm_work_value(profile, profile->total, (int)i);
        /* The mean of a ratio such as overdraw, over unlike draws, says nothing about the frame. */
        bool is_meaningful = column->combination != DM_COMBINE_MEAN || column->is_timed;
        if (!is_meaningful || isnan(value) || value == 0)
            continue;
        if (!has_begun) {
            dm_section(report->document, "Counters, %s", dm_profile_basis(profile));
            dm_heading(report->document, "value|counter");
            has_begun = true;
        }
        dm_row(report->document);
        dm_quantity_cell(report->document, value, column->unit);
        dm_cell(report->document, "%s%s", column->id,
                column->combination == DM_COMBINE_MEAN ? " (mean)" : "");
    }
}
