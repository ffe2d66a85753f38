#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "metrics/sources/oa/unit.h"
#include "metrics/sources/oa/xe_interface.h"

/* What is left of a query's answer. */
struct answer {
    const uint8_t *bytes;
    size_t size;
};

/* Copies the next bytes, or with no `into` passes over them. False when there are too few. */
static bool take(struct answer *answer, void *into, uint64_t size)
{
    if (size > answer->size)
        return false;
    if (into)
        memcpy(into, answer->bytes, size);
    answer->bytes += size;
    answer->size -= size;
    return true;
}

static void read_oa_units(struct dm_oa_unit *unit, struct answer answer)
{
    struct xe_oa_unit oa;
    take(&answer, NULL, XE_OA_UNITS_HEADER);
    while (take(&answer, &oa, sizeof(oa))) {
        if (!oa.type && oa.engine_count && take(&answer, unit->xe_engine, sizeof(unit->xe_engine))) {
            unit->xe_unit = oa.id;
            unit->device.timestamp_frequency = oa.frequency;
            return;
        }
        take(&answer, NULL, oa.engine_count * sizeof(struct xe_engine_id));
    }
}

static struct xe_engine_id engine_of(const struct dm_oa_unit *unit)
{
    struct xe_engine_id engine;
    memcpy(&engine, unit->xe_engine, sizeof(engine));
    return engine;
}

static void read_config(struct dm_oa_unit *unit, struct answer answer)
{
    uint64_t revision_and_id;
    if (take(&answer, NULL, XE_LIST_HEADER) && take(&answer, &revision_and_id, sizeof(revision_and_id)))
        unit->device.revision = revision_and_id >> 16 & 0xff;
}

static void read_gts(struct dm_oa_unit *unit, struct answer answer)
{
    struct xe_gt gt;
    for (take(&answer, NULL, XE_LIST_HEADER); take(&answer, &gt, sizeof(gt));) {
        if (gt.id == engine_of(unit).gt)
            unit->clock_frequency = gt.clock_frequency;
    }
}

static void read_engines(struct dm_oa_unit *unit, struct answer answer)
{
    struct xe_engine engine;
    for (take(&answer, NULL, XE_LIST_HEADER); take(&answer, &engine, sizeof(engine));) {
        unit->device.compute_engines += engine.id.engine_class == XE_ENGINE_COMPUTE;
        unit->device.copy_engines += engine.id.engine_class == XE_ENGINE_COPY;
    }
}

static void read_topology(struct dm_oa_unit *unit, struct answer answer)
{
    uint64_t masks[XE_MASK_TYPE_END] = {0};
    struct xe_mask mask;
    while (take(&answer, &mask, sizeof(mask)) && mask.size <= answer.size) {
        if (mask.gt == engine_of(unit).gt && mask.type < XE_MASK_TYPE_END)
            memcpy(&masks[mask.type], answer.bytes, DM_MIN(mask.size, sizeof(*masks)));
        take(&answer, NULL, mask.size);
    }
    uint32_t eu_count = (uint32_t)__builtin_popcountll(masks[XE_MASK_EUS] | masks[XE_MASK_SIMD16_EUS]);
    for (uint64_t cores = masks[XE_MASK_GEOMETRY_CORES] | masks[XE_MASK_COMPUTE_CORES]; cores;
         cores &= cores - 1)
        dm_oa_device_add_core(&unit->device, (uint32_t)__builtin_ctzll(cores), eu_count);
    unit->device.l3_banks = (uint32_t)__builtin_popcountll(masks[XE_MASK_L3_BANKS]);
}

static void read_hwconfig(struct dm_oa_unit *unit, struct answer answer)
{
    struct {
        uint32_t key, length;
    } item;
    while (take(&answer, &item, sizeof(item))) {
        uint32_t value = 0;
        if (item.length && take(&answer, &value, sizeof(value)))
            take(&answer, NULL, (item.length - 1) * (uint64_t)sizeof(value));
        if (item.key == XE_HWCONFIG_PIXEL_PIPES)
            unit->device.pixel_pipes = value;
        else if (item.key == XE_HWCONFIG_GEOMETRY_PIPES)
            unit->device.geometry_pipes = value;
        else if (item.key == XE_HWCONFIG_THREADS_PER_EU)
            unit->device.threads = value;
    }
}

/* The first call gives the size, and the second must repeat it exactly. */
static int query(struct dm_oa_unit *unit, uint32_t kind,
                 void (*understand)(struct dm_oa_unit *, struct answer))
{
    struct xe_query request = {.kind = kind};
    int result = dm_oa_ioctl(unit->file, XE_IOCTL_QUERY, &request);
    if (result < 0 || !request.size)
        return result;
    uint8_t *bytes = calloc(1, request.size);
    request.data = (uintptr_t)bytes;
    result = bytes ? dm_oa_ioctl(unit->file, XE_IOCTL_QUERY, &request) : -ENOMEM;
    if (bytes && result >= 0)
        understand(unit, (struct answer){bytes, request.size});
    free(bytes);
    return result;
}

static bool describe(struct dm_oa_unit *unit, struct dm_error *error)
{
    /* The OA unit comes first, since it says which GT the others are about. */
    static const struct {
        uint32_t kind;
        void (*understand)(struct dm_oa_unit *, struct answer);
    } queries[] = {{XE_QUERY_OA_UNITS, read_oa_units}, {XE_QUERY_CONFIG, read_config},
                   {XE_QUERY_GT_LIST, read_gts},       {XE_QUERY_ENGINES, read_engines},
                   {XE_QUERY_TOPOLOGY, read_topology}, {XE_QUERY_HWCONFIG, read_hwconfig}};
    for (size_t i = 0; i < DM_COUNT_OF(queries); i++) {
        int result = query(unit, queries[i].kind, queries[i].understand);
        if (result < 0)
            return dm_oa_unit_fail(unit, "read the GPU's description", result, error);
    }
    return true;
}

static int observe(const struct dm_oa_unit *unit, enum xe_operation operation, const void *argument)
{
    struct xe_observation request = {.operation = operation, .argument = (uintptr_t)argument};
    return dm_oa_ioctl(unit->file, XE_IOCTL_OBSERVATION, &request);
}

static int add_configuration(const struct dm_oa_unit *unit, const char *guid,
                             const struct dm_oa_registers *registers)
{
    struct xe_oa_config config = {.count = registers->writes.count,
                                  .registers = (uintptr_t)registers->writes.items};
    memcpy(config.guid, guid, sizeof(config.guid));
    return observe(unit, XE_ADD_CONFIG, &config);
}

static int remove_configuration(const struct dm_oa_unit *unit, uint64_t id)
{
    return observe(unit, XE_REMOVE_CONFIG, &id);
}

static int open_stream(const struct dm_oa_unit *unit, uint64_t id, uint32_t exponent, bool is_enabled)
{
    struct xe_property properties[] = {
        {.name = XE_PROPERTY_UNIT, .value = unit->xe_unit},
        {.name = XE_PROPERTY_SAMPLE, .value = true},
        {.name = XE_PROPERTY_CONFIG, .value = id},
        {.name = XE_PROPERTY_FORMAT,
         .value = unit->format == DM_OA_FORMAT_PEC64 ? XE_FORMAT_PEC64 : XE_FORMAT_A_B_C},
        {.name = XE_PROPERTY_EXPONENT, .value = exponent},
        {.name = XE_PROPERTY_DISABLED, .value = !is_enabled},
    };
    for (size_t i = 0; i + 1 < DM_COUNT_OF(properties); i++)
        properties[i].next = (uintptr_t)&properties[i + 1];
    int stream = observe(unit, XE_OPEN_STREAM, properties);
    if (stream < 0 || (!fcntl(stream, F_SETFD, FD_CLOEXEC) && !fcntl(stream, F_SETFL, O_NONBLOCK)))
        return stream;
    int result = -errno;
    close(stream);
    return result;
}

/* A read fails with EIO once, to say that the stream has a status. */
static int read_status(int stream, struct dm_oa_listener *listener)
{
    struct xe_stream_status status = {0};
    int result = dm_oa_ioctl(stream, XE_IOCTL_STREAM_STATUS, &status);
    if (status.bits & (XE_STATUS_REPORT_LOST | XE_STATUS_OVERFLOW))
        listener->loss(listener);
    return result < 0 || status.bits ? result : -EIO;
}

static int read_stream(const struct dm_oa_unit *unit, int stream, uint8_t *buffer, size_t size,
                       struct dm_oa_listener *listener)
{
    size_t report_size = dm_oa_report_size(unit->format);
    ssize_t length = read(stream, buffer, size);
    if (length < 0)
        return errno == EIO ? read_status(stream, listener) : -errno;
    if ((size_t)length % report_size)
        return -EPROTO;
    for (size_t offset = 0; offset < (size_t)length; offset += report_size)
        listener->report(listener, buffer + offset);
    return length ? 0 : -EAGAIN;
}

static int read_clock(const struct dm_oa_unit *unit, uint64_t *ticks)
{
    struct xe_engine_cycles cycles = {.engine = engine_of(unit), .clock = CLOCK_MONOTONIC};
    struct xe_query request = {
        .kind = XE_QUERY_ENGINE_CYCLES, .size = sizeof(cycles), .data = (uintptr_t)&cycles};
    int result = dm_oa_ioctl(unit->file, XE_IOCTL_QUERY, &request);
    *ticks = cycles.cycles;
    return result;
}

const struct dm_oa_kernel_ops dm_oa_xe = {
    .name = "xe",
    .sysctl = "dev.xe.observation_paranoid",
    .min_frequency_file = "device/tile0/gt0/freq0/min_freq",
    .max_frequency_file = "device/tile0/gt0/freq0/max_freq",
    .kernel = DM_OA_KERNEL_XE,
    .describe = describe,
    .add_configuration = add_configuration,
    .remove_configuration = remove_configuration,
    .open_stream = open_stream,
    .read_stream = read_stream,
    .read_clock = read_clock,
};
