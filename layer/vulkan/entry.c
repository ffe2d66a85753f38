#include "layer/vulkan/entry.h"

#include <string.h>
#include <vulkan/vk_layer.h>

#include "layer/vulkan/capture/debug_utils.h"
#include "layer/vulkan/capture/frames.h"
#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/command_buffer.h"
#include "layer/vulkan/commands.h"
#include "layer/vulkan/gpu_queries.h"
#include "layer/vulkan/pipeline.h"
#include "layer/vulkan/profiling_lock.h"
#include "layer/vulkan/query_commands.h"
#include "layer/vulkan/query_pool.h"
#include "layer/vulkan/render_pass.h"
#include "layer/vulkan/semaphores.h"
#include "layer/vulkan/submit.h"

static const struct dm_hook entry_hooks[] = {
    DM_OWN_HOOK(GetInstanceProcAddr, dm_get_instance_proc_addr),
    DM_OWN_HOOK(GetDeviceProcAddr, dm_get_device_proc_addr),
    {0},
};

static const struct dm_hook *const instance_hooks[] = {
    entry_hooks, dm_instance_hooks, dm_gpu_hooks, dm_device_hooks, NULL,
};

static const struct dm_hook *const measuring_hooks[] = {
    dm_command_buffer_hooks, dm_pipeline_hooks, dm_query_command_hooks,
    dm_query_pool_hooks,     dm_queue_hooks,    dm_render_pass_hooks,
    dm_submit_hooks,         dm_target_hooks,   NULL,
};

static const struct dm_hook *const extension_hooks[] = {dm_profiling_lock_hooks, NULL};
static const struct dm_hook *const gating_hooks[] = {dm_semaphore_hooks, NULL};
static const struct dm_hook *const capture_hooks[] = {dm_frame_hooks, dm_identity_hooks, dm_debug_utils_hooks,
                                                      dm_debug_marker_hooks, NULL};
static const struct dm_hook *const instance_capture_hooks[] = {dm_debug_utils_hooks, NULL};

static const struct dm_hook *find_hook(const struct dm_hook *const *tables, const char *name)
{
    for (; *tables; tables++) {
        for (const struct dm_hook *hook = *tables; hook->name; hook++) {
            if (!strcmp(hook->name, name))
                return hook;
        }
    }
    return NULL;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL dm_get_instance_proc_addr(VkInstance handle, const char *name)
{
    const struct dm_hook *hook = find_hook(instance_hooks, name);
    if (hook && hook->is_own)
        return hook->function;

    struct dm_instance *instance = handle ? dm_instance_of(handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->next.GetInstanceProcAddr(handle, name) : NULL;
    if (!hook && instance && dm_capture_is_requested(instance))
        hook = find_hook(instance_capture_hooks, name);
    return hook && next ? hook->function : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL dm_get_device_proc_addr(VkDevice handle, const char *name)
{
    if (!strcmp(name, "vkGetDeviceProcAddr") || !strcmp(name, "vkDestroyDevice"))
        return find_hook(instance_hooks, name)->function;

    struct dm_device *device = dm_device_of(handle);
    if (!device->gpu)
        return device->next.GetDeviceProcAddr(handle, name);

    const struct dm_hook *hook = device->has_extension ? find_hook(extension_hooks, name) : NULL;
    if (hook)
        return hook->function;
    hook = find_hook(measuring_hooks, name);
    if (!hook && device->capture)
        hook = find_hook(capture_hooks, name);
    if (!hook && device->can_gate)
        hook = find_hook(gating_hooks, name);

    PFN_vkVoidFunction next = device->next.GetDeviceProcAddr(handle, name);
    if (!next)
        return NULL;
    return hook ? hook->function : dm_command_resolve(device, name, next);
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = dm_get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = dm_get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
