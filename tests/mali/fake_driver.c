/* The Vulkan driver in DM_TEST_DRIVER, claiming to be Arm's and to have a render node. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_icd.h>

#include "tests/mali/fake.h"

enum {
    ARM = 0x13b5
};

static PFN_vkGetPhysicalDeviceProperties next_properties;
static PFN_vkGetPhysicalDeviceProperties2 next_properties2;
static PFN_vkGetPhysicalDeviceQueueFamilyProperties next_families;
static PFN_vkEnumerateDeviceExtensionProperties next_extensions;

static void *driver_symbol(const char *name)
{
    static void *driver;
    if (!driver)
        driver = dlopen(getenv("DM_TEST_DRIVER"), RTLD_NOW);
    return driver ? dlsym(driver, name) : NULL;
}

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
    next_properties(device, properties);
    properties->vendorID = ARM;
}

static void get_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties)
{
    next_properties2(device, properties);
    properties->properties.vendorID = ARM;
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT) {
            VkPhysicalDeviceDrmPropertiesEXT *drm = (VkPhysicalDeviceDrmPropertiesEXT *)link;
            drm->hasRender = !option("no_node", 0);
            drm->renderMinor = 129;
        }
    }
}

static void get_families(VkPhysicalDevice device, uint32_t *count, VkQueueFamilyProperties *families)
{
    next_families(device, count, families);
    for (uint32_t i = 0; families && i < *count; i++)
        families[i].timestampValidBits = 0;
}

static VkResult list_extensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                                VkExtensionProperties *extensions)
{
    uint32_t room = *count;
    VkResult result = next_extensions(device, layer, count, extensions);
    if (extensions && *count == room)
        return VK_INCOMPLETE;
    if (extensions)
        extensions[*count] = (VkExtensionProperties){VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, 1};
    ++*count;
    for (uint32_t i = 0; extensions && option("no_timestamps", 0) && i < *count; i++) {
        if (strstr(extensions[i].extensionName, "calibrated_timestamps"))
            extensions[i] = (VkExtensionProperties){"VK_NONE_placeholder", 1};
    }
    return result;
}

EXPORT VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    *version = *version < 5 ? *version : 5;
    return ((PFN_vk_icdNegotiateLoaderICDInterfaceVersion)driver_symbol(__func__))(version);
}

EXPORT PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name)
{
    return NULL;
}

EXPORT PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    if (!strncmp(name, "vk_icd", 6))
        return NULL;
    PFN_vkVoidFunction next = ((PFN_vkGetInstanceProcAddr)driver_symbol(__func__))(instance, name);
    if (next && !strcmp(name, "vkGetPhysicalDeviceProperties")) {
        next_properties = (PFN_vkGetPhysicalDeviceProperties)next;
        return (PFN_vkVoidFunction)get_properties;
    }
    if (next && strstr(name, "vkGetPhysicalDeviceProperties2")) {
        next_properties2 = (PFN_vkGetPhysicalDeviceProperties2)next;
        return (PFN_vkVoidFunction)get_properties2;
    }
    if (next && !strcmp(name, "vkEnumerateDeviceExtensionProperties")) {
        next_extensions = (PFN_vkEnumerateDeviceExtensionProperties)next;
        return (PFN_vkVoidFunction)list_extensions;
    }
    if (next && option("no_timestamps", 0) && !strcmp(name, "vkGetPhysicalDeviceQueueFamilyProperties")) {
        next_families = (PFN_vkGetPhysicalDeviceQueueFamilyProperties)next;
        return (PFN_vkVoidFunction)get_families;
    }
    return next;
}
