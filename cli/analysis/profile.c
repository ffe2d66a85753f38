#include "cli/analysis/profile.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/progress.h"

enum {
    WORK_MEMORY = 40 << 20,
    WORK_OVERHEAD = 256, /* In the map and the allocator. */
    FEWEST_FRAMES_WITH_START_UP = 3,
    SHORT_HASH = 8,
    PROGRESS_STEP = 4096,
};

static void find_parts(const struct dm_profile *profile, struct dm_column *column)
{
    /* Names that start with a dot follow the column's own stage. */
    static const char *const quotients[][3] = {
        {"vs.reuse", "ia.vertices", "vs.invocations"},
        {"fs.per_primitive", "fs.invocations", "clip.primitives_out"},
        {".alu_per_invocation", ".alu_ops", ".counted_invocations"},
        {".texture_per_invocation", ".texture_ops", ".counted_invocations"},
        {".alu_texture_ratio", ".alu_ops", ".texture_ops"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(quotients); i++) {
        int stage = quotients[i][0][0] == '.' ? (int)strcspn(column->id, ".") : 0;
        if (strcmp(column->id + stage, quotients[i][0]) != 0)
            continue;
        column->numerator =
            dm_profile_column(profile, dm_words("%.*s%s", stage, column->id, quotients[i][1]).text);
        column->denominator =
            dm_profile_column(profile, dm_words("%.*s%s", stage, column->id, quotients[i][2]).text);
        if (column->numerator >= 0 && column->denominator >= 0)
            column->combination = DM_COMBINE_QUOTIENT;
    }
}

static enum dm_combination combination_of(enum dm_unit unit)
{
    switch (unit) {
    case DM_UNIT_COUNT:
    case DM_UNIT_NANOSECONDS:
    case DM_UNIT_BYTES:
    case DM_UNIT_CYCLES:
    case DM_UNIT_JOULES:
        return DM_COMBINE_SUM;
    case DM_UNIT_BITMASK:
        return DM_COMBINE_NOT;
    default:
        return DM_COMBINE_MEAN;
    }
}

void dm_profile_init(struct dm_profile *profile, struct dm_reader *reader)
{
    profile->reader = reader;
    const struct dm_capture_column *stored = dm_reader_columns(profile->reader, &profile->column_count);
    profile->columns = dm_cli_need(calloc(profile->column_count + 1, sizeof(*profile->columns)));
    for (uint32_t i = 0; i < profile->column_count; i++) {
        struct dm_column *column = &profile->columns[i];
        *column = (struct dm_column){
            .id = dm_profile_text(profile, stored[i].id),
            .unit = stored[i].unit,
            .combination = combination_of(stored[i].unit),
            .is_real = stored[i].type == DM_TYPE_FLOAT64,
            .is_timed = (stored[i].flags & DM_COUNTER_TIMED) || stored[i].unit == DM_UNIT_NANOSECONDS,
            .pass = stored[i].pass,
        };
        if (column->combination == DM_COMBINE_MEAN)
            find_parts(profile, column);
    }
    profile->time_column = dm_profile_column(profile, "gpu.time");
    profile->work.column_count = profile->column_count;
    profile->total = dm_work_create(profile->column_count);
}

static bool next_block(struct dm_profile *profile, struct dm_entries *entries, const char *activity)
{
    if (!dm_reader_next(profile->reader, entries)) {
        dm_progress_clear();
        return false;
    }
    /* Asking for the progress is a system call, and a block may hold a single entry. */
    profile->unshown += entries->count;
    if (profile->unshown >= PROGRESS_STEP) {
        profile->unshown = 0;
        dm_progress_show(activity, dm_reader_progress(profile->reader));
    }
    return true;
}

/* Returns the span of frames that have records. */
static struct dm_frame_range survey(struct dm_profile *profile)
{
    struct dm_frame_range span = {.first = UINT32_MAX};
    for (struct dm_entries entries; next_block(profile, &entries, "finding frames");) {
        for (uint32_t i = 0; i < entries.count; i++) {
            const void *entry = dm_entry_at(&entries, i);
            if (entries.type == DM_BLOCK_FRAMES) {
                dm_frame_times_add(&profile->frames, entry);
            } else if (entries.type == DM_BLOCK_RECORDS) {
                uint32_t frame = ((const struct dm_capture_record *)entry)->frame;
                if (!dm_frame_times_hold(&profile->frames, frame))
                    continue;
                span.first = DM_MIN(span.first, frame);
                span.last = DM_MAX(span.last, frame);
                profile->file_records++;
            } else if (entries.type == DM_BLOCK_HOT_SPOTS && profile->options.visit_hot_spot) {
                profile->options.visit_hot_spot(profile->options.context, entry);
            }
        }
    }
    dm_frame_times_sort(&profile->frames);
    return span;
}

static bool has_submits_for_frames(const struct dm_profile *profile)
{
    return !strcmp(dm_reader_fact(profile->reader, "frames_from"), "submit");
}

static void leave_out_start_up(struct dm_profile *profile, uint32_t last_with_records)
{
    struct dm_frame_times *frames = &profile->frames;
    /* Submits are not repeats of one another, so the first may be the very work to be measured. */
    if (frames->chosen.count || frames->kept.count < FEWEST_FRAMES_WITH_START_UP ||
        frames->kept.items[0].frame != 0 || has_submits_for_frames(profile))
        return;
    uint32_t slow = profile->options.is_repeatable ? 0 : dm_frame_times_count_slow_start(frames);
    uint32_t count = DM_MAX(slow, 1);
    if (frames->kept.items[count - 1].frame < last_with_records)
        dm_frame_times_drop_start_up(frames, count);
}

bool dm_profile_open(struct dm_profile *profile, const char *path, const struct dm_profile_options *options,
                     struct dm_error *error)
{
    *profile =
        (struct dm_profile){.path = path, .options = *options, .frames = {options->frames, {0, UINT32_MAX}}};
    struct dm_reader *reader = dm_reader_open(path, error);
    if (!reader)
        return false;
    dm_profile_init(profile, reader);
    struct dm_frame_range span = survey(profile);
    dm_reader_warn(profile->reader);
    profile->gives_totals = !options->is_repeatable && has_submits_for_frames(profile);

    struct dm_frame_times *frames = &profile->frames;
    if (!profile->file_records && !frames->count)
        return DM_FAIL(error, "%s holds no GPU work%s", path, frames->chosen.count ? " in those frames" : "");
    if (frames->count && (!profile->file_records || span.first <= frames->last_whole)) {
        /* Records after the last whole frame would make every per-frame value too high. */
        frames->range.first = DM_MIN(span.first, frames->kept.items[0].frame);
        frames->range.last = frames->last_whole;
        leave_out_start_up(profile, span.last);
    } else {
        frames->range = span;
        frames->kept.count = 0;
        frames->count = dm_frame_list_count(&frames->chosen, span.first, span.last);
    }
    return true;
}

struct dm_work_key dm_work_key_of(const struct dm_profile *profile, const struct dm_capture_record *record)
{
    struct dm_work_key key = {
        .kind = record->kind, .name = record->name, .label = record->label, .shaders = record->shaders};
    if (profile->options.is_repeatable)
        return key;
    key.pipeline = record->pipeline;
    key.pass_name = record->pass_name;
    /* A pass without a name goes by its size, which many share. */
    if (!record->pass_name || isdigit((unsigned char)*dm_profile_text(profile, record->pass_name)))
        key.pass = record->pass;
    return key;
}

static struct dm_work *work_of(struct dm_profile *profile, const struct dm_capture_record *record)
{
    struct dm_work_key key = dm_work_key_of(profile, record);
    struct dm_work *work = dm_work_set_find(&profile->work, &key);
    if (work)
        return work;
    /* Labels that hold a frame number make every record distinct, so they are the first to go. */
    size_t limit =
        WORK_MEMORY / (sizeof(*work) + profile->column_count * sizeof(work->sums[0]) + WORK_OVERHEAD);
    if (profile->work.all.count >= limit * 3 / 4) {
        profile->is_crowded = true;
        key.label = 0;
    }
    if (profile->work.all.count >= limit && !dm_work_set_find(&profile->work, &key))
        key = (struct dm_work_key){.kind = DM_KIND_REST};
    return dm_work_set_get(&profile->work, &key);
}

void dm_profile_add(const struct dm_profile *profile, struct dm_work *work,
                    const struct dm_capture_record *record)
{
    double time = dm_record_time(profile, record);
    if (work->frame != record->frame) {
        work->time_squares += work->frame_time * work->frame_time;
        work->frame_time = 0;
        work->frame = record->frame;
    }
    work->frame_time += time;
    work->time += time;
    work->longest = DM_MAX(work->longest, time);
    work->records++;
    work->status |= record->status;
    for (uint32_t i = 0; i < profile->column_count; i++)
        dm_sum_add(&work->sums[i], &profile->columns[i], dm_record_value(profile, record, (int)i), time);
}

static void add_record(struct dm_profile *profile, const struct dm_capture_record *record)
{
    struct dm_work *work = work_of(profile, record);
    dm_profile_add(profile, work, record);
    profile->flagged += record->status != 0;
    if (profile->options.visit_record)
        profile->options.visit_record(profile->options.context, record, work);
}

void dm_profile_gather(struct dm_profile *profile)
{
    dm_reader_rewind(profile->reader);
    for (struct dm_entries entries; next_block(profile, &entries, "adding up");) {
        for (uint32_t i = 0; entries.type == DM_BLOCK_RECORDS && i < entries.count; i++) {
            const struct dm_capture_record *record = dm_entry_at(&entries, i);
            if (dm_frame_times_hold(&profile->frames, record->frame))
                add_record(profile, record);
        }
    }
    DM_EACH (each, &profile->work.all) {
        struct dm_work *work = *each;
        work->time_squares += work->frame_time * work->frame_time;
        dm_work_add(profile->total, work, profile->column_count);
    }
    if (profile->is_crowded)
        dm_cli_warn("%s has too many distinct labels or names, so later ones are merged. Totals are whole; "
                    "--frames narrows the capture",
                    profile->path);
}

void dm_profile_finish(struct dm_profile *profile)
{
    dm_work_set_finish(&profile->work);
    free(profile->total);
    free(profile->frames.kept.items);
    free(profile->columns);
    if (profile->reader)
        dm_reader_close(profile->reader);
}

static double sum_per_frame(const struct dm_profile *profile, const struct dm_work *work, int column)
{
    /* Records of other counter passes are taken to be like those that were measured. */
    const struct dm_sum *sum = &work->sums[column];
    if (!work->records)
        return 0;
    return sum->weight > 0 ? dm_per_frame(profile, sum->sum * ((double)work->records / sum->weight)) : NAN;
}

double dm_work_value(const struct dm_profile *profile, const struct dm_work *work, int column)
{
    if (column < 0)
        return NAN;
    const struct dm_column *about = &profile->columns[column];
    if (about->combination == DM_COMBINE_SUM)
        return sum_per_frame(profile, work, column);
    if (about->combination == DM_COMBINE_NOT || work->sums[column].weight <= 0)
        return NAN;
    if (about->combination == DM_COMBINE_MEAN)
        return work->sums[column].sum / work->sums[column].weight;
    double denominator = sum_per_frame(profile, work, about->denominator);
    return denominator > 0 ? sum_per_frame(profile, work, about->numerator) / denominator : NAN;
}

static void print_short_hashes(FILE *stream, const char *shaders)
{
    while (*shaders) {
        size_t length = strcspn(shaders, " "), shown = strcspn(shaders, "=") + 1 + SHORT_HASH;
        fwrite(shaders, 1, DM_MIN(length, shown), stream);
        shaders += length;
        if (*shaders)
            fputc(*shaders++, stream);
    }
}

char *dm_work_describe(const struct dm_profile *profile, const struct dm_work_key *key)
{
    char *text;
    size_t size;
    FILE *stream = dm_cli_need(open_memstream(&text, &size));
    /* A label's or a pass's record bears the name that it has in another field too. */
    bool has_name = key->name && !(key->kind == DM_RECORD_LABEL && key->label) &&
                    !(key->kind == DM_RECORD_PASS && key->name == key->pass_name);
    if (key->label)
        fputs(dm_profile_text(profile, key->label), stream);
    if (has_name)
        fprintf(stream, "%s%s", ftell(stream) ? ": " : "", dm_profile_text(profile, key->name));
    if (key->pipeline)
        fprintf(stream, "%s\"%s\"", ftell(stream) ? " " : "", dm_profile_text(profile, key->pipeline));
    if (key->shaders) {
        fputs(ftell(stream) ? " " : "", stream);
        print_short_hashes(stream, dm_profile_text(profile, key->shaders));
    }
    if (key->pass || key->pass_name)
        fputs(ftell(stream) ? " in " : "", stream);
    if (key->pass)
        fprintf(stream, "pass %" PRIu32 "%s", key->pass, key->pass_name ? ", " : "");
    fputs(dm_profile_text(profile, key->pass_name), stream);
    if (!ftell(stream))
        fputs(key->kind == DM_KIND_REST ? "(everything else)" : "(unnamed)", stream);
    dm_cli_need_memory(!fclose(stream));
    return text;
}

struct dm_words dm_profile_describe_frames(const struct dm_profile *profile)
{
    const struct dm_frame_times *frames = &profile->frames;
    if (frames->count == 1)
        return dm_words("1 frame (%" PRIu32 ")", frames->range.last);
    return dm_words("%" PRIu64 " frames (%" PRIu32 "-%" PRIu32 ")", frames->count, frames->range.first,
                    frames->range.last);
}
