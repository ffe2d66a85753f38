/* How the extension shows itself, including what the CTS checks of that. */
#include <dlfcn.h>

#include "tests/vulkan/scene.h"

static void counters_enumerate_in_every_way(void **state)
{
    struct app *app = *state;
    app_start_instance(app, (struct options){0});
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate =
        INSTANCE_CALL(app, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR);
    struct counters first = app_counters(app, 0), second = app_counters(app, 0);
    assert_int_equal(second.count, first.count);
    for (uint32_t i = 0; i < second.count; i++) {
        memset(second.values[i].uuid, 0, VK_UUID_SIZE);
        second.texts[i].name[0] = 0;
    }
    uint32_t count = first.count - 1;
    assert_int_equal(enumerate(app->gpu, 0, &count, second.values, NULL), VK_INCOMPLETE);
    assert_int_equal(count, first.count - 1);
    assert_memory_equal(second.values[count].uuid, (uint8_t[VK_UUID_SIZE]){0}, VK_UUID_SIZE);
    count = first.count;
    OK(enumerate(app->gpu, 0, &count, second.values, NULL));
    OK(enumerate(app->gpu, 0, &count, NULL, second.texts));
    assert_memory_equal(first.values, second.values, count * sizeof(*first.values));
    assert_memory_equal(first.texts, second.texts, count * sizeof(*first.texts));

    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(first.values[i].sType, VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR);
        assert_true(first.values[i].unit <= VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR);
        assert_true(first.values[i].storage <= VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR);
        assert_int_equal(first.values[i].scope, VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR);
        assert_true(first.texts[i].flags < 4 && *first.texts[i].category && *first.texts[i].description);
        for (uint32_t j = 0; j < i; j++)
            assert_memory_not_equal(first.values[i].uuid, first.values[j].uuid, VK_UUID_SIZE);
    }
    int time = counter_index(first, "gpu.time");
    assert_int_equal(first.values[time].unit, VK_PERFORMANCE_COUNTER_UNIT_NANOSECONDS_KHR);
    assert_int_equal(first.texts[time].flags,
                     VK_PERFORMANCE_COUNTER_DESCRIPTION_CONCURRENTLY_IMPACTED_BIT_KHR);
    assert_int_equal(app_lists(app, "vs.reuse"), app->features.pipelineStatisticsQuery);
    assert_false(app_lists(app, "trio.a") || app_lists(app, "ticker.ticks"));
}

/* The file holds what `printf drawmeter.counter:ID | xxh128sum` prints. */
static void uuids_are_the_released_ones(void **state)
{
    struct app *app = *state;
    app_start_instance(app, (struct options){0});
    struct counters counters = app_counters(app, 0);
    FILE *golden = fopen(SOURCE_DIRECTORY "/tests/golden/uuids.txt", "r");
    assert_non_null(golden);
    unsigned compared = 0;
    for (char expected[40], id[256]; fscanf(golden, "%39s %255s", expected, id) == 2;) {
        int index = counter_index(counters, id);
        char actual[40];
        for (size_t i = 0; index >= 0 && i < VK_UUID_SIZE; i++)
            snprintf(actual + 2 * i, 3, "%02x", counters.values[index].uuid[i]);
        if (index >= 0)
            assert_string_equal(actual, expected);
        compared += index >= 0;
    }
    fclose(golden);
    assert_true(compared >= (app->features.pipelineStatisticsQuery ? 19 : 9));
}

static void features_and_properties_overwrite_any_fill(void **state)
{
    struct app *app = *state;
    app_start_instance(app, (struct options){0});
    VkPhysicalDeviceMultiviewFeatures later = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES};
    VkPhysicalDevicePerformanceQueryFeaturesKHR ours = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR, &later, 7, 7};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &ours};
    INSTANCE_CALL(app, vkGetPhysicalDeviceFeatures2KHR)(app->gpu, &features);
    assert_true(ours.performanceCounterQueryPools == VK_TRUE &&
                ours.performanceCounterMultipleQueryPools == VK_TRUE);
    assert_true(features.pNext == &ours && ours.pNext == &later && later.multiview);

    VkPhysicalDevicePerformanceQueryPropertiesKHR copies = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR, NULL, 7};
    vkGetPhysicalDeviceProperties2(
        app->gpu, &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                                 .pNext = &copies});
    assert_int_equal(copies.allowCommandBufferQueryCopies, VK_FALSE);

    VkExtensionProperties extensions[1];
    uint32_t count = 1;
    assert_int_equal(vkEnumerateDeviceExtensionProperties(app->gpu, NULL, &count, extensions), VK_INCOMPLETE);
}

static void each_activation_counts_once(void **state)
{
    struct app *app = *state;
    for (enum activation activation = EXPLICIT_LAYER; activation <= BOTH_LAYERS; activation++) {
        /* An implicit layer comes first, so validation is below it. */
        struct scene scene = {0};
        app_start(app, (struct options){.activation = activation});
        scene_init(&scene, app);
        assert_true(app_has_extension(app, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME));
        assert_false(app_lists(app, "driver.gpu.time"));
        struct pool pool = pool_create(app, PORTABLE, 1);
        VkCommandBuffer commands = commands_begin(app);
        scene_begin(&scene, commands, 0);
        scene_measure_draw(&scene, commands, &pool, 0, 10);
        scene_end(&scene, commands);
        commands_run(app, commands);
        assert_quads(pool_read(&pool, 0), 1, 10);
        app_stop(app);
    }
}

static void the_implicit_layer_is_off_unless_asked_for(void **state)
{
    struct app *app = *state;
    app_start_instance(app, (struct options){.activation = NO_LAYER});
    skip_unless(app->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ||
                    app->properties.vendorID == 0x10de /* NVIDIA */,
                "the driver may have the extension itself");
    assert_false(app_has_extension(app, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME));
    app_stop(app);
    setenv("DRAWMETER_DISABLE", "1", 1);
    app_start_instance(app, (struct options){.activation = IMPLICIT_LAYER});
    assert_false(app_has_extension(app, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME));
}

static void an_unused_layer_hands_out_the_drivers_pointers(void **state)
{
    struct app *app = *state;
    app_start(app, (struct options){.no_extension = true, .no_validation = true});
    const char *names[] = {"vkCmdDraw", "vkQueueSubmit", "vkCmdBeginQuery", "vkBeginCommandBuffer",
                           "vkCreateImageView"};
    for (size_t i = 0; i < DM_COUNT_OF(names); i++) {
        Dl_info library;
        assert_true(dladdr((void *)vkGetDeviceProcAddr(app->device, names[i]), &library));
        assert_null(strstr(library.dli_fname, "DRAWMETER"));
    }
    assert_null(DEVICE_CALL(app, vkAcquireProfilingLockKHR));
    assert_null(DEVICE_CALL(app, vkReleaseProfilingLockKHR));
}

static void a_vulkan_1_0_application_needs_no_features(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.api_version = VK_API_VERSION_1_0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, PORTABLE, 1);
    VkCommandBuffer commands = commands_begin(app);
    scene_begin(&scene, commands, 0);
    scene_measure_draw(&scene, commands, &pool, 0, 64);
    scene_end(&scene, commands);
    commands_run(app, commands);
    assert_quads(pool_read(&pool, 0), 1, 64);
}

static void a_pool_takes_a_name_and_private_data(void **state)
{
    struct app *app = *state;
    app_start(app, (struct options){0});
    struct pool pool = pool_create(app, "gpu.time", 1);
    VkDebugUtilsObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                          VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)pool.handle, "counters"};
    OK(INSTANCE_CALL(app, vkSetDebugUtilsObjectNameEXT)(app->device, &name));

    VkPrivateDataSlot slot;
    uint64_t data = 0;
    OK(vkCreatePrivateDataSlot(
        app->device, &(VkPrivateDataSlotCreateInfo){.sType = VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO},
        NULL, &slot));
    OK(vkSetPrivateData(app->device, name.objectType, name.objectHandle, slot, 1234));
    vkGetPrivateData(app->device, name.objectType, name.objectHandle, slot, &data);
    vkDestroyPrivateDataSlot(app->device, slot, NULL);
    assert_int_equal(data, 1234);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(counters_enumerate_in_every_way),
        APP_TEST(uuids_are_the_released_ones),
        APP_TEST(features_and_properties_overwrite_any_fill),
        APP_TEST(each_activation_counts_once),
        APP_TEST(the_implicit_layer_is_off_unless_asked_for),
        APP_TEST(an_unused_layer_hands_out_the_drivers_pointers),
        APP_TEST(a_vulkan_1_0_application_needs_no_features),
        APP_TEST(a_pool_takes_a_name_and_private_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
