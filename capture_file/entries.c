#include "capture_file/entries.h"

#define SIZE(entry, bytes) \
    (sizeof(struct { \
        _Static_assert(sizeof(struct dm_capture_##entry) == (bytes), "stored sizes never change"); \
        char stored[bytes]; \
    }))
#define LAYOUT(entry, size, first_string, string_count) \
    SIZE(entry, size), size, offsetof(struct dm_capture_##entry, first_string), string_count

struct dm_entry_layout dm_entry_layout(uint32_t type)
{
    static const struct dm_entry_layout layouts[DM_BLOCK_TYPE_END] = {
        [DM_BLOCK_FACTS] = {LAYOUT(fact, 8, key, 2)},
        [DM_BLOCK_COLUMNS] = {LAYOUT(column, 16, id, 2)},
        [DM_BLOCK_RECORDS] = {SIZE(record, 72), 56, offsetof(struct dm_capture_record, name), 6},
        [DM_BLOCK_FRAMES] = {SIZE(frame, 80), 56, 0, 0},
        [DM_BLOCK_HOT_SPOTS] = {LAYOUT(hot_spot, 40, shader, 3)},
        [DM_BLOCK_GAPS] = {LAYOUT(gap, 24, reason, 3)},
        [DM_BLOCK_EVENTS] = {LAYOUT(event, 48, name, 2)},
        [DM_BLOCK_PROPERTIES] = {LAYOUT(property, 16, key, 2)},
        [DM_BLOCK_STATISTICS] = {LAYOUT(statistic, 32, shaders, 6)},
        [DM_BLOCK_SENSORS] = {LAYOUT(sensor, 16, id, 1)},
        [DM_BLOCK_BLOB] = {LAYOUT(blob, 56, name, 2)},
    };
    return layouts[type < DM_BLOCK_TYPE_END ? type : 0];
}

const char *dm_record_kind_name(enum dm_record_kind kind)
{
    static const char *const names[DM_RECORD_KIND_COUNT] = {"draw",  "dispatch", "trace_rays", "transfer",
                                                            "other", "pass",     "label",      "frame"};
    return names[kind < DM_RECORD_KIND_COUNT ? kind : DM_RECORD_OTHER];
}

const char *dm_event_kind_name(enum dm_event_kind kind)
{
    static const char *const names[DM_EVENT_KIND_COUNT] = {"compile", "allocate", "wait", "swapchain",
                                                           "upload",  "readback", "own",  "other"};
    return names[kind < DM_EVENT_KIND_COUNT ? kind : DM_EVENT_OTHER];
}
