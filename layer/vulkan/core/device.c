#include "layer/vulkan/core/device.h"

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/core/memory.h"

static struct dm_map devices;

struct dm_device *dm_device_of(const void *handle)
{
    return dm_map_pointer(&devices, DM_DISPATCH_KEY(handle));
}

static PFN_vkVoidFunction hook_over(struct dm_device *device, const struct dm_feature *feature,
                                    const char *name, PFN_vkVoidFunction below)
{
    const struct dm_hook *hook = dm_hook_find(feature->hooks, name);
    if (hook && (below || hook->is_own))
        return hook->function;
    PFN_vkVoidFunction found = below && feature->find_hook ? feature->find_hook(device, name) : NULL;
    return found ? found : below;
}

PFN_vkVoidFunction dm_device_function(struct dm_device *device, const char *name)
{
    PFN_vkVoidFunction function = device->next.GetDeviceProcAddr(device->handle, name);
    DM_EACH_UP (feature, &device->features)
        function = hook_over(device, feature, name, function);
    return function;
}

/* An alias resolves only if its extension is enabled, whereas old drivers hand out any core name. */
static PFN_vkVoidFunction resolve(const struct dm_device *device, const char *name)
{
    static const char *const suffixes[] = {"KHR", "EXT", ""};
    PFN_vkVoidFunction function = NULL;
    for (size_t i = 0; !function && i < DM_COUNT_OF(suffixes); i++) {
        char alias[96];
        snprintf(alias, sizeof(alias), "%s%s", name, suffixes[i]);
        function = device->next.GetDeviceProcAddr(device->handle, alias);
    }
    return function;
}

PFN_vkVoidFunction dm_function_below(struct dm_device *device, const struct dm_feature *feature,
                                     const char *name)
{
    PFN_vkVoidFunction function = resolve(device, name);
    DM_EACH_UP (lower, &device->features) {
        if (feature && lower->place < feature->place)
            function = hook_over(device, lower, name, function);
    }
    return function;
}

/* Lays a feature's hooks over the table. Without a feature, it fills in the next layer's functions. */
static void load(struct dm_device *device, const struct dm_feature *feature,
                 struct dm_device_functions *table)
{
#define LOAD(name, ...) \
    table->name = (__typeof__(table->name))(feature ? hook_over(device, feature, "vk" #name, \
                                                                (PFN_vkVoidFunction)table->name) \
                                                    : resolve(device, "vk" #name));
    DM_DEVICE_FUNCTIONS(LOAD)
    DM_NEWER_DEVICE_FUNCTIONS(LOAD)
#undef LOAD
}

static bool add_queues(struct dm_device *device, const VkDeviceQueueCreateInfo *info)
{
    bool is_new_family = true;
    DM_EACH (family, &device->families)
        is_new_family &= *family != info->queueFamilyIndex;
    bool added = !is_new_family || DM_PUSH(&device->families, info->queueFamilyIndex);
    for (uint32_t i = 0; added && i < info->queueCount; i++)
        added = DM_PUSH(&device->queues, (struct dm_queue){NULL, info->flags, info->queueFamilyIndex, i});
    return added;
}

static void finish_feature(struct dm_device *device, const struct dm_feature *feature)
{
    if (feature->finish && device->states[feature->place])
        feature->finish(device);
    free(device->states[feature->place]);
    device->states[feature->place] = NULL;
}

static bool start_features(struct dm_device *device, const struct dm_device_request *request)
{
    load(device, NULL, &device->next);
    device->wait_limit =
        (uint64_t)dm_setting_number(&device->instance->settings, DM_SETTING_WAIT_LIMIT_MS) * DM_MILLISECOND;
    for (uint32_t i = 0; i < request->info.queueCreateInfoCount; i++) {
        if (!add_queues(device, &request->info.pQueueCreateInfos[i]))
            return false;
    }
    struct dm_device_functions top = device->next;
    DM_EACH_UP (feature, &device->instance->features) {
        if (!feature->start)
            continue;
        device->below[feature->place] = top;
        device->states[feature->place] = calloc(1, feature->device_size + 1);
        enum dm_start start =
            device->states[feature->place] ? feature->start(device, request) : DM_START_OUT_OF_MEMORY;
        if (start == DM_START_ON) {
            device->features.items[device->features.count++] = feature;
            load(device, feature, &top);
            continue;
        }
        finish_feature(device, feature);
        if (start == DM_START_OUT_OF_MEMORY)
            return false;
    }
    dm_inform("measuring %s", device->gpu->properties.deviceName);
    return true;
}

static void leave(struct dm_device *device)
{
    DM_TELL(UP, device, stop, device);
    DM_EACH_DOWN (feature, &device->features)
        finish_feature(device, feature);
    dm_readback_heap_finish(device);
    free(device->queues.items);
    free(device->families.items);
    free(device);
}

static void destroy(struct dm_device *device, const VkAllocationCallbacks *allocator)
{
    VkDevice handle = device->handle;
    PFN_vkGetDeviceProcAddr look_up = device->next.GetDeviceProcAddr;
    dm_map_remove(&device->instance->devices, DM_POINTER_KEY(device));
    leave(device);
    if (handle)
        ((PFN_vkDestroyDevice)look_up(handle, "vkDestroyDevice"))(handle, allocator);
}

void dm_device_destroy(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (handle)
        destroy((void *)dm_map_remove(&devices, DM_DISPATCH_KEY(handle)), allocator);
}

static void abandon(void *value)
{
    struct dm_device *device = value;
    dm_map_remove(&devices, DM_DISPATCH_KEY(device->handle));
    leave(device);
}

void dm_devices_abandon(struct dm_instance *instance)
{
    dm_map_finish(&instance->devices, abandon);
}

static VkResult make_request(struct dm_device *device, VkPhysicalDevice physical,
                             struct dm_device_request *request)
{
    bool is_wanted = false;
    DM_EACH_UP (feature, &device->instance->features)
        is_wanted |= feature->takes_every_device ||
                     (feature->extension && dm_enables_extension(request->original, feature->extension));
    VkResult result = is_wanted ? dm_gpu_get(physical, &device->gpu) : VK_SUCCESS;
    request->gpu = device->gpu;
    DM_EACH_DOWN (feature, &device->instance->features) {
        if (device->gpu && result == VK_SUCCESS && feature->request)
            result = feature->request(request);
        /* Some drivers refuse a structure of features whose extension they lack. */
        for (const struct dm_answer *answer = feature->answers; !is_wanted && answer && answer->fill;
             answer++)
            dm_chain_remove(&request->arena, &request->info.pNext, answer->type);
    }
    device->imports_memory = device->gpu && dm_memory_request(request);
    return result == VK_SUCCESS && is_wanted && request->arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

VkResult dm_device_create(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkDevice *handle, VkLayerDeviceLink link,
                          PFN_vkSetDeviceLoaderData set_loader_data)
{
    struct dm_device *device = calloc(1, sizeof(*device));
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->instance = dm_instance_of(physical);
    device->next.GetDeviceProcAddr = link.pfnNextGetDeviceProcAddr;
    device->set_loader_data = set_loader_data;

    struct dm_device_request request = {.info = *info, .original = info};
    VkResult result = make_request(device, physical, &request);
    if (result == VK_SUCCESS)
        result = ((PFN_vkCreateDevice)link.pfnNextGetInstanceProcAddr(
            device->instance->handle, "vkCreateDevice"))(physical, &request.info, allocator, handle);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        if ((device->gpu && !start_features(device, &request)) ||
            !dm_map_insert(&device->instance->devices, DM_POINTER_KEY(device), (uintptr_t)device) ||
            !dm_map_insert(&devices, DM_DISPATCH_KEY(*handle), (uintptr_t)device))
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    dm_arena_finish(&request.arena);
    if (result != VK_SUCCESS)
        destroy(device, allocator);
    return result;
}
