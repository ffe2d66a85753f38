/* The readings of each sensor, over the frames that are looked at. */
#pragma once

#include "base/array.h"
#include "capture_file/reader.h"

struct dm_sensor {
    uint32_t id; /* A string. */
    double lowest, highest, sum;
    uint64_t count, nonzero;
    uint32_t bits;                        /* Of every reading, for a mask. */
    uint32_t first_nonzero, last_nonzero; /* Frames. */
};

/* A zeroed one is empty and valid. */
struct dm_sensors {
    DM_ARRAY(struct dm_sensor) all;
};

void dm_sensors_add(struct dm_sensors *sensors, const struct dm_capture_sensor *reading);
/* NULL when it has no reading. */
const struct dm_sensor *dm_sensors_find(const struct dm_sensors *sensors, const struct dm_reader *reader,
                                        const char *id);
