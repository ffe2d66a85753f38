/* Capture of programs that enable older or newer extensions, or none. */
#include "tests/vulkan/captured.h"

/* After the prototypes, which this header would hide. */
#include "layer/vulkan/core/newer.h"

static void debug_markers_label_and_name_work(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start_instance(app, (struct options){0});
    bool is_offered = app_has_extension(app, VK_EXT_DEBUG_MARKER_EXTENSION_NAME) || validation_is_below();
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

/* The start of a structure of features that the oldest headers lack. */
struct features {
    uint32_t sType;
    void *pNext;
    VkBool32 enabled[2];
};

static bool driver_has(struct app *app, const char *extension)
{
    app_start_instance(app, (struct options){0});
    bool has = app_has_extension(app, extension);
    app_stop(app);
    return has;
}

static void a_shader_object_lends_its_name_to_its_work(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    skip_unless(driver_has(app, "VK_EXT_shader_object"), "the driver lacks VK_EXT_shader_object");
    capture_start(app, &scene, "draw",
                  (struct options){.no_extension = true,
                                   .extensions = {"", "VK_EXT_shader_object"},
                                   .device_chain = &(struct features){1000482000, NULL, {VK_TRUE}}});
    VkPushConstantRange range = {VK_SHADER_STAGE_VERTEX_BIT, 0, SCENE_PUSH_SIZE};
    VkShaderCreateInfoEXT info = {.sType = (VkStructureType)1000482002,
                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .codeType = DM_SHADER_CODE_TYPE_SPIRV,
                                  .codeSize = scene.compute_size,
                                  .pCode = scene.compute_code,
                                  .pName = "main",
                                  .setLayoutCount = 1,
                                  .pSetLayouts = &scene.set_layout,
                                  .pushConstantRangeCount = 1,
                                  .pPushConstantRanges = &range};
    VkShaderEXT shader;
    OK(DEVICE_CALL(app, vkCreateShadersEXT)(app->device, 1, &info, NULL, &shader));
    app_own(app, vkGetDeviceProcAddr(app->device, "vkDestroyShaderEXT"), (uint64_t)shader);
    name_object(app, DM_OBJECT_TYPE_SHADER, (uint64_t)shader, "counter");
    VkCommandBuffer commands = begin_with(app, 0);
    scene_dispatch(&scene, commands, 1);
    DEVICE_CALL(app, vkCmdBindShadersEXT)(commands, 1, &info.stage, &shader);
    vkCmdDispatch(commands, 1, 1, 1);
    commands_run(app, commands);
    capture_read(app);
    assert_int_equal(captured.rows.count, 2);
    assert_string_equal(text(RECORD(0).pipeline), "");
    assert_string_equal(text(RECORD(1).pipeline), "counter");
    assert_string_equal(text(RECORD(1).shaders), text(RECORD(0).shaders));
    assert_int_equal(captured.events.items->kind, DM_EVENT_COMPILE);
    assert_string_equal(text(captured.events.items->shaders), text(RECORD(0).shaders));
}

/* Of mapped memory, which starts with `size` bytes of `contents`. */
static VkDeviceAddress create_addressed(struct app *app, uint64_t usage, const void *contents, size_t size)
{
    struct dm_pipeline_flags2 wide = {(VkStructureType)1000470006, NULL,
                                      usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBufferDeviceAddressInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO};
    OK(vkCreateBuffer(app->device,
                      &(VkBufferCreateInfo){VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &wide, 0, 1 << 20}, NULL,
                      &buffer.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(app->device, buffer.buffer, &needs);
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                       VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkDeviceMemory memory;
    void *bytes;
    OK(vkAllocateMemory(app->device,
                        &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size},
                        NULL, &memory));
    app_own(app, (PFN_vkVoidFunction)vkFreeMemory, (uint64_t)memory);
    OWN(app, Buffer, buffer.buffer);
    OK(vkBindBufferMemory(app->device, buffer.buffer, memory, 0));
    OK(vkMapMemory(app->device, memory, 0, VK_WHOLE_SIZE, 0, &bytes));
    memcpy(bytes, contents, size);
    return vkGetBufferDeviceAddress(app->device, &buffer);
}

/* VK_EXT_device_generated_commands, with sequences of one draw each. */
static void generate_draws(const struct scene *scene, VkCommandBuffer commands,
                           const VkDrawIndirectCommand *draws, uint32_t count)
{
    struct app *app = scene->app;
    const VkShaderStageFlags stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    const uint64_t preprocess_usage = 0x80000000, size = count * sizeof(*draws);
    struct {
        uint32_t sType;
        const void *pNext;
        uint32_t type;
        const void *data;
        uint32_t offset;
    } token = {1000572007, .type = 6};
    struct {
        uint32_t sType;
        const void *pNext;
        uint32_t flags, stages, stride;
        VkPipelineLayout layout;
        uint32_t token_count;
        const void *tokens;
    } layout = {1000572006, NULL, 0, stages, sizeof(*draws), scene->layout, 1, &token};
    struct {
        uint32_t sType;
        void *pNext;
        VkPipeline pipeline;
    } pipeline = {1000572013, NULL, scene->pipeline};
    struct {
        uint32_t sType;
        const void *pNext;
        uint32_t stages;
        uint64_t set, layout, address, size, scratch_address, scratch_size;
        uint32_t sequences;
        uint64_t count_address;
        uint32_t draws;
    } info = {1000572004,
              &pipeline,
              stages,
              .address = create_addressed(app, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, draws, (size_t)size),
              size,
              create_addressed(app, preprocess_usage | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, draws, 0),
              1 << 20,
              count};
    VkResult (*create)(VkDevice, const void *, const void *, uint64_t *) =
        (__typeof__(create))vkGetDeviceProcAddr(app->device, "vkCreateIndirectCommandsLayoutEXT");
    OK(create(app->device, &layout, NULL, &info.layout));
    app_own(app, vkGetDeviceProcAddr(app->device, "vkDestroyIndirectCommandsLayoutEXT"), info.layout);
    ((dm_execute_generated_function)vkGetDeviceProcAddr(app->device, "vkCmdExecuteGeneratedCommandsEXT"))(
        commands, VK_FALSE, (void *)&info);
}

static void generated_draws_are_measured_though_not_numbered(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    skip_unless(driver_has(app, "VK_EXT_device_generated_commands"),
                "the driver lacks VK_EXT_device_generated_commands");
    struct features maintenance = {1000470000, NULL, {VK_TRUE}},
                    generating = {1000572000, &maintenance, {VK_TRUE}};
    setenv("DRAWMETER_COUNTERS", "ia.vertices,samples.passed,cmd.draws,cmd.barriers", 1);
    capture_start(
        app, &scene, "draw",
        (struct options){.no_extension = true,
                         .addresses = true,
                         .extensions = {"", "VK_EXT_device_generated_commands", "VK_KHR_maintenance5"},
                         .device_chain = &generating});
    VkCommandBuffer commands = begin_with(app, 0);
    scene_begin(&scene, commands, 0);
    scene_draw(&scene, commands, 3);
    generate_draws(&scene, commands, (VkDrawIndirectCommand[]){{6, 2}, {6, 5}}, 2);
    scene_end(&scene, commands);
    commands_run(app, commands);
    capture_read(app);
    assert_int_equal(captured.rows.count, 2);
    assert_int_equal(RECORD(1).kind, DM_RECORD_DRAW);
    assert_int_equal(cell(1, "ia.vertices"), 7 * 6);
    assert_int_equal(cell(1, "samples.passed"), 7 * 3 * SCENE_SIZE);
    assert_gap(1, "generated", "cmd.draws");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(debug_markers_label_and_name_work),
        CAPTURE_TEST(a_bare_instance_still_reveals_its_driver),
        CAPTURE_TEST(a_shader_object_lends_its_name_to_its_work),
        CAPTURE_TEST(generated_draws_are_measured_though_not_numbered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
