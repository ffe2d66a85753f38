#include "layer/vulkan/extension/counter_pool.h"

#include <string.h>

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/extension/enumeration.h"
#include "layer/vulkan/objects/object.h"
#include "layer/vulkan/submit/scheduler.h"

/* The application's reference, beside its query pool. */
struct holder {
    struct dm_addon addon;
    struct dm_counter_pool *pool;
};

static void drop_holder(void *holder)
{
    dm_counter_pool_release(((struct holder *)holder)->pool);
}

static const struct dm_addon_type holder_type = {.size = sizeof(struct holder), .finish = drop_holder};

struct dm_counter_pool *dm_counter_pool_of(const struct dm_device *device, VkQueryPool handle)
{
    const struct dm_object *object = dm_object_find(device, VK_OBJECT_TYPE_QUERY_POOL, DM_KEY(handle));
    const struct holder *holder = object ? dm_addon_find(&object->addons, &holder_type) : NULL;
    return holder ? holder->pool : NULL;
}

bool dm_queries_exist(const struct dm_counter_pool *pool, uint32_t first, uint32_t count)
{
    if ((uint64_t)first + count <= pool->query_count)
        return true;
    dm_warn("ignoring a command on queries past the end of a performance query pool of %u",
            pool->query_count);
    return false;
}

void dm_counter_pool_reset(struct dm_counter_pool *pool, uint32_t first, uint32_t count)
{
    for (uint32_t pass = 0; pass < pool->selection->pass_count; pass++) {
        for (uint32_t query = first; query < first + count; query++)
            ((_Atomic uint32_t *)pool->cells->bytes)[dm_query_cell(pool, pass, query)] = 0;
    }
}

void dm_counter_pool_release(struct dm_counter_pool *pool)
{
    if (!pool || --pool->references)
        return;
    dm_block_release(pool->device, pool->cells);
    dm_selection_destroy(pool->selection);
    free((void *)pool->queried.pCounterIndices);
    free(pool->stored);
    free(pool->values);
    free(pool);
}

static VkResult init_pool(struct dm_counter_pool *pool, const VkQueryPoolPerformanceCreateInfoKHR *counters)
{
    const struct dm_gpu *gpu = pool->device->gpu;
    VkResult result = dm_gpu_select(gpu, counters, &pool->selection);
    if (result != VK_SUCCESS)
        return result;
    pool->queried_step = dm_queried_step(gpu, pool->selection);
    if (pool->queried_step &&
        !dm_queried_pool_info(pool->queried_step, counters->queueFamilyIndex, &pool->queried))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pool->needs = dm_selection_needs(pool->device, pool->selection);

    uint64_t cell_count = (uint64_t)pool->query_count * pool->selection->pass_count;
    result = dm_block_acquire(pool->device, cell_count * sizeof(uint32_t), &pool->cells);
    if (result != VK_SUCCESS)
        return result;
    dm_counter_pool_reset(pool, 0, pool->query_count);
    pool->stored = calloc(cell_count + 1, sizeof(*pool->stored));
    pool->values = calloc(pool->query_count + 1, (counters->counterIndexCount + 1) * sizeof(*pool->values));
    return pool->stored && pool->values ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* The handle is a real pool's, so that names and private data need no help from us. */
static VkResult create_handle(struct dm_counter_pool *pool, const VkQueryPoolCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
    VkQueryPoolCreateInfo real = {
        .sType = info->sType, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1};
    if (pool->queried_step) {
        real = *info;
        real.pNext = &pool->queried;
    }
    struct dm_device *device = pool->device;
    const struct dm_device_functions *below = dm_below(device, &dm_extension_feature);
    VkResult result = below->CreateQueryPool(device->handle, &real, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct dm_object *object = dm_object_find(device, VK_OBJECT_TYPE_QUERY_POOL, DM_KEY(*handle));
    struct holder *holder = dm_addon_get(&object->addons, &holder_type);
    if (holder)
        holder->pool = pool;
    else
        below->DestroyQueryPool(device->handle, *handle, allocator);
    return holder ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VkResult create_pool(VkDevice owner, const VkQueryPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
    struct dm_device *device = dm_device_of(owner);

    if (info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
        return dm_below(device, &dm_extension_feature)->CreateQueryPool(owner, info, allocator, handle);

    struct dm_counter_pool *pool = malloc(sizeof(*pool));
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *pool = (struct dm_counter_pool){.device = device, .references = 1, .query_count = info->queryCount};
    const VkQueryPoolPerformanceCreateInfoKHR *counters =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
    VkResult result = init_pool(pool, counters);
    if (result == VK_SUCCESS)
        result = create_handle(pool, info, allocator, handle);
    if (result != VK_SUCCESS)
        dm_counter_pool_release(pool);
    return result;
}

static void reset_pool(VkDevice owner, VkQueryPool handle, uint32_t first, uint32_t count)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_counter_pool *pool = dm_counter_pool_of(device, handle);
    if (pool && dm_queries_exist(pool, first, count))
        dm_counter_pool_reset(pool, first, count);
    if (!pool || pool->queried_step)
        dm_below(device, &dm_extension_feature)->ResetQueryPool(owner, handle, first, count);
}

/* `queried` is what the source's own pool gave, or NULL if it did not count. Gives dm_status bits. */
static uint8_t evaluate_queried(const struct dm_counter_pool *pool, const uint64_t *queried,
                                union dm_value *values)
{
    if (queried)
        dm_querying_source(pool->device->gpu)->queries->convert(&pool->queried, queried, pool->queried_step);
    else
        dm_step_clear(pool->queried_step, DM_STATUS_INVALID);
    return dm_step_evaluate(pool->queried_step, values);
}

/* Whether every pass has a query's results. They are then copied to `out`, unless that is NULL. */
static bool copy_results(struct dm_counter_pool *pool, uint32_t query, const uint64_t *queried, void *out)
{
    dm_lock(&dm_schedule_of(pool->device)->results_lock, DM_LOCK_RESULTS);
    bool is_available = true;
    uint8_t status = 0;
    for (uint32_t pass = 0; pass < pool->selection->pass_count; pass++) {
        size_t cell = dm_query_cell(pool, pass, query);
        is_available &=
            pool->stored[cell].execution && pool->stored[cell].execution == dm_query_cell_value(pool, cell);
        status |= pool->stored[cell].status;
    }
    if (is_available && out) {
        union dm_value *values = dm_query_values(pool, query);
        if (pool->queried_step)
            status |= evaluate_queried(pool, queried, values);
        dm_selection_set_status(pool->selection, values, status);
        memcpy(out, values, pool->selection->counter_count * sizeof(*values));
    }
    dm_unlock(&dm_schedule_of(pool->device)->results_lock, DM_LOCK_RESULTS);
    return is_available;
}

/* We poll rather than wait in the driver: lavapipe's query wait idles the whole device, and can deadlock. */
static VkResult await_results(struct dm_counter_pool *pool, uint32_t query, const uint64_t *queried,
                              void *out)
{
    struct dm_device *device = pool->device;
    uint64_t patience = dm_deadline(device->wait_limit);
    unsigned rounds = 0;
    while (!copy_results(pool, query, queried, out)) {
        if (device->is_lost)
            return VK_ERROR_DEVICE_LOST;
        dm_back_off(&rounds);
        if (!dm_scheduler_settle(dm_schedule_of(device)) && dm_now() > patience && !device->is_lost)
            dm_warn("vkGetQueryPoolResults is waiting for a performance query with a pass that was not "
                    "submitted");
    }
    return VK_SUCCESS;
}

static VkResult take_results(struct dm_counter_pool *pool, uint32_t query, bool waits,
                             const uint64_t *queried, void *out)
{
    if (copy_results(pool, query, queried, out))
        return VK_SUCCESS;
    if (waits)
        return await_results(pool, query, queried, out);
    return pool->device->is_lost ? VK_ERROR_DEVICE_LOST : VK_NOT_READY;
}

static VkResult read_query(struct dm_counter_pool *pool, VkQueryPool handle, uint32_t query, bool waits,
                           uint64_t *queried, void *out)
{
    struct dm_device *device = pool->device;
    if (!queried)
        return take_results(pool, query, waits, NULL, out);
    /* RADV gives zeros and success for a query that has not ended, so our own cells are asked first. */
    VkResult result = take_results(pool, query, waits, NULL, NULL);
    if (result == VK_SUCCESS)
        result = dm_querying_source(device->gpu)
                     ->queries->read(device, handle, query, waits, pool->queried.counterIndexCount, queried);
    return result == VK_SUCCESS ? take_results(pool, query, waits, queried, out) : result;
}

static VkResult get_results(VkDevice owner, VkQueryPool handle, uint32_t first, uint32_t count, size_t size,
                            void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_counter_pool *pool = dm_counter_pool_of(device, handle);
    if (!pool)
        return dm_below(device, &dm_extension_feature)
            ->GetQueryPoolResults(owner, handle, first, count, size, data, stride, flags);
    if (!dm_queries_exist(pool, first, count))
        return VK_ERROR_UNKNOWN;
    if (count && (count - 1) * stride + pool->selection->counter_count * sizeof(union dm_value) > size) {
        dm_warn("vkGetQueryPoolResults was given too little room: each counter takes 8 bytes");
        return VK_ERROR_UNKNOWN;
    }
    bool asks_source = dm_uses_queried_pool(pool);
    uint64_t *queried = asks_source ? malloc(pool->queried.counterIndexCount * sizeof(*queried)) : NULL;
    if (asks_source && !queried)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    dm_scheduler_settle(dm_schedule_of(device));
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result >= 0 && i < count; i++) {
        VkResult one = read_query(pool, handle, first + i, flags & VK_QUERY_RESULT_WAIT_BIT, queried,
                                  (char *)data + i * stride);
        result = one == VK_SUCCESS ? result : one;
    }
    free(queried);
    return result;
}

const struct dm_hook dm_counter_pool_hooks[] = {
    DM_HOOK(CreateQueryPool, create_pool),
    DM_HOOK(ResetQueryPool, reset_pool),
    DM_HOOK(GetQueryPoolResults, get_results),
    {0},
};
