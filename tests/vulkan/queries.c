#include "tests/vulkan/queries.h"

#include <fnmatch.h>

struct pool pool_create_unreset(struct app *app, const char *globs, uint32_t queries, uint32_t family,
                                VkFlags flags)
{
    struct pool pool = {.app = app, .queries = queries};
    struct counters counters = app_counters(app, family);
    uint32_t indices[POOL_COUNTERS];
    char glob[128];
    for (int length; sscanf(globs, "%127s%n", glob, &length) == 1; globs += length) {
        for (uint32_t i = 0; i < counters.count; i++) {
            if (fnmatch(glob, counters.texts[i].name, 0) != 0)
                continue;
            assert_true(pool.count < POOL_COUNTERS);
            pool.ids[pool.count] = counters.texts[i].name;
            indices[pool.count++] = i;
        }
    }
    VkQueryPoolPerformanceCreateInfoKHR selection = {VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
                                                     NULL, family, pool.count, indices};
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, &selection, flags,
                                  VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,      queries,    0};
    INSTANCE_CALL(app, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)
    (app->gpu, &selection, &pool.passes);
    OK(vkCreateQueryPool(app->device, &info, NULL, &pool.handle));
    OWN(app, QueryPool, pool.handle);
    return pool;
}

VkCommandBuffer pool_record_reset(const struct pool *pool)
{
    VkCommandBuffer commands;
    do {
        commands = commands_begin(pool->app);
        vkCmdResetQueryPool(commands, pool->handle, 0, pool->queries);
    } while (!commands_end(commands));
    return commands;
}

struct pool pool_create(struct app *app, const char *globs, uint32_t queries)
{
    struct pool pool = pool_create_unreset(app, globs, queries, 0, 0);
    /* The validation layer follows a reset pass by pass. */
    VkCommandBuffer reset = pool_record_reset(&pool);
    for (uint32_t pass = 0; pass < pool.passes; pass++)
        submit(app, reset, (struct submit){.pass = pass});
    OK(vkQueueWaitIdle(app->queue));
    return pool;
}

VkResult pool_try_read(const struct pool *pool, uint32_t query, VkQueryResultFlags flags,
                       struct result *result)
{
    result->pool = pool;
    memset(result->values, 0xee, sizeof(result->values));
    return vkGetQueryPoolResults(pool->app->device, pool->handle, query, 1, sizeof(result->values),
                                 result->values, sizeof(result->values), flags);
}

struct result pool_read(const struct pool *pool, uint32_t query)
{
    /* Validation counts a pass only once it has seen it finish. */
    if (validation_is_above())
        OK(vkDeviceWaitIdle(pool->app->device));
    struct result result;
    OK(pool_try_read(pool, query, VK_QUERY_RESULT_WAIT_BIT, &result));
    return result;
}

static VkPerformanceCounterResultKHR value_of(const struct result *result, const char *id)
{
    uint32_t i = 0;
    while (i < result->pool->count && strcmp(result->pool->ids[i], id) != 0)
        i++;
    if (i == result->pool->count)
        fail_msg("%s is not in the pool", id);
    return result->values[i];
}

uint64_t count_of(struct result result, const char *id)
{
    return value_of(&result, id).uint64;
}

double ratio_of(struct result result, const char *id)
{
    return value_of(&result, id).float64;
}

VkCommandBuffer commands_allocate(struct app *app, VkCommandPool pool, VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool, level, 1};
    VkCommandBuffer commands;
    OK(vkAllocateCommandBuffers(app->device, &info, &commands));
    return commands;
}

void commands_restart(VkCommandBuffer commands)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    OK(vkBeginCommandBuffer(commands, &info));
}

VkCommandBuffer commands_begin(struct app *app)
{
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    commands_restart(commands);
    return commands;
}

bool commands_end(VkCommandBuffer commands)
{
    /* The fault may have come at any time since the recording began. */
    bool may_fail = faults.is_planned;
    return !must_repeat(vkEndCommandBuffer(commands), &may_fail, "vkEndCommandBuffer", __FILE__, __LINE__);
}

void submit(struct app *app, VkCommandBuffer commands, struct submit how)
{
    static const uint64_t one = 1;
    VkQueue queue = how.queue ? how.queue : app->queue;
    VkPerformanceQuerySubmitInfoKHR pass = {VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR, NULL,
                                            how.pass};
    const void *chain = app->options.no_extension ? NULL : &pass;
    if (how.version2) {
        VkCommandBufferSubmitInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                            .commandBuffer = commands};
        VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, how.wait, 1,
                                      VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,    0};
        VkSemaphoreSubmitInfo signal = wait;
        signal.semaphore = how.signal;
        VkSubmitInfo2 info = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                              chain,
                              0,
                              !!how.wait,
                              &wait,
                              !!commands,
                              &buffer,
                              !!how.signal,
                              &signal};
        OK(DEVICE_CALL(app, vkQueueSubmit2)(queue, 1, &info, how.fence));
        return;
    }
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, chain, !!how.wait, &one, !!how.signal, &one};
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         how.wait || how.signal ? &values : chain,
                         !!how.wait,
                         &how.wait,
                         &stage,
                         !!commands,
                         &commands,
                         !!how.signal,
                         &how.signal};
    OK(vkQueueSubmit(queue, 1, &info, how.fence));
}

void commands_run(struct app *app, VkCommandBuffer commands)
{
    OK(vkEndCommandBuffer(commands));
    submit(app, commands, (struct submit){0});
    OK(vkDeviceWaitIdle(app->device));
}

VkFence fence_create(struct app *app)
{
    VkFence fence;
    OK(vkCreateFence(app->device, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                     &fence));
    OWN(app, Fence, fence);
    return fence;
}

VkSemaphore semaphore_create(struct app *app, VkSemaphoreType type)
{
    VkSemaphoreTypeCreateInfo timeline = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                          .semaphoreType = type};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                  type == VK_SEMAPHORE_TYPE_TIMELINE ? &timeline : NULL, 0};
    VkSemaphore semaphore;
    OK(vkCreateSemaphore(app->device, &info, NULL, &semaphore));
    OWN(app, Semaphore, semaphore);
    return semaphore;
}

void semaphore_signal(struct app *app, VkSemaphore timeline)
{
    OK(vkSignalSemaphore(
        app->device, &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, timeline, 1}));
}

VkQueryPool own_pool_create_sized(struct app *app, VkQueryType type, VkQueryPipelineStatisticFlags statistics,
                                  uint32_t queries)
{
    VkQueryPoolCreateInfo info = {
        VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, NULL, 0, type, queries, statistics};
    VkQueryPool pool;
    OK(vkCreateQueryPool(app->device, &info, NULL, &pool));
    OWN(app, QueryPool, pool);
    vkResetQueryPool(app->device, pool, 0, info.queryCount);
    return pool;
}

VkQueryPool own_pool_create(struct app *app, VkQueryType type, VkQueryPipelineStatisticFlags statistics)
{
    return own_pool_create_sized(app, type, statistics, 8);
}

uint64_t own_pool_read(struct app *app, VkQueryPool pool, uint32_t query)
{
    uint64_t value;
    OK(vkGetQueryPoolResults(app->device, pool, query, 1, sizeof(value), &value, sizeof(value),
                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    return value;
}
