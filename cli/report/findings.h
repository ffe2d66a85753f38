/* Waste that the portable counters reveal. Each record is judged alone, so that averages hide nothing. */
#pragma once

#include "cli/report/report.h"

struct dm_findings;

struct dm_findings *dm_findings_create(const struct dm_profile *profile);
void dm_findings_destroy(struct dm_findings *findings);
void dm_findings_visit(struct dm_findings *findings, const struct dm_capture_record *record,
                       const struct dm_work *work);
/* `has_others` says that other findings were reported. */
void dm_findings_report(struct dm_findings *findings, struct dm_report *report, bool has_others);
