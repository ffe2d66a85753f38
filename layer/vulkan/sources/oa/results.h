/* What ANV returns for a VK_INTEL_performance_query query, which differs by chip and by release. */
#pragma once

#include "metrics/sources/oa/unit.h"

/* Elapsed nanoseconds and GPU clocks, then the A counters, B and C, or PEC: all 64-bit deltas. */
struct dm_anv_layout {
    uint32_t size;         /* Bytes. A smaller stride makes the driver write nothing. */
    uint32_t count_offset; /* Of the number of report pairs that were summed. */
    uint32_t a_count, b_and_c_count, pec_count;
    uint32_t older_count_offset; /* Where a release may have either of two layouts that begin alike. */
};

enum {
    DM_ANV_RESULT_LIMIT = 880
};

/* NULL, with the reason, where this release of Mesa does not deliver whole deltas. */
const struct dm_anv_layout *dm_anv_layout(const struct dm_oa_unit *unit, uint32_t mesa_version,
                                          const char **reason);
/* Whether a result is laid out so. */
bool dm_anv_layout_fits(const struct dm_anv_layout *layout, const void *result);
/* How many words at the start of a result hold deltas. */
uint32_t dm_anv_layout_words(const struct dm_anv_layout *layout);
bool dm_anv_layout_supplies(const struct dm_anv_layout *layout, uint32_t input);
/* `device` counts GPU_TIME on the command streamer's clock. */
void dm_anv_accumulate(const struct dm_anv_layout *layout, const struct dm_oa_device *device,
                       const uint64_t *words, struct dm_deltas *deltas);
