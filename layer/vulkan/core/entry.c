/* The loader's way in: its chains of layers, and its look-ups. */
#include <dlfcn.h>
#include <string.h>

#include "layer/vulkan/core/answers.h"
#include "layer/vulkan/core/device.h"

static PFN_vkVoidFunction get_instance_proc_addr(VkInstance handle, const char *name);
static PFN_vkVoidFunction get_device_proc_addr(VkDevice handle, const char *name);

__attribute__((constructor)) static void number_features(void)
{
    for (unsigned place = 0; dm_features[place]; place++)
        dm_features[place]->place = place;
}

/* The loader's two structures begin alike. */
static void *find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerInstanceCreateInfo *node = chain;
    while (node && (node->sType != type || node->function != function))
        node = node->pNext;
    return (void *)node;
}

/* Takes our link from the loader's chain, and unlinks the copy of us that the other manifest loaded. */
#define TAKE_LINK(node, ours, field, own) \
    for (__typeof__(ours) link = ours; link->pNext; link = link->pNext) { \
        if (link->field == (own)) { \
            *link = *link->pNext; \
            break; \
        } \
    } \
    (node)->u.pLayerInfo = (ours)->pNext

/* See memory.h. */
static bool guards_memory(PFN_vkGetInstanceProcAddr function)
{
    Dl_info library;
    return dladdr((void *)function, &library) && strstr(library.dli_fname, "VkLayer_gfxreconstruct");
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *handle)
{
    VkLayerInstanceCreateInfo *links =
        find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    if (!links)
        return VK_ERROR_INITIALIZATION_FAILED;
    VkLayerInstanceLink *ours = links->u.pLayerInfo;
    TAKE_LINK(links, ours, pfnNextGetInstanceProcAddr, get_instance_proc_addr);
    bool has_memory_guard_below = false;
    for (const VkLayerInstanceLink *link = ours; link->pNext; link = link->pNext)
        has_memory_guard_below |= guards_memory(link->pfnNextGetInstanceProcAddr);
    return dm_instance_create(info, allocator, handle, ours->pfnNextGetInstanceProcAddr,
                              has_memory_guard_below);
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    dm_devices_abandon(dm_instance_of(handle));
    dm_gpus_finish(dm_instance_of(handle));
    dm_instance_destroy(handle, allocator);
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *links = find_loader_info(info->pNext, type, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *callback = find_loader_info(info->pNext, type, VK_LOADER_DATA_CALLBACK);
    if (!links || !callback)
        return VK_ERROR_INITIALIZATION_FAILED;
    VkLayerDeviceLink *ours = links->u.pLayerInfo;
    TAKE_LINK(links, ours, pfnNextGetDeviceProcAddr, get_device_proc_addr);
    return dm_device_create(physical, info, allocator, handle, *ours, callback->u.pfnSetDeviceLoaderData);
}

static const struct dm_hook device_hooks[] = {
    DM_OWN_HOOK(GetDeviceProcAddr, get_device_proc_addr),
    DM_OWN_HOOK(DestroyDevice, dm_device_destroy),
    {0},
};

static const struct dm_hook instance_hooks[] = {
    DM_OWN_HOOK(GetInstanceProcAddr, get_instance_proc_addr),
    DM_OWN_HOOK(CreateInstance, create_instance),
    DM_HOOK(DestroyInstance, destroy_instance),
    DM_OWN_HOOK(CreateDevice, create_device),
    {0},
};

static PFN_vkVoidFunction get_instance_proc_addr(VkInstance handle, const char *name)
{
    const struct dm_hook *hook =
        dm_hook_find((const struct dm_hook *[]){instance_hooks, device_hooks, dm_answer_hooks, NULL}, name);
    const struct dm_instance *instance = handle && !(hook && hook->is_own) ? dm_instance_of(handle) : NULL;
    for (uint32_t i = 0; instance && !hook && i < instance->features.count; i++)
        hook = dm_hook_find(instance->features.items[i]->instance_hooks, name);
    if (hook && hook->is_own)
        return hook->function;
    PFN_vkVoidFunction next = instance ? instance->next.GetInstanceProcAddr(handle, name) : NULL;
    return hook && next ? hook->function : next;
}

static PFN_vkVoidFunction get_device_proc_addr(VkDevice handle, const char *name)
{
    const struct dm_hook *hook = dm_hook_find((const struct dm_hook *[]){device_hooks, NULL}, name);
    return hook ? hook->function : dm_device_function(dm_device_of(handle), name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
