/*
 * A layer for beneath ours, on any driver, that fails calls on cue. What a failed call leaves undefined, it
 * fills with garbage. One instance and one device at a time.
 */
#include <string.h>

#include "layer/vulkan/core/dispatch.h"
#include "tests/fakes/faults.h"

#include <vulkan/vk_layer.h>

static VkDevice device;
static PFN_vkGetInstanceProcAddr next_instance_function;
static PFN_vkGetDeviceProcAddr next_device_function;

#define NEXT(name) ((PFN_vk##name)next_device_function(device, "vk" #name))
#define SPOIL(output) memset(output, 0xdb, sizeof(*(output)))

/* clang-format off */
/* Looked up while the instance is made. Later the loader answers with the top of the chain. */
#define INSTANCE_CALLS(X) \
    X(CreateDevice) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceCalibrateableTimeDomainsEXT) \
    X(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)
#define X(name) static PFN_vk##name next_##name;
INSTANCE_CALLS(X)
#undef X
/* clang-format on */

static bool fails(void)
{
    return fault_is_due(FAULT_DRIVER_CALL);
}

static VkResult created(VkResult result, uint32_t count)
{
    faults.objects += result == VK_SUCCESS ? count : 0;
    return result;
}

#define DESTROYER(name, Type) \
    static void fake_##name(VkDevice owner, Vk##Type handle, const VkAllocationCallbacks *allocator) \
    { \
        faults.objects -= handle != VK_NULL_HANDLE; \
        NEXT(name)(owner, handle, allocator); \
    }

#define CREATOR(name, Info, Type) \
    static VkResult fake_##name(VkDevice owner, const Info *info, const VkAllocationCallbacks *allocator, \
                                Vk##Type *handle) \
    { \
        SPOIL(handle); \
        return fails() ? VK_ERROR_OUT_OF_DEVICE_MEMORY \
                       : created(NEXT(name)(owner, info, allocator, handle), 1); \
    }

#define PIPELINE_CREATOR(name, Info) \
    static VkResult fake_##name(VkDevice owner, VkPipelineCache cache, uint32_t count, const Info *infos, \
                                const VkAllocationCallbacks *allocator, VkPipeline *handles) \
    { \
        memset(handles, 0, count * sizeof(*handles)); \
        return fails() ? VK_ERROR_OUT_OF_DEVICE_MEMORY \
                       : created(NEXT(name)(owner, cache, count, infos, allocator, handles), count); \
    }

/* clang-format off */
#define PLAIN_TYPES(X) \
    X(Buffer) X(CommandPool) X(Fence) X(Framebuffer) X(Image) X(ImageView) X(PipelineLayout) X(QueryPool) \
    X(RenderPass) X(Semaphore) X(ShaderModule)

/* A name, what it is counted as, whether it fails for want of HOST or DEVICE memory, and its signature. */
#define OTHER_CALLS(X) \
    X(BindBufferMemory, DRIVER_CALL, DEVICE, (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d)) \
    X(BeginCommandBuffer, DRIVER_CALL, HOST, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b)) \
    X(QueueSubmit, DRIVER_CALL, DEVICE, (VkQueue a, uint32_t b, const VkSubmitInfo *c, VkFence d), (a, b, c, d)) \
    X(QueueSubmit2, DRIVER_CALL, DEVICE, (VkQueue a, uint32_t b, const VkSubmitInfo2 *c, VkFence d), (a, b, c, d)) \
    X(ResetFences, DRIVER_CALL, DEVICE, (VkDevice a, uint32_t b, const VkFence *c), (a, b, c)) \
    X(GetFenceStatus, POLL, HOST, (VkDevice a, VkFence b), (a, b)) \
    X(SignalSemaphore, DRIVER_CALL, HOST, (VkDevice a, const VkSemaphoreSignalInfo *b), (a, b)) \
    X(DeviceWaitIdle, DRIVER_CALL, HOST, (VkDevice a), (a)) \
    X(AcquireProfilingLockKHR, DRIVER_CALL, HOST, (VkDevice a, const VkAcquireProfilingLockInfoKHR *b), (a, b)) \
    X(GetQueryPoolResults, DRIVER_CALL, HOST, \
      (VkDevice a, VkQueryPool b, uint32_t c, uint32_t d, size_t e, void *f, VkDeviceSize g, VkFlags h), \
      (a, b, c, d, e, f, g, h)) \
    X(GetCalibratedTimestampsEXT, DRIVER_CALL, HOST, \
      (VkDevice a, uint32_t b, const VkCalibratedTimestampInfoEXT *c, uint64_t *d, uint64_t *e), (a, b, c, d, e))

#define X(Type) CREATOR(Create##Type, Vk##Type##CreateInfo, Type) DESTROYER(Destroy##Type, Type)
PLAIN_TYPES(X)
#undef X
CREATOR(CreateRenderPass2, VkRenderPassCreateInfo2, RenderPass)
CREATOR(AllocateMemory, VkMemoryAllocateInfo, DeviceMemory)
DESTROYER(FreeMemory, DeviceMemory)
PIPELINE_CREATOR(CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo)
PIPELINE_CREATOR(CreateComputePipelines, VkComputePipelineCreateInfo)
DESTROYER(DestroyPipeline, Pipeline)

#define X(name, kind, memory, parameters, arguments) \
    static VkResult fake_##name parameters \
    { \
        return fault_is_due(FAULT_##kind) ? VK_ERROR_OUT_OF_##memory##_MEMORY : NEXT(name) arguments; \
    }
OTHER_CALLS(X)
#undef X
/* clang-format on */

static VkResult fake_MapMemory(VkDevice owner, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                               VkMemoryMapFlags flags, void **bytes)
{
    SPOIL(bytes);
    return fails() ? VK_ERROR_MEMORY_MAP_FAILED : NEXT(MapMemory)(owner, memory, offset, size, flags, bytes);
}

static VkResult fake_AllocateCommandBuffers(VkDevice owner, const VkCommandBufferAllocateInfo *info,
                                            VkCommandBuffer *handles)
{
    memset(handles, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
    return fails() ? VK_ERROR_OUT_OF_HOST_MEMORY : NEXT(AllocateCommandBuffers)(owner, info, handles);
}

/* Recording ends all the same. */
static VkResult fake_EndCommandBuffer(VkCommandBuffer commands)
{
    VkResult result = NEXT(EndCommandBuffer)(commands);
    return fails() ? VK_ERROR_OUT_OF_DEVICE_MEMORY : result;
}

static VkResult fake_EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char *layer,
                                                        uint32_t *count, VkExtensionProperties *extensions)
{
    return fails() ? VK_ERROR_OUT_OF_HOST_MEMORY
                   : next_EnumerateDeviceExtensionProperties(gpu, layer, count, extensions);
}

static VkResult list_time_domains(VkPhysicalDevice gpu, uint32_t *count, VkTimeDomainEXT *domains)
{
    return fails() ? VK_ERROR_OUT_OF_HOST_MEMORY
                   : next_GetPhysicalDeviceCalibrateableTimeDomainsEXT(gpu, count, domains);
}

static VkResult list_counters(VkPhysicalDevice gpu, uint32_t family, uint32_t *count,
                              VkPerformanceCounterKHR *counters, VkPerformanceCounterDescriptionKHR *texts)
{
    return fails() ? VK_ERROR_OUT_OF_HOST_MEMORY
                   : next_EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(gpu, family, count,
                                                                                        counters, texts);
}

/* The loader's structures for instances and for devices begin alike. */
static void *find_links(const void *chain, VkStructureType type)
{
    const VkLayerDeviceCreateInfo *node = chain;
    while (node->sType != type || node->function != VK_LAYER_LINK_INFO)
        node = node->pNext;
    return (void *)node;
}

static VkResult fake_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                    VkInstance *handle)
{
    VkLayerInstanceCreateInfo *links = find_links(info, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_function = links->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    links->u.pLayerInfo = links->u.pLayerInfo->pNext;
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)next_instance_function(NULL, "vkCreateInstance");
    VkResult result = fails() ? VK_ERROR_OUT_OF_HOST_MEMORY : create(info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
#define X(name) next_##name = (PFN_vk##name)next_instance_function(*handle, "vk" #name);
    INSTANCE_CALLS(X)
#undef X
    return result;
}

static VkResult fake_CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    VkLayerDeviceCreateInfo *links = find_links(info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_device_function = links->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    links->u.pLayerInfo = links->u.pLayerInfo->pNext;
    VkResult result = fails() ? VK_ERROR_OUT_OF_HOST_MEMORY : next_CreateDevice(gpu, info, allocator, handle);
    device = *handle;
    return created(result, 1);
}

static void fake_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    faults.objects--;
    NEXT(DestroyDevice)(handle, allocator);
}

static PFN_vkVoidFunction device_function(VkDevice handle, const char *name);

#define FAKE(name, ...) DM_HOOK(name, fake_##name),
#define FAKE_LIFE(Type) FAKE(Create##Type) FAKE(Destroy##Type)

/* clang-format off */
static const struct dm_hook hooks[] = {
    PLAIN_TYPES(FAKE_LIFE) OTHER_CALLS(FAKE) FAKE_LIFE(Device)
    FAKE(AllocateMemory) FAKE(FreeMemory) FAKE(MapMemory) FAKE(AllocateCommandBuffers) FAKE(EndCommandBuffer)
    FAKE(CreateGraphicsPipelines) FAKE(CreateComputePipelines) FAKE(DestroyPipeline)
    FAKE(CreateRenderPass2) FAKE(EnumerateDeviceExtensionProperties)
    DM_HOOK(GetPhysicalDeviceCalibrateableTimeDomainsEXT, list_time_domains),
    DM_HOOK(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, list_counters),
    DM_HOOK(GetDeviceProcAddr, device_function),
    {0},
};
/* clang-format on */

static PFN_vkVoidFunction hook_or(PFN_vkVoidFunction next, const char *name)
{
    for (const struct dm_hook *hook = hooks; next && hook->name; hook++) {
        if (!strcmp(hook->name, name))
            return hook->function;
    }
    return next;
}

static PFN_vkVoidFunction device_function(VkDevice handle, const char *name)
{
    return hook_or(next_device_function(handle, name), name);
}

static PFN_vkVoidFunction instance_function(VkInstance handle, const char *name)
{
    if (!strcmp(name, "vkCreateInstance"))
        return (PFN_vkVoidFunction)fake_CreateInstance;
    return handle ? hook_or(next_instance_function(handle, name), name) : NULL;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
