/* What the driver's compiler says of the costliest shaders, after `drawmeter run --compiler`. */
#pragma once

#include "cli/report/report.h"

/* A zeroed one is empty and valid. */
struct dm_compiled {
    struct dm_work_set stages;
};

void dm_compiled_add(struct dm_compiled *compiled, const struct dm_profile *profile,
                     const struct dm_capture_statistic *statistic);
/* Returns whether there are any. */
bool dm_compiled_report_findings(struct dm_compiled *compiled, struct dm_report *report);
/* After the findings. */
void dm_compiled_report(struct dm_compiled *compiled, struct dm_report *report);
void dm_compiled_finish(struct dm_compiled *compiled);
