/* The second reading of a capture: adds up the frames that the survey chose. */
#include "cli/analysis/gap_words.h"
#include "cli/analysis/profile.h"
#include "cli/command.h"

enum {
    WORK_MEMORY = 40 << 20,
    WORK_OVERHEAD = 256, /* In the map and the allocator. */
    OPEN_FRAMES = 2048,  /* Whose records may be mixed in the file. */
    REMEMBERED = 1 << 14,
    EXAMPLE_LIMIT = 1 << 16,
};

static const char *const run_ids[] = {"vs.invocations", "mesh.invocations", "fs.invocations",
                                      "cs.invocations"};

/* What is the same for all of a frame's records. */
struct open_frame {
    uint32_t frame, records, stretch;
    bool is_known, is_chosen, is_held, is_inspected, is_typical;
    struct dm_witness *witness;
};

/* Frames mostly repeat one another, so a record is usually the same work as the last at its position. */
struct remembered {
    struct dm_work_key fields;
    struct dm_work *work;
};

struct gathering {
    struct dm_profile *profile;
    struct open_frame frames[OPEN_FRAMES];
    struct remembered positions[REMEMBERED];
    uint64_t span; /* The chosen frames in the range. */
    int run_columns[DM_COUNT_OF(run_ids)];
    struct dm_work_set inspected; /* For its examples alone. */
};

static uint32_t stretch_of(const struct dm_frame_times *frames, uint32_t frame, uint64_t span)
{
    uint64_t before = dm_frame_list_count(&frames->chosen, frames->range.first, frame) - 1;
    return (uint32_t)DM_MIN(before * DM_TREND_LENGTH / DM_MAX(span, 1), DM_TREND_LENGTH - 1);
}

static struct open_frame *open_frame(struct gathering *gathering, uint32_t frame)
{
    struct open_frame *open = &gathering->frames[frame % OPEN_FRAMES];
    if (open->is_known && open->frame == frame)
        return open;
    struct dm_profile *profile = gathering->profile;
    const struct dm_frame_times *frames = &profile->frames;
    *open = (struct open_frame){
        .frame = frame,
        .is_known = true,
        .is_chosen = dm_frame_list_has(&frames->chosen, frame),
        .is_held = dm_frame_times_hold(frames, frame),
        .is_inspected = dm_frame_times_status(frames, frame) & DM_STATUS_PERTURBED,
        .is_typical = frames->typical && frames->typical->frame == frame,
        .witness = dm_stutters_witness(&profile->stutters, frame),
    };
    if (open->is_held) {
        open->stretch = stretch_of(frames, frame, gathering->span);
        profile->trend_frames[open->stretch]++;
    }
    return open;
}

static struct dm_work *work_of(struct dm_profile *profile, struct dm_work_key key)
{
    struct dm_work *work = dm_work_set_find(&profile->work, &key);
    if (work)
        return work;
    /* Single draws go first, then labels, since those that hold a frame number make every record distinct. */
    size_t limit =
        WORK_MEMORY / (sizeof(*work) + profile->column_count * sizeof(work->sums[0]) + WORK_OVERHEAD);
    if (profile->work.all.count >= limit * 2 / 3 && (key.count || key.geometry)) {
        profile->is_crowded = true;
        return work_of(profile, dm_work_family(&key));
    }
    if (profile->work.all.count >= limit * 5 / 6) {
        profile->is_crowded = true;
        key.label = 0;
    }
    if (profile->work.all.count >= limit && !dm_work_set_find(&profile->work, &key))
        key = (struct dm_work_key){.kind = DM_KIND_REST};
    return dm_work_set_get(&profile->work, &key);
}

static double count_runs(const struct gathering *gathering, const struct dm_capture_record *record)
{
    double runs = 0;
    for (size_t i = 0; i < DM_COUNT_OF(run_ids); i++)
        runs += fmax(0, dm_record_value(gathering->profile, record, gathering->run_columns[i]));
    return runs;
}

static struct dm_work *find_work(struct gathering *gathering, const struct dm_capture_record *record)
{
    struct dm_profile *profile = gathering->profile;
    struct remembered *last = &gathering->positions[profile->position % REMEMBERED];
    const struct dm_work_key *was = &last->fields;
    if (last->work && was->geometry == record->geometry && was->label == record->label &&
        was->count == record->count && was->instances == record->instances &&
        was->shaders == record->shaders && was->name == record->name && was->pipeline == record->pipeline &&
        was->pass == record->pass && was->pass_name == record->pass_name && was->kind == record->kind)
        return last->work;
    last->fields = (struct dm_work_key){.kind = record->kind,
                                        .name = record->name,
                                        .label = record->label,
                                        .pipeline = record->pipeline,
                                        .shaders = record->shaders,
                                        .pass_name = record->pass_name,
                                        .pass = record->pass,
                                        .count = record->count,
                                        .instances = record->instances,
                                        .geometry = record->geometry};
    return last->work = work_of(profile, dm_work_key_of(profile, record));
}

/* For the few frames that are wanted for more than their sums. */
static void note_record(struct gathering *gathering, const struct open_frame *frame,
                        const struct dm_capture_record *record, struct dm_place place)
{
    struct dm_profile *profile = gathering->profile;
    struct dm_work_key key = dm_work_key_of(profile, record);
    if (frame->witness)
        dm_stutters_add_work(&profile->stutters, frame->witness, &key, place, dm_record_time(profile, record),
                             count_runs(gathering, record));
    if (frame->is_inspected && gathering->inspected.all.count < EXAMPLE_LIMIT &&
        !dm_work_set_find(&gathering->inspected, &key))
        dm_work_set_get(&gathering->inspected, &key)->example = place;
    if (!frame->is_held && profile->options.visit_other_record)
        profile->options.visit_other_record(profile->options.context, record,
                                            dm_work_set_find(&profile->work, &key));
}

static void add_record(struct gathering *gathering, const struct dm_capture_record *record)
{
    struct dm_profile *profile = gathering->profile;
    const struct dm_profile_options *options = &profile->options;
    struct open_frame *frame = open_frame(gathering, record->frame);
    struct dm_place place = {record->frame, frame->records++};
    if (!frame->is_chosen)
        return;
    profile->position = place.position;
    if (frame->is_inspected || frame->witness || (!frame->is_held && options->visit_other_record))
        note_record(gathering, frame, record, place);
    if (!frame->is_held)
        return;

    struct dm_work *work = find_work(gathering, record);
    if (!work->records || (frame->is_typical && work->example.frame != record->frame))
        work->example = place;
    work->trend[frame->stretch] += (float)dm_record_time(profile, record);
    dm_profile_add(profile, work, record);
    profile->flagged += record->status != 0;
    if (options->visit_record)
        options->visit_record(options->context, record, work);
}

static void add_event(struct dm_profile *profile, const struct dm_capture_event *event)
{
    const struct dm_frame_times *frames = &profile->frames;
    dm_stutters_add_event(&profile->stutters, event, dm_profile_first_use(profile, event->shaders));
    /* A compile is the program's whether or not its frame was measured well. */
    if (event->kind == DM_EVENT_COMPILE ? !dm_frame_times_span(frames, event->frame)
                                        : !dm_frame_times_hold(frames, event->frame))
        return;
    int at = dm_frame_times_find(frames, event->frame);
    uint32_t thread = at < 0 ? 0 : frames->kept.items[at].thread;
    bool is_background = thread && thread != event->thread;
    /* Where submits are the frames, no start-up is left out, but what precedes the first is no late compile.
     */
    if (profile->gives_totals && !event->frame)
        dm_event_sum_add(&profile->events.kinds[dm_event_kind_of(event)], event, is_background);
    else
        dm_events_add(&profile->events, event, is_background);
}

static void add_entries(struct gathering *gathering, const struct dm_entries *entries)
{
    struct dm_profile *profile = gathering->profile;
    if (entries->type != DM_BLOCK_RECORDS && profile->options.visit_entries)
        profile->options.visit_entries(profile->options.context, entries);
    for (uint32_t i = 0; i < entries->count; i++) {
        const void *entry = dm_entry_at(entries, i);
        if (entries->type == DM_BLOCK_RECORDS)
            add_record(gathering, entry);
        else if (entries->type == DM_BLOCK_EVENTS)
            add_event(profile, entry);
        else if (entries->type == DM_BLOCK_SENSORS &&
                 dm_frame_times_hold(&profile->frames, ((const struct dm_capture_sensor *)entry)->frame))
            dm_sensors_add(&profile->sensors, entry);
    }
}

void dm_profile_gather(struct dm_profile *profile)
{
    struct gathering *gathering = dm_cli_need(calloc(1, sizeof(*gathering)));
    gathering->profile = profile;
    for (size_t i = 0; i < DM_COUNT_OF(run_ids); i++)
        gathering->run_columns[i] = dm_profile_column(profile, run_ids[i]);
    gathering->span =
        dm_frame_list_count(&profile->frames.chosen, profile->frames.range.first, profile->frames.range.last);
    dm_reader_rewind(profile->reader);
    dm_reader_choose_frames(profile->reader, &profile->frames.chosen);
    for (struct dm_entries entries; dm_profile_next(profile, &entries, "adding up");)
        add_entries(gathering, &entries);
    /* The survey does not decode every value. */
    if (!profile->ending && dm_reader_is_damaged(profile->reader)) {
        dm_reader_warn(profile->reader);
        profile->ending = dm_ending_words(profile->reader);
    }
    DM_EACH (each, &profile->work.all) {
        struct dm_work *work = *each;
        const struct dm_work *inspected = dm_work_set_find(&gathering->inspected, &work->key);
        if (inspected)
            work->example = inspected->example;
        work->time_squares += work->frame_time * work->frame_time;
        dm_work_add(profile->total, work, profile->column_count);
    }
    dm_work_set_finish(&gathering->inspected);
    free(gathering);
    dm_events_sort(&profile->events);
    dm_stutters_explain(&profile->stutters);
    if (profile->is_crowded)
        dm_cli_warn("%s has too many distinct draws, labels or names, so later ones are merged. Totals are "
                    "whole; --frames narrows the capture",
                    profile->path);
}
