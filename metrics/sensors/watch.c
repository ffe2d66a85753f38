#include "metrics/sensors/watch.h"

#include <unistd.h>

#include "base/log.h"
#include "base/thread.h"

#define PERIOD (100 * DM_MILLISECOND)

enum {
    UNASKED_READINGS = 50
};

struct dm_sensor_watch {
    struct dm_probe gpu;
    pthread_t thread;
    pid_t process;

    struct dm_lock lock; /* Guards the rest, and is never held for a reading. */
    pthread_cond_t wake;
    struct dm_sensor_values latest;
    uint32_t unasked;
    bool is_stopping;
};

static void *watch_until_stopped(void *argument)
{
    struct dm_sensor_watch *watch = argument;
    struct dm_sensors *sensors = dm_sensors_open(&watch->gpu);
    DM_EACH (finding, &watch->gpu.findings) {
        if (finding->detail)
            dm_inform("sensors: %s", finding->detail);
    }
    for (bool goes_on = sensors; goes_on;) {
        struct dm_sensor_values values = dm_sensors_read(sensors);
        dm_lock(&watch->lock, DM_LOCK_STREAM);
        bool rests = ++watch->unasked > UNASKED_READINGS;
        watch->latest = rests ? (struct dm_sensor_values){0} : values;
        if (!watch->is_stopping)
            dm_await(&watch->wake, &watch->lock, rests ? UINT64_MAX : dm_deadline(PERIOD));
        goes_on = !watch->is_stopping;
        dm_unlock(&watch->lock, DM_LOCK_STREAM);
    }
    dm_sensors_close(sensors);
    return NULL;
}

struct dm_sensor_watch *dm_sensor_watch_start(const struct dm_probe *gpu)
{
    struct dm_sensor_watch *watch = dm_may_have_sensors(gpu) ? calloc(1, sizeof(*watch)) : NULL;
    if (!watch)
        return NULL;
    watch->gpu = dm_probe_identity(gpu);
    watch->process = getpid();
    if (dm_thread_start(&watch->thread, "drawmeter-sense", watch_until_stopped, watch))
        return watch;
    free(watch);
    return NULL;
}

struct dm_sensor_values dm_sensor_watch_latest(struct dm_sensor_watch *watch)
{
    /* Only in the child of a fork can the lock stay taken. */
    if (!watch || !dm_try_lock(&watch->lock, DM_LOCK_STREAM, DM_MILLISECOND))
        return (struct dm_sensor_values){0};
    struct dm_sensor_values values = watch->latest;
    if (watch->unasked > UNASKED_READINGS)
        pthread_cond_signal(&watch->wake);
    watch->unasked = 0;
    dm_unlock(&watch->lock, DM_LOCK_STREAM);
    return values;
}

void dm_sensor_watch_stop(struct dm_sensor_watch *watch)
{
    if (!watch || watch->process != getpid())
        return;
    dm_lock(&watch->lock, DM_LOCK_STREAM);
    watch->is_stopping = true;
    pthread_cond_signal(&watch->wake);
    dm_unlock(&watch->lock, DM_LOCK_STREAM);
    pthread_join(watch->thread, NULL);
    dm_probe_finish(&watch->gpu);
    free(watch);
}
