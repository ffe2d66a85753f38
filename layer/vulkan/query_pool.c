#include "layer/vulkan/query_pool.h"

#include <string.h>

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/gpu_queries.h"
#include "layer/vulkan/scheduler.h"

static struct dm_query_pool occlusion_pool = {.type = VK_QUERY_TYPE_OCCLUSION};
static struct dm_query_pool statistics_pool = {.type = VK_QUERY_TYPE_PIPELINE_STATISTICS};

bool dm_queries_exist(const struct dm_query_pool *pool, uint32_t first, uint32_t count)
{
    if ((uint64_t)first + count <= pool->query_count)
        return true;
    dm_warn("ignoring a command on queries past the end of a performance query pool of %u",
            pool->query_count);
    return false;
}

void dm_query_pool_reset(struct dm_query_pool *pool, uint32_t first, uint32_t count)
{
    for (uint32_t pass = 0; pass < pool->selection->pass_count; pass++) {
        for (uint32_t query = first; query < first + count; query++)
            ((_Atomic uint32_t *)pool->cells->bytes)[dm_query_cell(pool, pass, query)] = 0;
    }
}

void dm_query_pool_release(struct dm_query_pool *pool)
{
    if (!pool || !dm_is_performance_pool(pool) || --pool->references)
        return;
    dm_block_release(pool->device, pool->cells);
    dm_selection_destroy(pool->selection);
    free(pool->stored);
    free(pool->values);
    free(pool);
}

static void release_pool(void *pool)
{
    dm_query_pool_release(pool);
}

void dm_query_pools_finish(struct dm_device *device)
{
    dm_map_finish(&device->query_pools, release_pool);
}

static VkResult init_pool(struct dm_query_pool *pool, const VkQueryPoolPerformanceCreateInfoKHR *counters)
{
    const struct dm_gpu *gpu = pool->device->gpu;
    VkResult result = dm_gpu_select(gpu, counters, &pool->selection);
    if (result != VK_SUCCESS)
        return result;
    pool->driver_step = dm_driver_step(&gpu->families[counters->queueFamilyIndex].driver, pool->selection);
    pool->needs = dm_selection_needs(pool->device, pool->selection, pool->driver_step);

    uint64_t cell_count = (uint64_t)pool->query_count * pool->selection->pass_count;
    result = dm_block_acquire(pool->device, cell_count * sizeof(uint32_t), &pool->cells);
    if (result != VK_SUCCESS)
        return result;
    dm_query_pool_reset(pool, 0, pool->query_count);
    pool->stored = calloc(cell_count + 1, sizeof(*pool->stored));
    pool->values = calloc(pool->query_count + 1, (counters->counterIndexCount + 1) * sizeof(*pool->values));
    return pool->stored && pool->values ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VkResult create_known(struct dm_device *device, struct dm_query_pool *pool,
                             const VkQueryPoolCreateInfo *info, const VkAllocationCallbacks *allocator,
                             VkQueryPool *handle)
{
    VkResult result = device->next.CreateQueryPool(device->handle, info, allocator, handle);
    if (result != VK_SUCCESS || dm_map_insert(&device->query_pools, DM_KEY(*handle), (uintptr_t)pool))
        return result;
    device->next.DestroyQueryPool(device->handle, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* The handle is a real pool's, so that names and private data need no help from us. */
static VkResult create_handle(struct dm_query_pool *pool, const VkQueryPoolCreateInfo *info, uint32_t family,
                              const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
    VkQueryPoolCreateInfo real = {
        .sType = info->sType, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1};
    VkQueryPoolPerformanceCreateInfoKHR native;
    if (pool->driver_step) {
        native = dm_driver_pool_info(pool->driver_step, family);
        real = *info;
        real.pNext = &native;
    }
    return create_known(pool->device, pool, &real, allocator, handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice owner, const VkQueryPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
    struct dm_device *device = dm_device_of(owner);
    if (info->queryType == VK_QUERY_TYPE_OCCLUSION)
        return create_known(device, &occlusion_pool, info, allocator, handle);
    if (info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS)
        return create_known(device, &statistics_pool, info, allocator, handle);
    if (info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
        return device->next.CreateQueryPool(owner, info, allocator, handle);

    struct dm_query_pool *pool = malloc(sizeof(*pool));
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *pool = (struct dm_query_pool){
        .type = info->queryType, .device = device, .references = 1, .query_count = info->queryCount};
    const VkQueryPoolPerformanceCreateInfoKHR *counters =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
    VkResult result = init_pool(pool, counters);
    if (result == VK_SUCCESS)
        result = create_handle(pool, info, counters->queueFamilyIndex, allocator, handle);
    if (result != VK_SUCCESS)
        dm_query_pool_release(pool);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice owner, VkQueryPool handle,
                                               const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    dm_query_pool_release((void *)dm_map_remove(&device->query_pools, DM_KEY(handle)));
    device->next.DestroyQueryPool(owner, handle, allocator);
}

static VKAPI_ATTR void VKAPI_CALL reset_pool(VkDevice owner, VkQueryPool handle, uint32_t first,
                                             uint32_t count)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_query_pool *pool = dm_query_pool_of(device, handle);
    if (dm_is_performance_pool(pool) && dm_queries_exist(pool, first, count))
        dm_query_pool_reset(pool, first, count);
    if (!dm_is_performance_pool(pool) || pool->driver_step)
        device->next.ResetQueryPool(owner, handle, first, count);
}

/* Copies a query's results if every pass has them. `native` is what the driver returned for its counters. */
static bool copy_results(struct dm_query_pool *pool, uint32_t query, const uint64_t *native, void *out)
{
    pthread_mutex_lock(&pool->device->mutex);
    bool is_available = true;
    uint8_t status = 0;
    for (uint32_t pass = 0; pass < pool->selection->pass_count; pass++) {
        size_t cell = dm_query_cell(pool, pass, query);
        is_available &=
            pool->stored[cell].execution && pool->stored[cell].execution == dm_query_cell_value(pool, cell);
        status |= pool->stored[cell].status;
    }
    if (is_available) {
        union dm_value *values = dm_query_values(pool, query);
        struct dm_step *step = pool->driver_step;
        for (uint32_t i = 0; native && i < step->config.input_count; i++)
            step->deltas.values[step->config.inputs[i]] = native[i];
        if (native)
            dm_step_evaluate(step, values);
        dm_selection_set_status(pool->selection, values, status);
        memcpy(out, values, pool->selection->counter_count * sizeof(*values));
    }
    pthread_mutex_unlock(&pool->device->mutex);
    return is_available;
}

/* We poll rather than wait in the driver: lavapipe's query wait idles the whole device, and can deadlock. */
static VkResult await_results(struct dm_query_pool *pool, uint32_t query, const uint64_t *native, void *out)
{
    struct dm_device *device = pool->device;
    uint64_t patience = dm_deadline(device->wait_limit);
    unsigned rounds = 0;
    while (!copy_results(pool, query, native, out)) {
        if (device->is_lost)
            return VK_ERROR_DEVICE_LOST;
        dm_back_off(&rounds);
        if (!dm_scheduler_settle(device) && dm_now() > patience && !device->is_lost)
            dm_warn("vkGetQueryPoolResults is waiting for a performance query with a pass that was not "
                    "submitted");
    }
    return VK_SUCCESS;
}

static VkResult read_query(struct dm_query_pool *pool, VkQueryPool handle, uint32_t query, bool waits,
                           uint64_t *native, void *out)
{
    struct dm_device *device = pool->device;
    if (native) {
        /* A driver writes only half of a 32-bit result. */
        size_t size = pool->driver_step->config.input_count * sizeof(*native);
        memset(native, 0, size);
        VkResult result = device->next.GetQueryPoolResults(device->handle, handle, query, 1, size, native,
                                                           size, waits ? VK_QUERY_RESULT_WAIT_BIT : 0);
        if (result != VK_SUCCESS)
            return dm_device_check(device, result);
    }
    if (copy_results(pool, query, native, out))
        return VK_SUCCESS;
    if (waits)
        return await_results(pool, query, native, out);
    return device->is_lost ? VK_ERROR_DEVICE_LOST : VK_NOT_READY;
}

static VKAPI_ATTR VkResult VKAPI_CALL get_results(VkDevice owner, VkQueryPool handle, uint32_t first,
                                                  uint32_t count, size_t size, void *data,
                                                  VkDeviceSize stride, VkQueryResultFlags flags)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_query_pool *pool = dm_query_pool_of(device, handle);
    if (!dm_is_performance_pool(pool))
        return device->next.GetQueryPoolResults(owner, handle, first, count, size, data, stride, flags);
    if (!dm_queries_exist(pool, first, count))
        return VK_ERROR_UNKNOWN;
    if (count && (count - 1) * stride + pool->selection->counter_count * sizeof(union dm_value) > size) {
        dm_warn("vkGetQueryPoolResults was given too little room: each counter takes 8 bytes");
        return VK_ERROR_UNKNOWN;
    }
    uint64_t *native =
        pool->driver_step ? malloc(pool->driver_step->config.input_count * sizeof(*native)) : NULL;
    if (pool->driver_step && !native)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    dm_scheduler_settle(device);
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result >= 0 && i < count; i++) {
        VkResult one = read_query(pool, handle, first + i, flags & VK_QUERY_RESULT_WAIT_BIT, native,
                                  (char *)data + i * stride);
        result = one == VK_SUCCESS ? result : one;
    }
    free(native);
    return result;
}

const struct dm_hook dm_query_pool_hooks[] = {
    DM_HOOK(CreateQueryPool, create_pool),     DM_HOOK(DestroyQueryPool, destroy_pool),
    DM_HOOK(ResetQueryPool, reset_pool),       DM_HOOK(ResetQueryPoolEXT, reset_pool),
    DM_HOOK(GetQueryPoolResults, get_results), {0},
};
