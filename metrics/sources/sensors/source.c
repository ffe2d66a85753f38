/* The source behind json/tables/sensors.json. Each input is a reading summed over time, so a range gets its
 * mean. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/thread.h"
#include "metrics/builtin.h"
#include "metrics/catalog.h"
#include "metrics/sensors/sensors.h"
#include "metrics/stream.h"

#define PERIOD (20 * DM_MILLISECOND)

/* In the order of the table's inputs, which start with the sensors, and have one for each cause of
 * throttling. */
enum {
    THROTTLE_CAUSES = 4,
    ELAPSED = DM_SENSOR_THROTTLED + THROTTLE_CAUSES,
    INPUT_COUNT
};

/* Kilohertz, milliwatts, millikelvin and kibibytes, times nanoseconds, stay within 64 bits for minutes. */
static const double scales[DM_SENSOR_THROTTLED] = {1e-3, 1e-3, 1e3, 1e3, 1.0 / 1024};

struct source {
    struct dm_source source;
    struct dm_probe gpu;
    uint32_t offered;
};

struct sampler {
    struct dm_sampler sampler;
    const struct dm_config *config;
    struct dm_sensors *sensors;
    struct dm_sensor_values values;
    uint64_t time, read_at;
};

static enum dm_sensor sensor_of(uint32_t input)
{
    return DM_MIN(input, DM_SENSOR_THROTTLED);
}

static uint64_t level_of(const struct dm_sensor_values *values, uint32_t input)
{
    double value = values->values[sensor_of(input)];
    if (input < DM_SENSOR_THROTTLED)
        return value > 0 ? (uint64_t)(value * scales[input] + 0.5) : 0;
    return (unsigned)value >> (input - DM_SENSOR_THROTTLED) & 1;
}

/* Every waiting result asks for a sample, and firmware should not be asked that often. */
static void poll_sensors(struct dm_sampler *base, struct dm_stream *stream)
{
    struct sampler *sampler = (struct sampler *)base;
    uint64_t now = dm_now(), elapsed = now - sampler->time, deltas[INPUT_COUNT];
    if (sampler->time && now - sampler->read_at >= PERIOD / 2) {
        sampler->values = dm_sensors_read(sampler->sensors);
        sampler->read_at = now;
    }
    uint8_t status = 0;
    for (uint32_t i = 0; i < sampler->config->input_count; i++) {
        uint32_t input = sampler->config->inputs[i];
        deltas[i] = input == ELAPSED ? elapsed : level_of(&sampler->values, input) * elapsed;
        if (input != ELAPSED && !(sampler->values.known & 1U << sensor_of(input)))
            status = DM_STATUS_SAMPLES_LOST;
    }
    sampler->time = now;
    dm_stream_add(stream, now, deltas, status);
}

static void stop(struct dm_sampler *base)
{
    dm_sensors_close(((struct sampler *)base)->sensors);
    free(base);
}

static struct dm_sampler *start(struct dm_source *source, const struct dm_config *config,
                                struct dm_error *error)
{
    struct dm_probe gpu = ((struct source *)source)->gpu;
    struct dm_sensors *sensors = dm_sensors_open(&gpu);
    dm_probe_finish(&gpu);
    struct sampler *sampler = sensors ? calloc(1, sizeof(*sampler)) : NULL;
    if (!sampler) {
        dm_error_set(error, sensors ? "out of memory" : "the sensors can no longer be read");
        dm_sensors_close(sensors);
        return NULL;
    }
    *sampler =
        (struct sampler){.sampler = {poll_sensors, stop, PERIOD}, .config = config, .sensors = sensors};
    return &sampler->sampler;
}

static bool list(struct dm_source *source, struct dm_catalog *catalog)
{
    return dm_catalog_add_table(
        catalog, source, dm_binding_create(&catalog->arena, dm_builtin_table("sensors"), 0, NULL, NULL));
}

static bool supplies(const struct dm_source *source, uint32_t input)
{
    return input == ELAPSED || ((const struct source *)source)->offered & 1U << sensor_of(input);
}

static void destroy(struct dm_source *source)
{
    free(source);
}

/* Capture has a watch of its own, and should not wait at the start for a library that no column needs. */
static bool is_wanted(const struct dm_settings *settings)
{
    if (!settings || !*dm_setting_text(settings, DM_SETTING_CAPTURE))
        return true;
    const char *globs = dm_setting_text(settings, DM_SETTING_COUNTERS);
    for (size_t length; *(globs += strspn(globs, ", ")); globs += length) {
        char glob[DM_TEXT_LIMIT + 1];
        length = strcspn(globs, ", ");
        snprintf(glob, sizeof(glob), "%.*s", (int)DM_MIN(length, DM_TEXT_LIMIT), globs);
        for (int sensor = 0; sensor < DM_SENSOR_COUNT; sensor++) {
            if (!fnmatch(glob, dm_sensor_id(sensor), 0))
                return true;
        }
    }
    return false;
}

void dm_sensors_probe(struct dm_probe *probe)
{
    static const struct dm_source_ops ops = {
        .destroy = destroy, .list = list, .supplies = supplies, .start = start};
    struct dm_sensors *sensors = is_wanted(probe->settings) ? dm_sensors_open(probe) : NULL;
    if (!sensors)
        return;
    struct source *source = calloc(1, sizeof(*source));
    if (source)
        *source = (struct source){{.ops = &ops,
                                   .name = "sensors",
                                   .input_count = INPUT_COUNT,
                                   .counter_flags = DM_COUNTER_TIMED,
                                   .status = DM_STATUS_SHARED},
                                  dm_probe_identity(probe),
                                  dm_sensors_offered(sensors)};
    dm_sensors_close(sensors);
    dm_probe_add(probe, (struct dm_source *)source);
}
