#include <errno.h>
#include <i915_drm.h>
#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "metrics/sources/oa/unit.h"

enum {
    PARAMETER_OA_FREQUENCY = 57, /* Newer than Debian 12's headers. */
    REVISION_WITH_POLL_PERIOD = 5,
    RENDER_TIMESTAMP_REGISTER = 0x2358,
};

/* 0 when the kernel does not know it. */
static int parameter(const struct dm_oa_unit *unit, int name)
{
    int value = 0;
    struct drm_i915_getparam request = {.param = name, .value = &value};
    return dm_oa_ioctl(unit->file, DRM_IOCTL_I915_GETPARAM, &request) < 0 ? 0 : DM_MAX(value, 0);
}

/* Gives the item's length. */
static int query_topology(const struct dm_oa_unit *unit, void *data, int size)
{
    struct drm_i915_query_item item = {
        .query_id = DRM_I915_QUERY_TOPOLOGY_INFO, .length = size, .data_ptr = (uintptr_t)data};
    struct drm_i915_query query = {.num_items = 1, .items_ptr = (uintptr_t)&item};
    int result = dm_oa_ioctl(unit->file, DRM_IOCTL_I915_QUERY, &query);
    return result < 0 ? result : item.length;
}

static bool describe(struct dm_oa_unit *unit, struct dm_error *error)
{
    int oa_frequency = parameter(unit, PARAMETER_OA_FREQUENCY);
    unit->clock_frequency = (uint64_t)parameter(unit, I915_PARAM_CS_TIMESTAMP_FREQUENCY);
    unit->device.timestamp_frequency = oa_frequency ? (uint64_t)oa_frequency : unit->clock_frequency;
    unit->device.revision = (uint32_t)parameter(unit, I915_PARAM_REVISION);
    unit->i915_revision = parameter(unit, I915_PARAM_PERF_REVISION);

    uint64_t topology[256] = {0};
    int size = query_topology(unit, topology, sizeof(topology));
    return size < 0 ? dm_oa_unit_fail(unit, "read the GPU's topology", size, error)
                    : dm_oa_device_read_topology(&unit->device, topology, (size_t)size, error);
}

static int add_configuration(const struct dm_oa_unit *unit, const char *guid,
                             const struct dm_oa_registers *registers)
{
    const struct dm_table_register *mux = registers->writes.items, *boolean = mux + registers->counts[0];
    struct drm_i915_perf_oa_config config = {
        .n_mux_regs = registers->counts[0],
        .n_boolean_regs = registers->counts[1],
        .n_flex_regs = registers->counts[2],
        .mux_regs_ptr = (uintptr_t)mux,
        .boolean_regs_ptr = (uintptr_t)boolean,
        .flex_regs_ptr = (uintptr_t)(boolean + registers->counts[1]),
    };
    memcpy(config.uuid, guid, sizeof(config.uuid));
    return dm_oa_ioctl(unit->file, DRM_IOCTL_I915_PERF_ADD_CONFIG, &config);
}

static int remove_configuration(const struct dm_oa_unit *unit, uint64_t id)
{
    return dm_oa_ioctl(unit->file, DRM_IOCTL_I915_PERF_REMOVE_CONFIG, &id);
}

static int open_stream(const struct dm_oa_unit *unit, uint64_t id, uint32_t exponent, bool is_enabled)
{
    const uint64_t properties[][2] = {
        {DRM_I915_PERF_PROP_SAMPLE_OA, true},
        {DRM_I915_PERF_PROP_OA_METRICS_SET, id},
        {DRM_I915_PERF_PROP_OA_FORMAT, dm_oa_format_for_i915(unit->format)},
        {DRM_I915_PERF_PROP_OA_EXPONENT, exponent},
        /* Reports become readable only on this timer, so it bounds the wait for a result. */
        {DRM_I915_PERF_PROP_POLL_OA_PERIOD, DM_MILLISECOND},
    };
    struct drm_i915_perf_open_param request = {
        .flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK |
                 (is_enabled ? 0 : I915_PERF_FLAG_DISABLED),
        .num_properties = DM_COUNT_OF(properties) - (unit->i915_revision < REVISION_WITH_POLL_PERIOD),
        .properties_ptr = (uintptr_t)properties,
    };
    return dm_oa_ioctl(unit->file, DRM_IOCTL_I915_PERF_OPEN, &request);
}

static int read_stream(const struct dm_oa_unit *unit, int stream, uint8_t *buffer, size_t size,
                       struct dm_oa_listener *listener)
{
    ssize_t length = read(stream, buffer, size);
    if (length <= 0)
        return length ? -errno : -EAGAIN;
    struct drm_i915_perf_record_header header;
    for (const uint8_t *record = buffer, *end = buffer + length; record < end; record += header.size) {
        size_t left = (size_t)(end - record);
        memcpy(&header, record, DM_MIN(left, sizeof(header)));
        if (left < sizeof(header) || header.size < sizeof(header) || header.size > left)
            return -EPROTO;
        if (header.type == DRM_I915_PERF_RECORD_OA_REPORT_LOST ||
            header.type == DRM_I915_PERF_RECORD_OA_BUFFER_LOST)
            listener->loss(listener);
        else if (header.type == DRM_I915_PERF_RECORD_SAMPLE &&
                 header.size == sizeof(header) + dm_oa_report_size(unit->format))
            listener->report(listener, record + sizeof(header));
    }
    return 0;
}

static int read_clock(const struct dm_oa_unit *unit, uint64_t *ticks)
{
    struct drm_i915_reg_read request = {.offset = RENDER_TIMESTAMP_REGISTER | I915_REG_READ_8B_WA};
    int result = dm_oa_ioctl(unit->file, DRM_IOCTL_I915_REG_READ, &request);
    *ticks = request.val;
    return result;
}

const struct dm_oa_kernel_ops dm_oa_i915 = {
    .name = "i915",
    .sysctl = "dev.i915.perf_stream_paranoid",
    .min_frequency_file = "gt_min_freq_mhz",
    .max_frequency_file = "gt_max_freq_mhz",
    .kernel = DM_OA_KERNEL_I915,
    .describe = describe,
    .add_configuration = add_configuration,
    .remove_configuration = remove_configuration,
    .open_stream = open_stream,
    .read_stream = read_stream,
    .read_clock = read_clock,
};
