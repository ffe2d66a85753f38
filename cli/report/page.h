/* Writes the report as one HTML page. Records are written as they are read, so memory stays flat. */
#pragma once

#include "cli/report/focus.h"

struct dm_page;

/* NULL on failure. The frames in focus are among those whose records the page holds. */
struct dm_page *dm_page_create(const char *path, const struct dm_profile *profile, const struct dm_foci *foci,
                               struct dm_error *error);
void dm_page_visit(struct dm_page *page, const struct dm_capture_record *record, const struct dm_work *work);
/* Writes the rest, and destroys the page. */
bool dm_page_close(struct dm_page *page, const struct dm_report *report, struct dm_error *error);
