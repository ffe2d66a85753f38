/* What every part of Drawmeter agrees on about a counter's value. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum dm_type {
    DM_TYPE_UINT64,
    DM_TYPE_FLOAT64,
    DM_TYPE_COUNT
};

union dm_value {
    uint64_t integer;
    double real;
};

/* Stored in table images: append only. */
enum dm_unit {
    DM_UNIT_COUNT,
    DM_UNIT_RATIO,
    DM_UNIT_PERCENT,
    DM_UNIT_NANOSECONDS,
    DM_UNIT_BYTES,
    DM_UNIT_BYTES_PER_SECOND,
    DM_UNIT_KELVIN,
    DM_UNIT_WATTS,
    DM_UNIT_VOLTS,
    DM_UNIT_AMPS,
    DM_UNIT_HERTZ,
    DM_UNIT_CYCLES,
    DM_UNIT_JOULES,
    DM_UNIT_BITMASK,
    DM_UNIT_END
};

/* The bits of the `status` counter. */
enum dm_status {
    DM_STATUS_PARTIAL = 1,
    DM_STATUS_INTERPOLATED = 2,
    DM_STATUS_SAMPLES_LOST = 4,
    DM_STATUS_PERTURBED = 8,
    DM_STATUS_SHARED = 16,
    DM_STATUS_INVALID = 32,
    /* A ratio of such inputs means nothing, and is reported as NaN. */
    DM_STATUS_INCOMPLETE = DM_STATUS_PARTIAL | DM_STATUS_SAMPLES_LOST | DM_STATUS_INVALID,
};

/* Stored in table images. */
enum dm_counter_flag {
    DM_COUNTER_TIMED = 1,      /* Depends on when work runs, so other work and tiling affect it. */
    DM_COUNTER_PERTURBING = 2, /* Measuring it slows the work. */
    DM_COUNTER_STATUS = 4,     /* Takes the status of the other selected counters as its value. */
};

/* The longest ID, name, category or description in bytes: what Vulkan's structures hold. */
enum {
    DM_TEXT_LIMIT = 255
};

/* A source's raw values for one range, and the dm_status of each, indexed by input. */
struct dm_deltas {
    uint64_t *values;
    uint8_t *status;
};

/* An ID is also a command-line argument, an item of a list of globs and a CSV heading. */
bool dm_is_id(const char *text);
/* How many bytes of the text are within DM_TEXT_LIMIT, cut between UTF-8 characters. */
size_t dm_fitting_length(const char *text);

const char *dm_unit_name(enum dm_unit unit);
const char *dm_type_name(enum dm_type type);
