#include "cli/report/page.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "capture_file/files.h"
#include "cli/command.h"

enum {
    /* A capture with more values or frames than this keeps the records of only some frames. */
    VALUE_BUDGET = 6 << 20,
    FRAME_BUDGET = 5000,
    FIXED_VALUES = 6,
};

static const unsigned char template[] = {
#include "report_page.inc"
    0};

#define DATA_MARK "<!-- data -->"

struct dm_page {
    const char *path;
    FILE *file;
    const struct dm_profile *profile;
    const struct dm_foci *foci;
    uint64_t one_in;          /* Frames. */
    uint64_t budget, written; /* Records. One frame may use the whole budget, and is cut there. */
    uint64_t in_frame;
    bool is_in_chunk;
    uint32_t frame;
    uint64_t origin; /* Of times, which JavaScript could not hold whole. */
};

struct dm_page *dm_page_create(const char *path, const struct dm_profile *profile, const struct dm_foci *foci,
                               struct dm_error *error)
{
    /* As after `report --html a.dmc b.dmc`, with the page's name forgotten. */
    if (dm_file_is_capture(path)) {
        dm_error_set(error, "%s is a capture; give the page another name", path);
        return NULL;
    }
    FILE *file = fopen(path, "w");
    if (!file) {
        dm_error_set(error, "cannot write %s: %s", path, strerror(errno));
        return NULL;
    }
    struct dm_page *page = dm_cli_need(malloc(sizeof(*page)));
    uint64_t width = FIXED_VALUES + profile->column_count;
    *page = (struct dm_page){
        .path = path,
        .file = file,
        .profile = profile,
        .foci = foci,
        .one_in =
            DM_MAX(profile->file_records * width / VALUE_BUDGET, profile->frames.count / FRAME_BUDGET) + 1,
        .budget = VALUE_BUDGET / width};
    const char *text = (const char *)template;
    fwrite(text, 1, (size_t)(strstr(text, DATA_MARK) - text), file);
    return page;
}

static void write_number(FILE *file, double value)
{
    if (!isfinite(value))
        fputs(",null", file);
    else if (value == 0)
        fputs(",0", file);
    else if (value == floor(value) && fabs(value) < 0x1p63)
        fprintf(file, ",%" PRId64, (int64_t)value);
    else
        fprintf(file, ",%.5g", value);
}

static bool is_wanted(const struct dm_page *page, uint32_t frame)
{
    const struct dm_capture_frame *typical = page->foci->typical.frame, *slowest = page->foci->slowest.frame;
    if ((typical && typical->frame == frame) || (slowest && slowest->frame == frame))
        return true;
    if (!typical && frame == page->profile->frames.range.first)
        return true;
    /* Where frames differ greatly in size, chance may choose too much. */
    if (page->written > 2 * page->budget && frame != page->frame)
        return false;
    return dm_hash(&frame, sizeof(frame), 0) % page->one_in == 0;
}

static void end_chunk(struct dm_page *page)
{
    if (page->is_in_chunk)
        fprintf(page->file, "],\"count\":%" PRIu64 "}</script>\n", page->in_frame);
}

/* The page parses a frame's chunks only when that frame is chosen. */
void dm_page_visit(struct dm_page *page, const struct dm_capture_record *record, const struct dm_work *work)
{
    if (!is_wanted(page, record->frame))
        return;
    FILE *file = page->file;
    if (!page->is_in_chunk || page->frame != record->frame) {
        end_chunk(page);
        fprintf(file, "<script type=\"application/json\" data-frame=\"%" PRIu32 "\">{\"values\":[",
                record->frame);
        page->in_frame = 0;
        page->is_in_chunk = true;
        page->frame = record->frame;
    }
    if (++page->in_frame > page->budget)
        return;
    page->written++;
    if (page->in_frame > 1)
        fputc(',', file);
    if (!page->origin)
        page->origin = record->begin;
    fprintf(file, "%" PRIu32 ",%u,%" PRIu32 ",%u", work->index, record->queue, record->pass, record->status);
    write_number(file, record->end ? (double)(int64_t)(record->begin - page->origin) : NAN);
    write_number(file, dm_record_time(page->profile, record));
    for (uint32_t i = 0; i < page->profile->column_count; i++)
        write_number(file, dm_record_value(page->profile, record, (int)i));
}

/* With no "<" in it, nothing in the JSON can end its script element. */
static int write_escaped(const char *text, size_t size, void *file)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", file);
        else
            fputc(text[i], file);
    }
    return 0;
}

static void write_json(FILE *file, const char *before, json_t *value)
{
    fputs(before, file);
    json_dump_callback(dm_cli_need(value), write_escaped, file, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
}

static void write_columns(FILE *file, const struct dm_profile *profile)
{
    uint32_t count;
    const struct dm_capture_column *stored = dm_reader_columns(profile->reader, &count);
    fputs(",\"columns\":[", file);
    for (uint32_t i = 0; i < count; i++) {
        const struct dm_column *column = &profile->columns[i];
        bool is_shown = (int)i != profile->time_column && column->combination != DM_COMBINE_NOT &&
                        profile->total->sums[i].sum != 0;
        write_json(file, i ? "," : "",
                   json_pack("{so so ss sb}", "id", dm_safe_string(column->id), "description",
                             dm_safe_string(dm_profile_text(profile, stored[i].description)), "unit",
                             dm_unit_name(column->unit), "shown", is_shown));
    }
    fputc(']', file);
}

static void write_work(FILE *file, const struct dm_profile *profile)
{
    fputs(",\"work\":[", file);
    DM_EACH (each, &profile->work.all) {
        const struct dm_work *work = *each;
        const struct dm_work_key *key = &work->key;
        const uint32_t strings[] = {key->name, key->label, key->pipeline, key->shaders, key->pass_name};
        fprintf(file, "%s[%" PRIu32 ",%" PRIu32 ",%u,\"%s\"", each == profile->work.all.items ? "" : ",\n",
                work->index, key->pass, work->status,
                key->kind == DM_KIND_REST ? "everything else" : dm_record_kind_name(key->kind));
        for (size_t i = 0; i < DM_COUNT_OF(strings); i++)
            write_json(file, ",", dm_safe_string(dm_profile_text(profile, strings[i])));
        write_number(file, dm_per_frame(profile, (double)work->records));
        write_number(file, dm_per_frame(profile, work->time));
        for (uint32_t i = 0; i < profile->column_count; i++)
            write_number(file, dm_work_value(profile, work, (int)i));
        fputc(']', file);
    }
    fputc(']', file);
}

static void write_summary(const struct dm_page *page, const struct dm_report *report)
{
    FILE *file = page->file;
    const struct dm_profile *profile = page->profile;
    const struct dm_capture_frame *typical = page->foci->typical.frame;
    write_json(file, "<script type=\"application/json\" id=\"summary\">{\"sections\":",
               json_incref(report->document));
    fprintf(file, ",\"typical\":%" PRIu32 ",\"sampled\":%d,\"basis\":\"%s\",\"frames\":[",
            typical ? typical->frame : profile->frames.range.first, page->one_in > 1,
            dm_profile_basis(profile));
    DM_EACH (frame, &profile->frames.kept)
        fprintf(file, "%s[%" PRIu32 ",%.0f,%" PRIu64 "]", frame == profile->frames.kept.items ? "" : ",",
                frame->frame, dm_frame_duration(frame), frame->gpu_time);
    fputc(']', file);
    write_columns(file, profile);
    write_work(file, profile);
    fputs("}</script>", file);
}

bool dm_page_close(struct dm_page *page, const struct dm_report *report, struct dm_error *error)
{
    end_chunk(page);
    write_summary(page, report);
    fputs(strstr((const char *)template, DATA_MARK) + strlen(DATA_MARK), page->file);
    bool is_written = !ferror(page->file);
    is_written &= !fclose(page->file);
    if (!is_written)
        dm_error_set(error, "cannot write %s: %s", page->path, strerror(errno));
    free(page);
    return is_written;
}
