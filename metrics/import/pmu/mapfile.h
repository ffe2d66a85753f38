/* Which CPUs an event file is for, by the mapfile.csv of Linux's pmu-events or of Intel's perfmon. */
#pragma once

#include "base/arena.h"
#include "metrics/import/importer.h"

struct dm_pmu_mapping {
    const char *cpu;  /* A regular expression; NULL when no mapfile applies. */
    const char *name; /* Of the CPU's directory. */
    const char *core; /* The PMU of a hybrid CPU's core events, or "". */
};

bool dm_pmu_is_mapfile(const struct dm_import_file *file);
/* Looks in the mapfiles among the job's files, then in the directories above `path`. */
struct dm_pmu_mapping dm_pmu_map(struct dm_arena *arena, const struct dm_import_job *job, const char *path);
