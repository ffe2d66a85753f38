/*
 * What the layer added to one recording of a command buffer. The recording thread fills it; from
 * vkEndCommandBuffer on it is constant, and executions share it, so that it outlives a reset.
 */
#pragma once

#include <stdatomic.h>

#include "layer/vulkan/measure/state.h"
#include "layer/vulkan/objects/command_buffer.h"

#define DM_CONTENDED_REASON "a simultaneous-use command buffer was pending on two queues at once"

/* Empties an array of a recording. It keeps its memory, unless this use needed little of it. */
#define DM_RECYCLE(array) \
    do { \
        if ((array)->capacity > 64 && (array)->count < (array)->capacity / 8) { \
            free((array)->items); \
            (array)->items = NULL; \
            (array)->capacity = 0; \
        } \
        (array)->count = 0; \
    } while (0)

/* One slot per view, side by side. There is none when `views` is 0. */
struct dm_slot {
    union {
        struct {
            uint16_t index;
            uint8_t views;
            uint8_t kind;
            uint32_t chunk; /* Among the recording's. */
        };
        /* Loading a slot that was stored field by field would stall the processor. */
        uint64_t whole __attribute__((packed, aligned(4)));
    };
};

/* One hidden query. It lies wholly inside or outside every range. */
struct dm_segment {
    struct dm_slot slot;
    uint32_t inputs; /* Of statistics: those whose stage took part, the rest being undefined. */
    struct dm_target target;
};

struct dm_range {
    void *owner;       /* With `number`, what a feature knows it by. NULL for a piece. */
    const char *cause; /* Why it is partial: a clause, or NULL. */
    uint32_t number, views;
    uint32_t needs, partial, invalid; /* Masks of inputs and channels. */
    uint32_t first_segment, end_segment;
    struct dm_slot begin_time, end_time;
    uint32_t counts[DM_COMMAND_COUNTS];
};

/* A secondary command buffer's recording, as executed from here. */
struct dm_child {
    struct dm_recording *recording;
    struct dm_target target;
};

struct dm_recording {
    struct dm_device *device;
    _Atomic uint32_t references;

    DM_ARRAY(struct dm_range) ranges;
    DM_ARRAY(struct dm_segment) segments;
    DM_ARRAY(struct dm_child) children; /* At any depth. */
    DM_ARRAY(struct dm_chunk *) chunks;
    struct dm_addons addons;
    uint32_t words;              /* Of all its used slots. */
    uint32_t host_read_channels; /* Those whose slots it has and only the host can read. */
    bool has_multiview;
    bool is_simultaneous;
    _Atomic bool is_contended; /* Its slots mean nothing: see DM_CONTENDED_REASON. */
    uint32_t turn;             /* Which of capture's passes it measures, where a source has `prepare`. */
    uint32_t unharvested;      /* Executions that were let run; under the schedule's lock. */

    /* Chunks and arrays stay from one use to the next, so that a steady frame allocates and locks nothing. */
    struct dm_cursor {
        struct dm_slot next; /* With the views of the last one taken. */
        uint32_t end;        /* The chunk's. */
        VkQueryPool pool;
        struct dm_chunk *chunk, *spares;
    } cursors[DM_KIND_LIMIT];
    struct dm_recording *next_idle;
};

/* Empty, with one reference, and if possible with room for about that many ranges. NULL without memory. */
struct dm_recording *dm_recording_acquire(struct dm_device *device, uint32_t expected_ranges);
void dm_recording_release(struct dm_recording *recording);
void dm_recordings_finish(struct dm_device *device);

/* The slot lies in the chunk of the kind's cursor. It has no views when memory ran out. */
struct dm_slot dm_recording_take_slot(struct dm_recording *recording, enum dm_kind_index kind, uint8_t views);
/* False when memory ran out. */
bool dm_recording_adopt(struct dm_recording *recording, struct dm_recording *secondary,
                        struct dm_target target);
/* Lays out the words of its slots. */
void dm_recording_seal(struct dm_recording *recording);

static DM_ALWAYS_INLINE bool dm_cursor_has(const struct dm_cursor *cursor, uint8_t views, uint32_t slots)
{
    return cursor->next.views == views && cursor->next.index + slots <= cursor->end;
}

static DM_ALWAYS_INLINE struct dm_slot dm_cursor_take(struct dm_cursor *cursor, uint16_t slots)
{
    uint64_t taken = cursor->next.whole;
    cursor->next.whole = taken + slots * (struct dm_slot){.index = 1}.whole;
    return (struct dm_slot){.whole = taken};
}
