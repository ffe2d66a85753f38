#include "metrics/stream.h"

#include "base/thread.h"
#include "metrics/samples_writer.h"
#include "metrics/timeline.h"

/* Pages are touched only as samples arrive. At 1 kHz and 256 inputs this holds four seconds. */
enum {
    TIMELINE_BYTES = 16 << 20
};

struct dm_stream {
    const struct dm_source *source;
    struct dm_config config;
    struct dm_sampler *sampler;
    struct dm_samples_file *saved;
    pthread_t thread;
    bool has_thread;

    struct dm_lock lock; /* Guards the rest. */
    pthread_cond_t wake;
    struct dm_timeline timeline;
    uint64_t *sums;
    bool is_awaited, is_stopping;
};

/* Samples reach the file after each poll, so a program that crashes leaves a whole recording. */
static void poll_once(struct dm_stream *stream)
{
    stream->sampler->poll(stream->sampler, stream);
    dm_samples_file_flush(stream->saved);
}

/* Keeps the beat, so that the time it takes to wake does not lower the rate. */
static uint64_t next_due(uint64_t due, uint64_t now, uint64_t period)
{
    return now >= due && now - due < period ? due + period : dm_deadline(period);
}

static void *poll_until_stopped(void *argument)
{
    struct dm_stream *stream = argument;
    uint64_t due = dm_deadline(stream->sampler->period);
    dm_lock(&stream->lock, DM_LOCK_STREAM);
    while (!stream->is_stopping) {
        uint64_t now = dm_now();
        if (!stream->is_awaited && now < due) {
            dm_await(&stream->wake, &stream->lock, due);
            continue;
        }
        stream->is_awaited = false;
        due = next_due(due, now, stream->sampler->period);
        dm_unlock(&stream->lock, DM_LOCK_STREAM);
        poll_once(stream);
        dm_lock(&stream->lock, DM_LOCK_STREAM);
    }
    dm_unlock(&stream->lock, DM_LOCK_STREAM);
    return NULL;
}

static bool begin_sampling(struct dm_stream *stream, struct dm_source *source, const struct dm_config *config,
                           struct dm_error *error)
{
    stream->source = source;
    stream->sums = calloc(config->input_count + 1, sizeof(*stream->sums));
    if (!stream->sums || !dm_config_copy(&stream->config, config) ||
        !dm_timeline_init(&stream->timeline, config->input_count, TIMELINE_BYTES))
        return DM_FAIL_MEMORY(error);

    stream->sampler = source->ops->start(source, &stream->config, error);
    if (!stream->sampler)
        return false;
    stream->saved = dm_samples_file_begin(source, config);
    poll_once(stream);
    stream->has_thread = dm_thread_start(&stream->thread, "drawmeter-poll", poll_until_stopped, stream);
    return stream->has_thread || DM_FAIL(error, "cannot start a thread");
}

struct dm_stream *dm_stream_start(struct dm_source *source, const struct dm_config *config,
                                  struct dm_error *error)
{
    struct dm_stream *stream = calloc(1, sizeof(*stream));
    if (stream ? begin_sampling(stream, source, config, error) : DM_FAIL_MEMORY(error))
        return stream;
    dm_stream_stop(stream);
    return NULL;
}

void dm_stream_stop(struct dm_stream *stream)
{
    if (!stream)
        return;
    if (stream->has_thread) {
        dm_lock(&stream->lock, DM_LOCK_STREAM);
        stream->is_stopping = true;
        pthread_cond_signal(&stream->wake);
        dm_unlock(&stream->lock, DM_LOCK_STREAM);
        pthread_join(stream->thread, NULL);
    }
    if (stream->sampler)
        stream->sampler->stop(stream->sampler);
    dm_samples_file_end(stream->saved);
    dm_timeline_finish(&stream->timeline);
    dm_config_finish(&stream->config);
    free(stream->sums);
    free(stream);
}

void dm_stream_add(struct dm_stream *stream, uint64_t time, const uint64_t *deltas, uint8_t status)
{
    dm_samples_file_add(stream->saved, time, deltas, status);
    dm_lock(&stream->lock, DM_LOCK_STREAM);
    dm_timeline_add(&stream->timeline, time, deltas, status);
    dm_unlock(&stream->lock, DM_LOCK_STREAM);
}

bool dm_stream_has_reached(struct dm_stream *stream, uint64_t time)
{
    dm_lock(&stream->lock, DM_LOCK_STREAM);
    bool has_reached = dm_timeline_end(&stream->timeline) >= time;
    if (!has_reached) {
        stream->is_awaited = true;
        pthread_cond_signal(&stream->wake);
    }
    dm_unlock(&stream->lock, DM_LOCK_STREAM);
    return has_reached;
}

void dm_stream_sum(struct dm_stream *stream, uint64_t begin, uint64_t end, struct dm_deltas *deltas)
{
    const struct dm_source *source = stream->source;
    dm_lock(&stream->lock, DM_LOCK_STREAM);
    uint8_t status = dm_timeline_sum(&stream->timeline, begin, end, stream->sums);
    for (uint32_t i = 0; i < stream->config.input_count; i++) {
        deltas->values[stream->config.inputs[i]] = stream->sums[i];
        deltas->status[stream->config.inputs[i]] |= status;
        if (source->ops->step_period &&
            end - begin <
                DM_SAMPLES_FOR_MEASUREMENT * source->ops->step_period(source, stream->config.inputs[i]))
            deltas->status[stream->config.inputs[i]] |= DM_STATUS_INTERPOLATED;
    }
    dm_unlock(&stream->lock, DM_LOCK_STREAM);
}
