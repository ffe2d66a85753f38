#include "cli/diff/gate.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "cli/command.h"
#include "cli/diff/amounts.h"

enum {
    /* A median that is this many times the limit is not called noise, however wide the bounds. */
    UNEXPLAINED_FACTOR = 2
};

/* One limit, being judged. */
struct trial {
    struct dm_gate *gate;
    const struct dm_limit *limit;
    enum dm_unit unit;
    uint64_t earlier_doubts;
    uint32_t failures; /* Of single pieces. */
};

const char *dm_verdict_name(enum dm_verdict verdict)
{
    return verdict == DM_VERDICT_FAIL ? "FAIL" : verdict == DM_VERDICT_OK ? "ok" : "inconclusive";
}

static bool crosses(const struct dm_limit *limit, struct dm_estimate old, struct dm_estimate new)
{
    return (limit->is_floor ? dm_falls_short : dm_exceeds)(old, new, limit->percent);
}

static bool crosses_exactly(const struct dm_limit *limit, double old, double new)
{
    return crosses(limit, dm_exactly(old), dm_exactly(new));
}

static void add_row(const struct trial *trial, const char *result, double old, double new, const char *joint,
                    const char *subject)
{
    json_t *document = trial->gate->document;
    const struct dm_limit *limit = trial->limit;
    dm_row(document);
    dm_cell(document, "%s", result);
    dm_change_cells(document, old, new, trial->unit);
    dm_figure_cell(document, dm_words("%s%g%%", limit->is_floor ? "-" : "", limit->percent).text,
                   limit->percent / (limit->is_floor ? -100 : 100));
    dm_cell(document, "%s%s%s", limit->id, joint, subject);
}

static enum dm_verdict verdict_of(const struct trial *trial, bool fails)
{
    return fails                                                ? DM_VERDICT_FAIL
           : trial->gate->doubts.raised > trial->earlier_doubts ? DM_VERDICT_INCONCLUSIVE
                                                                : DM_VERDICT_OK;
}

static void add_failure(struct trial *trial, double old, double new, const char *subject)
{
    if (trial->failures++ < trial->gate->top)
        add_row(trial, dm_verdict_name(DM_VERDICT_FAIL), old, new, " of ", subject);
}

static void judge_each(struct trial *trial, int column)
{
    const struct dm_comparison *comparison = trial->gate->comparison;
    const struct dm_run *old = &comparison->old, *new = &comparison->new;
    bool is_time = column == new->profile.time_column;
    /* No other timed counter has its spread kept for each piece of work. */
    if (new->profile.columns[column].is_timed && !is_time)
        return;
    DM_EACH (pair, &comparison->pairs) {
        if (!pair->old || !pair->new)
            continue;
        struct dm_estimate before =
            is_time ? dm_run_time(old, pair->old)
                    : dm_exactly(dm_work_value(&old->profile, pair->old, comparison->old_columns[column]));
        struct dm_estimate after = is_time ? dm_run_time(new, pair->new)
                                           : dm_exactly(dm_work_value(&new->profile, pair->new, column));
        if (!crosses(trial->limit, before, after))
            continue;
        char *name = dm_pair_describe(comparison, pair);
        add_failure(trial, before.value, after.value, name);
        free(name);
    }
}

static enum dm_verdict judge_time(struct trial *trial, int column)
{
    const struct dm_comparison *comparison = trial->gate->comparison;
    const struct dm_limit *limit = trial->limit;
    struct dm_doubts *doubts = &trial->gate->doubts;
    struct dm_spread old = dm_run_spread(&comparison->old, comparison->old_columns[column]);
    struct dm_spread new = dm_run_spread(&comparison->new, column);
    bool fails = crosses(limit, old.median, new.median) || crosses(limit, old.mean, new.mean);
    bool is_past = crosses_exactly(limit, old.mean.value, new.mean.value);
    double factor = limit->is_floor ? 1.0 / UNEXPLAINED_FACTOR : UNEXPLAINED_FACTOR;
    bool is_far_past = crosses_exactly(limit, factor * old.median.value, new.median.value);
    dm_doubt_times(doubts, comparison, limit->percent);
    if (old.count < 2 || new.count < 2)
        dm_doubt(doubts, "%s has one frame of %s, so noise cannot be told from a change.",
                 (old.count < 2 ? &comparison->old : &comparison->new)->profile.path, limit->id);
    else if (is_far_past && !fails)
        dm_doubt(doubts,
                 "The median of %s changed by %s, but its frames are too few or too uneven to be sure.",
                 limit->id, dm_change(old.median.value, new.median.value).text);
    enum dm_verdict verdict = verdict_of(trial, fails);
    /* A long frame in the old run can hide in the means what the medians show. */
    bool shows_medians = (fails || is_far_past) && !is_past;
    add_row(trial, verdict == DM_VERDICT_OK && is_past ? "ok, within noise" : dm_verdict_name(verdict),
            (shows_medians ? old.median : old.mean).value, (shows_medians ? new.median : new.mean).value, "",
            "");
    return verdict;
}

static enum dm_verdict judge_amount(struct trial *trial, double old, double new, const char *remark)
{
    enum dm_verdict verdict = verdict_of(trial, crosses_exactly(trial->limit, old, new));
    add_row(trial, dm_verdict_name(verdict), old, new, remark, "");
    return verdict;
}

static enum dm_verdict judge_counter(struct trial *trial)
{
    struct dm_gate *gate = trial->gate;
    const struct dm_profile *old = &gate->comparison->old.profile, *new = &gate->comparison->new.profile;
    int column = dm_profile_column(new, trial->limit->id);
    trial->unit = new->columns[column].unit;
    dm_doubt_counter(&gate->doubts, gate->comparison, trial->limit->id);
    if (gate->each)
        dm_doubt_matching(&gate->doubts, gate->comparison);
    enum dm_verdict verdict =
        new->columns[column].is_timed
            ? judge_time(trial, column)
            : judge_amount(trial, dm_work_value(old, old->total, gate->comparison->old_columns[column]),
                           dm_work_value(new, new->total, column), "");
    if (gate->each)
        judge_each(trial, column);
    return verdict;
}

static uint64_t compile_key(const struct dm_run *run, const struct dm_event_sum *compile)
{
    const char *name = dm_profile_text(&run->profile, compile->name);
    return dm_hash(name, strlen(name), dm_hash_text(dm_profile_text(&run->profile, compile->shaders)));
}

static void list_new_compiles(struct trial *trial)
{
    const struct dm_run *old = &trial->gate->comparison->old, *new = &trial->gate->comparison->new;
    struct dm_map old_calls = {0};
    DM_EACH (compile, &old->compiles.compiles)
        dm_cli_need_memory(!compile->calls ||
                           dm_map_insert(&old_calls, compile_key(old, compile), compile->calls));
    DM_EACH (compile, &new->compiles.compiles) {
        uint64_t before = dm_map_get(&old_calls, compile_key(new, compile));
        if (compile->calls <= before)
            continue;
        char subject[DM_TEXT_LIMIT];
        snprintf(subject, sizeof(subject), "%s%s%s, from frame %" PRIu32,
                 dm_profile_text(&new->profile, compile->name), compile->shaders ? " " : "",
                 dm_profile_text(&new->profile, compile->shaders), compile->first_frame);
        add_failure(trial, (double)before, (double)compile->calls, subject);
    }
    dm_map_finish(&old_calls, NULL);
}

static enum dm_verdict judge_compiles(struct trial *trial)
{
    const struct dm_comparison *comparison = trial->gate->comparison;
    enum dm_verdict verdict =
        judge_amount(trial, (double)comparison->old.compiles.kinds[DM_EVENT_COMPILE].calls,
                     (double)comparison->new.compiles.kinds[DM_EVENT_COMPILE].calls, " during play");
    if (verdict == DM_VERDICT_FAIL && !trial->limit->is_floor)
        list_new_compiles(trial);
    return verdict;
}

static double worst_of(const struct dm_limit *limit, const struct dm_stage_statistic *value)
{
    return limit->is_floor ? value->lowest : value->highest;
}

static double worst_in(const struct dm_limit *limit, const struct dm_run *run)
{
    double worst = NAN;
    DM_EACH (value, &run->statistics.all) {
        if (dm_limit_names(limit, value))
            worst = (limit->is_floor ? fmin : fmax)(worst, worst_of(limit, value));
    }
    return worst;
}

/* The worst of all stages catches a new pipeline, and each matched stage is held to the limit too. */
static enum dm_verdict judge_statistic(struct trial *trial)
{
    const struct dm_comparison *comparison = trial->gate->comparison;
    const struct dm_limit *limit = trial->limit;
    enum dm_verdict verdict =
        judge_amount(trial, worst_in(limit, &comparison->old), worst_in(limit, &comparison->new),
                     limit->is_floor ? ", the lowest" : ", the highest");
    DM_EACH (new, &comparison->new.statistics.all) {
        const struct dm_stage_statistic *old =
            dm_limit_names(limit, new) ? dm_comparison_old_statistic(comparison, new) : NULL;
        if (!old || !crosses_exactly(limit, worst_of(limit, old), worst_of(limit, new)))
            continue;
        char subject[DM_TEXT_LIMIT];
        snprintf(subject, sizeof(subject), "%s in %s", new->stage, new->shaders);
        add_failure(trial, worst_of(limit, old), worst_of(limit, new), subject);
    }
    return verdict;
}

enum dm_verdict dm_limit_judge(const struct dm_limit *limit, struct dm_gate *gate)
{
    struct trial trial = {.gate = gate, .limit = limit, .earlier_doubts = gate->doubts.raised};
    dm_doubt_runs(&gate->doubts, gate->comparison);
    enum dm_verdict verdict = limit->kind == DM_LIMIT_COUNTER    ? judge_counter(&trial)
                              : limit->kind == DM_LIMIT_COMPILES ? judge_compiles(&trial)
                                                                 : judge_statistic(&trial);
    if (trial.failures > gate->top)
        dm_line(gate->document, "%" PRIu32 " more failures of %s are not shown; --top shows more.",
                trial.failures - gate->top, limit->id);
    return trial.failures ? DM_VERDICT_FAIL : verdict;
}
