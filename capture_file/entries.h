/* The stored layout of each type of entry, and how those of version 1 differ. */
#pragma once

#include <stddef.h>

#include "capture_file/format.h"

struct dm_entry_layout {
    uint8_t size; /* Without a record's values. 0 for a block that holds no entries. */
    uint8_t size_in_version_1;
    uint8_t strings_at, string_count;
};

/* Zeros for an unknown type. */
struct dm_entry_layout dm_entry_layout(uint32_t type);

/* "draw", "dispatch", "trace_rays", "transfer", "other", "pass", "label" or "frame". */
const char *dm_record_kind_name(enum dm_record_kind kind);
/* "compile", "allocate", "wait", "swapchain", "upload", "readback", "own" or "other". */
const char *dm_event_kind_name(enum dm_event_kind kind);
