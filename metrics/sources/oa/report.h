/* OA reports: the layouts in which the hardware writes its counters, and the deltas between two. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The inputs that every OA table declares, in its order. */
enum dm_oa_input {
    DM_OA_GPU_TIME,
    DM_OA_GPU_CLOCK,
    DM_OA_A,
    DM_OA_B = DM_OA_A + 45,
    DM_OA_C = DM_OA_B + 8,
    DM_OA_PERFCNT = DM_OA_C + 8,
    DM_OA_PEC = DM_OA_PERFCNT + 2,
    DM_OA_INPUT_COUNT = DM_OA_PEC + 64
};

enum dm_oa_format {
    DM_OA_FORMAT_A45,    /* Haswell. */
    DM_OA_FORMAT_A32U40, /* Broadwell to Raptor Lake. */
    DM_OA_FORMAT_A24U40, /* DG2, Meteor Lake, Arrow Lake. */
    DM_OA_FORMAT_PEC64,  /* Xe2 onward. */
    DM_OA_FORMAT_COUNT
};

enum {
    DM_OA_REPORT_LIMIT = 576
};

static inline size_t dm_oa_report_size(enum dm_oa_format format)
{
    return format == DM_OA_FORMAT_PEC64 ? DM_OA_REPORT_LIMIT : 256;
}

/* The format's number in i915's interface; 0 where it has none. */
uint32_t dm_oa_format_for_i915(enum dm_oa_format format);
bool dm_oa_format_supplies(enum dm_oa_format format, uint32_t input);

/* Reports need no alignment. The low 32 bits of the timestamp. */
uint32_t dm_oa_report_time(enum dm_oa_format format, const void *report);
/* Adds end minus begin, modulo each field's width, to the DM_OA_INPUT_COUNT sums. GPU_TIME is raw ticks. */
void dm_oa_accumulate(enum dm_oa_format format, const void *begin, const void *end, uint64_t *sums);
