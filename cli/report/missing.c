/* What was not measured, and why. */
#include <inttypes.h>

#include "cli/command.h"
#include "cli/report/report.h"

bool dm_profile_misses_work(const struct dm_profile *profile)
{
    return profile->gaps.all.count || profile->frames.partial_count || profile->ending;
}

bool dm_profile_lacks(const struct dm_profile *profile, const char *id)
{
    DM_EACH (gap, &profile->gaps.all) {
        /* A frame that lacks work altogether is partial, and may have been left out. */
        if (gap->is_analysed && (gap->counters || !gap->frames) && dm_gap_touches(gap, profile->reader, id))
            return true;
    }
    return profile->frames.keeps_partial;
}

bool dm_partial_spares(const struct dm_profile *profile, const char *id)
{
    bool is_explained = false;
    DM_EACH (gap, &profile->gaps.all) {
        if (!gap->is_analysed || !gap->counters)
            continue;
        if (dm_gap_touches(gap, profile->reader, id))
            return false;
        is_explained = true;
    }
    return is_explained;
}

/* Work that is missing altogether comes first, then the commonest. */
static int compare_gaps(const void *left, const void *right)
{
    const struct dm_gap_total *a = left, *b = right;
    if (!a->counters != !b->counters)
        return a->counters ? 1 : -1;
    if (a->reason != b->reason)
        return a->reason > b->reason ? 1 : -1;
    if (a->counters != b->counters)
        return a->counters > b->counters ? 1 : -1;
    return a->count != b->count ? (a->count < b->count ? 1 : -1)
                                : (a->subject > b->subject) - (a->subject < b->subject);
}

/* Gaps from `gap` to `end` differ in their subjects alone. */
static void add_row(struct dm_report *report, const struct dm_gap_total *gap, const struct dm_gap_total *end)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    struct dm_gap_total sum = *gap;
    for (const struct dm_gap_total *other = gap + 1; other < end; other++) {
        sum.count += other->count;
        sum.first = DM_MIN(sum.first, other->first);
        sum.last = DM_MAX(sum.last, other->last);
    }
    dm_row(document);
    dm_quantity_cell(document, (double)sum.count, DM_UNIT_COUNT);
    dm_cell(document, "%s",
            sum.last == DM_EVERY_FRAME ? "any frame" : dm_frames_words(sum.first, sum.last).text);
    char *subject = dm_work_describe(profile, &(struct dm_work_key){.shaders = gap->subject});
    dm_cell(
        document, "%s%s%s%s: %s", gap->counters ? dm_profile_text(profile, gap->counters) : "every counter",
        gap->subject ? " of " : "", gap->subject ? subject : "",
        end - gap > 1 ? dm_words(" and %s", dm_counted((uint64_t)(end - gap - 1), "other").text).text : "",
        gap->reason ? dm_profile_text(profile, gap->reason) : "various reasons");
    if (sum.last != DM_EVERY_FRAME)
        dm_link_row(document, json_pack("{sI}", "frame", (json_int_t)sum.first));
    free(subject);
}

void dm_report_missing(struct dm_report *report)
{
    struct dm_profile *profile = &report->profile;
    const struct dm_frame_times *frames = &profile->frames;
    json_t *document = report->document;
    if (!dm_profile_misses_work(profile))
        return;
    dm_section(document, "What is missing");
    dm_section_id(document, "missing");
    if (profile->ending)
        dm_line(document, "%s Whatever follows frame %" PRIu32 " is not in it.", profile->ending,
                profile->last_frame);
    if (frames->partial_count && !frames->keeps_partial)
        dm_line(document, "Left out of every figure, for lack of some of the work: %s.",
                dm_counted(frames->partial_count, "frame").text);
    if (dm_profile_lacks(profile, "gpu.time"))
        dm_line(
            document,
            "The frames in this report lack work, so their figures are too low, and shares are of what was "
            "measured.");
    if (!profile->gaps.all.count)
        return;
    struct dm_gap_total *gaps = profile->gaps.all.items, *end = gaps + profile->gaps.all.count;
    qsort(gaps, profile->gaps.all.count, sizeof(*gaps), compare_gaps);
    dm_heading(document, "times|when|what lacks it, and why");
    uint32_t rows = 0, limit = DM_MAX(report->top, 20);
    for (const struct dm_gap_total *gap = gaps, *next = gaps; gap < end; gap = next) {
        while (next < end && next->reason == gap->reason && next->counters == gap->counters)
            next++;
        if (rows++ < limit)
            add_row(report, gap, next);
    }
    if (rows > limit)
        dm_line(document, "%" PRIu32 " of %" PRIu32 " reasons are shown; --top shows more.", limit, rows);
}
