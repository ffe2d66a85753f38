#include "layer/vulkan/core/gpu.h"

#include <string.h>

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

void dm_gpu_read_feature(const struct dm_gpu *gpu, const char *extension, void *structure)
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
    dm_gpu_read_feature(gpu, VK_EXT_MESH_SHADER_EXTENSION_NAME, &mesh);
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
    VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT, .pciBus = UINT32_MAX};
    read_property(gpu, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, &pci);
    if (pci.pciBus != UINT32_MAX)
        snprintf(gpu->probe.pci_address, sizeof(gpu->probe.pci_address), "%04x:%02x:%02x.%x",
                 pci.pciDomain & 0xfffff, pci.pciBus & 0xff, pci.pciDevice & 0x1f, pci.pciFunction & 7);
}

static VkResult read_families(struct dm_gpu *gpu)
{
    uint32_t count = 0;
    gpu->instance->next.GetPhysicalDeviceQueueFamilyProperties(gpu->handle, &count, NULL);
    VkQueueFamilyProperties *properties = dm_arena_alloc(&gpu->probe.arena, count * sizeof(*properties));
    gpu->families = dm_arena_alloc(&gpu->probe.arena, count * sizeof(*gpu->families));
    if (!properties || !gpu->families)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    gpu->instance->next.GetPhysicalDeviceQueueFamilyProperties(gpu->handle, &count, properties);
    gpu->family_count = count;

    gpu->lacks_timestamps = true;
    for (uint32_t i = 0; i < count; i++) {
        gpu->families[i].properties = properties[i];
        gpu->lacks_timestamps &= !properties[i].timestampValidBits;
    }
    return VK_SUCCESS;
}

static void destroy_gpu(void *value)
{
    struct dm_gpu *gpu = value;
    for (uint32_t i = 0; i < gpu->family_count; i++) {
        dm_catalog_finish(&gpu->families[i].catalog);
        free(gpu->families[i].counters.items);
    }
    dm_probe_finish(&gpu->probe);
    free(gpu->extensions);
    free(gpu);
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
        result = read_families(gpu);
    }
    DM_EACH_UP (feature, &instance->features) {
        if (result == VK_SUCCESS && feature->probe)
            result = feature->probe(gpu);
    }
    if (result == VK_SUCCESS &&
        (gpu->probe.failed || !dm_map_insert(&instance->gpus, DM_POINTER_KEY(handle), (uintptr_t)gpu)))
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS)
        *created = gpu;
    else
        destroy_gpu(gpu);
    return result;
}

VkResult dm_gpu_get(VkPhysicalDevice handle, struct dm_gpu **gpu)
{
    struct dm_instance *instance = dm_instance_of(handle);
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    *gpu = dm_map_pointer(&instance->gpus, DM_POINTER_KEY(handle));
    VkResult result = *gpu ? VK_SUCCESS : create_gpu(instance, handle, gpu);
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
    return result;
}

void dm_gpus_finish(struct dm_instance *instance)
{
    dm_map_finish(&instance->gpus, destroy_gpu);
}
