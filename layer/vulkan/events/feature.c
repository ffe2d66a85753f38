/* Times the calls that hold the application's threads up, for the capture. */
#include "base/thread.h"
#include "layer/vulkan/events/compiles.h"

/*
 * The command, its name in the capture, its kind, its bytes, its parameters after the first, and their names.
 * Structures that the oldest headers lack are only passed on. Making a shader module compiles nothing yet.
 */
/* clang-format off */
#define TIMED_COMMANDS(X) \
    X(AllocateMemory, "vkAllocateMemory", ALLOCATE, info->allocationSize, \
      (const VkMemoryAllocateInfo *info, const void *allocator, void *made), (info, allocator, made)) \
    X(CreateShaderModule, "vkCreateShaderModule", OTHER, info->codeSize, \
      (const VkShaderModuleCreateInfo *info, const void *allocator, void *made), (info, allocator, made)) \
    X(CreatePipelineCache, "vkCreatePipelineCache", OTHER, info->initialDataSize, \
      (const VkPipelineCacheCreateInfo *info, const void *allocator, void *made), (info, allocator, made)) \
    X(DeferredOperationJoinKHR, "vkDeferredOperationJoinKHR", COMPILE, 0, \
      (VkDeferredOperationKHR operation), (operation)) \
    X(CreateSwapchainKHR, "vkCreateSwapchainKHR", SWAPCHAIN, 0, \
      (const void *info, const void *allocator, void *made), (info, allocator, made)) \
    X(CopyMemoryToImage, "vkCopyMemoryToImage", UPLOAD, 0, (const void *info), (info)) \
    X(CopyImageToMemory, "vkCopyImageToMemory", READBACK, 0, (const void *info), (info)) \
    X(WaitForFences, "vkWaitForFences", WAIT, 0, \
      (uint32_t count, const void *fences, VkBool32 all, uint64_t timeout), (count, fences, all, timeout)) \
    X(WaitSemaphores, "vkWaitSemaphores", WAIT, 0, (const void *info, uint64_t timeout), (info, timeout)) \
    X(WaitForPresentKHR, "vkWaitForPresentKHR", WAIT, 0, \
      (VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout), (swapchain, id, timeout)) \
    X(WaitForPresent2KHR, "vkWaitForPresent2KHR", WAIT, 0, \
      (VkSwapchainKHR swapchain, const void *info), (swapchain, info))

#define OTHER_COMMANDS(X) \
    X(FreeMemory) X(GetQueryPoolResults) X(QueueWaitIdle) X(DeviceWaitIdle) X(AcquireNextImageKHR) \
    X(AcquireNextImage2KHR)
/* clang-format on */

#define UNWRAP(...) __VA_ARGS__

struct events {
#define FIELD(command, name, kind, bytes, parameters, arguments) \
    VkResult(VKAPI_PTR *command)(VkDevice, UNWRAP parameters);
    TIMED_COMMANDS(FIELD)
};

static struct events *events_of(const struct dm_device *device)
{
    return device->states[dm_events_feature.place];
}

static const struct dm_device_functions *below(const struct dm_device *device)
{
    return dm_below(device, &dm_events_feature);
}

static void note(const struct dm_device *device, enum dm_event_kind kind, const char *name, uint64_t began,
                 uint64_t bytes)
{
    if (device->session)
        dm_session_note_call(device->session,
                             (struct dm_call){.kind = kind, .name = name, .begin = began, .bytes = bytes});
}

#define DEFINE(command, name, kind, bytes, parameters, arguments) \
    static VkResult time_##command(VkDevice handle, UNWRAP parameters) \
    { \
        struct dm_device *device = dm_device_of(handle); \
        uint64_t began = dm_now(); \
        VkResult result = events_of(device)->command(handle, UNWRAP arguments); \
        note(device, DM_EVENT_##kind, name, began, bytes); \
        return result; \
    }
TIMED_COMMANDS(DEFINE)

static void time_FreeMemory(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(handle);
    uint64_t began = dm_now();
    below(device)->FreeMemory(handle, memory, allocator);
    note(device, DM_EVENT_ALLOCATE, "vkFreeMemory", began, 0);
}

static VkResult time_GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
                                         size_t size, void *data, VkDeviceSize stride,
                                         VkQueryResultFlags flags)
{
    struct dm_device *device = dm_device_of(handle);
    uint64_t began = dm_now();
    VkResult result =
        below(device)->GetQueryPoolResults(handle, pool, first, count, size, data, stride, flags);
    note(device, flags & VK_QUERY_RESULT_WAIT_BIT ? DM_EVENT_WAIT : DM_EVENT_READBACK,
         "vkGetQueryPoolResults", began, 0);
    return result;
}

static VkResult time_QueueWaitIdle(VkQueue handle)
{
    struct dm_device *device = dm_device_of(handle);
    uint64_t began = dm_now();
    VkResult result = below(device)->QueueWaitIdle(handle);
    note(device, DM_EVENT_WAIT, "vkQueueWaitIdle", began, 0);
    return result;
}

static VkResult time_DeviceWaitIdle(VkDevice handle)
{
    struct dm_device *device = dm_device_of(handle);
    uint64_t began = dm_now();
    VkResult result = below(device)->DeviceWaitIdle(handle);
    note(device, DM_EVENT_WAIT, "vkDeviceWaitIdle", began, 0);
    return result;
}

static VkResult time_AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
                                         VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    struct dm_device *device = dm_device_of(handle);
    uint64_t began = dm_now();
    VkResult result = below(device)->AcquireNextImageKHR(handle, swapchain, timeout, semaphore, fence, index);
    if (device->session)
        dm_session_note_presenting(device->session, began);
    return result;
}

static VkResult time_AcquireNextImage2KHR(VkDevice handle, const VkAcquireNextImageInfoKHR *info,
                                          uint32_t *index)
{
    struct dm_device *device = dm_device_of(handle);
    uint64_t began = dm_now();
    VkResult result = below(device)->AcquireNextImage2KHR(handle, info, index);
    if (device->session)
        dm_session_note_presenting(device->session, began);
    return result;
}

static bool joins(struct dm_instance *instance)
{
    return dm_capture_is_set(&instance->settings);
}

static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    struct events *events = events_of(device);
#define LOAD(command, ...) \
    events->command = \
        (__typeof__(events->command))dm_function_below(device, &dm_events_feature, "vk" #command);
    TIMED_COMMANDS(LOAD)
    return DM_START_ON;
}

#define TIMED_HOOK(command, ...) DM_NEWER_HOOK(command, time_##command),
#define OTHER_HOOK(command) DM_HOOK(command, time_##command),
static const struct dm_hook hooks[] = {TIMED_COMMANDS(TIMED_HOOK) OTHER_COMMANDS(OTHER_HOOK){0}};

struct dm_feature dm_events_feature = {
    .joins = joins,
    .device_size = sizeof(struct events),
    .start = start,
    .hooks = (const struct dm_hook *const[]){hooks, dm_compile_hooks, NULL},
};
