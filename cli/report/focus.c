#include "cli/report/focus.h"

#include <inttypes.h>

/* How much longer than the typical frame the slowest must take to deserve a section. */
static const double HITCH = 1.5;

void dm_foci_init(struct dm_foci *foci, const struct dm_profile *profile)
{
    *foci = (struct dm_foci){.primitives = dm_profile_column(profile, "ia.primitives"),
                             .fragments = dm_profile_column(profile, "fs.invocations")};
    foci->typical.frame = profile->frames.typical;
    double longest = foci->typical.frame ? HITCH * dm_frame_duration(foci->typical.frame) : 0;
    DM_EACH (frame, &profile->frames.kept) {
        if (dm_frame_duration(frame) > longest && dm_frame_times_trust(&profile->frames, frame)) {
            longest = dm_frame_duration(frame);
            foci->slowest.frame = frame;
        }
    }
}

void dm_foci_visit(struct dm_foci *foci, const struct dm_profile *profile,
                   const struct dm_capture_record *record)
{
    struct dm_focus *focus = &foci->typical;
    if (!focus->frame || focus->frame->frame != record->frame)
        focus = &foci->slowest;
    if (!focus->frame || focus->frame->frame != record->frame)
        return;

    double time = dm_record_time(profile, record);
    uint32_t position = focus->records++, at = focus->count;
    focus->time += time;
    if (time <= 0 || record->kind == DM_RECORD_FRAME)
        return;
    for (; at && focus->costliest[at - 1].time < time; at--) {
        if (at < DM_FOCUS_LIMIT)
            focus->costliest[at] = focus->costliest[at - 1];
    }
    if (at == DM_FOCUS_LIMIT)
        return;
    focus->count = DM_MIN(focus->count + 1, DM_FOCUS_LIMIT);
    focus->costliest[at] = (struct dm_focus_entry){
        .key = dm_work_key_of(profile, record),
        .position = position,
        .status = record->status,
        .time = time,
        .primitives = dm_record_value(profile, record, foci->primitives),
        .fragments = dm_record_value(profile, record, foci->fragments),
    };
}

static void report_focus(const struct dm_focus *focus, const char *id, const char *title,
                         struct dm_report *report)
{
    json_t *document = report->document;
    if (!focus->count)
        return;
    const struct dm_capture_frame *frame = focus->frame;
    dm_section(document, "%s: frame %" PRIu32, title, frame->frame);
    dm_section_id(document, id);
    dm_line(document, "It took %s, with %s of GPU work in %" PRIu32 " record%s. The costliest:",
            dm_quantity(dm_frame_duration(frame), DM_UNIT_NANOSECONDS).text,
            dm_quantity(frame->gpu_time ? (double)frame->gpu_time : focus->time, DM_UNIT_NANOSECONDS).text,
            focus->records, focus->records == 1 ? "" : "s");
    dm_link_line(document, json_pack("{sI}", "frame", (json_int_t)frame->frame));
    bool has_geometry = false;
    for (uint32_t i = 0; i < focus->count; i++)
        has_geometry |= focus->costliest[i].primitives > 0 || focus->costliest[i].fragments > 0;
    dm_heading(document, has_geometry ? "share|gpu.time|position|ia.primitives|fs.invocations|work"
                                      : "share|gpu.time|position|work");
    for (uint32_t i = 0; i < focus->count; i++) {
        const struct dm_focus_entry *entry = &focus->costliest[i];
        dm_row(document);
        dm_share_cell(document, entry->time, focus->time);
        dm_quantity_cell(document, entry->time, DM_UNIT_NANOSECONDS);
        dm_number_cell(document, entry->position);
        if (has_geometry) {
            dm_quantity_cell(document, entry->primitives, DM_UNIT_COUNT);
            dm_quantity_cell(document, entry->fragments, DM_UNIT_COUNT);
        }
        char *name = dm_work_describe(&report->profile, &entry->key);
        dm_cell(document, "%s%s", name, dm_report_flags(report, entry->status).text);
        dm_link_row(document, dm_place_link((struct dm_place){frame->frame, entry->position}));
        free(name);
    }
}

void dm_foci_report(const struct dm_foci *foci, struct dm_report *report)
{
    report_focus(&foci->typical, "typical", "A typical frame", report);
    report_focus(&foci->slowest, "slowest", "The slowest frame", report);
}
