#include <string.h>

#include "cli/command.h"
#include "cli/installation.h"
#include "cli/inventory/inventory.h"
#include "layer/vulkan/core/inspection.h"

enum {
    DEVICE_LIMIT = 64
};

bool dm_loader_finds_layer(const char *name)
{
    uint32_t count = 0;
    vkEnumerateInstanceLayerProperties(&count, NULL);
    VkLayerProperties *layers = dm_cli_need(calloc(count + 1, sizeof(*layers)));
    vkEnumerateInstanceLayerProperties(&count, layers);
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        found |= !strcmp(layers[i].layerName, name);
    free(layers);
    return found;
}

static bool fail_without_driver(struct dm_error *error)
{
    return DM_FAIL(error, "no Vulkan device was found; install your GPU's Vulkan driver (mesa-vulkan-drivers "
                          "also has one that runs on the CPU), and check VK_ICD_FILENAMES if it is set");
}

/* Those are for the program. Validation would object to our private structure, and a recorder would record
 * us. */
static VkResult create_without_users_layers(const VkInstanceCreateInfo *info, VkInstance *instance)
{
    const char *name = "VK_INSTANCE_LAYERS", *value = getenv(name);
    char *layers = value ? dm_cli_need(strdup(value)) : NULL;
    unsetenv(name);
    VkResult result = vkCreateInstance(info, NULL, instance);
    if (layers)
        setenv(name, layers, 1);
    free(layers);
    return result;
}

static bool create_instance(VkInstance *instance, struct dm_error *error)
{
    const char *layer = DM_EXPLICIT_LAYER_NAME;
    const char *extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "drawmeter",
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledLayerCount = 1,
        .ppEnabledLayerNames = &layer,
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &extension,
    };
    dm_expose_layer();
    VkResult result = create_without_users_layers(&info, instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return DM_FAIL(error,
                       "the Vulkan loader cannot load %s; install Drawmeter again, with its lib and share "
                       "directories beside bin",
                       layer);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_EXTENSION_NOT_PRESENT)
        return fail_without_driver(error);
    return result == VK_SUCCESS || DM_FAIL(error, "vkCreateInstance failed with VkResult %d", result);
}

static bool has_driver_counters(const struct dm_inventory *inventory)
{
    DM_EACH (counter, &inventory->devices.items[inventory->devices.count - 1].counters) {
        if (!strcmp(counter->source, "driver"))
            return true;
    }
    return false;
}

/* On an instance without our layer, which would hide a refusal. It pins the clocks for a moment. */
static VkResult try_driver_lock(VkPhysicalDevice gpu)
{
    const char *extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
    VkPhysicalDevicePerformanceQueryFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
        .performanceCounterQueryPools = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(const float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension};
    VkDevice device;
    VkResult result = vkCreateDevice(gpu, &info, NULL, &device);
    if (result != VK_SUCCESS)
        return result;
    result = ((PFN_vkAcquireProfilingLockKHR)vkGetDeviceProcAddr(device, "vkAcquireProfilingLockKHR"))(
        device, &(VkAcquireProfilingLockInfoKHR){.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR});
    if (result == VK_SUCCESS)
        ((PFN_vkReleaseProfilingLockKHR)vkGetDeviceProcAddr(device, "vkReleaseProfilingLockKHR"))(device);
    vkDestroyDevice(device, NULL);
    return result;
}

/* Instances list their devices in the same order. */
static void check_driver_lock(struct dm_inventory *inventory, uint32_t index)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    if (create_without_users_layers(&info, &instance) != VK_SUCCESS)
        return;
    VkPhysicalDevice devices[DEVICE_LIMIT];
    uint32_t count = DEVICE_LIMIT;
    if (vkEnumeratePhysicalDevices(instance, &count, devices) >= 0 && index < count) {
        bool is_free = try_driver_lock(devices[index]) == VK_SUCCESS;
        dm_inventory_add_finding(
            inventory, &(struct dm_finding){"profiling lock", is_free,
                                            is_free ? "the driver grants it"
                                                    : "the driver refused it, so driver.* cannot be counted",
                                            "close any other profiler that uses this GPU"});
    }
    vkDestroyInstance(instance, NULL);
}

static bool add_device(struct dm_inventory *inventory, VkInstance instance, VkPhysicalDevice device,
                       struct dm_error *error)
{
    PFN_vkGetPhysicalDeviceProperties2KHR get_properties =
        (PFN_vkGetPhysicalDeviceProperties2KHR)vkGetInstanceProcAddr(instance,
                                                                     "vkGetPhysicalDeviceProperties2KHR");
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &driver};
    get_properties(device, &properties);
    uint32_t version = properties.properties.apiVersion;
    char description[3 * VK_MAX_DRIVER_INFO_SIZE];
    snprintf(description, sizeof(description), "Vulkan %u.%u, %s %s", VK_API_VERSION_MAJOR(version),
             VK_API_VERSION_MINOR(version), driver.driverName, driver.driverInfo);
    dm_inventory_add_device(inventory, properties.properties.deviceName, description);

    struct dm_inspection inspection = {
        .sType = DM_STRUCTURE_TYPE_INSPECTION,
        .caller_version = DRAWMETER_VERSION,
        .layer_version = "unknown",
        .context = inventory,
        .on_counter = dm_inventory_add_counter,
        .on_finding = dm_inventory_add_finding,
    };
    properties.pNext = &inspection;
    get_properties(device, &properties);
    if (strcmp(inspection.layer_version, DRAWMETER_VERSION) != 0)
        return DM_FAIL(error,
                       "this is Drawmeter %s, but the loader chose the layer of version %s; remove the "
                       "other installation",
                       DRAWMETER_VERSION, inspection.layer_version);
    return inspection.result == VK_SUCCESS || DM_FAIL(error, "cannot examine %s: VkResult %d",
                                                      properties.properties.deviceName, inspection.result);
}

bool dm_inventory_add_vulkan(struct dm_inventory *inventory, struct dm_error *error)
{
    VkInstance instance;
    if (!create_instance(&instance, error))
        return false;

    VkPhysicalDevice devices[DEVICE_LIMIT];
    uint32_t count = DM_COUNT_OF(devices);
    bool added =
        (vkEnumeratePhysicalDevices(instance, &count, devices) >= 0 && count) || fail_without_driver(error);
    for (uint32_t i = 0; added && i < count; i++) {
        added = add_device(inventory, instance, devices[i], error);
        if (added && inventory->tries_locks && has_driver_counters(inventory))
            check_driver_lock(inventory, i);
    }
    vkDestroyInstance(instance, NULL);
    return added;
}
