#include "cli/analysis/phases.h"

#include <string.h>

#include "cli/analysis/frame_times.h"
#include "cli/analysis/work.h"
#include "cli/command.h"

enum {
    SHORTEST = 5, /* Frames. Fewer unlike ones only interrupt a phase. */
    DRAW_FACTOR = 3,
    DRAW_SLACK = 4, /* So that one draw is like five. */
    SLOW_FACTOR = 2,
    PHASE_LIMIT = 1 << 12,
};

void dm_content_add(struct dm_content *content, const struct dm_capture_record *record, double draws)
{
    content->transfers += record->kind == DM_RECORD_TRANSFER;
    if (draws <= 0)
        return;
    content->draws += draws;
    uint64_t bit =
        (dm_mix(record->pass_name * !record->shaders, record->shaders) >> 32) % (64 * DM_CONTENT_WORDS);
    content->distinct += !(content->pipelines[bit / 64] >> bit % 64 & 1);
    content->pipelines[bit / 64] |= UINT64_C(1) << bit % 64;
}

static int count_common(const struct dm_content *a, const struct dm_content *b)
{
    int count = 0;
    for (int i = 0; i < DM_CONTENT_WORDS; i++) {
        uint64_t common = a->pipelines[i] & b->pipelines[i];
        count += common ? __builtin_popcountll(common) : 0;
    }
    return count;
}

static bool are_alike(const struct dm_content *a, const struct dm_content *b)
{
    int common = count_common(a, b), either = a->distinct + b->distinct - common;
    return 2 * common >= either &&
           DM_MAX(a->draws, b->draws) + DRAW_SLACK <= DRAW_FACTOR * (DM_MIN(a->draws, b->draws) + DRAW_SLACK);
}

/* Empties `later`. */
static void absorb(struct dm_phase *phase, struct dm_phase *later)
{
    if (!later->frames)
        return;
    phase->first = phase->frames ? phase->first : later->first;
    phase->last = later->last;
    phase->frames += later->frames;
    phase->time += later->time;
    phase->draws += later->draws;
    phase->transfers += later->transfers;
    phase->weight += later->weight;
    *later = (struct dm_phase){0};
}

static void begin_phase(struct dm_phases *phases, struct dm_phase *frames, bool is_steady)
{
    if (!frames->frames)
        return;
    if (phases->all.count < PHASE_LIMIT)
        dm_cli_need_memory(DM_PUSH(&phases->all, (struct dm_phase){.is_steady = is_steady}));
    absorb(&phases->all.items[phases->all.count - 1], frames);
}

void dm_phases_add(struct dm_phases *phases, const struct dm_capture_frame *frame,
                   const struct dm_content *content)
{
    struct dm_phase one = {.first = frame->frame,
                           .last = frame->frame,
                           .frames = 1,
                           .time = dm_frame_duration(frame),
                           .draws = content->draws,
                           .transfers = content->transfers,
                           .weight = content->draws * content->distinct};
    if (phases->all.count && are_alike(&phases->latest, content)) {
        struct dm_phase *phase = &phases->all.items[phases->all.count - 1];
        absorb(phase, &phases->unsettled);
        absorb(phase, &phases->run);
        absorb(phase, &one);
        phases->latest = *content;
        return;
    }
    if (!are_alike(&phases->latest_of_run, content))
        absorb(&phases->unsettled, &phases->run);
    absorb(&phases->run, &one);
    phases->latest_of_run = *content;
    if (phases->run.frames == SHORTEST) {
        begin_phase(phases, &phases->unsettled, false);
        begin_phase(phases, &phases->run, true);
        phases->latest = *content;
    }
}

static const char *guess_name(const struct dm_phase *phase, const struct dm_phase *main)
{
    if (phase == main)
        return "play";
    double draws = phase->draws / phase->frames;
    if (DRAW_FACTOR * draws >= main->draws / main->frames && phase->frames >= SHORTEST)
        return "play";
    bool is_slow = phase->time / phase->frames > SLOW_FACTOR * main->time / main->frames;
    return !phase->is_steady || is_slow || phase->transfers >= phase->draws ? "loading" : "menu";
}

/* Frames that take turns, such as two kinds of them, never settle and may be the program's play all the same.
 */
static double rank(const struct dm_phase *phase)
{
    return phase->frames >= SHORTEST ? phase->weight : -1;
}

/* Loading goes through many stages, which nobody wants to see one by one. */
static void join_loading(struct dm_phases *phases)
{
    struct dm_phase *all = phases->all.items;
    uint32_t count = 0, main = phases->main;
    for (uint32_t i = 0; i < phases->all.count; i++) {
        if (i == main)
            phases->main = count;
        if (count && !strcmp(all[i].name, "loading") && !strcmp(all[count - 1].name, "loading"))
            absorb(&all[count - 1], &all[i]);
        else
            all[count++] = all[i];
    }
    phases->all.count = count;
}

void dm_phases_settle(struct dm_phases *phases)
{
    absorb(&phases->unsettled, &phases->run);
    begin_phase(phases, &phases->unsettled, false);
    for (uint32_t i = 0; i < phases->all.count; i++) {
        if (rank(&phases->all.items[i]) > rank(&phases->all.items[phases->main]))
            phases->main = i;
    }
    DM_EACH (phase, &phases->all)
        phase->name = guess_name(phase, &phases->all.items[phases->main]);
    join_loading(phases);
}
