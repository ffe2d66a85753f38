#include "cli/page/page.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "capture_file/entries.h"
#include "capture_file/files.h"
#include "cli/command.h"
#include "cli/inspection/inspection.h"
#include "cli/page/inspected.h"
#include "cli/page/records.h"

static const unsigned char template[] = {
#include "report_page.inc"
    0};

#define DATA_MARK "<!-- data -->"

static const char *combination_name(const struct dm_column *column)
{
    static const char *const names[] = {[DM_COMBINE_SUM] = "sum",
                                        [DM_COMBINE_QUOTIENT] = "quotient",
                                        [DM_COMBINE_MEAN] = "mean",
                                        [DM_COMBINE_NOT] = "not"};
    return column->combination == DM_COMBINE_MEAN && column->is_timed ? "time-weighted"
                                                                      : names[column->combination];
}

static json_t *describe_columns(const struct dm_page *page)
{
    const struct dm_profile *profile = page->profile;
    uint32_t count;
    const struct dm_capture_column *stored = dm_reader_columns(profile->reader, &count);
    json_t *columns = json_array();
    for (uint32_t i = 0; i < count; i++) {
        const struct dm_column *column = &profile->columns[i];
        bool is_shown = (int)i != profile->time_column && column->combination != DM_COMBINE_NOT &&
                        profile->total->sums[i].sum != 0;
        dm_page_append(columns,
                       json_pack("{so so ss sb sb ss si si}", "id", dm_safe_string(column->id), "description",
                                 dm_page_text(page, stored[i].description), "unit",
                                 dm_unit_name(column->unit), "shown", is_shown, "rotates",
                                 column->pass != DM_EVERY_PASS, "combination", combination_name(column),
                                 "numerator", column->numerator, "denominator", column->denominator));
    }
    return columns;
}

static json_t *describe_phases(const struct dm_profile *profile)
{
    json_t *phases = json_array();
    DM_EACH (phase, &profile->phases.all)
        dm_page_append(phases, json_pack("{sI sI ss}", "first", (json_int_t)phase->first, "last",
                                         (json_int_t)phase->last, "name", phase->name));
    return phases;
}

static json_t *describe_stutter(const struct dm_stutter *stutter)
{
    enum dm_cause cause = dm_stutter_cause(stutter);
    return json_pack("{sI ss so so}", "frame", (json_int_t)stutter->frame, "cause", dm_cause_name(cause),
                     "part", dm_page_number(stutter->parts[cause]), "excess",
                     dm_page_number(stutter->duration - stutter->usual));
}

static json_t *describe_stutters(const struct dm_profile *profile)
{
    json_t *stutters = json_array();
    DM_EACH (stutter, &profile->stutters.all)
        dm_page_append(stutters, describe_stutter(stutter));
    if (profile->stutters.outside.duration > 0)
        dm_page_append(stutters, describe_stutter(&profile->stutters.outside));
    return stutters;
}

static json_t *describe_trend(const struct dm_profile *profile, const struct dm_work *work)
{
    json_t *trend = json_array();
    for (int i = 0; i < DM_TREND_LENGTH; i++) {
        if (profile->trend_frames[i])
            dm_page_append(trend, dm_page_number(round((double)work->trend[i] / profile->trend_frames[i])));
    }
    return trend;
}

static json_t *describe_work(const struct dm_page *page, const struct dm_work *work, uint32_t index)
{
    const struct dm_profile *profile = page->profile;
    const struct dm_work_key *key = &work->key;
    json_t *values = json_array();
    for (uint32_t i = 0; i < profile->column_count; i++)
        dm_page_append(values, dm_page_number(work->records ? dm_work_value(profile, work, (int)i) : NAN));
    char *description = dm_work_describe(profile, key);
    json_t *object = json_pack(
        "{sI so ss so so so so so sI sI sI si so so so so}", "index", (json_int_t)index, "description",
        dm_safe_string(description), "kind",
        key->kind == DM_KIND_REST ? "everything else" : dm_record_kind_name(key->kind), "name",
        dm_page_text(page, key->name), "label", dm_page_text(page, key->label), "pipeline",
        dm_page_text(page, key->pipeline), "shaders", dm_page_text(page, key->shaders), "passName",
        dm_page_text(page, key->pass_name), "pass",
        (json_int_t)(key->pass || index >= page->passes.count ? key->pass : page->passes.items[index]),
        "elements", (json_int_t)key->count, "instances", (json_int_t)key->instances, "status", work->status,
        "count", dm_page_number(dm_per_frame(profile, (double)work->records)), "time",
        dm_page_number(work->records ? dm_per_frame(profile, work->time) : NAN), "values", values, "trend",
        work->time > 0 ? describe_trend(profile, work) : json_array());
    free(description);
    return object;
}

/* Frames and work are written one by one, since there may be very many. */
static void write_summary(const struct dm_page *page)
{
    FILE *file = page->file;
    const struct dm_profile *profile = page->profile;
    const struct dm_frame_times *frames = &profile->frames;
    dm_page_begin_part(file, "summary", "");
    dm_page_write_json(file, "{\"sections\":", json_deep_copy(page->document));
    fprintf(file, ",\"typical\":%" PRIu32 ",\"analysed\":[%" PRIu32 ",%" PRIu32 "]",
            frames->typical ? frames->typical->frame : frames->range.first, frames->range.first,
            frames->range.last);
    dm_page_write_json(file, ",\"givesTotals\":", json_boolean(profile->gives_totals));
    dm_page_write_json(
        file, ",\"hasHostClock\":", json_boolean(!strcmp(dm_reader_fact(profile->reader, "clock"), "host")));
    dm_page_write_json(file, ",\"isOpenGL\":", json_boolean(dm_is_opengl(profile->reader)));
    dm_page_write_json(file, ",\"lacksEvents\":", json_boolean(page->lacks_events));
    dm_page_write_json(file, ",\"columns\":", describe_columns(page));
    dm_page_write_json(file, ",\"phases\":", describe_phases(profile));
    dm_page_write_json(file, ",\"stutters\":", describe_stutters(profile));
    fputs(",\"frames\":[", file);
    DM_EACH (frame, &frames->all)
        fprintf(file, "%s[%" PRIu32 ",%.0f,%.0f,%" PRIu64 ",%u]", frame == frames->all.items ? "" : ",",
                frame->frame, dm_page_time(page, frame->begin), dm_frame_duration(frame), frame->gpu_time,
                dm_frame_times_status(frames, frame->frame));
    fputs("],\"work\":[", file);
    uint32_t written = 0;
    DM_EACH (work, &profile->work.all)
        dm_page_write_json(file, written++ ? ",\n" : "", describe_work(page, *work, (*work)->index));
    DM_EACH (work, &page->other_work.all)
        dm_page_write_json(file, written++ ? ",\n" : "",
                           describe_work(page, *work, profile->work.all.count + (*work)->index));
    fputs("]}", file);
    dm_page_end_part(file);
}

bool dm_page_write(const char *path, struct dm_profile *profile, const json_t *document,
                   struct dm_error *error)
{
    /* As after `report --html a.dmc b.dmc`, with the page's name forgotten. */
    if (dm_file_is_capture(path))
        return DM_FAIL(error, "%s is a capture; give the page another name", path);
    struct dm_page page = {.file = fopen(path, "w"),
                           .profile = profile,
                           .document = document,
                           .origin = profile->frames.all.count ? profile->frames.all.items[0].begin : 0};
    if (!page.file)
        return DM_FAIL(error, "cannot write %s: %s", path, strerror(errno));
    const char *text = (const char *)template, *mark = strstr(text, DATA_MARK);
    fwrite(text, 1, (size_t)(mark - text), page.file);
    dm_page_write_records(&page);
    dm_page_write_inspected(&page);
    write_summary(&page);
    fputs(mark + strlen(DATA_MARK), page.file);
    dm_work_set_finish(&page.other_work);
    free(page.passes.items);
    bool is_written = !ferror(page.file);
    is_written &= !fclose(page.file);
    return is_written || DM_FAIL(error, "cannot write %s: %s", path, strerror(errno));
}
