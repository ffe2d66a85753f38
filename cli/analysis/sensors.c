#include "cli/analysis/sensors.h"

#include <math.h>
#include <string.h>

#include "cli/command.h"

enum {
    SENSOR_LIMIT = 64
};

void dm_sensors_add(struct dm_sensors *sensors, const struct dm_capture_sensor *reading)
{
    uint32_t at = 0;
    while (at < sensors->all.count && sensors->all.items[at].id != reading->id)
        at++;
    if (at == SENSOR_LIMIT || !isfinite(reading->value))
        return;
    if (at == sensors->all.count) {
        struct dm_sensor added = {.id = reading->id, .lowest = reading->value, .highest = reading->value};
        dm_cli_need_memory(DM_PUSH(&sensors->all, added));
    }
    struct dm_sensor *sensor = &sensors->all.items[at];
    sensor->lowest = fmin(sensor->lowest, reading->value);
    sensor->highest = fmax(sensor->highest, reading->value);
    sensor->sum += reading->value;
    sensor->count++;
    if (reading->value == 0)
        return;
    if (!sensor->nonzero++)
        sensor->first_nonzero = reading->frame;
    sensor->bits |= (uint32_t)fmin(fmax(reading->value, 0), UINT32_MAX);
    sensor->last_nonzero = reading->frame;
}

const struct dm_sensor *dm_sensors_find(const struct dm_sensors *sensors, const struct dm_reader *reader,
                                        const char *id)
{
    DM_EACH (sensor, &sensors->all) {
        if (!strcmp(dm_reader_text(reader, sensor->id), id))
            return sensor;
    }
    return NULL;
}
