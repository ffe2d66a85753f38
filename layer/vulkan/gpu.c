#include "layer/vulkan/gpu.h"

#include <string.h>

#include "layer/vulkan/quirks.h"
#include "layer/vulkan/snapshot.h"
#include "metrics/selection.h"

VkResult dm_read_extensions(VkPhysicalDevice handle, VkExtensionProperties **extensions, uint32_t *count)
{
    PFN_vkEnumerateDeviceExtensionProperties enumerate =
        dm_instance_of(handle)->next.EnumerateDeviceExtensionProperties;
    *extensions = NULL;
    VkResult result = enumerate(handle, NULL, count, NULL);
    if (result != VK_SUCCESS)
        return result;
    *extensions = calloc(*count + 1, sizeof(**extensions));
    result = *extensions ? enumerate(handle, NULL, count, *extensions) : VK_ERROR_OUT_OF_HOST_MEMORY;
    return result < 0 ? result : VK_SUCCESS;
}

bool dm_extensions_include(const VkExtensionProperties *extensions, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!strcmp(extensions[i].extensionName, name))
            return true;
    }
    return false;
}

bool dm_gpu_has_extension(const struct dm_gpu *gpu, const char *name)
{
    return dm_extensions_include(gpu->extensions, gpu->extension_count, name);
}

bool dm_gpu_find_memory_type(const struct dm_gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags properties,
                             uint32_t *type)
{
    VkPhysicalDeviceMemoryProperties memory;
    gpu->instance->next.GetPhysicalDeviceMemoryProperties(gpu->handle, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        if (allowed >> i & 1 && (memory.memoryTypes[i].propertyFlags & properties) == properties) {
            *type = i;
            return true;
        }
    }
    return false;
}

/* Fills one structure if the device has the extension that defines it. */
static void read_feature(const struct dm_gpu *gpu, const char *extension, void *structure)
{
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = structure};
    if (gpu->get_features2 && dm_gpu_has_extension(gpu, extension))
        gpu->get_features2(gpu->handle, &features);
}

static void read_property(const struct dm_gpu *gpu, const char *extension, void *structure)
{
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = structure};
    if (gpu->get_properties2 && dm_gpu_has_extension(gpu, extension))
        gpu->get_properties2(gpu->handle, &properties);
}

static bool can_calibrate(const struct dm_gpu *gpu)
{
    VkTimeDomainEXT domains[16];
    uint32_t count = DM_COUNT_OF(domains);
    if (!gpu->get_properties2 || !dm_gpu_has_extension(gpu, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) ||
        gpu->instance->next.GetPhysicalDeviceCalibrateableTimeDomainsEXT(gpu->handle, &count, domains) < 0)
        return false;
    unsigned found = 0;
    for (uint32_t i = 0; i < count; i++)
        found += domains[i] == VK_TIME_DOMAIN_DEVICE_EXT || domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    return found == 2;
}

static void read_capabilities(struct dm_gpu *gpu)
{
    const struct dm_instance *instance = gpu->instance;
    instance->next.GetPhysicalDeviceProperties(gpu->handle, &gpu->properties);
    instance->next.GetPhysicalDeviceFeatures(gpu->handle, &gpu->features);
    if (instance->has_properties2_extension) {
        gpu->get_features2 = instance->next.GetPhysicalDeviceFeatures2KHR;
        gpu->get_properties2 = instance->next.GetPhysicalDeviceProperties2KHR;
    } else if (DM_MIN(instance->api_version, gpu->properties.apiVersion) >= VK_API_VERSION_1_1) {
        gpu->get_features2 = instance->next.GetPhysicalDeviceFeatures2;
        gpu->get_properties2 = instance->next.GetPhysicalDeviceProperties2;
    }

    VkPhysicalDeviceMeshShaderFeaturesEXT mesh = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceDrmPropertiesEXT drm = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};
    read_feature(gpu, VK_EXT_MESH_SHADER_EXTENSION_NAME, &mesh);
    read_property(gpu, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, &driver);
    read_property(gpu, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, &drm);
    gpu->has_mesh_queries = mesh.meshShaderQueries;
    gpu->driver_id = driver.driverID;
    snprintf(gpu->driver_description, sizeof(gpu->driver_description), "%s %s", driver.driverName,
             driver.driverInfo);
    gpu->can_calibrate = can_calibrate(gpu);
    gpu->probe = (struct dm_probe){
        .vendor_id = gpu->properties.vendorID,
        .device_id = gpu->properties.deviceID,
        .render_minor = drm.hasRender ? (int)drm.renderMinor : -1,
        .settings = &instance->settings,
    };
}

static void probe_sources(struct dm_gpu *gpu)
{
    for (dm_snapshot_probe_function *const *probe = dm_snapshot_probes; *probe; probe++)
        (*probe)(gpu);
    for (dm_probe_function *const *probe = dm_stream_probes; gpu->can_calibrate && *probe; probe++)
        (*probe)(&gpu->probe);

    VkPhysicalDevicePerformanceQueryFeaturesKHR native = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR};
    read_feature(gpu, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, &native);
    gpu->merges_driver = native.performanceCounterQueryPools && !gpu->probe.displaces_driver &&
                         dm_setting_number(&gpu->instance->settings, DM_SETTING_DRIVER_COUNTERS);
    gpu->allows_multiple_pools = !gpu->merges_driver || native.performanceCounterMultipleQueryPools;
}

static uint32_t portable_inputs(const struct dm_gpu *gpu, const VkQueueFamilyProperties *family)
{
    uint32_t absent = 0;
    if (!family->timestampValidBits)
        absent |= DM_INPUT(DM_IN_TIME);
    if (!(family->queueFlags & VK_QUEUE_GRAPHICS_BIT))
        absent |= (DM_STATISTICS_INPUTS & ~DM_INPUT(DM_IN_CS_INVOCATIONS)) | DM_OCCLUSION_INPUTS |
                  DM_INPUT(DM_IN_DRAWS) | DM_INPUT(DM_IN_RENDER_PASSES);
    if (!(family->queueFlags & VK_QUEUE_COMPUTE_BIT))
        absent |= DM_INPUT(DM_IN_CS_INVOCATIONS) | DM_INPUT(DM_IN_DISPATCHES);
    if (!gpu->features.pipelineStatisticsQuery)
        absent |= DM_STATISTICS_INPUTS;
    if (!gpu->features.occlusionQueryPrecise)
        absent |= DM_OCCLUSION_INPUTS;
    if (!gpu->features.geometryShader)
        absent |= DM_INPUTS(DM_IN_GS_INVOCATIONS, DM_IN_GS_PRIMITIVES);
    if (!gpu->features.tessellationShader)
        absent |= DM_INPUTS(DM_IN_TCS_PATCHES, DM_IN_TES_INVOCATIONS);
    if (!gpu->has_mesh_queries)
        absent |= DM_INPUTS(DM_IN_TASK_INVOCATIONS, DM_IN_MESH_INVOCATIONS);
    return DM_INPUTS(0, DM_PORTABLE_INPUT_COUNT - 1) & ~absent;
}

/* 0 when memory ran out. */
static uint32_t count_passes_for_all(struct dm_source *source)
{
    struct dm_catalog catalog = {0};
    struct dm_selection *all = NULL;
    if (source->ops->list(source, &catalog))
        all = dm_selection_create(catalog.listed.items, catalog.listed.count);
    uint32_t passes = all ? all->pass_count : 0;
    dm_selection_destroy(all);
    dm_catalog_finish(&catalog);
    return passes;
}

static bool list_source(struct dm_gpu *gpu, struct dm_family *family, struct dm_source *source)
{
    const struct dm_snapshot_source *snapshot = dm_as_snapshot_source(source);
    if (snapshot ? !(family->properties.queueFlags & snapshot->queue_flags)
                 : !family->properties.timestampValidBits)
        return true;

    /* A pass of our own would begin the driver's query twice, and resetting that erases its passes. */
    uint32_t passes = gpu->merges_driver ? count_passes_for_all(source) : 1;
    if (passes > 1)
        dm_probe_note(&gpu->probe, source->name, false,
                      "it needs passes of its own, which cannot run beside the driver's counters",
                      "set DRAWMETER_DRIVER_COUNTERS=0");
    return passes == 1 ? source->ops->list(source, &family->catalog) : passes > 1;
}

VkPerformanceCounterScopeKHR dm_counter_scope(const struct dm_gpu *gpu, const struct dm_family *family,
                                              const struct dm_counter *counter)
{
    if (counter->source == &family->driver.source)
        return family->driver.counters[counter->providers->input].scope;
    return counter->info.flags & DM_COUNTER_TIMED && dm_gpu_is_tiler(gpu)
               ? VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR
               : VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
}

static VkResult list_family(struct dm_gpu *gpu, uint32_t index)
{
    struct dm_family *family = &gpu->families[index];
    if (!(family->properties.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
        return VK_SUCCESS;

    dm_portable_source_init(&family->portable, portable_inputs(gpu, &family->properties));
    bool listed = family->portable.source.ops->list(&family->portable.source, &family->catalog);
    for (uint32_t i = 0; listed && i < gpu->probe.source_count; i++)
        listed = list_source(gpu, family, gpu->probe.sources[i]);
    if (listed && gpu->merges_driver) {
        VkResult result = dm_driver_source_init(&family->driver, gpu->handle, index);
        if (result != VK_SUCCESS)
            return result;
        listed = family->driver.source.ops->list(&family->driver.source, &family->catalog);
    }
    if (!listed || !DM_RESERVE(&family->counters, family->catalog.listed.count))
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    for (int scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR; scope >= 0; scope--) {
        DM_EACH (counter, &family->catalog.listed) {
            if ((int)dm_counter_scope(gpu, family, *counter) == scope)
                family->counters.items[family->counters.count++] = *counter;
        }
    }
    return VK_SUCCESS;
}

static VkResult list_families(struct dm_gpu *gpu)
{
    uint32_t count = 0;
    gpu->instance->next.GetPhysicalDeviceQueueFamilyProperties(gpu->handle, &count, NULL);
    VkQueueFamilyProperties *properties = dm_arena_alloc(&gpu->probe.arena, count * sizeof(*properties));
    gpu->families = dm_arena_alloc(&gpu->probe.arena, count * sizeof(*gpu->families));
    if (!properties || !gpu->families)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    gpu->instance->next.GetPhysicalDeviceQueueFamilyProperties(gpu->handle, &count, properties);
    gpu->family_count = count;

    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        gpu->families[i].properties = properties[i];
        result = list_family(gpu, i);
    }
    return result;
}

static VkResult create_gpu(struct dm_instance *instance, VkPhysicalDevice handle, struct dm_gpu **created)
{
    struct dm_gpu *gpu = calloc(1, sizeof(*gpu));
    if (!gpu)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    gpu->handle = handle;
    gpu->instance = instance;

    VkResult result = dm_read_extensions(handle, &gpu->extensions, &gpu->extension_count);
    if (result == VK_SUCCESS) {
        read_capabilities(gpu);
        probe_sources(gpu);
        result = list_families(gpu);
    }
    if (result == VK_SUCCESS &&
        (gpu->probe.failed || !dm_map_insert(&instance->gpus, DM_POINTER_KEY(handle), (uintptr_t)gpu)))
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS)
        *created = gpu;
    else
        dm_gpu_destroy(gpu);
    return result;
}

VkResult dm_gpu_get(VkPhysicalDevice handle, struct dm_gpu **gpu)
{
    struct dm_instance *instance = dm_instance_of(handle);
    pthread_mutex_lock(&instance->probing);
    *gpu = dm_map_pointer(&instance->gpus, DM_POINTER_KEY(handle));
    VkResult result = *gpu ? VK_SUCCESS : create_gpu(instance, handle, gpu);
    pthread_mutex_unlock(&instance->probing);
    return result;
}

void dm_gpu_destroy(struct dm_gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->family_count; i++) {
        dm_driver_source_finish(&gpu->families[i].driver);
        dm_catalog_finish(&gpu->families[i].catalog);
        free(gpu->families[i].counters.items);
    }
    dm_probe_finish(&gpu->probe);
    free(gpu->extensions);
    free(gpu);
}
