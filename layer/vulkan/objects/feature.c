/* Tracks the application's objects and command buffers, and tells the other features what happens to them. */
#include "layer/vulkan/core/queue.h"
#include "layer/vulkan/objects/commands.h"
#include "layer/vulkan/objects/pipeline.h"
#include "layer/vulkan/objects/query_pool.h"
#include "layer/vulkan/objects/render_pass.h"
#include "layer/vulkan/objects/swapchain.h"

static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    dm_commands_load(device);
    return DM_START_ON;
}

struct dm_feature dm_objects_feature = {
    .device_size = sizeof(struct dm_objects),
    .start = start,
    .stop = dm_objects_finish,
    .hooks = (const struct dm_hook *const[]){dm_command_buffer_hooks, dm_pipeline_hooks, dm_query_pool_hooks,
                                             dm_queue_hooks, dm_render_pass_hooks, dm_shader_hooks,
                                             dm_swapchain_hooks, dm_target_hooks, NULL},
    .find_hook = dm_command_find_hook,
};
