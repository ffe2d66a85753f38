/* Holds two runs to the limits. */
#pragma once

#include "cli/diff/doubts.h"
#include "cli/diff/limit.h"

/* From best to worst. */
enum dm_verdict {
    DM_VERDICT_OK,
    DM_VERDICT_INCONCLUSIVE,
    DM_VERDICT_FAIL,
};

struct dm_gate {
    const struct dm_comparison *comparison;
    bool each;    /* Matched work is held to the limits too. */
    uint32_t top; /* How many such failures a limit shows. */
    json_t *document;
    struct dm_doubts doubts;
};

/* Adds rows to the latest section of the gate's document. */
enum dm_verdict dm_limit_judge(const struct dm_limit *limit, struct dm_gate *gate);

/* "ok", "inconclusive" or "FAIL". */
const char *dm_verdict_name(enum dm_verdict verdict);
