/* Frame times, and what limits the frame rate, as the thread that ends the frames sees it. */
#include <inttypes.h>

#include "cli/command.h"
#include "cli/report/report.h"

/* A side that is busy for this much of the frame sets the frame rate. */
static const double BUSY = 0.8;

enum {
    HITCH_FACTOR = 3,
    RARE_FRACTION = 5, /* Stutters in more of the frames are part of the usual state. */
};

enum part {
    FRAME,
    GPU,
    CPU,
    SUBMIT,
    QUEUED,
    PRESENT,
    WAIT,
    SLEEP,
    PART_COUNT
};

static double time_of(const struct dm_capture_frame *frame, enum part part)
{
    double whole = dm_frame_duration(frame), present = (double)frame->present_time,
           wait = (double)frame->wait_time;
    /* In version 1, several threads may wait at once, for longer in all than the frame took. */
    double rest = fmax(0, whole - present - wait);
    /* A driver that spins while it waits uses CPU time too, which is not work. */
    double running = frame->cpu_time ? fmin(rest, (double)frame->cpu_time) : rest;
    double queued = fmin(rest - running, (double)frame->queued_time), cpu = running + queued;
    /* A submit that outlasts all the CPU time was blocked, as when the driver's queue is full. */
    double submit = fmin(cpu, (double)frame->submit_time),
           blocked = fmin(rest - cpu, (double)frame->submit_time - submit);
    const double times[PART_COUNT] = {whole,          (double)frame->gpu_time, cpu, submit, queued, present,
                                      wait + blocked, rest - cpu - blocked};
    return times[part];
}

static const char *verdict(const double share[PART_COUNT])
{
    if (share[GPU] >= BUSY)
        return "GPU-bound";
    if (share[CPU] >= BUSY)
        return "CPU-bound";
    /* When the two take turns, the thread spends the GPU's turn in a wait or a present. */
    if (share[GPU] + share[CPU] >= BUSY && share[SLEEP] <= fmax(1 - BUSY, share[WAIT] + share[PRESENT]))
        return share[GPU] > share[CPU] ? "Mostly GPU-bound, with little overlap between the two"
                                       : "Mostly CPU-bound, with little overlap between the two";
    if (share[SLEEP] > share[PRESENT] && share[SLEEP] > share[WAIT] - share[GPU])
        return "Limited by sleeping, as with a frame limiter, or by other threads";
    return share[PRESENT] > share[WAIT] ? "Limited by presentation, as with vertical sync"
                                        : "Limited by waiting";
}

/* Stutters have causes of their own, and a long one would outweigh all the other frames. */
static void find_shares(const struct dm_profile *profile, double share[PART_COUNT])
{
    bool are_rare = RARE_FRACTION * profile->stutters.all.count <= profile->frames.kept.count;
    for (int part = 0; part < PART_COUNT; part++) {
        share[part] = 0;
        DM_EACH (frame, &profile->frames.kept)
            share[part] += dm_frame_times_trust(&profile->frames, frame) ? time_of(frame, part) : 0;
        for (uint32_t i = 0; are_rare && i < profile->stutters.all.count; i++) {
            const struct dm_stutter *stutter = &profile->stutters.all.items[i];
            if (part != GPU || !stutter->shares_busiest)
                share[part] += time_of(stutter->neighbour->frame, part) -
                               time_of(part == GPU ? stutter->busiest->frame : stutter->own->frame, part);
        }
    }
    for (int part = PART_COUNT; part--;)
        share[part] = fmin(1, fmax(0, share[part] / share[FRAME]));
}

static void suggest_cpu(struct dm_report *report, const double share[PART_COUNT])
{
    dm_report_suggest(report, share[CPU] - share[QUEUED], dm_section_link("frame-time"),
                      "The thread that ends the frames computes for %.0f%% of the time: a CPU "
                      "profiler tells where. See \"Frame time\".",
                      100 * (share[CPU] - share[QUEUED]));
    if (share[QUEUED] >= 1 - BUSY)
        dm_report_suggest(
            report, share[QUEUED], dm_section_link("frame-time"),
            "The thread that ends the frames waits for a free core for %.0f%% of the time: other "
            "threads or processes take them all. See \"Frame time\".",
            100 * share[QUEUED]);
}

static void judge(struct dm_report *report)
{
    double share[PART_COUNT];
    find_shares(&report->profile, share);
    char *text = report->verdict;
    size_t size = sizeof(report->verdict);
    if (report->profile.frames.keeps_inspected) {
        snprintf(text, size, "Every frame was inspected, so which side limits the frame rate is not known.");
    } else if (dm_profile_lacks(&report->profile, "gpu.time") && share[GPU] < BUSY) {
        snprintf(text, size, "Work is missing, so which side limits the frame rate is not known.");
    } else if (share[GPU] <= 0) {
        snprintf(text, size, "The GPU was not timed, so which side limits the frame rate is not known.");
    } else {
        snprintf(text, size, "%s: the GPU works for %.0f%% of the time, and the CPU for %.0f%%.",
                 verdict(share), 100 * share[GPU], 100 * share[CPU]);
        report->gpu_share = share[GPU];
        if (share[GPU] < BUSY && share[CPU] > share[GPU] && share[CPU] + share[GPU] >= BUSY)
            suggest_cpu(report, share);
    }
}

/* A few long frames can outweigh all the others in the rankings, which the reader should know. */
static void say_hitches(json_t *document, const struct dm_frame_times *frames, const struct dm_spread *spread)
{
    uint32_t count = 0;
    double time = 0;
    DM_EACH (frame, &frames->kept) {
        if (dm_frame_duration(frame) > HITCH_FACTOR * spread->median.value &&
            dm_frame_times_trust(frames, frame)) {
            count++;
            time += dm_frame_duration(frame);
        }
    }
    if (count)
        dm_line(document, "%s took over %d times the median, and %s of all the time.",
                dm_counted(count, "frame").text, HITCH_FACTOR,
                dm_share(time, spread->mean.value * spread->count).text);
}

void dm_report_frame_times(struct dm_report *report)
{
    static const char *const names[PART_COUNT] = {"frame",
                                                  "GPU working",
                                                  "CPU working",
                                                  "of which in submits",
                                                  "of which waiting for a free core",
                                                  "CPU in present and acquire",
                                                  "CPU waiting for the GPU",
                                                  "CPU asleep or blocked"};
    const struct dm_frame_times *frames = &report->profile.frames;
    json_t *document = report->document;
    struct dm_spread parts[PART_COUNT];
    double *samples = dm_cli_need(calloc(frames->kept.count + 1, sizeof(*samples)));
    for (int part = 0; part < PART_COUNT; part++) {
        for (uint32_t i = 0; i < frames->kept.count; i++) {
            const struct dm_capture_frame *frame = &frames->kept.items[i];
            samples[i] = dm_frame_times_trust(frames, frame) ? time_of(frame, part) : NAN;
        }
        parts[part] = dm_spread_of(samples, frames->kept.count);
    }
    free(samples);
    report->gpu_share = 1;
    if (parts[FRAME].mean.value <= 0)
        return;

    dm_section(document, "Frame time");
    dm_section_id(document, "frame-time");
    judge(report);
    dm_line(document, "%s", report->verdict);
    if (!report->profile.gives_totals)
        say_hitches(document, frames, &parts[FRAME]);
    if (!report->profile.events.are_recorded)
        dm_line(document, "The capture has no events or threads, so it cannot tell compiles, allocations or "
                          "sleep from CPU work, nor whose waits these are.");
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
