#include "layer/vulkan/device.h"

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/capture/capture.h"
#include "layer/vulkan/command_buffer.h"
#include "layer/vulkan/device_request.h"
#include "layer/vulkan/entry.h"
#include "layer/vulkan/profiling_lock.h"
#include "layer/vulkan/query_pool.h"
#include "layer/vulkan/quirks.h"
#include "layer/vulkan/scheduler.h"

static struct dm_map devices;

struct dm_device *dm_device_of(const void *handle)
{
    return dm_map_pointer(&devices, DM_DISPATCH_KEY(handle));
}

struct dm_channel *dm_device_channel(struct dm_device *device, const struct dm_source *source)
{
    for (uint32_t i = 0; i < device->channel_count; i++) {
        if (device->channels[i].source == source)
            return &device->channels[i];
    }
    return NULL;
}

uint32_t dm_selection_needs(struct dm_device *device, const struct dm_selection *selection,
                            const struct dm_step *skipped)
{
    uint32_t needs = 0;
    DM_EACH (step, &selection->steps) {
        const struct dm_channel *channel = dm_device_channel(device, (*step)->source);
        if (channel) {
            needs |= channel->snapshot ? DM_CHANNEL(channel - device->channels) : DM_INPUT(DM_IN_TIME);
            device->uses_channels = true;
        } else if (*step != skipped) {
            needs |= dm_portable_inputs(&(*step)->config);
        }
    }
    return needs & ~device->disabled_inputs;
}

bool dm_family_can_execute(const struct dm_device *device, uint32_t index)
{
    const struct dm_family *family = &device->gpu->families[index];
    /* Vulkan 1.0 cannot fill a buffer on a transfer-only queue. */
    return family->counters.count ||
           (family->properties.queueFlags & VK_QUEUE_TRANSFER_BIT &&
            DM_MIN(device->instance->api_version, device->gpu->properties.apiVersion) >= VK_API_VERSION_1_1);
}

uint32_t dm_family_lacking_channels(const struct dm_device *device, uint32_t family)
{
    uint32_t channels = 0;
    for (uint32_t i = 0; i < device->channel_count; i++) {
        const struct dm_snapshot_source *snapshot = device->channels[i].snapshot;
        if (snapshot && !(snapshot->queue_flags & device->gpu->families[family].properties.queueFlags))
            channels |= DM_CHANNEL(i);
    }
    return channels;
}

enum dm_kind_index dm_family_timestamp_kind(const struct dm_device *device, uint32_t family)
{
    return device->gpu->families[family].counters.count ? DM_KIND_TIMESTAMP : DM_KIND_HOST_TIMESTAMP;
}

VkResult dm_device_check(struct dm_device *device, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST)
        device->is_lost = true;
    return result;
}

static VkLayerDeviceCreateInfo *find_loader_info(const VkDeviceCreateInfo *info, VkLayerFunction function)
{
    VkLayerDeviceCreateInfo *node = (void *)info->pNext;
    while (node && (node->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO || node->function != function))
        node = (void *)node->pNext;
    return node;
}

/* Takes our link from the loader's chain, and unlinks the copy of us that the other manifest loaded. */
static VkLayerDeviceLink take_link(VkLayerDeviceCreateInfo *node)
{
    VkLayerDeviceLink *ours = node->u.pLayerInfo;
    for (VkLayerDeviceLink *link = ours; link->pNext; link = link->pNext) {
        if (link->pfnNextGetDeviceProcAddr == dm_get_device_proc_addr) {
            *link = *link->pNext;
            break;
        }
    }
    node->u.pLayerInfo = ours->pNext;
    return *ours;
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

static bool start_measuring(struct dm_device *device, struct dm_gpu *gpu,
                            const struct dm_device_request *request)
{
    device->gpu = gpu;
    bool is_interposed = true;
    for (uint32_t i = 0; is_interposed && i < gpu->probe.source_count; i++) {
        struct dm_snapshot_source *snapshot = dm_as_snapshot_source(gpu->probe.sources[i]);
        is_interposed = !snapshot || !snapshot->interpose || snapshot->interpose(snapshot, device, request);
    }
#define X(name) device->next.name = (PFN_vk##name)resolve(device, "vk" #name);
    DM_DEVICE_FUNCTIONS(X)
#undef X
    if (!is_interposed)
        return false;
    dm_commands_load(device);
    device->disabled_inputs = request->disabled_inputs;
    device->has_mesh_queries = request->has_mesh_queries;
    device->imports_memory = request->imports_memory;
    device->resets_on_host = request->has_host_query_reset;
    device->driver_marks_frames = dm_gpu_has_extension(gpu, DM_FRAME_BOUNDARY_EXTENSION_NAME);
    device->needs_spare_timestamps = dm_gpu_needs_spare_timestamps(gpu);
    device->serializes = dm_setting_number(&gpu->instance->settings, DM_SETTING_SERIALIZE);
    device->wait_limit =
        (uint64_t)dm_setting_number(&gpu->instance->settings, DM_SETTING_WAIT_LIMIT_MS) * DM_MILLISECOND;
    device->can_gate = request->has_timeline_semaphores && gpu->probe.source_count;
    dm_builtin_kinds_init(device->builtin_kinds, device);

    for (uint32_t i = 0; i < request->info.queueCreateInfoCount; i++) {
        if (!dm_queues_add(device, &request->info.pQueueCreateInfos[i]))
            return false;
    }
    for (; device->channel_count < gpu->probe.source_count; device->channel_count++) {
        struct dm_source *source = gpu->probe.sources[device->channel_count];
        device->channels[device->channel_count] =
            (struct dm_channel){.source = source, .snapshot = dm_as_snapshot_source(source)};
    }
    /* VK_KHR_maintenance9 allows a device without queues, for compiling pipelines. */
    if (dm_capture_is_requested(gpu->instance) && device->queues.count && dm_readback_is_possible(device))
        dm_capture_start(device, request->original);
    for (uint32_t i = 0; i < device->channel_count; i++) {
        if (!dm_channel_open(&device->channels[i], device))
            return false;
    }
    dm_inform("measuring %s", gpu->properties.deviceName);
    return true;
}

static void stop_measuring(struct dm_device *device)
{
    dm_scheduler_finish(device);
    if (device->capture)
        dm_capture_stop(device);
    dm_profiling_lock_abandon(device);
    dm_command_pools_finish(device);
    dm_recordings_finish(device);
    dm_query_pools_finish(device);
    for (uint32_t i = 0; i < device->channel_count; i++)
        dm_channel_finish(&device->channels[i]);
    dm_capture_destroy(device);
    for (int i = 0; i < DM_BUILTIN_KINDS; i++)
        dm_slot_kind_finish(&device->builtin_kinds[i]);
    dm_readback_heap_finish(device);
    dm_map_finish(&device->render_passes, free);
    dm_map_finish(&device->pipelines, NULL);
    dm_map_finish(&device->multisampled_images, NULL);
    dm_map_finish(&device->image_views, NULL);
    dm_map_finish(&device->timeline_semaphores, NULL);
    dm_map_finish(&device->gated_signals, NULL);
    free(device->queues.items);
    free(device->families.items);
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    struct dm_device *device = (void *)dm_map_remove(&devices, DM_DISPATCH_KEY(handle));
    if (device->gpu)
        stop_measuring(device);
    device->next.DestroyDevice(handle, allocator);
    free(device);
}

/* Takes a device that the driver has created, and destroys it on failure. */
static VkResult adopt(struct dm_device *device, struct dm_gpu *gpu, const struct dm_device_request *request,
                      const VkAllocationCallbacks *allocator)
{
    device->next.DestroyDevice =
        (PFN_vkDestroyDevice)device->next.GetDeviceProcAddr(device->handle, "vkDestroyDevice");
    if ((!gpu || start_measuring(device, gpu, request)) &&
        dm_map_insert(&devices, DM_DISPATCH_KEY(device->handle), (uintptr_t)device))
        return VK_SUCCESS;
    if (gpu)
        stop_measuring(device);
    device->next.DestroyDevice(device->handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    VkLayerDeviceCreateInfo *links = find_loader_info(info, VK_LAYER_LINK_INFO);
    VkLayerDeviceCreateInfo *callback = find_loader_info(info, VK_LOADER_DATA_CALLBACK);
    if (!links || !callback)
        return VK_ERROR_INITIALIZATION_FAILED;
    VkLayerDeviceLink link = take_link(links);
    struct dm_device *device = calloc(1, sizeof(*device));
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->next.GetDeviceProcAddr = link.pfnNextGetDeviceProcAddr;
    device->set_loader_data = callback->u.pfnSetDeviceLoaderData;

    struct dm_gpu *gpu = NULL;
    struct dm_device_request request;
    VkResult result = VK_SUCCESS;
    device->instance = dm_instance_of(physical);
    device->has_extension = dm_names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                             VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
    if (device->has_extension || dm_capture_is_requested(device->instance))
        result = dm_gpu_get(physical, &gpu);
    if (gpu)
        result = dm_device_request_init(&request, gpu, info);
    else
        dm_device_request_init_unused(&request, info);
    if (result == VK_SUCCESS) {
        PFN_vkCreateDevice create =
            (PFN_vkCreateDevice)link.pfnNextGetInstanceProcAddr(device->instance->handle, "vkCreateDevice");
        result = create(physical, &request.info, allocator, handle);
    }
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        result = adopt(device, gpu, &request, allocator);
    }
    dm_arena_finish(&request.arena);
    if (result != VK_SUCCESS)
        free(device);
    return result;
}

const struct dm_hook dm_device_hooks[] = {
    DM_OWN_HOOK(CreateDevice, create_device),
    DM_OWN_HOOK(DestroyDevice, destroy_device),
    {0},
};
