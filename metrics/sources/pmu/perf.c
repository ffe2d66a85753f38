#include "metrics/sources/pmu/perf.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/thread.h"
#include "base/value.h"

enum {
    GROUP_LIMIT = 16,
    GROUPS_PER_MILLISECOND = 8,
};

/* What read() gives for the read_format below. */
struct reading {
    uint64_t count, enabled, running;
    uint64_t values[GROUP_LIMIT];
};

struct tap {
    uint32_t member;
    struct dm_perf_column column;
};

struct dm_perf_group {
    struct dm_perf_target target;
    uint32_t count;
    int files[GROUP_LIMIT]; /* The leader's first. */
    struct dm_perf_event events[GROUP_LIMIT];
    DM_ARRAY(struct tap) taps;
    struct reading last;
    uint8_t missed; /* The status of a failed read, whose counts fall to the next. */
};

static int open_event(const struct dm_perf_event *event, struct dm_perf_target target, int leader,
                      bool disabled)
{
    /* Uncore PMUs refuse every exclude bit, and an unprivileged thread must set these. */
    bool is_thread = target.cpu < 0;
    struct perf_event_attr attributes = {
        .type = event->type,
        .size = sizeof(attributes),
        .config = event->config[0],
        .config1 = event->config[1],
        .config2 = event->config[2],
        .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = disabled,
        .inherit = is_thread,
        .inherit_thread = is_thread,
        .exclude_kernel = is_thread,
        .exclude_hv = is_thread,
    };
    return dm_descriptor_keep((int)syscall(SYS_perf_event_open, &attributes, target.thread, target.cpu,
                                           leader, (unsigned long)PERF_FLAG_FD_CLOEXEC));
}

int dm_perf_try(const struct dm_perf_event *event, struct dm_perf_target target)
{
    int file = open_event(event, target, -1, true);
    if (file < 0)
        return errno;
    close(file);
    return 0;
}

bool dm_perf_is_denial(int cause)
{
    return cause == EACCES || cause == EPERM;
}

/* A large server has thousands of events to open, and the application needs descriptors too. */
static bool is_past_our_share(const struct dm_perf_counters *counters)
{
    uint64_t files = 0;
    DM_EACH (group, &counters->groups)
        files += group->count;
    struct rlimit limit;
    return !getrlimit(RLIMIT_NOFILE, &limit) && files >= limit.rlim_cur / 4;
}

static int join(struct dm_perf_group *group, const struct dm_perf_event *event, struct dm_perf_column column)
{
    if (!DM_RESERVE(&group->taps, 1))
        return ENOMEM;
    int file = open_event(event, group->target, group->count ? group->files[0] : -1, false);
    if (file < 0)
        return errno;
    group->taps.items[group->taps.count++] = (struct tap){group->count, column};
    group->files[group->count] = file;
    group->events[group->count++] = *event;
    return 0;
}

static bool has_target(const struct dm_perf_group *group, struct dm_perf_target target)
{
    return group->target.unit == target.unit && group->target.cpu == target.cpu &&
           group->target.thread == target.thread;
}

int dm_perf_add(struct dm_perf_counters *counters, const struct dm_perf_event *event,
                struct dm_perf_target target, struct dm_perf_column column)
{
    struct dm_perf_group *newest = NULL;
    DM_EACH (group, &counters->groups) {
        if (!has_target(group, target))
            continue;
        newest = group;
        for (uint32_t i = 0; i < group->count; i++) {
            if (!memcmp(group->events[i].config, event->config, sizeof(event->config)))
                return DM_PUSH(&group->taps, (struct tap){i, column}) ? 0 : ENOMEM;
        }
    }
    if (is_past_our_share(counters))
        return EMFILE;
    /* The kernel may know a constraint that the table does not. Two groups then take turns, flagged. */
    if (newest && newest->count < GROUP_LIMIT && !join(newest, event, column))
        return 0;

    struct dm_perf_group group = {.target = target};
    int cause = DM_RESERVE(&counters->groups, 1) ? join(&group, event, column) : ENOMEM;
    if (cause)
        free(group.taps.items);
    else
        counters->groups.items[counters->groups.count++] = group;
    return cause;
}

static uint8_t read_group(struct dm_perf_group *group, uint64_t duration, uint64_t *deltas)
{
    struct reading now;
    size_t size = offsetof(struct reading, values) + group->count * sizeof(uint64_t);
    ssize_t got = read(group->files[0], &now, size);
    if (got != (ssize_t)size) {
        /* ECHILD lasts only while a new thread inherits the group. */
        group->missed = got < 0 && errno == ECHILD ? DM_STATUS_INTERPOLATED : DM_STATUS_INVALID;
        return group->missed;
    }
    DM_EACH (tap, &group->taps) {
        uint64_t count = (now.values[tap->member] - group->last.values[tap->member]) * tap->column.factor;
        deltas[tap->column.index] += tap->column.is_megahertz ? count * duration / DM_MICROSECOND : count;
    }
    /* Time stands still for a CPU that went offline. A multiplexed count is never scaled up. */
    uint64_t enabled = now.enabled - group->last.enabled;
    bool is_partial = now.running - group->last.running < enabled || (!enabled && group->target.cpu >= 0);
    uint8_t status = group->missed | (is_partial ? DM_STATUS_PARTIAL : 0);
    memcpy(&group->last, &now, size);
    group->missed = 0;
    return status;
}

uint8_t dm_perf_read(struct dm_perf_counters *counters, uint64_t duration, uint64_t *deltas)
{
    uint8_t status = 0;
    DM_EACH (group, &counters->groups)
        status |= read_group(group, duration, deltas);
    return status;
}

uint64_t dm_perf_period(const struct dm_perf_counters *counters)
{
    uint64_t groups = DM_MAX(counters->groups.count, GROUPS_PER_MILLISECOND);
    return groups * DM_MILLISECOND / GROUPS_PER_MILLISECOND;
}

void dm_perf_finish(struct dm_perf_counters *counters)
{
    DM_EACH (group, &counters->groups) {
        while (group->count)
            close(group->files[--group->count]);
        free(group->taps.items);
    }
    free(counters->groups.items);
    *counters = (struct dm_perf_counters){0};
}
