/* A run's compiler statistics, in a form that can be looked up from another run. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "capture_file/reader.h"

/* One statistic of one stage, over the pipelines that have the same shaders. */
struct dm_stage_statistic {
    const char *shaders, *stage, *name, *common_name;
    double lowest, highest;
};

/* A zeroed one is empty and valid. */
struct dm_statistics {
    DM_ARRAY(struct dm_stage_statistic) all;
    struct dm_map positions;
};

void dm_statistics_add(struct dm_statistics *statistics, const struct dm_reader *reader,
                       const struct dm_capture_statistic *statistic);
/* The same statistic and stage as `like`, of these shaders. NULL when absent. */
const struct dm_stage_statistic *dm_statistics_find(const struct dm_statistics *statistics,
                                                    const char *shaders,
                                                    const struct dm_stage_statistic *like);
void dm_statistics_finish(struct dm_statistics *statistics);
