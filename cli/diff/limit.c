#include "cli/diff/limit.h"

#include <string.h>

#include "cli/command.h"
#include "cli/text.h"

#define STATISTIC_PREFIX "compiler."

bool dm_percent_parse(const char *text, double *percent)
{
    char *end;
    *percent = strtod(text, &end);
    return end != text && (!*end || !strcmp(end, "%")) && isfinite(*percent) && *percent >= 0;
}

bool dm_limit_parse(char *text, struct dm_limit *limit)
{
    char *equals = strrchr(text, '=');
    if (!equals || equals == text || !dm_percent_parse(equals + 1, &limit->percent))
        return false;
    limit->id = text;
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

static bool check_counter(const struct dm_limit *limit, const struct dm_profile *profile,
                          struct dm_error *error)
{
    int column = dm_profile_column(profile, limit->id);
    if (column < 0) {
        say_absent(profile, limit->id, error);
        return false;
    }
    if (profile->columns[column].combination == DM_COMBINE_NOT)
        return DM_FAIL(error, "%s is not an amount, so it cannot have a limit", limit->id);
    if (!profile->total->records || isnan(dm_work_value(profile, profile->total, column)))
        return DM_FAIL(error, "%s has no value of %s in the frames compared", profile->path, limit->id);
    return true;
}

static const char *without_prefix(const char *id)
{
    return strncmp(id, STATISTIC_PREFIX, strlen(STATISTIC_PREFIX)) ? id : id + strlen(STATISTIC_PREFIX);
}

bool dm_limit_names(const struct dm_limit *limit, const struct dm_stage_statistic *statistic)
{
    const char *name = without_prefix(limit->id);
    return *name && (!strcmp(name, statistic->common_name) || !strcmp(name, statistic->name));
}

static bool has_statistic(const struct dm_limit *limit, const struct dm_run *run)
{
    DM_EACH (statistic, &run->statistics.all) {
        if (dm_limit_names(limit, statistic))
            return true;
    }
    return false;
}

static bool check(const struct dm_limit *limit, const struct dm_run *run, struct dm_error *error)
{
    const struct dm_profile *profile = &run->profile;
    if (limit->kind == DM_LIMIT_COMPILES)
        return profile->events.are_recorded ||
               DM_FAIL(error, "%s has no events, so its compiles are unknown; capture it again",
                       profile->path);
    if (limit->kind == DM_LIMIT_STATISTIC)
        return has_statistic(limit, run) ||
               DM_FAIL(error, "%s has no compiler statistic \"%s\"; %s", profile->path,
                       without_prefix(limit->id),
                       run->statistics.all.count ? "export --rows compiler lists those that it has"
                                                 : "run --compiler stores them, if the driver has any");
    return check_counter(limit, profile, error);
}

bool dm_limit_resolve(struct dm_limit *limit, const struct dm_comparison *comparison, struct dm_error *error)
{
    const struct dm_run *old = &comparison->old, *new = &comparison->new;
    if (dm_profile_column(&new->profile, limit->id) >= 0)
        limit->kind = DM_LIMIT_COUNTER;
    else if (!strcmp(limit->id, "compiles"))
        limit->kind = DM_LIMIT_COMPILES;
    else if (without_prefix(limit->id) != limit->id || has_statistic(limit, old) || has_statistic(limit, new))
        limit->kind = DM_LIMIT_STATISTIC;
    return check(limit, old, error) && check(limit, new, error);
}
