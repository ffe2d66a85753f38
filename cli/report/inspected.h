/* Which frames were inspected, and what was left out of them. */
#pragma once

#include "cli/report/report.h"

/* A zeroed one is empty and valid. */
struct dm_inspected {
    struct dm_work_set notes;
};

void dm_inspected_add(struct dm_inspected *inspected, const struct dm_profile *profile,
                      const struct dm_capture_blob *blob);
void dm_inspected_report(const struct dm_inspected *inspected, struct dm_report *report);
void dm_inspected_finish(struct dm_inspected *inspected);
