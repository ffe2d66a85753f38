/* The CPU and its PMUs, as the kernel describes them. As in perf, SYSFS_PATH and PERF_CPUID override. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "metrics/sources/pmu/perf.h"

enum {
    DM_SYSFS_LINE = 256,
    DM_CPU_ID_SIZE = 64,
};

/* One directory of /sys/bus/event_source/devices: a box. What follows the name is read on demand. */
struct dm_pmu {
    const char *name;
    const char *family; /* The name without a box's number. */
    bool is_loaded;
    bool has_accepted, has_refused; /* Of the events that were tried. */
    uint32_t type;
    DM_ARRAY(int) cpus; /* One per package, for an uncore PMU. */
    DM_ARRAY(struct dm_pmu_format) formats;
};

/* A zeroed machine is empty and valid. Where memory runs out, the arena is marked as failed. */
struct dm_machine {
    char cpu_id[DM_CPU_ID_SIZE];
    DM_ARRAY(struct dm_pmu) pmus; /* By name. */
    struct dm_arena arena;
};

void dm_machine_read(struct dm_machine *machine);
void dm_machine_finish(struct dm_machine *machine);
/* `pattern` is a regular expression as in mapfile.csv; it may leave the stepping out. */
bool dm_cpu_id_matches(const char *id, const char *pattern);
/* How many "package", "die" or "core" units there are, or CPUs for NULL. */
uint32_t dm_machine_count(const char *level);

/* Whether this is the PMU that a table names, or one of its numbered boxes. */
bool dm_pmu_is_called(const struct dm_pmu *pmu, const char *name);
/* False if the PMU has no type or no CPU. */
bool dm_pmu_load(struct dm_machine *machine, struct dm_pmu *pmu);
/* Adds terms such as "event=0x138,edge", or a name in the PMU's events/, to `event`. */
bool dm_pmu_encode(struct dm_machine *machine, struct dm_pmu *pmu, const char *terms,
                   struct dm_perf_event *event, struct dm_error *error);

/* The first line of <pmu>/events/<event><suffix>. */
bool dm_pmu_read_event(const struct dm_pmu *pmu, const char *event, const char *suffix,
                       char line[DM_SYSFS_LINE]);
/* The names in the PMU's events/ in order, ending in NULL. They live as long as the machine. */
const char *const *dm_pmu_list_events(struct dm_machine *machine, const struct dm_pmu *pmu);
