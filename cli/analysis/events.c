#include "cli/analysis/events.h"

#include "cli/command.h"

enum {
    COMPILE_LIMIT = 1 << 14
};

void dm_event_sum_add(struct dm_event_sum *sum, const struct dm_capture_event *event, bool is_background)
{
    uint32_t calls = DM_MAX(event->calls, 1);
    sum->first_frame = sum->calls ? DM_MIN(sum->first_frame, event->frame) : event->frame;
    sum->calls += calls;
    sum->background_calls += is_background ? calls : 0;
    sum->bytes += event->bytes;
    sum->time += dm_event_duration(event);
    sum->longest = DM_MAX(sum->longest, dm_event_duration(event) / calls);
}

void dm_events_add(struct dm_events *events, const struct dm_capture_event *event, bool is_background)
{
    dm_event_sum_add(&events->kinds[dm_event_kind_of(event)], event, is_background);
    if (event->kind != DM_EVENT_COMPILE)
        return;
    dm_event_sum_add(&events->all_compiles, event, is_background);
    uint64_t key = ((uint64_t)event->name << 32 | event->shaders) + 1;
    if (!dm_map_get(&events->positions, key)) {
        if (events->compiles.count == COMPILE_LIMIT)
            return;
        struct dm_event_sum added = {.name = event->name, .shaders = event->shaders};
        dm_cli_need_memory(DM_PUSH(&events->compiles, added) &&
                           dm_map_insert(&events->positions, key, events->compiles.count));
    }
    dm_event_sum_add(&events->compiles.items[dm_map_get(&events->positions, key) - 1], event, is_background);
}

static int compare_times(const void *left, const void *right)
{
    const struct dm_event_sum *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? 1 : -1;
    return (a->shaders > b->shaders) - (a->shaders < b->shaders);
}

void dm_events_sort(struct dm_events *events)
{
    if (events->compiles.count)
        qsort(events->compiles.items, events->compiles.count, sizeof(*events->compiles.items), compare_times);
}

void dm_events_finish(struct dm_events *events)
{
    dm_map_finish(&events->positions, NULL);
    free(events->compiles.items);
}

const char *dm_events_noun(enum dm_event_kind kind)
{
    static const char *const nouns[DM_EVENT_KIND_COUNT] = {
        [DM_EVENT_COMPILE] = "compiles",
        [DM_EVENT_ALLOCATE] = "allocations",
        [DM_EVENT_WAIT] = "waits",
        [DM_EVENT_SWAPCHAIN] = "swapchain calls",
        [DM_EVENT_UPLOAD] = "uploads",
        [DM_EVENT_READBACK] = "read-backs",
        [DM_EVENT_OWN] = "Drawmeter's own work",
        [DM_EVENT_OTHER] = "other calls",
    };
    return nouns[kind];
}
