#include "layer/vulkan/measure/counters.h"

#include "layer/vulkan/core/quirks.h"
#include "layer/vulkan/measure/snapshot.h"
#include "metrics/selection.h"

static const VkPerformanceCounterUnitKHR vulkan_units[DM_UNIT_END] = {
    [DM_UNIT_PERCENT] = VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR,
    [DM_UNIT_NANOSECONDS] = VK_PERFORMANCE_COUNTER_UNIT_NANOSECONDS_KHR,
    [DM_UNIT_BYTES] = VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR,
    [DM_UNIT_BYTES_PER_SECOND] = VK_PERFORMANCE_COUNTER_UNIT_BYTES_PER_SECOND_KHR,
    [DM_UNIT_KELVIN] = VK_PERFORMANCE_COUNTER_UNIT_KELVIN_KHR,
    [DM_UNIT_WATTS] = VK_PERFORMANCE_COUNTER_UNIT_WATTS_KHR,
    [DM_UNIT_VOLTS] = VK_PERFORMANCE_COUNTER_UNIT_VOLTS_KHR,
    [DM_UNIT_AMPS] = VK_PERFORMANCE_COUNTER_UNIT_AMPS_KHR,
    [DM_UNIT_HERTZ] = VK_PERFORMANCE_COUNTER_UNIT_HERTZ_KHR,
    [DM_UNIT_CYCLES] = VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR,
};

VkPerformanceCounterUnitKHR dm_unit_to_vulkan(enum dm_unit unit)
{
    return vulkan_units[unit];
}

static uint32_t portable_inputs(const struct dm_gpu *gpu, const VkQueueFamilyProperties *family)
{
    uint32_t absent = 0;
    if (!family->timestampValidBits)
        absent |= DM_INPUT(DM_IN_TIME);
    if (!(family->queueFlags & VK_QUEUE_GRAPHICS_BIT))
        absent |= (DM_STATISTICS_INPUTS & ~DM_INPUT(DM_IN_CS_INVOCATIONS)) | DM_OCCLUSION_INPUTS |
                  DM_INPUT(DM_IN_DRAWS) | DM_INPUT(DM_IN_RENDER_PASSES);
    if (!(family->queueFlags & VK_QUEUE_COMPUTE_BIT))
        absent |= DM_INPUT(DM_IN_CS_INVOCATIONS) | DM_INPUT(DM_IN_DISPATCHES);
    if (!gpu->features.pipelineStatisticsQuery)
        absent |= DM_STATISTICS_INPUTS;
    if (!gpu->features.occlusionQueryPrecise)
        absent |= DM_OCCLUSION_INPUTS;
    if (!gpu->features.geometryShader)
        absent |= DM_INPUTS(DM_IN_GS_INVOCATIONS, DM_IN_GS_PRIMITIVES);
    if (!gpu->features.tessellationShader)
        absent |= DM_INPUTS(DM_IN_TCS_PATCHES, DM_IN_TES_INVOCATIONS);
    if (!gpu->has_mesh_queries)
        absent |= DM_INPUTS(DM_IN_TASK_INVOCATIONS, DM_IN_MESH_INVOCATIONS);
    return DM_INPUTS(0, DM_PORTABLE_INPUT_COUNT - 1) & ~absent;
}

/* 0 when memory ran out. */
static uint32_t count_passes_for_all(struct dm_source *source)
{
    struct dm_catalog catalog = {0};
    struct dm_selection *all = NULL;
    if (source->ops->list(source, &catalog))
        all = dm_selection_create(catalog.listed.items, catalog.listed.count);
    uint32_t passes = all ? all->pass_count : 0;
    dm_selection_destroy(all);
    dm_catalog_finish(&catalog);
    return passes;
}

static bool list_source(struct dm_gpu *gpu, uint32_t index, struct dm_source *source)
{
    struct dm_family *family = &gpu->families[index];
    const struct dm_snapshot_source *snapshot = dm_as_snapshot_source(source);
    if (snapshot ? !(family->properties.queueFlags & snapshot->queue_flags)
                 : !family->properties.timestampValidBits && !gpu->lacks_timestamps)
        return true;
    if (snapshot && snapshot->queries)
        return snapshot->queries->list(source, index, &family->catalog);
    /* A pass of another source's would begin such a query twice, and resetting that erases its passes. */
    uint32_t passes = dm_querying_source(gpu) ? count_passes_for_all(source) : 1;
    if (passes > 1)
        dm_probe_note(&gpu->probe, source->name, false,
                      "it needs passes of its own, which cannot run beside the driver's counters",
                      "set DRAWMETER_DRIVER_COUNTERS=0");
    return passes == 1 ? source->ops->list(source, &family->catalog) : passes > 1;
}

const VkPerformanceCounterKHR *dm_counter_as_queried(const struct dm_gpu *gpu, uint32_t family,
                                                     const struct dm_counter *counter,
                                                     VkPerformanceCounterDescriptionFlagsKHR *flags)
{
    const struct dm_snapshot_source *querying = dm_querying_source(gpu);
    *flags = 0;
    return querying && counter->source == &querying->source
               ? querying->queries->describe(counter->source, family, counter->providers->input, flags)
               : NULL;
}

VkPerformanceCounterScopeKHR dm_counter_scope(const struct dm_gpu *gpu, uint32_t family,
                                              const struct dm_counter *counter)
{
    const VkPerformanceCounterKHR *queried = dm_counter_as_queried(gpu, family, counter, &(VkFlags){0});
    if (queried)
        return queried->scope;
    if (gpu->lacks_timestamps && counter->source->ops->start)
        return VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR;
    return counter->info.flags & DM_COUNTER_TIMED && dm_gpu_is_tiler(gpu)
               ? VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR
               : VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
}

static VkResult list_family(struct dm_gpu *gpu, uint32_t index)
{
    struct dm_family *family = &gpu->families[index];
    if (!(family->properties.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
        return VK_SUCCESS;

    dm_portable_source_init(&family->portable, portable_inputs(gpu, &family->properties));
    bool listed = family->portable.source.ops->list(&family->portable.source, &family->catalog);
    for (uint32_t i = 0; listed && i < gpu->probe.source_count; i++)
        listed = list_source(gpu, index, gpu->probe.sources[i]);
    if (!listed || !DM_RESERVE(&family->counters, family->catalog.listed.count))
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    for (int scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR; scope >= 0; scope--) {
        DM_EACH (counter, &family->catalog.listed) {
            if ((int)dm_counter_scope(gpu, index, *counter) == scope)
                family->counters.items[family->counters.count++] = *counter;
        }
    }
    return VK_SUCCESS;
}

VkResult dm_counters_list(struct dm_gpu *gpu)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < gpu->family_count; i++)
        result = list_family(gpu, i);
    return result;
}
