#include "cli/page/records.h"

#include <inttypes.h>

#include "base/hash.h"
#include "capture_file/entries.h"
#include "cli/command.h"

enum {
    /* A capture with more values or frames than this keeps the records of only some frames. */
    VALUE_BUDGET = 6 << 20,
    FRAME_BUDGET = 5000,
    EVENT_BUDGET = 100000,
    GAP_BUDGET = 20000,
    FIXED_VALUES = 6,
    NEIGHBOURS = 8, /* On each side of a frame, to tell whether it stands out. */
};

struct writing {
    struct dm_page *page;
    struct dm_map notable;    /* 1 + the frames that are held whatever chance says. */
    uint64_t one_in;          /* Of the other frames. */
    uint64_t budget, written; /* Records. One frame may use the whole budget, and is cut there. */
    uint64_t events, gaps;
    uint64_t in_part; /* The open part's records; 0 when none is open. */
    uint32_t frame;   /* Of the latest part. */
};

struct spike {
    uint32_t frame;
    double factor;
};

static void hold(struct writing *writing, uint64_t frame)
{
    dm_cli_need_memory(dm_map_get(&writing->notable, frame + 1) ||
                       dm_map_insert(&writing->notable, frame + 1, 1));
}

static void hold_linked(struct writing *writing, const json_t *links)
{
    size_t i;
    json_t *link;
    json_array_foreach (links, i, link) {
        if (json_is_integer(json_object_get(link, "frame")))
            hold(writing, (uint32_t)json_integer_value(json_object_get(link, "frame")));
    }
}

static int compare_spikes(const void *left, const void *right)
{
    const struct spike *a = left, *b = right;
    return (a->factor < b->factor) - (a->factor > b->factor);
}

static double tallness(const struct dm_capture_frame *frame)
{
    return fmax(dm_frame_duration(frame), (double)frame->gpu_time);
}

/* What stands out of the chart is what gets clicked. */
static void hold_spikes(struct writing *writing, uint64_t limit)
{
    const struct dm_frame_times *frames = &writing->page->profile->frames;
    DM_ARRAY(struct spike) spikes = {0};
    for (uint32_t i = 0; i < frames->all.count; i++) {
        double near[2 * NEIGHBOURS + 1];
        uint32_t count = 0;
        for (uint32_t j = i - DM_MIN(i, NEIGHBOURS); j <= i + NEIGHBOURS && j < frames->all.count; j++)
            near[count++] = tallness(&frames->all.items[j]);
        double factor = tallness(&frames->all.items[i]) / dm_spread_of(near, count).median.value;
        if (factor > 1.2)
            dm_cli_need_memory(DM_PUSH(&spikes, (struct spike){frames->all.items[i].frame, factor}));
    }
    if (spikes.count)
        qsort(spikes.items, spikes.count, sizeof(*spikes.items), compare_spikes);
    for (uint32_t i = 0; i < spikes.count && i < limit; i++)
        hold(writing, spikes.items[i].frame);
    free(spikes.items);
}

static void choose_frames(struct writing *writing)
{
    const struct dm_profile *profile = writing->page->profile;
    const struct dm_frame_times *frames = &profile->frames;
    uint64_t width = FIXED_VALUES + profile->column_count;
    writing->budget = VALUE_BUDGET / width;
    writing->one_in = DM_MAX(profile->file_records / writing->budget, frames->all.count / FRAME_BUDGET) + 1;
    hold(writing, frames->typical ? frames->typical->frame : frames->range.first);
    size_t i;
    json_t *section;
    json_array_foreach (writing->page->document, i, section) {
        hold_linked(writing, json_object_get(section, "links"));
        hold_linked(writing, json_object_get(section, "line_links"));
    }
    if (writing->one_in > 1)
        hold_spikes(writing, frames->all.count / writing->one_in / 2 + 1);
}

static bool is_notable(const struct writing *writing, uint32_t frame)
{
    return dm_map_get(&writing->notable, frame + 1ULL) ||
           (dm_frame_times_status(&writing->page->profile->frames, frame) & DM_STATUS_PERTURBED);
}

static bool is_held(const struct writing *writing, uint32_t frame)
{
    if (!dm_frame_list_has(&writing->page->profile->frames.chosen, frame))
        return false;
    if (is_notable(writing, frame))
        return true;
    /* Where frames differ greatly in size, chance may choose too much. */
    if (writing->written > 2 * writing->budget && frame != writing->frame)
        return false;
    return dm_hash(&frame, sizeof(frame), 0) % writing->one_in == 0;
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

static void end_records(struct writing *writing)
{
    if (!writing->in_part)
        return;
    fprintf(writing->page->file, "],\"count\":%" PRIu64 "}", writing->in_part);
    dm_page_end_part(writing->page->file);
    writing->in_part = 0;
}

static void write_record(struct writing *writing, const struct dm_capture_record *record)
{
    struct dm_page *page = writing->page;
    FILE *file = page->file;
    if (!writing->in_part || writing->frame != record->frame) {
        end_records(writing);
        dm_page_begin_part(file, "records", dm_words("%" PRIu32, record->frame).text);
        fputs("{\"values\":[", file);
        writing->frame = record->frame;
    }
    if (++writing->in_part > writing->budget)
        return;
    writing->written++;
    if (!page->origin)
        page->origin = record->begin;
    fprintf(file, "%s%" PRIu32 ",%u,%" PRIu32 ",%u", writing->in_part > 1 ? "," : "",
            dm_page_work_of(page, record), record->queue, record->pass, record->status);
    write_number(file, record->end ? dm_page_time(page, record->begin) : NAN);
    write_number(file, dm_record_time(page->profile, record));
    for (uint32_t i = 0; i < page->profile->column_count; i++)
        write_number(file, dm_record_value(page->profile, record, (int)i));
}

static json_t *describe_event(const struct dm_page *page, const struct dm_capture_event *event)
{
    return json_pack("{ss so so sI sI so so so}", "kind", dm_event_kind_name(event->kind), "name",
                     dm_page_text(page, event->name), "shaders", dm_page_text(page, event->shaders), "thread",
                     (json_int_t)event->thread, "calls", (json_int_t)event->calls, "bytes",
                     dm_page_number((double)event->bytes), "begin",
                     dm_page_number(dm_page_time(page, event->begin)), "end",
                     dm_page_number(dm_page_time(page, DM_MAX(event->begin, event->end))));
}

/* A part for each run of one frame's events. */
static void write_events(struct writing *writing, const struct dm_entries *entries)
{
    struct dm_page *page = writing->page;
    for (uint32_t i = 0; i < entries->count;) {
        uint32_t frame = ((const struct dm_capture_event *)dm_entry_at(entries, i))->frame;
        uint64_t limit = is_notable(writing, frame) ? 2 * EVENT_BUDGET : EVENT_BUDGET;
        json_t *events = dm_cli_need(json_array());
        for (; i < entries->count; i++) {
            const struct dm_capture_event *event = dm_entry_at(entries, i);
            if (event->frame != frame)
                break;
            if (!is_held(writing, frame))
                continue;
            page->lacks_events |= writing->events >= limit;
            if (writing->events < limit) {
                writing->events++;
                dm_page_append(events, describe_event(page, event));
            }
        }
        if (json_array_size(events))
            dm_page_write_part(page->file, "events", dm_words("%" PRIu32, frame).text, json_incref(events));
        json_decref(events);
    }
}

/* Past the budget, a frame's own status still says that it lacks work. */
static void write_gaps(struct writing *writing, const struct dm_entries *entries)
{
    const struct dm_page *page = writing->page;
    json_t *gaps = dm_cli_need(json_array());
    for (uint32_t i = 0; i < entries->count && writing->gaps < GAP_BUDGET; i++, writing->gaps++) {
        const struct dm_capture_gap *gap = dm_entry_at(entries, i);
        json_t *frame = gap->frame == DM_EVERY_FRAME ? json_null() : json_integer(gap->frame);
        dm_page_append(gaps, json_pack("{so sI so so so}", "frame", frame, "count", (json_int_t)gap->count,
                                       "reason", dm_page_text(page, gap->reason), "counters",
                                       dm_page_text(page, gap->counters), "subject",
                                       dm_page_text(page, gap->subject)));
    }
    dm_page_write_part(page->file, "gaps", "", gaps);
}

void dm_page_write_records(struct dm_page *page)
{
    struct dm_profile *profile = page->profile;
    struct writing writing = {.page = page};
    choose_frames(&writing);
    dm_reader_rewind(profile->reader);
    for (struct dm_entries entries; dm_profile_next(profile, &entries, "writing the page");) {
        for (uint32_t i = 0; entries.type == DM_BLOCK_RECORDS && i < entries.count; i++) {
            const struct dm_capture_record *record = dm_entry_at(&entries, i);
            if (is_held(&writing, record->frame))
                write_record(&writing, record);
        }
        if (entries.type == DM_BLOCK_EVENTS) {
            end_records(&writing);
            write_events(&writing, &entries);
        } else if (entries.type == DM_BLOCK_GAPS && writing.gaps < GAP_BUDGET) {
            end_records(&writing);
            write_gaps(&writing, &entries);
        }
    }
    end_records(&writing);
    dm_map_finish(&writing.notable, NULL);
}
