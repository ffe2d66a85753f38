/* The first reading of a capture: learns its draws and phases, and chooses the frames to look at. */
#include <string.h>

#include "cli/analysis/gap_words.h"
#include "cli/analysis/profile.h"
#include "cli/command.h"
#include "cli/text.h"

enum {
    FEWEST_FRAMES_WITH_START_UP = 3,
    OPEN_FRAMES = 2048, /* Whose records may come before any of them has ended. */
    FIRST_USE_LIMIT = 1 << 17,
    LOOK_BACK = 1000, /* Frames before the chosen ones that are decoded, to know which shaders had run. */
};

struct survey {
    struct dm_profile *profile;
    struct dm_frame_range span; /* Of the chosen frames that have records. */
    int draws_column, dispatches_column;
    uint32_t latest_shaders;
    uint32_t first_decoded;
    struct open_frame {
        uint32_t frame;
        bool is_known, is_chosen;
        struct dm_content content;
    } frames[OPEN_FRAMES];
};

/* How many draws and dispatches the record stands for. */
static double draws_in(const struct survey *survey, const struct dm_capture_record *record)
{
    if (record->kind < DM_RECORD_OTHER)
        return record->kind != DM_RECORD_TRANSFER;
    double draws = dm_record_value(survey->profile, record, survey->draws_column);
    if (isnan(draws))
        return record->kind != DM_RECORD_OTHER;
    return draws + fmax(0, dm_record_value(survey->profile, record, survey->dispatches_column));
}

static void add_event(struct survey *survey, const struct dm_capture_event *event)
{
    struct dm_map *compiled = &survey->profile->late_compiles;
    if (survey->first_decoded && event->frame >= survey->first_decoded && event->kind == DM_EVENT_COMPILE &&
        event->shaders && !dm_map_get(compiled, event->shaders) && compiled->count < FIRST_USE_LIMIT)
        dm_cli_need_memory(dm_map_insert(compiled, event->shaders, true));
}

static void add_record(struct survey *survey, const struct dm_capture_record *record)
{
    struct dm_profile *profile = survey->profile;
    struct open_frame *open = &survey->frames[record->frame % OPEN_FRAMES];
    if (!open->is_known || open->frame != record->frame) {
        *open = (struct open_frame){.frame = record->frame,
                                    .is_known = true,
                                    .is_chosen = dm_frame_list_has(&profile->frames.chosen, record->frame)};
        profile->first_frame = DM_MIN(profile->first_frame, record->frame);
        profile->last_frame = DM_MAX(profile->last_frame, record->frame);
    }
    if (record->shaders && record->shaders != survey->latest_shaders) {
        survey->latest_shaders = record->shaders;
        if (!dm_map_get(&profile->first_uses, record->shaders) && profile->first_uses.count < FIRST_USE_LIMIT)
            dm_cli_need_memory(
                dm_map_insert(&profile->first_uses, record->shaders, (uintptr_t)record->frame + 1));
    }
    if (!open->is_chosen)
        return;
    survey->span.first = DM_MIN(survey->span.first, record->frame);
    survey->span.last = DM_MAX(survey->span.last, record->frame);
    profile->file_records++;
    dm_content_add(&open->content, record, draws_in(survey, record));
    if (profile->options.tells_draws_apart && dm_record_has_arguments(record)) {
        struct dm_work_key family = dm_work_family_of(profile, record);
        dm_draws_learn(&profile->draws, &family, record);
    }
}

static void add_frame(struct survey *survey, const struct dm_capture_frame *frame)
{
    struct dm_profile *profile = survey->profile;
    profile->last_frame = DM_MAX(profile->last_frame, frame->frame);
    profile->events.are_recorded |= frame->thread != 0;
    profile->skipped_early_frames |= frame->frame < survey->first_decoded;
    if (!dm_frame_list_has(&profile->frames.chosen, frame->frame))
        return;
    dm_frame_times_add(&profile->frames, frame);
    const struct open_frame *open = &survey->frames[frame->frame % OPEN_FRAMES];
    /* A frame that lacks work would look like another phase. */
    if (!(frame->status & DM_STATUS_PARTIAL))
        dm_phases_add(&profile->phases, frame,
                      open->frame == frame->frame ? &open->content : &(struct dm_content){0});
}

static void add_gap(struct dm_profile *profile, const struct dm_capture_gap *gap)
{
    if (gap->frame != DM_EVERY_FRAME && !dm_frame_list_has(&profile->frames.chosen, gap->frame))
        return;
    dm_gaps_add(&profile->gaps, gap);
    if (gap->frame != DM_EVERY_FRAME && !gap->counters)
        dm_frame_times_mark(&profile->frames, gap->frame, DM_STATUS_PARTIAL);
}

static void skip_far_frames(struct survey *survey)
{
    const struct dm_frame_list *chosen = &survey->profile->frames.chosen;
    if (!chosen->count)
        return;
    uint32_t first = UINT32_MAX, last = 0;
    for (uint32_t i = 0; i < chosen->count; i++) {
        first = DM_MIN(first, chosen->ranges[i].first);
        last = DM_MAX(last, chosen->ranges[i].last);
    }
    survey->first_decoded = first - DM_MIN(first, LOOK_BACK);
    dm_reader_choose_frames(survey->profile->reader,
                            &(struct dm_frame_list){1, {{survey->first_decoded, last}}});
}

/* Returns the span of the chosen frames that have records. */
static struct dm_frame_range read_all(struct dm_profile *profile)
{
    struct survey *survey = dm_cli_need(calloc(1, sizeof(*survey)));
    survey->profile = profile;
    survey->span.first = profile->first_frame = UINT32_MAX;
    bool is_per_draw = !strcmp(dm_reader_fact(profile->reader, "per"), "draw");
    survey->draws_column = is_per_draw ? -1 : dm_profile_column(profile, "cmd.draws");
    survey->dispatches_column = dm_profile_column(profile, "cmd.dispatches");
    if (is_per_draw)
        dm_reader_skip_values(profile->reader);
    skip_far_frames(survey);
    for (struct dm_entries entries; dm_profile_next(profile, &entries, "finding frames");) {
        profile->events.are_recorded |= entries.type == DM_BLOCK_EVENTS;
        for (uint32_t i = 0; i < entries.count; i++) {
            const void *entry = dm_entry_at(&entries, i);
            if (entries.type == DM_BLOCK_RECORDS)
                add_record(survey, entry);
            else if (entries.type == DM_BLOCK_FRAMES)
                add_frame(survey, entry);
            else if (entries.type == DM_BLOCK_EVENTS)
                add_event(survey, entry);
            else if (entries.type == DM_BLOCK_GAPS)
                add_gap(profile, entry);
            else if (entries.type == DM_BLOCK_HOT_SPOTS && profile->options.visit_hot_spot)
                profile->options.visit_hot_spot(profile->options.context, entry);
        }
    }
    struct dm_frame_range span = survey->span;
    free(survey);
    dm_frame_times_sort(&profile->frames);
    return span;
}

static bool has_submits_for_frames(const struct dm_profile *profile)
{
    return !strcmp(dm_reader_fact(profile->reader, "frames_from"), "submit");
}

/* Returns whether earlier phases were left out. */
static bool choose_phase(struct dm_profile *profile)
{
    struct dm_frame_times *frames = &profile->frames;
    const struct dm_phases *phases = &profile->phases;
    if (!profile->options.chooses_phase || frames->chosen.count || phases->all.count < 2)
        return false;
    const struct dm_phase *main = &phases->all.items[phases->main];
    if (phases->main)
        frames->range.first = main->first;
    if (phases->main + 1 < phases->all.count)
        frames->range.last = main->last;
    dm_frame_times_narrow(frames);
    return phases->main;
}

static void leave_out_start_up(struct dm_profile *profile, uint32_t last_with_records, bool follows_a_phase)
{
    struct dm_frame_times *frames = &profile->frames;
    /* Submits are not repeats of one another, so the first may be the very work to be measured. */
    if (frames->chosen.count || frames->kept.count < FEWEST_FRAMES_WITH_START_UP ||
        (frames->kept.items[0].frame != 0 && !follows_a_phase) || has_submits_for_frames(profile))
        return;
    uint32_t slow = profile->options.is_repeatable ? 0 : dm_frame_times_count_slow_start(frames);
    uint32_t count = DM_MAX(slow, !follows_a_phase);
    if (count && frames->kept.items[count - 1].frame < last_with_records)
        dm_frame_times_drop_start_up(frames, count);
}

bool dm_profile_open(struct dm_profile *profile, const char *path, const struct dm_profile_options *options,
                     struct dm_error *error)
{
    *profile = (struct dm_profile){
        .path = path, .options = *options, .frames = {.chosen = options->frames, .range = {0, UINT32_MAX}}};
    struct dm_reader *reader = dm_reader_open(path, error);
    if (!reader)
        return false;
    dm_profile_init(profile, reader);
    struct dm_frame_range span = read_all(profile);
    dm_reader_warn(profile->reader);
    profile->ending = dm_ending_words(reader);
    profile->gives_totals = !options->is_repeatable && has_submits_for_frames(profile);
    if (!has_submits_for_frames(profile))
        dm_phases_settle(&profile->phases);
    else
        profile->phases.all.count = 0;

    struct dm_frame_times *frames = &profile->frames;
    if (!profile->file_records && !frames->count) {
        const char *reason =
            profile->gaps.all.count ? dm_profile_text(profile, profile->gaps.all.items[0].reason) : "";
        char shown[DM_TEXT_SIZE];
        return DM_FAIL(error, "%s holds no GPU work%s%s%s", path,
                       frames->chosen.count ? " in those frames" : "", *reason ? ": " : "",
                       dm_text_terminal(shown, reason));
    }
    if (frames->count && (!profile->file_records || span.first <= frames->last_whole)) {
        /* Records after the last whole frame would make every per-frame value too high. */
        frames->range.first = DM_MIN(span.first, frames->kept.items[0].frame);
        frames->range.last = frames->last_whole;
        leave_out_start_up(profile, span.last, choose_phase(profile));
    } else {
        frames->range = span;
        frames->kept.count = 0;
        frames->count = dm_frame_list_count(&frames->chosen, span.first, span.last);
    }
    dm_frame_times_settle(frames, !profile->gives_totals);
    dm_gaps_narrow(&profile->gaps, frames->range.first, frames->range.last);
    if (options->finds_stutters && frames->typical)
        dm_stutters_find(&profile->stutters, frames);
    return true;
}
