#include "tests/vulkan/stopwatch.h"

struct stopwatch stopwatch_create(struct app *app)
{
    struct stopwatch stopwatch = {app, own_pool_create(app, VK_QUERY_TYPE_TIMESTAMP, 0)};
    for (uint32_t i = 0; i < DM_COUNT_OF(stopwatch.ends); i++) {
        stopwatch.ends[i] = commands_begin(app);
        vkCmdWriteTimestamp(stopwatch.ends[i], VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stopwatch.times, i);
        OK(vkEndCommandBuffer(stopwatch.ends[i]));
    }
    return stopwatch;
}

double stopwatch_nanoseconds(const struct stopwatch *stopwatch, VkCommandBuffer commands)
{
    struct app *app = stopwatch->app;
    VkCommandBuffer buffers[] = {stopwatch->ends[0], commands, stopwatch->ends[1]};
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = DM_COUNT_OF(buffers),
                          .pCommandBuffers = buffers};
    vkResetQueryPool(app->device, stopwatch->times, 0, DM_COUNT_OF(stopwatch->ends));
    OK(vkQueueSubmit(app->queue, 1, &batch, VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(app->queue));
    uint64_t ticks = own_pool_read(app, stopwatch->times, 1) - own_pool_read(app, stopwatch->times, 0);
    return (double)ticks * app->properties.limits.timestampPeriod;
}
