#include <inttypes.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report/report.h"

enum {
    MOST_WITHOUT_NAMES = 5, /* Kinds of work that can be told apart by eye. */
};

static bool has_chosen_a_phase(const struct dm_profile *profile)
{
    return profile->phases.all.count > 1 && !profile->frames.chosen.count;
}

static void say_caveats(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    const struct dm_frame_times *frames = &profile->frames;
    json_t *document = report->document;
    if (has_chosen_a_phase(profile)) {
        dm_line(document, "This is the main one of %" PRIu32 " phases: see \"Phases\".",
                profile->phases.all.count);
        dm_link_line(document, dm_section_link("phases"));
    }
    if (frames->start_up_count)
        dm_line(document, "%s is left out: the first %s, %s. --frames %" PRIu32 "- includes it.",
                has_chosen_a_phase(profile) && profile->phases.main ? "Its warm-up" : "Start-up",
                frames->start_up_count == 1 ? "frame" : dm_counted(frames->start_up_count, "frame").text,
                dm_quantity((double)frames->start_up_time, DM_UNIT_NANOSECONDS).text,
                frames->range.first - frames->start_up_count);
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
    if (profile->is_crowded)
        dm_line(document, "There are too many distinct draws, labels or names, so later ones share rows. "
                          "Totals are whole.");
    if (*dm_reader_fact(profile->reader, "clocks") || *dm_reader_fact(profile->reader, "serialised"))
        dm_line(document,
                "The driver's counters pinned the clocks or ran draws one at a time, so times differ "
                "from an ordinary run's.");
    if (profile->flagged)
        dm_line(document, "%" PRIu64 " of %" PRIu64 " records are flagged: %s%s.", profile->flagged,
                profile->total->records, dm_status_words(profile->total->status).text,
                profile->total->status & report->unshown_status & DM_STATUS_PARTIAL
                    ? " (partial only in the counters under \"What is missing\")"
                    : "");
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

void dm_report_heading(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    const char *program = dm_reader_fact(profile->reader, "program");
    const char *device = dm_reader_fact(profile->reader, "device");
    const char *driver = dm_reader_fact(profile->reader, "driver");
    const char *per = dm_reader_fact(profile->reader, "per");
    dm_section(report->document, "%s", *program ? program : profile->path);
    dm_section_id(report->document, "heading");
    if (*device)
        dm_line(report->document, "%s%s%s", device, *driver ? ", " : "", driver);
    dm_line(report->document, "%s, %" PRIu64 " record%s%s%s.", dm_profile_describe_frames(profile).text,
            profile->total->records, profile->total->records == 1 ? "" : "s", *per ? ", one per " : "", per);
    say_caveats(report);
    say_if_nameless(report);
}

static void add_phase(struct dm_report *report, const struct dm_phase *phase, bool is_analysed)
{
    json_t *document = report->document;
    dm_row(document);
    dm_cell(document, "%" PRIu32 "-%" PRIu32, phase->first, phase->last);
    dm_quantity_cell(document, phase->time, DM_UNIT_NANOSECONDS);
    dm_quantity_cell(document, phase->time / phase->frames, DM_UNIT_NANOSECONDS);
    dm_quantity_cell(document, phase->draws / phase->frames, DM_UNIT_COUNT);
    dm_quantity_cell(document, phase->transfers / phase->frames, DM_UNIT_COUNT);
    dm_cell(document, "%s%s", phase->name, is_analysed ? " (this report)" : "");
    dm_link_row(document, json_pack("{s[II]}", "frames", (json_int_t)phase->first, (json_int_t)phase->last));
}

void dm_report_phases(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    const struct dm_phases *phases = &profile->phases;
    json_t *document = report->document;
    if (phases->all.count < 2)
        return;
    uint32_t shown = DM_MIN(phases->all.count, 2 * (uint64_t)report->top);
    dm_section(document, "Phases%s",
               shown < phases->all.count ? dm_words(" (%u of %u)", shown, phases->all.count).text : "");
    dm_section_id(document, "phases");
    const struct dm_phase *other = &phases->all.items[!phases->main];
    dm_line(document,
            "Told apart by what their frames draw. --frames chooses another, as in --frames %" PRIu32
            "-%" PRIu32 ".",
            other->first, other->last);
    dm_heading(document, "frames|time|per frame|draws|transfers|looks like");
    for (uint32_t i = 0; i < shown; i++) {
        uint32_t at = i + 1 == shown ? DM_MAX(i, phases->main) : i;
        add_phase(report, &phases->all.items[at], at == phases->main && has_chosen_a_phase(profile));
    }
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
            dm_section_id(report->document, "counters");
            dm_heading(report->document, "value|counter");
            has_begun = true;
        }
        dm_row(report->document);
        dm_quantity_cell(report->document, value, column->unit);
        dm_cell(report->document, "%s%s%s", column->id,
                column->combination == DM_COMBINE_MEAN ? " (mean)" : "",
                dm_profile_lacks(profile, column->id) ? " [incomplete]" : "");
    }
}
