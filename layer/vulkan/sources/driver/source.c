/*
 * The driver's own VK_KHR_performance_query. It stands under the application's pools, unless capture asks for
 * any of its counters: it then has slots (slots.h).
 */
#include <fnmatch.h>
#include <string.h>

#include "base/log.h"
#include "layer/session/session.h"
#include "layer/vulkan/sources/driver/device.h"
#include "layer/vulkan/sources/driver/slots.h"

static const VkPerformanceCounterKHR *describe(const struct dm_source *source, uint32_t family,
                                               uint32_t number,
                                               VkPerformanceCounterDescriptionFlagsKHR *flags)
{
    const struct dm_driver_input *input =
        &((const struct dm_driver *)source)->families[family].inputs[number];
    *flags = input->description->flags;
    return &input->counter;
}

/* The driver's own answer, by which a client can split its counters into pools of one pass. */
static uint32_t count_passes(const struct dm_source *source, uint32_t family, const struct dm_config *config)
{
    const struct dm_driver *driver = (const struct dm_driver *)source;
    uint32_t indices[config->input_count + 1];
    VkQueryPoolPerformanceCreateInfoKHR pool =
        dm_driver_pool_info(family, dm_driver_indices(&driver->families[family], config, indices), indices);
    return dm_driver_count_passes(driver->gpu, &pool);
}

/* A command buffer is recorded once for all passes, so what does not fit a sound pool cannot be had. */
static uint32_t choose(const struct dm_source *source, uint32_t family, const struct dm_config *config,
                       uint32_t *indices)
{
    const struct dm_driver *driver = (const struct dm_driver *)source;
    uint32_t count = dm_driver_indices(&driver->families[family], config, indices);
    if (!(driver->quirks & DM_QUIRK_ONE_PASS_POOLS))
        return count;
    VkQueryPoolPerformanceCreateInfoKHR pool = dm_driver_pool_info(family, 0, indices);
    for (uint32_t i = 0; i < count; i++) {
        indices[pool.counterIndexCount++] = indices[i];
        pool.counterIndexCount -= i && dm_driver_count_passes(driver->gpu, &pool) > 1;
    }
    return pool.counterIndexCount;
}

static void convert(const VkQueryPoolPerformanceCreateInfoKHR *pool, const uint64_t *values,
                    struct dm_step *step)
{
    const struct dm_driver_family *family =
        &((struct dm_driver *)step->source)->families[pool->queueFamilyIndex];
    dm_step_clear(step, 0);
    for (uint32_t i = 0; i < step->config.input_count; i++) {
        uint32_t number = step->config.inputs[i];
        const struct dm_driver_input *input = &family->inputs[number];
        const uint64_t *result = dm_driver_result(pool, values, input);
        if (result) {
            step->deltas.values[number] =
                input->is_neutral ? dm_driver_value(input, *result).integer : *result;
            continue;
        }
        step->deltas.status[number] = DM_STATUS_INVALID;
        dm_warn("\"%s\" is flagged invalid: it needs a second pass, which this driver gets wrong; give it a "
                "query pool of its own",
                input->description->name);
    }
}

static bool list_for_capture(struct dm_source *source, struct dm_catalog *catalog)
{
    return dm_driver_list(source, ((struct dm_driver *)source)->family, catalog);
}

static bool fits(const struct dm_source *source, const struct dm_config *config)
{
    return count_passes(source, ((const struct dm_driver *)source)->family, config) == 1;
}

/* It lives in the probe's arena. */
static void destroy(struct dm_source *source)
{
}

static VkPerformanceCounterScopeKHR widest_scope_of(enum dm_granularity per)
{
    return per == DM_PER_FRAME  ? VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR
           : per == DM_PER_PASS ? VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR
                                : VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
}

/* Whether the glob asks for a counter that capture can have. */
static bool is_asked(struct dm_driver *driver, const struct dm_catalog *catalog, const char *glob,
                     VkPerformanceCounterScopeKHR allowed)
{
    bool is = false;
    DM_EACH (counter, &catalog->listed) {
        VkPerformanceCounterScopeKHR scope =
            driver->families[driver->family].inputs[(*counter)->providers->input].counter.scope;
        if (fnmatch(glob, (*counter)->info.id, 0))
            continue;
        is |= scope >= allowed;
        if (scope >= allowed)
            driver->scope = DM_MIN(driver->scope, scope);
        else
            dm_warn("some of the driver's counters are left out: they need capture per %s",
                    scope == VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR ? "pass or frame" : "frame");
    }
    return is;
}

/* False when memory ran out. */
static bool offer_to_capture(struct dm_driver *driver, const struct dm_settings *settings)
{
    static const struct dm_source_ops ops = {.destroy = destroy, .list = list_for_capture, .fits = fits};
    const char *globs = dm_setting_text(settings, DM_SETTING_COUNTERS);
    if (!dm_capture_is_set(settings) || !*globs)
        return true;
    VkPerformanceCounterScopeKHR allowed = widest_scope_of(*dm_setting_text(settings, DM_SETTING_INSPECT)
                                                               ? DM_PER_DRAW
                                                               : dm_setting_number(settings, DM_SETTING_PER));
    struct dm_catalog catalog = {0};
    bool is_listed = list_for_capture(&driver->snapshot.source, &catalog), is_wanted = false;
    for (size_t length; is_listed && *(globs += strspn(globs, ", ")); globs += length) {
        char glob[DM_TEXT_LIMIT + 1];
        length = dm_catalog_glob_length(&catalog, globs);
        snprintf(glob, sizeof(glob), "%.*s", (int)DM_MIN(length, DM_TEXT_LIMIT), globs);
        is_wanted |= is_asked(driver, &catalog, glob, allowed);
    }
    dm_catalog_finish(&catalog);
    if (!is_wanted)
        return is_listed;

    struct dm_snapshot_source *snapshot = &driver->snapshot;
    driver->allowed_scope = allowed;
    snapshot->source.ops = &ops;
    snapshot->source.has_weights = true;
    snapshot->queue_flags = VK_QUEUE_GRAPHICS_BIT;
    snapshot->queries = NULL;
    snapshot->open = dm_driver_slots_open;
    snapshot->close = dm_driver_slots_close;
    snapshot->prepare = dm_driver_slots_prepare;
    snapshot->accumulate = dm_driver_slots_accumulate;
    snapshot->opens_first = driver->scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR;
    return true;
}

static bool is_usable(struct dm_gpu *gpu, bool has_pools)
{
    bool has_extension = dm_gpu_has_extension(gpu, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
    bool is_turned_off = !dm_setting_number(gpu->probe.settings, DM_SETTING_DRIVER_COUNTERS);
    bool works = has_pools && !is_turned_off && !gpu->probe.displaces_driver;
    const char *fix = has_extension && is_turned_off ? "set DRAWMETER_DRIVER_COUNTERS=1" : NULL;
    if (!has_extension && gpu->driver_id == VK_DRIVER_ID_MESA_TURNIP)
        fix = "set TU_DEBUG=perfc";
    if (!has_extension && gpu->driver_id == VK_DRIVER_ID_MESA_RADV)
        fix = "RADV has them on RDNA2, and in recent releases on RDNA3, unless it is tracing for RGP";
    dm_probe_note(&gpu->probe, "driver counters", works,
                  works            ? "listed as driver.*"
                  : !has_extension ? "the driver has no VK_KHR_performance_query of its own"
                  : is_turned_off  ? "turned off by the driver_counters setting"
                                   : "hidden while Drawmeter uses the same hardware",
                  fix);
    return works;
}

static VkResult probe(struct dm_gpu *gpu)
{
    static const struct dm_source_ops ops = {.destroy = destroy};
    static const struct dm_source_queries queries = {.list = dm_driver_list,
                                                     .describe = describe,
                                                     .count_passes = count_passes,
                                                     .read = dm_driver_read_query,
                                                     .try_lock = dm_driver_try_lock,
                                                     .unlock = dm_driver_unlock,
                                                     .choose = choose,
                                                     .convert = convert};
    VkPhysicalDevicePerformanceQueryFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR};
    dm_gpu_read_feature(gpu, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, &features);
    if (!is_usable(gpu, features.performanceCounterQueryPools))
        return VK_SUCCESS;
    struct dm_driver *driver = dm_arena_alloc(
        &gpu->probe.arena, sizeof(*driver) + gpu->family_count * sizeof(struct dm_driver_family));
    if (!driver)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    driver->snapshot = (struct dm_snapshot_source){
        .source = {.ops = &ops, .name = "driver"},
        .queue_flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
        .queries = &queries,
        .allows_multiple_pools = features.performanceCounterMultipleQueryPools,
    };
    driver->gpu = gpu;
    driver->quirks = dm_driver_quirks(gpu);
    driver->scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = gpu->family_count; result == VK_SUCCESS && i--;) {
        VkQueueFlags flags = gpu->families[i].properties.queueFlags;
        if (flags & driver->snapshot.queue_flags)
            result = dm_driver_read_family(driver, gpu, i);
        if (flags & VK_QUEUE_GRAPHICS_BIT)
            driver->family = i;
        driver->snapshot.source.input_count =
            DM_MAX(driver->snapshot.source.input_count, driver->families[i].count);
    }
    if (result == VK_SUCCESS && !offer_to_capture(driver, gpu->probe.settings))
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    dm_probe_add(&gpu->probe, &driver->snapshot.source);
    return result;
}

struct dm_feature dm_driver_feature = {
    .probe = probe,
    .request = dm_driver_request,
    .device_size = sizeof(struct dm_driver_device),
    .start = dm_driver_start,
    .finish = dm_driver_finish,
    .epilogue_recorded = dm_driver_prime,
};
