/* Samples on demand through any of the interfaces, and keeps the timeline moving when the device fails. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/log.h"
#include "base/thread.h"
#include "metrics/sources/mali/gpu.h"
#include "metrics/stream.h"

enum {
    FAILURE_LIMIT = 3 /* In a row. */
};

struct sampler {
    struct dm_sampler base;
    struct dm_mali_session session;
    int devfreq;
    uint32_t input_count, failures;
    uint64_t previous_time; /* 0 before the first poll. */
    uint64_t deltas[];
};

/* kbase stamps samples with the raw clock, which drifts from the timeline's, so only the age is used. */
static uint64_t sample_time(const struct dm_mali_sample *sample, uint64_t requested)
{
    struct timespec raw;
    if (!sample->raw_time || clock_gettime(CLOCK_MONOTONIC_RAW, &raw))
        return requested;
    uint64_t now = dm_now();
    uint64_t age = (uint64_t)raw.tv_sec * DM_SECOND + (uint64_t)raw.tv_nsec - sample->raw_time;
    return age < now - requested ? now - age : requested;
}

static void read_counters(struct sampler *sampler, struct dm_mali_sample *sample)
{
    const struct dm_mali_interface *interface = sampler->session.gpu->interface;
    if (sampler->failures >= FAILURE_LIMIT) {
        sample->status = DM_STATUS_INVALID;
        return;
    }
    /* The sample after a failure may hold the counts of both intervals. */
    if (sampler->failures)
        sample->status = DM_STATUS_SAMPLES_LOST;
    if (interface->sample(&sampler->session, sample)) {
        sampler->failures = 0;
        return;
    }
    /* Each attempt on a hung GPU would hold results back for a second. */
    sampler->failures += errno == ETIMEDOUT || errno == ENODEV ? FAILURE_LIMIT : 1;
    sample->status = sampler->failures < FAILURE_LIMIT ? DM_STATUS_SAMPLES_LOST : DM_STATUS_INVALID;
    if (sample->status == DM_STATUS_INVALID)
        dm_warn("the mali counters are flagged invalid: %s stopped answering: %s", interface->name,
                strerror(errno));
}

static void add_time_and_clock(const struct sampler *sampler, uint64_t elapsed, struct dm_mali_sample *sample)
{
    if (sampler->devfreq >= 0) {
        uint64_t rate = dm_devfreq_read(sampler->devfreq);
        sample->clock = (uint64_t)((double)rate * (double)elapsed / (double)DM_SECOND + 0.5);
        if (!rate)
            sample->status |= DM_STATUS_SAMPLES_LOST;
    }
    for (uint32_t i = sampler->session.starts[DM_MALI_BLOCK_COUNT]; i < sampler->input_count; i++)
        sample->deltas[i] = sampler->session.inputs[i] == DM_MALI_TIME ? elapsed : sample->clock;
}

static void poll_counters(struct dm_sampler *base, struct dm_stream *stream)
{
    struct sampler *sampler = (struct sampler *)base;
    struct dm_mali_sample sample = {.deltas = sampler->deltas};
    uint64_t time = dm_now();
    memset(sampler->deltas, 0, sampler->input_count * sizeof(*sampler->deltas));
    /* The first poll is on the application's thread, and the counters have only just been cleared. */
    if (sampler->previous_time) {
        read_counters(sampler, &sample);
        time = sample_time(&sample, time);
        add_time_and_clock(sampler, time - sampler->previous_time, &sample);
    }
    sampler->previous_time = time;
    dm_stream_add(stream, time, sample.deltas, sample.status);
}

/* Each kernel stops counting when its file is closed. */
static void stop(struct dm_sampler *base)
{
    struct sampler *sampler = (struct sampler *)base;
    if (sampler->session.memory != MAP_FAILED)
        munmap(sampler->session.memory, sampler->session.memory_size);
    const int files[] = {sampler->session.reader, sampler->session.device, sampler->devfreq};
    for (size_t i = 0; i < DM_COUNT_OF(files); i++) {
        if (files[i] >= 0)
            close(files[i]);
    }
    free(sampler);
}

static bool open_counters(struct sampler *sampler, struct dm_error *error)
{
    struct dm_mali_session *session = &sampler->session;
    const struct dm_mali_gpu *gpu = session->gpu;
    if (sampler->input_count && session->inputs[sampler->input_count - 1] == DM_MALI_CLOCK) {
        sampler->devfreq = dm_devfreq_open(gpu->devfreq);
        if (sampler->devfreq < 0)
            return DM_FAIL(error, "%s no longer has the clock rate", gpu->devfreq);
    }
    session->device = dm_descriptor_keep(open(gpu->path, O_RDWR | O_CLOEXEC));
    if (session->device >= 0 && gpu->interface->start(session))
        return true;
    if (errno == EBUSY)
        return DM_FAIL(error, "another profiler is using the counters of %s", gpu->path);
    return DM_FAIL(error, "cannot start %s on %s: %s", gpu->interface->name, gpu->path, strerror(errno));
}

struct dm_sampler *dm_mali_start(const struct dm_mali_gpu *gpu, const struct dm_config *config,
                                 struct dm_error *error)
{
    struct sampler *sampler = calloc(1, sizeof(*sampler) + config->input_count * sizeof(*sampler->deltas));
    if (!sampler) {
        (void)DM_FAIL_MEMORY(error);
        return NULL;
    }
    *sampler = (struct sampler){
        .base = {.poll = poll_counters, .stop = stop, .period = DM_MILLISECOND},
        .session = {.gpu = gpu, .device = -1, .reader = -1, .memory = MAP_FAILED, .inputs = config->inputs},
        .devfreq = -1,
        .input_count = config->input_count,
    };
    for (uint32_t i = 0; i < config->input_count; i++) {
        for (uint32_t later = config->inputs[i] / DM_MALI_SLOTS + 1; later <= DM_MALI_BLOCK_COUNT; later++)
            sampler->session.starts[later]++;
    }
    if (open_counters(sampler, error))
        return &sampler->base;
    stop(&sampler->base);
    return NULL;
}
