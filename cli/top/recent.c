#include "cli/top/recent.h"

#include "base/thread.h"

#define WINDOW_TIME (500 * DM_MILLISECOND)

void dm_recent_init(struct dm_recent *recent, struct dm_reader *reader)
{
    dm_profile_init(&recent->profile, reader);
    recent->pending = recent->filling.work = recent->filled.work = recent->profile.work;
}

static void merge(struct dm_work_set *set, const struct dm_work *work, uint32_t frame)
{
    struct dm_work_key key = work->key;
    key.frame = frame;
    dm_work_add(dm_work_set_get(set, &key), work, set->column_count);
}

static void add_record(struct dm_recent *recent, const struct dm_capture_record *record)
{
    struct dm_work_key key = {.name = record->name,
                              .label = record->label,
                              .pass_name = record->pass_name,
                              .pipeline = record->pipeline ? record->pipeline : record->shaders,
                              .frame = record->frame};
    dm_profile_add(&recent->profile, dm_work_set_get(&recent->pending, &key), record);
}

static void extend(struct dm_top_window *window, const struct dm_top_window *later)
{
    window->first = window->frames ? window->first : later->first;
    window->frames += later->frames;
    window->last = later->last;
    window->time += later->time;
    window->gpu_time += later->gpu_time;
    window->slowest = DM_MAX(window->slowest, later->slowest);
}

/* Records of later frames may have arrived already, from another queue. */
static void add_frame(struct dm_recent *recent, const struct dm_capture_frame *frame)
{
    struct dm_top_window *window = &recent->filling;
    struct dm_work_set later = recent->profile.work;
    DM_EACH (work, &recent->pending.all) {
        bool is_later = (*work)->key.frame > frame->frame;
        merge(is_later ? &later : &window->work, *work, is_later ? (*work)->key.frame : 0);
    }
    bool has_records = later.all.count < recent->pending.all.count;
    dm_work_set_finish(&recent->pending);
    recent->pending = later;
    uint64_t time = frame->end - frame->begin;
    if (has_records)
        extend(window,
               &(struct dm_top_window){{0}, 1, frame->frame, frame->frame, time, frame->gpu_time, time});
    if (window->time >= WINDOW_TIME) {
        dm_work_set_finish(&recent->filled.work);
        recent->filled = *window;
        *window = (struct dm_top_window){.work = recent->profile.work};
    }
}

bool dm_recent_read(struct dm_recent *recent)
{
    struct dm_entries entries;
    if (!dm_reader_next(recent->profile.reader, &entries))
        return false;
    for (uint32_t i = 0; i < entries.count; i++) {
        if (entries.type == DM_BLOCK_RECORDS)
            add_record(recent, dm_entry_at(&entries, i));
        else if (entries.type == DM_BLOCK_FRAMES)
            add_frame(recent, dm_entry_at(&entries, i));
    }
    return true;
}

void dm_recent_settle(struct dm_recent *recent)
{
    struct dm_top_window *shown = &recent->filled, *rest = &recent->filling;
    if (!shown->frames || !rest->frames)
        return;
    DM_EACH (work, &rest->work.all)
        merge(&shown->work, *work, 0);
    extend(shown, rest);
    dm_work_set_finish(&rest->work);
    *rest = (struct dm_top_window){.work = recent->profile.work};
}

struct dm_top_window *dm_recent_window(struct dm_recent *recent)
{
    struct dm_top_window *window = recent->filled.frames ? &recent->filled : &recent->filling;
    recent->profile.frames.count = window->frames;
    return window;
}

void dm_recent_finish(struct dm_recent *recent)
{
    dm_work_set_finish(&recent->pending);
    dm_work_set_finish(&recent->filling.work);
    dm_work_set_finish(&recent->filled.work);
    dm_profile_finish(&recent->profile);
}
