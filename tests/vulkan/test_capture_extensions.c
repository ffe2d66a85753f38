/* Capture of programs that enable older extensions, or none. */
#include "tests/vulkan/captured.h"

static void debug_markers_label_and_name_work(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start_instance(app, (struct options){0});
    bool is_offered = app_has_extension(app, VK_EXT_DEBUG_MARKER_EXTENSION_NAME) || !validation_is_above();
    app_stop(app);
    skip_unless(is_offered, "neither the driver nor a layer below has VK_EXT_debug_marker");
    /* The test application's instance lacks VK_EXT_debug_report, which only declares a type for it. */
    allow_message("VUID-vkCreateDevice-ppEnabledExtensionNames-01387");
    allow_message("ExtensionNotEnabled");
    capture_start(app, &scene, "draw",
                  (struct options){.no_extension = true, .extensions = {"", "VK_EXT_debug_marker"}});

    VkDebugMarkerObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_MARKER_OBJECT_NAME_INFO_EXT, NULL,
                                           VK_DEBUG_REPORT_OBJECT_TYPE_PIPELINE_EXT, (uint64_t)scene.compute,
                                           "counter"};
    OK(DEVICE_CALL(app, vkDebugMarkerSetObjectNameEXT)(app->device, &name));
    VkCommandBuffer commands = commands_begin(app);
    VkDebugMarkerMarkerInfoEXT marker = {VK_STRUCTURE_TYPE_DEBUG_MARKER_MARKER_INFO_EXT, NULL, "culling"};
    begin_label(app, commands, "scene");
    DEVICE_CALL(app, vkCmdDebugMarkerBeginEXT)(commands, &marker);
    scene_dispatch(&scene, commands, 1);
    DEVICE_CALL(app, vkCmdDebugMarkerEndEXT)(commands);
    scene_dispatch(&scene, commands, 1);
    end_label(app, commands);
    commands_run(app, commands);
    capture_read(app);
    assert_int_equal(captured.rows.count, 2);
    assert_string_equal(text(captured.rows.items[0].record.label), "scene/culling");
    assert_string_equal(text(captured.rows.items[0].record.pipeline), "counter");
    assert_string_equal(text(captured.rows.items[1].record.label), "scene");
}

static void a_bare_instance_still_reveals_its_driver(void **state)
{
    struct app *app = *state;
    app_start_instance(app, (struct options){0});
    VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    vkGetPhysicalDeviceProperties2(
        app->gpu, &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver});
    app_stop(app);

    VkInstanceCreateInfo bare = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .enabledLayerCount = 1,
                                 .ppEnabledLayerNames = &(const char *){"VK_LAYER_DRAWMETER_perf"}};
    OK(vkCreateInstance(&bare, NULL, &app->instance));
    assert_true(vkEnumeratePhysicalDevices(app->instance, &(uint32_t){1}, &app->gpu) >= 0);
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, &(float){1}};
    OK(vkCreateDevice(app->gpu,
                      &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, NULL, 0, 1, &queue}, NULL,
                      &app->device));
    capture_read(app);
    assert_true(*driver.driverName);
    assert_contains(dm_reader_fact(captured.reader, "driver"), driver.driverName);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(debug_markers_label_and_name_work),
        CAPTURE_TEST(a_bare_instance_still_reveals_its_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
