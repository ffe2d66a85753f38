/* Performance query pools, command buffers and submits for tests. */
#pragma once

#include "tests/vulkan/app.h"

enum {
    POOL_COUNTERS = 64
};

struct pool {
    struct app *app;
    VkQueryPool handle;
    uint32_t queries, passes, count;
    const char *ids[POOL_COUNTERS];
};

struct result {
    const struct pool *pool;
    VkPerformanceCounterResultKHR values[POOL_COUNTERS];
};

/* The counters of the Always, Pipeline, Commands and Derived families. */
#define PORTABLE \
    "gpu.time status ia.* vs.invocations vs.reuse tcs.patches tes.invocations gs.invocations gs.primitives " \
    "task.invocations mesh.invocations clip.* fs.invocations fs.overdraw fs.per_primitive cs.invocations " \
    "samples.passed cmd.* depth.* color.*"

/* `globs` are separated by spaces; those that match nothing are left out. The pool is not reset. */
struct pool pool_create_unreset(struct app *app, const char *globs, uint32_t queries, uint32_t family,
                                VkFlags flags);
struct pool pool_create(struct app *app, const char *globs, uint32_t queries);
VkCommandBuffer pool_record_reset(const struct pool *pool);
VkResult pool_try_read(const struct pool *pool, uint32_t query, VkQueryResultFlags flags,
                       struct result *result);
struct result pool_read(const struct pool *pool, uint32_t query);
uint64_t count_of(struct result result, const char *id);
double ratio_of(struct result result, const char *id);

VkCommandBuffer commands_allocate(struct app *app, VkCommandPool pool, VkCommandBufferLevel level);
/* For simultaneous use. */
void commands_restart(VkCommandBuffer commands);
VkCommandBuffer commands_begin(struct app *app);
/* False when a fault spoiled the recording, which must then be made again. */
bool commands_end(VkCommandBuffer commands);

struct submit {
    VkQueue queue; /* The application's first by default. */
    uint32_t pass;
    bool version2;
    VkFence fence;
    VkSemaphore wait, signal; /* A timeline's value is 1. */
};

void submit(struct app *app, VkCommandBuffer commands, struct submit how);
/* Ends the command buffer, submits it and waits. */
void commands_run(struct app *app, VkCommandBuffer commands);

VkFence fence_create(struct app *app);
VkSemaphore semaphore_create(struct app *app, VkSemaphoreType type);
void semaphore_signal(struct app *app, VkSemaphore timeline);
/* One of the application's own pools, already reset. */
VkQueryPool own_pool_create(struct app *app, VkQueryType type, VkQueryPipelineStatisticFlags statistics);
VkQueryPool own_pool_create_sized(struct app *app, VkQueryType type, VkQueryPipelineStatisticFlags statistics,
                                  uint32_t queries);
uint64_t own_pool_read(struct app *app, VkQueryPool pool, uint32_t query);
