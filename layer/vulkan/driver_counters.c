#include "layer/vulkan/driver_counters.h"

#include <string.h>

#include "layer/vulkan/instance.h"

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

static enum dm_unit unit_from_vulkan(VkPerformanceCounterUnitKHR vulkan)
{
    for (int unit = 0; unit < DM_UNIT_END; unit++) {
        if (vulkan_units[unit] == vulkan)
            return unit;
    }
    return DM_UNIT_COUNT;
}

static bool list(struct dm_source *source, struct dm_catalog *catalog)
{
    const struct dm_driver_source *driver = (struct dm_driver_source *)source;
    for (uint32_t i = 0; i < source->input_count; i++) {
        const VkPerformanceCounterDescriptionKHR *description = &driver->descriptions[i];
        char id[VK_MAX_DESCRIPTION_SIZE + 32];
        snprintf(id, sizeof(id), "driver.%s", description->name);
        /* The index keeps an ID unique where the name is taken already, or will be cut short. */
        if (dm_catalog_find(catalog, id) || strlen(id) > DM_TEXT_LIMIT)
            snprintf(id, sizeof(id), "driver.%u.%s", i, description->name);

        bool is_real = driver->counters[i].storage >= VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR;
        struct dm_counter_info info = {
            .id = id,
            .name = description->name,
            .category = description->category,
            .description = description->description,
            .unit = unit_from_vulkan(driver->counters[i].unit),
            .type = is_real ? DM_TYPE_FLOAT64 : DM_TYPE_UINT64,
        };
        if (!dm_catalog_add_input(catalog, source, &info, i, 0))
            return false;
    }
    return true;
}

VkResult dm_driver_source_init(struct dm_driver_source *driver, VkPhysicalDevice gpu, uint32_t family)
{
    static const struct dm_source_ops ops = {.list = list};
    *driver = (struct dm_driver_source){.source = {.ops = &ops, .name = "driver"}};
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate =
        dm_instance_of(gpu)->next.EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR;
    uint32_t *count = &driver->source.input_count;
    VkResult result = enumerate(gpu, family, count, NULL, NULL);
    if (result != VK_SUCCESS)
        return result;

    driver->counters = calloc(*count + 1, sizeof(*driver->counters));
    driver->descriptions = calloc(*count + 1, sizeof(*driver->descriptions));
    if (!driver->counters || !driver->descriptions)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < *count; i++) {
        driver->counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        driver->descriptions[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    result = enumerate(gpu, family, count, driver->counters, driver->descriptions);
    return result < 0 ? result : VK_SUCCESS;
}

void dm_driver_source_finish(struct dm_driver_source *driver)
{
    free(driver->counters);
    free(driver->descriptions);
}

struct dm_step *dm_driver_step(const struct dm_driver_source *driver, const struct dm_selection *selection)
{
    DM_EACH (step, &selection->steps) {
        if ((*step)->source == &driver->source)
            return *step;
    }
    return NULL;
}

VkQueryPoolPerformanceCreateInfoKHR dm_driver_pool_info(const struct dm_step *step, uint32_t family)
{
    return (VkQueryPoolPerformanceCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
        .queueFamilyIndex = family,
        .counterIndexCount = step->config.input_count,
        .pCounterIndices = step->config.inputs,
    };
}
