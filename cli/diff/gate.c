#include "cli/diff/gate.h"

#include <string.h>

#include "cli/command.h"
#include "cli/text.h"

bool dm_limit_parse(char *text, struct dm_limit *limit)
{
    char *equals = strrchr(text, '='), *end;
    if (!equals || equals == text)
        return false;
    *limit = (struct dm_limit){text, strtod(equals + 1, &end)};
    if (end == equals + 1 || (*end && strcmp(end, "%") != 0) || !isfinite(limit->percent) ||
        limit->percent < 0)
        return false;
    *equals = '\0';
    return true;
}

/* Names the counters of the same family that the capture does have, since a slip is the likeliest cause. */
static void say_absent(const struct dm_profile *profile, const char *id, struct dm_error *error)
{
    char family[DM_TEXT_LIMIT + 1] = "", safe[DM_TEXT_SIZE];
    size_t length = 0;
    for (uint32_t i = 0; i < profile->column_count; i++) {
        const char *other = profile->columns[i].id;
        if (!strncasecmp(other, id, strcspn(id, ".") + 1) &&
            length + strlen(other) + sizeof("; it has ") <= sizeof(family))
            length += (size_t)snprintf(family + length, sizeof(family) - length, "%s%s",
                                       length ? ", " : "; it has ", other);
    }
    dm_error_set(error,
                 "%s has no counter \"%s\"%s. Choose what is captured with run's --counters and --shaders",
                 profile->path, id, dm_text_terminal(safe, family));
}

bool dm_limit_check(const struct dm_limit *limit, const struct dm_run *run, struct dm_error *error)
{
    const struct dm_profile *profile = &run->profile;
    int column = dm_profile_column(profile, limit->id);
    if (column < 0) {
        say_absent(profile, limit->id, error);
        return false;
    }
    if (profile->columns[column].combination == DM_COMBINE_NOT)
        return DM_FAIL(error, "%s is not an amount, so it cannot have a limit", limit->id);
    if (!profile->total->records || isnan(dm_work_value(profile, profile->total, column)))
        return DM_FAIL(error, "%s has no value of %s in the frames compared", profile->path, limit->id);
    if (profile->total->status & DM_STATUS_INCOMPLETE)
        dm_cli_warn("%s has records flagged %s, so its %s may be too low", profile->path,
                    dm_status_words(profile->total->status & DM_STATUS_INCOMPLETE).text, limit->id);
    if (profile->columns[column].is_timed && dm_run_spread(run, column).count < 2)
        dm_cli_warn("%s has one frame of %s, so noise cannot be told from a change", profile->path,
                    limit->id);
    return true;
}

static struct dm_estimate exactly(double value)
{
    return (struct dm_estimate){value, value, value};
}

static void add_verdict(const struct dm_comparison *comparison, const struct dm_limit *limit,
                        const char *verdict, double old, double new, const char *work)
{
    const struct dm_profile *profile = &comparison->new.profile;
    enum dm_unit unit = profile->columns[dm_profile_column(profile, limit->id)].unit;
    json_t *document = comparison->document;
    dm_row(document);
    dm_cell(document, "%s", verdict);
    dm_quantity_cell(document, old, unit);
    dm_quantity_cell(document, new, unit);
    dm_cell(document, "%s", dm_change(old, new).text);
    dm_cell(document, "%g%%", limit->percent);
    dm_cell(document, "%s%s%s", limit->id, *work ? " of " : "", work);
}

static bool each_holds(const struct dm_limit *limit, const struct dm_comparison *comparison, int column)
{
    const struct dm_run *old = &comparison->old, *new = &comparison->new;
    bool is_time = column == new->profile.time_column, holds = true;
    /* No other timed counter has its spread kept for each piece of work. */
    if (new->profile.columns[column].is_timed && !is_time)
        return true;
    DM_EACH (pair, &comparison->pairs) {
        if (!pair->old || !pair->new)
            continue;
        struct dm_estimate before =
            is_time ? dm_run_time(old, pair->old)
                    : exactly(dm_work_value(&old->profile, pair->old, comparison->old_columns[column]));
        struct dm_estimate after =
            is_time ? dm_run_time(new, pair->new) : exactly(dm_work_value(&new->profile, pair->new, column));
        if (!dm_exceeds(before, after, limit->percent))
            continue;
        char *name = dm_pair_describe(comparison, pair);
        add_verdict(comparison, limit, "FAIL", before.value, after.value, name);
        free(name);
        holds = false;
    }
    return holds;
}

bool dm_limit_holds(const struct dm_limit *limit, const struct dm_comparison *comparison, bool each)
{
    const struct dm_run *old = &comparison->old, *new = &comparison->new;
    int column = dm_profile_column(&new->profile, limit->id), old_column = comparison->old_columns[column];
    double before = dm_work_value(&old->profile, old->profile.total, old_column);
    double after = dm_work_value(&new->profile, new->profile.total, column);
    bool is_over = dm_exceeds(exactly(before), exactly(after), limit->percent), fails = is_over;
    if (new->profile.columns[column].is_timed) {
        struct dm_spread old_spread = dm_run_spread(old, old_column), new_spread = dm_run_spread(new, column);
        fails = dm_spread_exceeds(&old_spread, &new_spread, limit->percent);
        /* A long frame in the old run can hide in the means what the medians show. */
        if (fails && !is_over) {
            before = old_spread.median.value;
            after = new_spread.median.value;
        }
    }
    add_verdict(comparison, limit, fails ? "FAIL" : is_over ? "ok, within noise" : "ok", before, after, "");
    return (!each || each_holds(limit, comparison, column)) && !fails;
}
