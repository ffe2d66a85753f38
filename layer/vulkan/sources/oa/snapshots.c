/*
 * The snapshot route to the OA unit: through VK_INTEL_performance_query, ANV emits MI_REPORT_PERF_COUNT at
 * both ends of a range, under the registers that we upload.
 */
#include <string.h>

#include "layer/vulkan/measure/snapshot.h"
#include "layer/vulkan/sources/oa/results.h"
#include "metrics/sources/oa/configuration.h"
#include "metrics/sources/oa/source.h"

/* Where ANV looks for the configuration. Intel's tools likewise put theirs there just before they acquire it.
 */
#define HANDOVER_GUID "2f01b241-7014-42a7-9eb6-a925cad3daba"

struct source {
    struct dm_snapshot_source snapshot;
    struct dm_oa_access access;
    const struct dm_anv_layout *layout;
};

#define INTEL_FUNCTIONS(X) \
    X(InitializePerformanceApiINTEL) \
    X(UninitializePerformanceApiINTEL) \
    X(AcquirePerformanceConfigurationINTEL) \
    X(ReleasePerformanceConfigurationINTEL) \
    X(QueueSetPerformanceConfigurationINTEL)

struct slots {
    struct dm_slot_kind kind;
    const struct source *source;
    INTEL_FUNCTIONS(DM_FUNCTION_FIELD)
    bool is_initialized;
};

static VkResult create_pool(struct dm_chunk *chunk)
{
    struct dm_device *device = chunk->kind->device;
    VkQueryPoolPerformanceQueryCreateInfoINTEL sampling = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_QUERY_CREATE_INFO_INTEL,
        .performanceCountersSampling = VK_QUERY_POOL_SAMPLING_MODE_MANUAL_INTEL};
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .pNext = &sampling,
                                  .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_INTEL,
                                  .queryCount = DM_CHUNK_SLOTS};
    VkQueryPool pool;
    VkResult result = device->next.CreateQueryPool(device->handle, &info, NULL, &pool);
    chunk->pool = result == VK_SUCCESS ? pool : VK_NULL_HANDLE;
    return result;
}

static bool read_slots(const struct dm_chunk *chunk, uint64_t *words)
{
    const struct dm_anv_layout *layout = ((const struct slots *)chunk->kind)->source->layout;
    struct dm_device *device = chunk->kind->device;
    for (uint32_t slot = 0; slot < chunk->used; slot++, words += chunk->kind->words) {
        uint64_t result[DM_ANV_RESULT_LIMIT / sizeof(uint64_t)] = {0};
        if (device->next.GetQueryPoolResults(device->handle, chunk->pool, slot, 1, layout->size, result,
                                             layout->size, VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
            return false;
        if (!dm_anv_layout_fits(layout, result))
            return false;
        memcpy(words, result, chunk->kind->words * sizeof(*words));
    }
    return true;
}

static struct dm_slot_kind *open_slots(struct dm_snapshot_source *snapshot, struct dm_device *device)
{
    static const struct dm_slot_ops ops = {.create = create_pool,
                                           .destroy = dm_query_slots_destroy,
                                           .reset = dm_query_slots_reset,
                                           .begin = dm_query_slots_begin,
                                           .end = dm_query_slots_end,
                                           .read = read_slots};
    struct slots *slots = calloc(1, sizeof(*slots));
    if (!slots)
        return NULL;
    slots->source = (struct source *)snapshot;
    slots->kind = (struct dm_slot_kind){.ops = &ops,
                                        .device = device,
                                        .words = dm_anv_layout_words(slots->source->layout),
                                        .query_type = VK_QUERY_TYPE_PERFORMANCE_QUERY_INTEL};
#define X(name) slots->name = (PFN_vk##name)device->next.GetDeviceProcAddr(device->handle, "vk" #name);
    INTEL_FUNCTIONS(X)
#undef X
    return &slots->kind;
}

static void close_stream(struct slots *slots)
{
    if (slots->is_initialized)
        slots->UninitializePerformanceApiINTEL(slots->kind.device->handle);
    slots->is_initialized = false;
}

static bool open_stream(struct slots *slots, VkQueue queue, struct dm_error *error)
{
    VkDevice device = slots->kind.device->handle;
    VkInitializePerformanceApiInfoINTEL api = {.sType =
                                                   VK_STRUCTURE_TYPE_INITIALIZE_PERFORMANCE_API_INFO_INTEL};
    VkPerformanceConfigurationAcquireInfoINTEL wanted = {
        .sType = VK_STRUCTURE_TYPE_PERFORMANCE_CONFIGURATION_ACQUIRE_INFO_INTEL,
        .type = VK_PERFORMANCE_CONFIGURATION_TYPE_COMMAND_QUEUE_METRICS_DISCOVERY_ACTIVATED_INTEL};
    VkPerformanceConfigurationINTEL configuration;
    slots->is_initialized = slots->InitializePerformanceApiINTEL(device, &api) == VK_SUCCESS;
    /* It fails with VK_INCOMPLETE, which is positive. */
    if (!slots->is_initialized ||
        slots->AcquirePerformanceConfigurationINTEL(device, &wanted, &configuration) != VK_SUCCESS)
        return DM_FAIL(error, "the driver did not take the OA configuration; try DRAWMETER_OA_ROUTE=stream");
    VkResult result = slots->QueueSetPerformanceConfigurationINTEL(queue, configuration);
    slots->ReleasePerformanceConfigurationINTEL(device, configuration);
    return result == VK_SUCCESS ||
           DM_FAIL(error, "the driver cannot open the OA unit: another program is using it, or this is not "
                          "the first graphics queue");
}

/* ANV loses the device if switching an open stream fails, so each set gets a new stream. */
static bool configure(struct dm_slot_kind *kind, VkQueue queue, const struct dm_config *config,
                      struct dm_error *error)
{
    struct slots *slots = (struct slots *)kind;
    const struct dm_oa_unit *unit = &slots->source->access.unit;
    close_stream(slots);
    if (!config)
        return true;
    /* When the kernel refuses, Mesa 25.0 reports success, takes file 0 for its stream and later closes it. */
    int refusal = dm_oa_configuration_try(unit, config);
    if (refusal)
        return dm_oa_unit_fail(unit, "open the OA stream", refusal, error);
    int id = dm_oa_configuration_replace(unit, config, HANDOVER_GUID);
    if (id < 0)
        return dm_oa_unit_fail(unit, "upload the OA configuration", id, error);
    bool is_open = open_stream(slots, queue, error);
    unit->ops->remove_configuration(unit, (uint64_t)id);
    if (is_open)
        dm_oa_configuration_settle();
    return is_open;
}

static void accumulate(const struct dm_slot_kind *kind, const struct dm_config *config, const uint64_t *words,
                       struct dm_deltas *deltas)
{
    const struct source *source = ((const struct slots *)kind)->source;
    dm_anv_accumulate(source->layout, &source->access.unit.device, words, deltas);
}

static void request_extension(struct dm_device_request *request)
{
    dm_device_request_add_extension(request, VK_INTEL_PERFORMANCE_QUERY_EXTENSION_NAME);
}

static void destroy(struct dm_source *source)
{
    dm_oa_unit_finish(&((struct source *)source)->access.unit);
    free(source);
}

static bool list(struct dm_source *source, struct dm_catalog *catalog)
{
    return dm_oa_tables_list(&((struct source *)source)->access.unit.tables, source, catalog);
}

static bool supplies(const struct dm_source *source, uint32_t input)
{
    return dm_anv_layout_supplies(((const struct source *)source)->layout, input);
}

static bool try_lock(struct dm_source *source)
{
    return dm_oa_try_lock(&((struct source *)source)->access);
}

static void unlock(struct dm_source *source)
{
    ((struct source *)source)->access.is_locked = false;
}

static bool choose_layout(struct source *source, struct dm_gpu *gpu)
{
    const char *reason = "the driver is not ANV";
    if (gpu->driver_id == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA)
        source->layout = dm_anv_layout(&source->access.unit, gpu->properties.driverVersion, &reason);
    if (source->layout && dm_gpu_has_extension(gpu, VK_INTEL_PERFORMANCE_QUERY_EXTENSION_NAME))
        return true;

    /* Unlike the kernel, ANV does not accept CAP_PERFMON. */
    char fix[96];
    snprintf(fix, sizeof(fix), "sudo sysctl %s=0", source->access.unit.ops->sysctl);
    dm_probe_note(&gpu->probe, "oa snapshots", false,
                  source->layout ? "the driver does not offer VK_INTEL_performance_query" : reason,
                  source->layout ? fix : NULL);
    return false;
}

static bool open_source(struct source *source, struct dm_gpu *gpu)
{
    struct dm_oa_unit *unit = &source->access.unit;
    if (!dm_oa_unit_open(unit, &gpu->probe) || !choose_layout(source, gpu))
        return false;
    unit->device.query_mode = true;
    unit->device.timestamp_frequency = unit->clock_frequency;
    return dm_oa_unit_bind(unit, &gpu->probe);
}

static VkResult probe(struct dm_gpu *gpu)
{
    static const struct dm_source_ops ops = {
        .destroy = destroy, .list = list, .supplies = supplies, .try_lock = try_lock, .unlock = unlock};
    int64_t route = dm_setting_number(gpu->probe.settings, DM_SETTING_OA_ROUTE);
    if (gpu->probe.vendor_id != DM_OA_VENDOR || route > DM_OA_ROUTE_SNAPSHOT)
        return VK_SUCCESS;
    struct source *source = calloc(1, sizeof(*source));
    if (!source)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    source->snapshot = (struct dm_snapshot_source){
        .source = {.ops = &ops,
                   .name = DM_OA_SOURCE_NAME,
                   .input_count = DM_OA_INPUT_COUNT,
                   .counter_flags = DM_COUNTER_TIMED,
                   .delivers_all_inputs = true},
        .queue_flags = VK_QUEUE_GRAPHICS_BIT,
        .request = request_extension,
        .open = open_slots,
        .configure = configure,
        .accumulate = accumulate,
    };
    if (!open_source(source, gpu)) {
        destroy(&source->snapshot.source);
        return VK_SUCCESS;
    }
    dm_oa_offer(&gpu->probe, &source->snapshot.source, &source->access.unit,
                "the snapshot route: a report at each end of a range");
    if (source->layout->a_count && !supplies(&source->snapshot.source, DM_OA_C + 7))
        dm_probe_note(&gpu->probe, "oa counters that read C6 or C7", false,
                      "Mesa before 26.1.2 may drop those two from its snapshots",
                      "use Mesa 26.1.2, or set DRAWMETER_OA_ROUTE=stream");
    return VK_SUCCESS;
}

struct dm_feature dm_oa_feature = {.probe = probe};
