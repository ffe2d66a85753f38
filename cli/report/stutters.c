/* Stutters with their causes, the pipelines to precompile, and the calls that held threads up. */
#include <inttypes.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report/report.h"

/* A smaller part of a stutter is not mentioned. */
static const double LEAST_PART = 0.04;
static const double SAME_RUNS = 1.1;
/* Players notice a stutter more than the same time spread thinly. */
static const double STUTTER_WEIGHT = 4;

static struct dm_words in_time(double nanoseconds)
{
    return dm_quantity(nanoseconds, DM_UNIT_NANOSECONDS);
}

static void print_event(FILE *stream, const struct dm_profile *profile, const struct dm_stutter *stutter,
                        const struct dm_capture_event *event)
{
    char *name =
        dm_work_describe(profile, &(struct dm_work_key){.name = event->name, .shaders = event->shaders});
    fprintf(stream, " (%s", name);
    if (event->bytes)
        fprintf(stream, ", %s", dm_quantity((double)event->bytes, DM_UNIT_BYTES).text);
    fputs(event == &stutter->own->needed_compile ? ", on another thread)" : ")", stream);
    free(name);
}

static void print_work(FILE *stream, const struct dm_profile *profile, const struct dm_stutter *stutter)
{
    const struct dm_work *usual;
    const struct dm_work *work = dm_stutter_work(stutter, &usual);
    if (!work)
        return;
    char *name = dm_work_describe(profile, &work->key);
    fprintf(stream, " (%" PRIu32 ":%" PRIu32 ", %s, ", work->example.frame, work->example.position, name);
    if (dm_profile_first_use(profile, work->key.shaders) == work->example.frame)
        fprintf(stream, "ran for the first time and took %s)", in_time(work->time).text);
    else if (usual)
        fprintf(stream, "grew from %s to %s%s)", in_time(usual->time).text, in_time(work->time).text,
                work->elements > 0 && work->elements < SAME_RUNS * usual->elements
                    ? " with no more shader runs"
                    : "");
    else
        fprintf(stream, "is not in the usual frame and took %s)", in_time(work->time).text);
    free(name);
}

static char *describe_causes(const struct dm_profile *profile, const struct dm_stutter *stutter)
{
    char *text;
    size_t size;
    FILE *stream = dm_cli_need(open_memstream(&text, &size));
    double excess = stutter->duration - stutter->usual;
    for (struct dm_stutter rest = *stutter;;) {
        enum dm_cause cause = dm_stutter_cause(&rest);
        if (rest.parts[cause] < LEAST_PART * excess)
            break;
        fprintf(stream, "%s%.0f%% %s", ftell(stream) ? "; " : "", 100 * rest.parts[cause] / excess,
                dm_cause_name(cause));
        const struct dm_capture_event *event = dm_stutter_event(stutter, cause);
        if (event)
            print_event(stream, profile, stutter, event);
        else if (cause == DM_CAUSE_GPU)
            print_work(stream, profile, stutter);
        rest.parts[cause] = 0;
    }
    dm_cli_need_memory(!fclose(stream));
    return text;
}

static void suggest_causes(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    double lost[DM_CAUSE_COUNT] = {0}, whole = 0;
    DM_EACH (frame, &profile->frames.kept)
        whole += dm_frame_duration(frame);
    DM_EACH (stutter, &profile->stutters.all)
        lost[dm_stutter_cause(stutter)] += stutter->duration - stutter->usual;
    DM_EACH (worst, &profile->stutters.all) {
        enum dm_cause cause = dm_stutter_cause(worst);
        /* However long the capture, a frame that took three times as long was felt. */
        double felt = fmin(0.3, 0.1 * worst->duration / worst->usual);
        if (lost[cause] > 0)
            dm_report_suggest(
                report, felt + STUTTER_WEIGHT * lost[cause] / whole,
                json_pack("{sI}", "frame", (json_int_t)worst->frame),
                "Frame %" PRIu32 " took %s instead of %s, mostly from %s. See \"%s\".", worst->frame,
                in_time(worst->duration).text, in_time(worst->usual).text, dm_cause_name(cause),
                cause == DM_CAUSE_COMPILE && profile->events.compiles.count ? "Pipelines to precompile"
                                                                            : "Stutters");
        lost[cause] = 0;
    }
}

static struct dm_words part_shown(uint32_t shown, uint64_t count)
{
    return dm_words("%s", shown < count ? dm_words(" (%" PRIu32 " of %" PRIu64 ")", shown, count).text : "");
}

static void list_stutters(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    uint32_t shown = DM_MIN(profile->stutters.all.count, report->top);
    if (!shown)
        return;
    dm_section(document, "Stutters, the worst first%s", part_shown(shown, profile->stutters.all.count).text);
    dm_section_id(document, "stutters");
    dm_heading(document, "frame|took|usual|what the excess went to");
    for (uint32_t i = 0; i < shown; i++) {
        const struct dm_stutter *stutter = &profile->stutters.all.items[i];
        char *causes = describe_causes(profile, stutter);
        dm_row(document);
        dm_number_cell(document, stutter->frame);
        dm_quantity_cell(document, stutter->duration, DM_UNIT_NANOSECONDS);
        dm_quantity_cell(document, stutter->usual, DM_UNIT_NANOSECONDS);
        dm_cell(document, "%s", causes);
        json_t *link = json_pack("{sI ss s{}}", "frame", (json_int_t)stutter->frame, "cause",
                                 dm_cause_id(dm_stutter_cause(stutter)), "parts");
        for (int cause = 0; cause < DM_CAUSE_COUNT; cause++) {
            if (stutter->parts[cause] > 0)
                json_object_set_new(json_object_get(link, "parts"), dm_cause_id(cause),
                                    json_real(round(stutter->parts[cause])));
        }
        dm_link_row(document, link);
        free(causes);
    }
    suggest_causes(report);
}

static void list_compiles(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    const struct dm_event_sum *all = &profile->events.all_compiles;
    json_t *document = report->document;
    uint32_t shown = DM_MIN(profile->events.compiles.count, report->top);
    if (!shown)
        return;
    dm_section(document, "Pipelines to precompile%s", part_shown(shown, profile->events.compiles.count).text);
    dm_section_id(document, "precompile");
    dm_line(document,
            "%s in these frames took %s. Make these while loading, or keep them in a pipeline cache.",
            dm_counted(all->calls, "compile").text, in_time(all->time).text);
    dm_heading(document, "time|calls|first frame|thread|call and shaders");
    for (uint32_t i = 0; i < shown; i++) {
        const struct dm_event_sum *compile = &profile->events.compiles.items[i];
        char *name = dm_work_describe(
            profile, &(struct dm_work_key){.name = compile->name, .shaders = compile->shaders});
        dm_row(document);
        dm_quantity_cell(document, compile->time, DM_UNIT_NANOSECONDS);
        dm_quantity_cell(document, (double)compile->calls, DM_UNIT_COUNT);
        dm_number_cell(document, compile->first_frame);
        dm_cell(document, "%s", compile->background_calls == compile->calls ? "other" : "frame's");
        dm_cell(document, "%s", name);
        dm_link_row(document, json_pack("{sI}", "frame", (json_int_t)compile->first_frame));
        free(name);
    }
}

static void explain_outside(struct dm_report *report)
{
    const struct dm_stutter *slowest = &report->profile.stutters.outside;
    if (!slowest->own)
        return;
    char *causes = describe_causes(&report->profile, slowest);
    dm_section(report->document, "The capture's slowest frame, which this report leaves out: frame %" PRIu32,
               slowest->frame);
    dm_section_id(report->document, "slowest-left-out");
    dm_line(report->document, "It took %s, against a typical %s. The excess: %s.",
            in_time(slowest->duration).text, in_time(slowest->usual).text, causes);
    dm_link_line(report->document, json_pack("{sI}", "frame", (json_int_t)slowest->frame));
    free(causes);
}

void dm_report_stutters(struct dm_report *report)
{
    list_stutters(report);
    list_compiles(report);
    explain_outside(report);
}

void dm_report_events(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    bool has_begun = false;
    for (int kind = 0; kind < DM_EVENT_KIND_COUNT; kind++) {
        const struct dm_event_sum *sum = &profile->events.kinds[kind];
        if (!sum->calls)
            continue;
        if (!has_begun) {
            dm_section(document, "Calls that held a thread up, in all");
            dm_section_id(document, "events");
            dm_heading(document, "time|longest|calls|on other threads|bytes|kind");
            has_begun = true;
        }
        dm_row(document);
        dm_quantity_cell(document, sum->time, DM_UNIT_NANOSECONDS);
        dm_quantity_cell(document, sum->longest, DM_UNIT_NANOSECONDS);
        dm_quantity_cell(document, (double)sum->calls, DM_UNIT_COUNT);
        dm_quantity_cell(document, (double)sum->background_calls, DM_UNIT_COUNT);
        dm_quantity_cell(document, sum->bytes ? (double)sum->bytes : NAN, DM_UNIT_BYTES);
        dm_cell(document, "%s", dm_events_noun(kind));
    }
}
