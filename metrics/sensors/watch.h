/* Keeps a GPU's latest sensor values at hand. All opening and reading is on a thread of its own. */
#pragma once

#include "metrics/sensors/sensors.h"

struct dm_sensor_watch;

/* NULL for a GPU that can have no sensors, and on failure. The other functions take that too. */
struct dm_sensor_watch *dm_sensor_watch_start(const struct dm_probe *gpu);
/* Waits for no reading. The watch rests when nobody has asked for some seconds, so that an idle GPU may
 * sleep. */
struct dm_sensor_values dm_sensor_watch_latest(struct dm_sensor_watch *watch);
void dm_sensor_watch_stop(struct dm_sensor_watch *watch);
