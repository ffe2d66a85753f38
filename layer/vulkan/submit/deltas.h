/* Reads a finished execution's raw slots into a step's deltas. The caller holds the results lock. */
#pragma once

#include "layer/vulkan/submit/execution.h"

struct dm_reading {
    struct dm_device *device;
    const struct dm_measure *measure;
    const struct dm_execution *execution;
    uint32_t spoiled; /* Channels, and DM_IN_TIME, that cannot be trusted for this execution. */
    uint64_t tick_mask;
    double tick_nanoseconds;
    enum {
        DM_CLOCKS_UNREAD,
        DM_CLOCKS_READ,
        DM_CLOCKS_FAILED
    } clocks_state;
    uint64_t clocks[2]; /* One moment, in ticks and on CLOCK_MONOTONIC. */
};

/* Numbers render passes, so that each one's area counts once however many segments drew into it. */
struct dm_pass_numbers {
    uint64_t first;     /* Added to those of the part's own passes. */
    uint64_t inherited; /* Of the pass that the part continues. */
    uint64_t *counted;  /* The last one whose area was added. */
};

/* Also fetches the slots that only the host can read, so the caller holds the schedule's lock too. */
void dm_reading_init(struct dm_reading *reading, struct dm_device *device,
                     const struct dm_execution *execution, uint32_t spoiled);

uint64_t dm_read_timestamp(const struct dm_reading *reading, const struct dm_part *part, struct dm_slot slot);
/* Across a wrap; 0 if the counter ran backwards. */
uint64_t dm_nanoseconds_between(const struct dm_reading *reading, uint64_t from, uint64_t to);
/* False when the GPU's clock cannot be placed on CLOCK_MONOTONIC. */
bool dm_read_clocks(struct dm_reading *reading);
uint64_t dm_host_time(const struct dm_reading *reading, uint64_t ticks);

/* Adds what was counted in the range, and its status. */
void dm_add_counts(const struct dm_reading *reading, const struct dm_part *part, const struct dm_range *range,
                   struct dm_pass_numbers passes, struct dm_step *step);
/* Adds what depends on time alone: the time itself, or a stream's samples. `scratch` is as wide as the
 * source, or NULL if the deltas are still zero. */
void dm_add_span(struct dm_reading *reading, uint64_t begin, uint64_t end, struct dm_step *step,
                 uint64_t *scratch);
/*
 * In place of that where the GPU has no timestamps. A submission's span is its first execution's, from
 * `let_run_at` to `seen_done_at`; `begin` is 0 for none. A range that does not have the submission to itself
 * is flagged partial.
 */
void dm_add_host_span(struct dm_reading *reading, uint64_t begin, uint64_t end, bool is_alone,
                      struct dm_step *step, uint64_t *scratch);
static inline bool dm_execution_is_alone(const struct dm_execution *execution)
{
    return execution->let_run_at && !execution->next;
}
/* Adds status bits to whatever dm_add_span feeds. */
void dm_flag_span(struct dm_device *device, struct dm_step *step, uint8_t status);
