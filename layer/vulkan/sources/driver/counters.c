#include "layer/vulkan/sources/driver/counters.h"

#include <string.h>

#include "layer/vulkan/measure/counters.h"

static enum dm_unit unit_from_vulkan(VkPerformanceCounterUnitKHR vulkan)
{
    for (int unit = 0; unit < DM_UNIT_END; unit++) {
        if (dm_unit_to_vulkan(unit) == vulkan)
            return unit;
    }
    return DM_UNIT_COUNT;
}

enum dm_type dm_driver_input_type(const struct dm_driver_input *input)
{
    return input->counter.storage >= VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR ? DM_TYPE_FLOAT64
                                                                                : DM_TYPE_UINT64;
}

static void add_inputs(const struct dm_driver *driver, struct dm_driver_family *family,
                       struct dm_driver_input input)
{
    if (input.quirk->is_percent)
        input.counter.unit = VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR;
    if (driver->quirks & DM_QUIRK_WHOLE_PASSES)
        input.counter.scope = DM_MIN(input.counter.scope, VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR);
    family->inputs[family->count++] = input;

    const struct dm_counter_info *neutral = input.quirk->neutral;
    if (!neutral)
        return;
    input.is_neutral = true;
    input.counter.unit = dm_unit_to_vulkan(neutral->unit);
    input.counter.storage = neutral->type == DM_TYPE_FLOAT64 ? VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR
                                                             : VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR;
    dm_counter_uuid(neutral->id, input.counter.uuid);
    family->inputs[family->count++] = input;
}

VkResult dm_driver_read_family(struct dm_driver *driver, struct dm_gpu *gpu, uint32_t index)
{
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate =
        gpu->instance->next.EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR;
    uint32_t count;
    VkResult result = enumerate(gpu->handle, index, &count, NULL, NULL);
    if (result != VK_SUCCESS)
        return result;
    struct dm_arena *arena = &gpu->probe.arena;
    struct dm_driver_family *family = &driver->families[index];
    VkPerformanceCounterKHR *counters = dm_arena_alloc(arena, (count + 1) * sizeof(*counters));
    VkPerformanceCounterDescriptionKHR *texts = dm_arena_alloc(arena, (count + 1) * sizeof(*texts));
    family->inputs = dm_arena_alloc(arena, (2 * count + 1) * sizeof(*family->inputs));
    if (!counters || !texts || !family->inputs)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        texts[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    result = enumerate(gpu->handle, index, &count, counters, texts);
    const char *noted = NULL;
    for (uint32_t i = 0; result >= 0 && i < count; i++) {
        const struct dm_counter_quirk *quirk = dm_counter_quirk(gpu, texts[i].name);
        if (!quirk->fault)
            add_inputs(
                driver, family,
                (struct dm_driver_input){i, false, counters[i].storage, counters[i], &texts[i], quirk});
        else if (quirk->fault != noted)
            dm_probe_note(&gpu->probe, "driver counters", false, noted = quirk->fault, "use a newer Mesa");
    }
    return result < 0 ? result : VK_SUCCESS;
}

static bool list_input(struct dm_source *source, const struct dm_driver_input *input, uint32_t number,
                       struct dm_catalog *catalog)
{
    if (input->is_neutral)
        return dm_catalog_add_input(catalog, source, input->quirk->neutral, number, 0);
    char id[VK_MAX_DESCRIPTION_SIZE + 32];
    snprintf(id, sizeof(id), "driver.%s", input->description->name);
    /* The index keeps an ID unique where the name is taken already, or will be cut short. */
    if (dm_catalog_find(catalog, id) || strlen(id) > DM_TEXT_LIMIT)
        snprintf(id, sizeof(id), "driver.%u.%s", input->index, input->description->name);
    struct dm_counter_info info = {
        .id = id,
        .name = input->description->name,
        .category = input->description->category,
        .description = input->description->description,
        .unit = unit_from_vulkan(input->counter.unit),
        .type = dm_driver_input_type(input),
    };
    return dm_catalog_add_input(catalog, source, &info, number, 0);
}

bool dm_driver_list(struct dm_source *source, uint32_t index, struct dm_catalog *catalog)
{
    const struct dm_driver *driver = (struct dm_driver *)source;
    const struct dm_driver_family *family = &driver->families[index];
    for (uint32_t i = 0; i < family->count; i++) {
        if (family->inputs[i].counter.scope >= driver->allowed_scope &&
            !list_input(source, &family->inputs[i], i, catalog))
            return false;
    }
    return true;
}

/* Inputs ascend, and those of one index are neighbours. */
uint32_t dm_driver_indices(const struct dm_driver_family *family, const struct dm_config *config,
                           uint32_t *indices)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < config->input_count; i++) {
        uint32_t index = family->inputs[config->inputs[i]].index;
        if (!count || indices[count - 1] != index)
            indices[count++] = index;
    }
    return count;
}

VkQueryPoolPerformanceCreateInfoKHR dm_driver_pool_info(uint32_t family, uint32_t count,
                                                        const uint32_t *indices)
{
    return (VkQueryPoolPerformanceCreateInfoKHR){VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
                                                 NULL, family, count, indices};
}

uint32_t dm_driver_count_passes(const struct dm_gpu *gpu, const VkQueryPoolPerformanceCreateInfoKHR *info)
{
    uint32_t passes = 1;
    gpu->instance->next.GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(gpu->handle, info, &passes);
    return passes;
}

VkResult dm_driver_create_pool(struct dm_device *device, const VkQueryPoolPerformanceCreateInfoKHR *counters,
                               uint32_t queries, VkQueryPool *pool)
{
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .pNext = counters,
                                  .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                  .queryCount = queries};
    VkResult result = device->next.CreateQueryPool(device->handle, &info, NULL, pool);
    if (result != VK_SUCCESS)
        *pool = VK_NULL_HANDLE;
    return result;
}

VkResult dm_driver_read_query(struct dm_device *device, VkQueryPool pool, uint32_t query, bool waits,
                              uint32_t count, uint64_t *values)
{
    /* A driver writes only half of a 32-bit result. */
    size_t size = count * sizeof(*values);
    memset(values, 0, size);
    return dm_device_check(device,
                           device->next.GetQueryPoolResults(device->handle, pool, query, 1, size, values,
                                                            size, waits ? VK_QUERY_RESULT_WAIT_BIT : 0));
}

const uint64_t *dm_driver_result(const VkQueryPoolPerformanceCreateInfoKHR *pool, const uint64_t *values,
                                 const struct dm_driver_input *input)
{
    for (uint32_t i = 0; i < pool->counterIndexCount; i++) {
        if (pool->pCounterIndices[i] == input->index)
            return &values[i];
    }
    return NULL;
}

union dm_value dm_driver_value(const struct dm_driver_input *input, uint64_t result)
{
    VkPerformanceCounterResultKHR given = {.uint64 = result};
    bool wants_real = dm_driver_input_type(input) == DM_TYPE_FLOAT64;
    if (input->storage >= VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR) {
        double real =
            input->storage == VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR ? given.float32 : given.float64;
        return wants_real ? dm_real(real) : dm_integer(dm_truncate(real + 0.5));
    }
    uint64_t integer =
        input->storage == VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR ? (uint64_t)(int64_t)given.int32 : result;
    return wants_real ? dm_real((double)integer) : dm_integer(integer);
}
