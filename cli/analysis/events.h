/* The calls that held threads up, added together in bounded memory. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "capture_file/format.h"

struct dm_event_sum {
    uint64_t calls, bytes;
    double time, longest;
    /* Of a compile. */
    uint32_t name, shaders, first_frame;
    uint64_t background_calls; /* On other threads than the frame's. */
};

/* A zeroed one is empty and valid. */
struct dm_events {
    bool are_recorded; /* Anywhere in the capture. */
    struct dm_event_sum kinds[DM_EVENT_KIND_COUNT];
    /* By call and shaders. When there are very many, later ones count only in `kinds`. */
    DM_ARRAY(struct dm_event_sum) compiles;
    struct dm_map positions;
    struct dm_event_sum all_compiles; /* Those, with the ones that did not fit. */
};

static inline double dm_event_duration(const struct dm_capture_event *event)
{
    return event->end > event->begin ? (double)(event->end - event->begin) : 0;
}

static inline enum dm_event_kind dm_event_kind_of(const struct dm_capture_event *event)
{
    return event->kind < DM_EVENT_KIND_COUNT ? (enum dm_event_kind)event->kind : DM_EVENT_OTHER;
}

void dm_event_sum_add(struct dm_event_sum *sum, const struct dm_capture_event *event, bool is_background);
void dm_events_add(struct dm_events *events, const struct dm_capture_event *event, bool is_background);
/* Puts the longest compiles first. Nothing may be added afterwards. */
void dm_events_sort(struct dm_events *events);
void dm_events_finish(struct dm_events *events);
/* Such as "compiles" or "allocations". */
const char *dm_events_noun(enum dm_event_kind kind);
