#include "metrics/sources/oa/sampler.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/log.h"
#include "base/thread.h"
#include "metrics/sources/oa/configuration.h"
#include "metrics/stream.h"

/* The kernel's 16 MiB hold 0.4 s of the largest reports. */
#define POLL_PERIOD (20 * DM_MILLISECOND)

enum {
    MAX_SAMPLE_RATE = 100000,
    CLOCK_READINGS = 3,
    BUFFER_SIZE = 128 << 10,
};

struct sampler {
    struct dm_sampler base;
    struct dm_oa_listener listener;
    const struct dm_oa_unit *unit;
    const struct dm_config *config;
    struct dm_stream *stream;
    int file;
    bool is_broken;

    /* One moment, on the OA clock and on the host's. */
    uint32_t anchor_ticks;
    uint64_t anchor_time;
    double tick_nanoseconds;

    uint64_t newest_time; /* Of `newest`; 0 before the first report. */
    uint64_t lossy_until;
    uint8_t newest[DM_OA_REPORT_LIMIT];
    uint64_t sums[DM_OA_INPUT_COUNT]; /* Those that the configuration reads are 0 between reports. */
    uint8_t buffer[BUFFER_SIZE];
};

static struct sampler *sampler_of(struct dm_oa_listener *listener)
{
    return (struct sampler *)((char *)listener - offsetof(struct sampler, listener));
}

/* The quickest of a few readings is the one least likely to have been interrupted. */
static int correlate_clocks(struct sampler *sampler)
{
    const struct dm_oa_unit *unit = sampler->unit;
    uint64_t shortest = UINT64_MAX;
    for (int i = 0; i < CLOCK_READINGS; i++) {
        uint64_t ticks, before = dm_now();
        int result = unit->ops->read_clock(unit, &ticks);
        uint64_t duration = dm_now() - before;
        if (result < 0)
            return result;
        if (duration < shortest) {
            shortest = duration;
            sampler->anchor_ticks =
                (uint32_t)(ticks * (unit->device.timestamp_frequency / unit->clock_frequency));
            sampler->anchor_time = before + duration / 2;
        }
    }
    return 0;
}

static void add_report(struct dm_oa_listener *listener, const void *report)
{
    struct sampler *sampler = sampler_of(listener);
    enum dm_oa_format format = sampler->unit->format;
    uint64_t deltas[DM_OA_INPUT_COUNT];
    if (sampler->newest_time)
        dm_oa_accumulate(format, sampler->newest, report, sampler->sums);
    for (uint32_t i = 0; i < sampler->config->input_count; i++) {
        deltas[i] = sampler->sums[sampler->config->inputs[i]];
        sampler->sums[sampler->config->inputs[i]] = 0;
    }
    /* The anchor is renewed at each poll, so the signed distance to it is right across a wrap. */
    int32_t ticks = (int32_t)(dm_oa_report_time(format, report) - sampler->anchor_ticks);
    uint64_t time = sampler->anchor_time + (uint64_t)(int64_t)(ticks * sampler->tick_nanoseconds);
    dm_stream_add(sampler->stream, time, deltas,
                  sampler->newest_time < sampler->lossy_until ? DM_STATUS_SAMPLES_LOST : 0);
    sampler->newest_time = time;
    memcpy(sampler->newest, report, dm_oa_report_size(format));
}

/* The kernel tells of a loss ahead of the reports that it still holds, so it may lie anywhere until now. */
static void note_loss(struct dm_oa_listener *listener)
{
    sampler_of(listener)->lossy_until = dm_now();
    dm_warn("some results are flagged: the kernel lost OA reports");
}

static int drain(struct sampler *sampler)
{
    const struct dm_oa_unit *unit = sampler->unit;
    int result = correlate_clocks(sampler);
    while (result >= 0 && sampler->newest_time <= sampler->anchor_time)
        result =
            unit->ops->read_stream(unit, sampler->file, sampler->buffer, BUFFER_SIZE, &sampler->listener);
    return result == -EAGAIN || result == -EINTR ? 0 : result;
}

static void poll_reports(struct dm_sampler *base, struct dm_stream *stream)
{
    struct sampler *sampler = (struct sampler *)base;
    sampler->stream = stream;
    int result = sampler->is_broken ? 0 : drain(sampler);
    if (result < 0) {
        struct dm_error error;
        dm_oa_unit_fail(sampler->unit, "read the OA stream", result, &error);
        dm_warn("the oa counters are flagged invalid: %s", error.message);
        sampler->is_broken = true;
    }
    /* Time must go on, or results would wait for a report that never comes. */
    if (sampler->is_broken)
        dm_stream_add(stream, dm_now(), NULL, DM_STATUS_INVALID);
}

static void stop(struct dm_sampler *base)
{
    close(((struct sampler *)base)->file);
    free(base);
}

/* As often as i915 lets an unprivileged program have reports. */
static uint32_t choose_exponent(const struct dm_oa_unit *unit)
{
    /* xe takes 0 to mean no timer. */
    uint32_t exponent = 1;
    while (unit->device.timestamp_frequency >> (exponent + 1) >= MAX_SAMPLE_RATE)
        exponent++;
    return exponent;
}

struct dm_sampler *dm_oa_sampler_start(const struct dm_oa_unit *unit, const struct dm_config *config,
                                       struct dm_error *error)
{
    struct sampler *sampler = calloc(1, sizeof(*sampler));
    int file = sampler ? dm_oa_configuration_open(unit, config, choose_exponent(unit), true) : -ENOMEM;
    if (file < 0) {
        dm_oa_unit_fail(unit, "open the OA stream", file, error);
        free(sampler);
        return NULL;
    }
    sampler->base = (struct dm_sampler){poll_reports, stop, POLL_PERIOD};
    sampler->listener = (struct dm_oa_listener){add_report, note_loss};
    sampler->unit = unit;
    sampler->config = config;
    sampler->file = file;
    sampler->tick_nanoseconds = (double)DM_SECOND / (double)unit->device.timestamp_frequency;

    /* This also lets a report come before any work that is let run. */
    dm_oa_configuration_settle();
    return &sampler->base;
}
