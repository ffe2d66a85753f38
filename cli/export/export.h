/* What the export formats share. */
#pragma once

#include <stdio.h>

#include "capture_file/frame_list.h"
#include "capture_file/reader.h"
#include "cli/analysis/gaps.h"
#include "cli/export/table.h"
#include "cli/inspection/inspection.h"

struct dm_export {
    struct dm_reader *reader;
    FILE *output;
    struct dm_frame_list frames;
    enum dm_block_type rows;
    uint64_t written; /* Rows. */
    uint64_t flagged; /* Records whose status is not 0. */
    struct dm_gaps gaps;
    bool shows_progress;
    struct dm_entries entries;
    uint32_t taken;
};

/* The next entry of the chosen frames, whose type is entries.type. NULL at the end, or if output fails. */
const void *dm_export_next(struct dm_export *export);
/* Reads the whole file. Warns of frames that were to be inspected and were not. */
void dm_export_inspection(struct dm_export *export, struct dm_inspection *inspection);

void dm_export_entries(struct dm_export *export, struct dm_table *table);
void dm_export_inspected(struct dm_export *export, struct dm_table *table);
void dm_export_perfetto(struct dm_export *export);
/* Returns the exit status. */
int dm_export_pictures(struct dm_export *export, const char *directory);
