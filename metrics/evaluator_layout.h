/* What evaluator.c arranges and evaluator_run.c runs. */
#pragma once

#include "base/arena.h"
#include "metrics/evaluator.h"

/* These continue enum dm_operation, and are never stored. */
enum {
    FUSED_SUM = DM_OP_COUNT, /* Of weighted terms. */
    FUSED_QUOTIENT,          /* a * b // c */
    FUSED_SHIFT,             /* a >> shift */
    FUSED_RATIO,             /* float((a >> shift) * b) / c */
};

enum {
    WINDOW = sizeof(uint64_t)
};

struct term {
    const union dm_value *value;
    uint64_t weight;
};

struct operands {
    union {
        struct {
            const union dm_value *a, *b, *c;
            uint32_t shift;
        };
        struct {
            const struct term *terms, *end; /* An even number. */
        };
    };
};

/* A result is a product, so that one pass both scales counts and copies everything else. */
struct factors {
    const union dm_value *a, *b;
};

/* Neighbouring instructions with one operation. */
struct run {
    uint32_t operation, count;
    struct operands *operands;
    union dm_value *values;
};

/* The status bytes of eight inputs, and which of them are read. */
struct window {
    const uint8_t *status;
    uint64_t mask;
};

struct dm_evaluator {
    struct run *runs;          /* Ends with an empty one, as do the spans and the windows. */
    struct operands *operands; /* Per instruction, in the order of the runs. */
    union dm_value *values;    /* Likewise. */
    struct term *terms;
    struct dm_slice *spans; /* Of neighbouring positions among the results. */
    struct factors *outputs;
    struct window *windows;
    struct dm_arena arena;
};
