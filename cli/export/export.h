/* What the export formats share. */
#pragma once

#include <stdio.h>

#include "capture_file/frame_list.h"
#include "capture_file/reader.h"

struct dm_export {
    struct dm_reader *reader;
    FILE *output;
    struct dm_frame_list frames;
    enum dm_block_type rows;
    uint64_t flagged; /* Records whose status is not 0. */
    struct dm_entries entries;
    uint32_t taken;
};

/* The next entry of the chosen frames, whose type is entries.type. NULL at the end, or if output fails. */
const void *dm_export_next(struct dm_export *export);

void dm_export_csv(struct dm_export *export);
void dm_export_jsonl(struct dm_export *export);
void dm_export_perfetto(struct dm_export *export);
