#include "tests/vulkan/app.h"

#include <unistd.h>

#define VALIDATION "VK_LAYER_KHRONOS_validation"
#define FAKES BUILD_DIRECTORY "/tests/fakes"

__attribute__((visibility("default"))) struct faults faults;
__attribute__((visibility("default"))) struct mock_driver mock;

struct owned {
    struct owned *next;
    void (*destroy)(VkDevice, uint64_t, const VkAllocationCallbacks *);
    uint64_t handle;
};

static _Atomic int unexpected_messages;
static const char *allowed[8];
static size_t allowed_count;

void allow_message(const char *text)
{
    allowed[allowed_count++] = text;
}

bool must_repeat(VkResult result, bool *may_fail, const char *call, const char *file, int line)
{
    bool lacks_memory = result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                        (result == VK_ERROR_MEMORY_MAP_FAILED && strstr(call, "vkMapMemory"));
    if (result != VK_SUCCESS && !(lacks_memory && *may_fail && fault_has_come()))
        fail_msg("%s:%d: %s gave VkResult %d", file, line, call, result);
    *may_fail = false;
    return result != VK_SUCCESS;
}

static bool validation_is(const char *position)
{
    const char *setting = getenv("DM_TEST_VALIDATION");
    return setting && !strcmp(setting, position);
}

int validation_errors(void)
{
    return unexpected_messages;
}

bool validation_is_below(void)
{
    return validation_is("below");
}

bool validation_is_above(void)
{
    return validation_is("above");
}

static VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                           VkDebugUtilsMessageTypeFlagsEXT type,
                           const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    const char *id = data->pMessageIdName ? data->pMessageIdName : "";
    for (size_t i = 0; i < allowed_count; i++) {
        if (strstr(id, allowed[i]) || strstr(data->pMessage, allowed[i]))
            return VK_FALSE;
    }
    fprintf(stderr, "validation: %s: %s\n", id, data->pMessage);
    unexpected_messages++;
    return VK_FALSE;
}

int app_setup(void **state)
{
    /* A hang fails the test rather than the whole run's time limit. */
    alarm(120);
    mock = (struct mock_driver){0};
    unexpected_messages = 0;
    allowed_count = 0;
    *state = calloc(1, sizeof(struct app));
    return 0;
}

int app_teardown(void **state)
{
    app_stop(*state);
    free(*state);
    const char *variables[] = {"DM_TEST_BUSY", "DM_TEST_STREAM", "DRAWMETER_WAIT_LIMIT_MS",
                               "DRAWMETER_DRIVER_COUNTERS", "DRAWMETER_DISABLE"};
    for (size_t i = 0; i < DM_COUNT_OF(variables); i++)
        unsetenv(variables[i]);
    return unexpected_messages || mock.objects ? -1 : 0;
}

/* Threads may start applications at once, if an earlier one has set the same. */
static void set_variable(const char *name, const char *value)
{
    const char *old = getenv(name);
    if (!old || strcmp(old, value) != 0)
        setenv(name, value, 1);
}

static uint32_t choose_layers(struct options options, const char **layers)
{
    const char *system = getenv("DM_TEST_SYSTEM_DATA");
    char directories[4096];
    const char *ours = options.test_sources ? TEST_LAYER_DATA
                       : options.can_fail   ? FAKES "/relinked/share"
                                            : LAYER_DATA;
    snprintf(directories, sizeof(directories), "%s:" FAKES "/failing:%s", ours,
             system ? system : "/usr/share");
    set_variable("XDG_DATA_DIRS", directories);
    set_variable("DRAWMETER",
                 options.activation == IMPLICIT_LAYER || options.activation == BOTH_LAYERS ? "1" : "0");
    uint32_t count = 0;
    if (validation_is("above") && !options.no_validation)
        layers[count++] = VALIDATION;
    if (options.activation == EXPLICIT_LAYER || options.activation == BOTH_LAYERS)
        layers[count++] = "VK_LAYER_DRAWMETER_perf";
    if (options.can_fail)
        layers[count++] = "VK_LAYER_DRAWMETER_failing";
    if (validation_is("below") && !options.no_validation)
        layers[count++] = VALIDATION;
    return count;
}

void app_start_instance(struct app *app, struct options options)
{
    options.api_version = options.api_version ? options.api_version : VK_API_VERSION_1_3;
    app->options = options;
    VkValidationFeatureEnableEXT synchronization =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    /*
     * The test sources make our worker signal a semaphore. Validation 1.3.239's synchronisation checks can
     * block that for ten seconds, behind a lock that a thread holds while it waits for the queue.
     */
    bool checks_synchronization = !options.test_sources || getenv("DM_TEST_VALIDATION_IS_CURRENT");
    VkValidationFeaturesEXT checks = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                      .pNext = options.instance_chain,
                                      .enabledValidationFeatureCount = checks_synchronization,
                                      .pEnabledValidationFeatures = &synchronization};
    const char *layers[3];
    const char *extensions[4] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                 VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME};
    uint32_t extension_count = 2;
    for (const char *const *name = options.instance_extensions; *name; name++)
        extensions[extension_count++] = *name;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = options.api_version};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pNext = &checks,
                                 .pApplicationInfo = &application,
                                 .enabledLayerCount = choose_layers(options, layers),
                                 .ppEnabledLayerNames = layers,
                                 .enabledExtensionCount = extension_count,
                                 .ppEnabledExtensionNames = extensions};
    OK(vkCreateInstance(&info, NULL, &app->instance));

    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_message};
    OK(INSTANCE_CALL(app, vkCreateDebugUtilsMessengerEXT)(app->instance, &messenger, NULL, &app->messenger));
    uint32_t count = 1;
    assert_true(vkEnumeratePhysicalDevices(app->instance, &count, &app->gpu) >= 0 && count == 1);
    vkGetPhysicalDeviceProperties(app->gpu, &app->properties);
    vkGetPhysicalDeviceFeatures(app->gpu, &app->features);
}

bool app_has_extension(const struct app *app, const char *name)
{
    VkExtensionProperties extensions[1024];
    uint32_t count, found = 0;
    OK((count = DM_COUNT_OF(extensions),
        vkEnumerateDeviceExtensionProperties(app->gpu, NULL, &count, extensions)));
    for (uint32_t i = 0; i < count; i++)
        found += !strcmp(extensions[i].extensionName, name);
    assert_true(found <= 1);
    return found;
}

static void create_device(struct app *app, const void *features)
{
    static const float priorities[8];
    VkQueueFamilyProperties families[3];
    VkDeviceQueueCreateInfo queues[3];
    bool is_mock = !strcmp(app->properties.deviceName, "mock");
    uint32_t family_count = is_mock ? DM_COUNT_OF(families) : 1;
    vkGetPhysicalDeviceQueueFamilyProperties(app->gpu, &family_count, families);
    for (uint32_t i = 0; i < family_count; i++)
        queues[i] = (VkDeviceQueueCreateInfo){VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              NULL,
                                              0,
                                              i,
                                              DM_MIN(families[i].queueCount, DM_COUNT_OF(priorities)),
                                              priorities};

    const char *extensions[8] = {VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME};
    uint32_t count = !app->options.no_extension;
    if (app->options.mesh)
        extensions[count++] = VK_EXT_MESH_SHADER_EXTENSION_NAME;
    for (const char *const *name = app->options.extensions; *name; name++)
        extensions[count++] = *name;
    VkBaseOutStructure *last = app->options.device_chain;
    while (last && last->pNext)
        last = last->pNext;
    if (last)
        last->pNext = (void *)features;
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = last ? app->options.device_chain : features,
                               .queueCreateInfoCount = family_count,
                               .pQueueCreateInfos = queues,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = extensions};
    OK(vkCreateDevice(app->gpu, &info, NULL, &app->device));
}

VkCommandPool app_create_command_pool(const struct app *app)
{
    VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandPool pool;
    OK(vkCreateCommandPool(app->device, &info, NULL, &pool));
    return pool;
}

void app_start_device(struct app *app)
{
    const struct options *options = &app->options;
    uint32_t version = DM_MIN(options->api_version, app->properties.apiVersion);
    bool is_mock = !strcmp(app->properties.deviceName, "mock");
    VkPhysicalDevicePerformanceQueryFeaturesKHR ours = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR, NULL, VK_TRUE,
        !mock.has_native_counters};
    void *tail = options->no_extension ? NULL : &ours;
    VkPhysicalDeviceMeshShaderFeaturesEXT mesh = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
        .pNext = tail,
        .meshShader = VK_TRUE};
    VkPhysicalDeviceVulkan13Features v13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .pNext = options->mesh ? &mesh : tail,
                                            .privateData = VK_TRUE,
                                            .synchronization2 = VK_TRUE,
                                            .dynamicRendering = VK_TRUE,
                                            .maintenance4 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            .pNext = version >= VK_API_VERSION_1_3 ? &v13 : tail,
                                            .hostQueryReset = VK_TRUE,
                                            .timelineSemaphore = !options->no_timelines,
                                            .bufferDeviceAddress = options->addresses};
    VkPhysicalDeviceVulkan11Features v11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12, .multiview = !is_mock};
    VkPhysicalDeviceFeatures2 features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
        &v11,
        {.geometryShader = app->features.geometryShader,
         .tessellationShader = app->features.tessellationShader,
         .occlusionQueryPrecise = options->statistics,
         .inheritedQueries = options->statistics && app->features.inheritedQueries,
         .pipelineStatisticsQuery = options->statistics && app->features.pipelineStatisticsQuery}};
    create_device(app, version >= VK_API_VERSION_1_2 ? &features : tail);

    vkGetDeviceQueue(app->device, 0, 0, &app->queue);
    app->command_pool = app_create_command_pool(app);
    if (!options->no_extension)
        OK(app_lock(app, UINT64_MAX));
}

void app_start(struct app *app, struct options options)
{
    app_start_instance(app, options);
    if (faults.spares_probe) {
        app_counters(app, 0);
        faults.spares_probe = false;
    }
    app_start_device(app);
}

VkResult app_lock(struct app *app, uint64_t timeout)
{
    VkAcquireProfilingLockInfoKHR info = {.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
                                          .timeout = timeout};
    VkResult result = DEVICE_CALL(app, vkAcquireProfilingLockKHR)(app->device, &info);
    app->is_locked |= result == VK_SUCCESS;
    return result;
}

void app_unlock(struct app *app)
{
    DEVICE_CALL(app, vkReleaseProfilingLockKHR)(app->device);
    app->is_locked = false;
}

void app_own(struct app *app, PFN_vkVoidFunction destroy, uint64_t handle)
{
    struct owned owned = {app->owned, (void (*)(VkDevice, uint64_t, const VkAllocationCallbacks *))destroy,
                          handle};
    app->owned = dm_arena_copy(&app->arena, &owned, sizeof(owned));
}

void app_destroy_objects(struct app *app)
{
    vkDestroyCommandPool(app->device, app->command_pool, NULL);
    app->command_pool = VK_NULL_HANDLE;
    for (; app->owned; app->owned = app->owned->next)
        app->owned->destroy(app->device, app->owned->handle, NULL);
}

void app_stop(struct app *app)
{
    if (app->device) {
        mock.is_paused = false;
        vkDeviceWaitIdle(app->device);
        app_destroy_objects(app);
        if (app->is_locked)
            app_unlock(app);
        vkDestroyDevice(app->device, NULL);
    }
    if (app->messenger)
        INSTANCE_CALL(app, vkDestroyDebugUtilsMessengerEXT)(app->instance, app->messenger, NULL);
    vkDestroyInstance(app->instance, NULL);
    dm_arena_finish(&app->arena);
    *app = (struct app){0};
}

struct counters app_counters(struct app *app, uint32_t family)
{
    struct counters counters;
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate =
        INSTANCE_CALL(app, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR);
    OK(enumerate(app->gpu, family, &counters.count, NULL, NULL));
    counters.values = dm_arena_alloc(&app->arena, counters.count * sizeof(*counters.values));
    counters.texts = dm_arena_alloc(&app->arena, counters.count * sizeof(*counters.texts));
    for (uint32_t i = 0; i < counters.count; i++) {
        counters.values[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        counters.texts[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    OK(enumerate(app->gpu, family, &counters.count, counters.values, counters.texts));
    return counters;
}

int counter_index(struct counters counters, const char *id)
{
    for (uint32_t i = 0; i < counters.count; i++) {
        if (!strcmp(counters.texts[i].name, id))
            return (int)i;
    }
    return -1;
}

bool app_lists(struct app *app, const char *id)
{
    return counter_index(app_counters(app, 0), id) >= 0;
}
