/* What cannot be counted runs as it would have, and is flagged. */
#include "tests/shaders/rig.h"

#include "layer/vulkan/core/newer.h"

static void test_a_layout_with_nothing_to_spare_is_counted_only_in_compute(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkPipelineLayout full =
        rig_full_layout(&rig, VK_SHADER_STAGE_ALL, rig.app->properties.limits.maxBoundDescriptorSets, NULL);
    VkCommandBuffer commands = commands_begin(rig.app);
    rig_bind_set(&rig, commands, VK_PIPELINE_BIND_POINT_GRAPHICS, full);
    rig_bind_set(&rig, commands, VK_PIPELINE_BIND_POINT_COMPUTE, full);
    vkCmdPushConstants(commands, full, VK_SHADER_STAGE_ALL, 0, 4, &(int32_t){6});
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      rig_pipeline(&rig, (struct recipe){{WORK_COMP}, full}));
    rig_dispatch(&rig, commands, 1, 2);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}, full}));
    rig_draw(&rig, commands, 0);
    rig_finish_pass(&rig, commands, 6, 0);
    struct result result = pool_read(&rig.pool, 0);
    assert_int_equal(count_of(result, "status"), MISSED);
    assert_int_equal(count_of(result, "fs.alu_ops"), 0);
    assert_true(isnan(ratio_of(result, "fs.alu_per_invocation")));
    assert_int_equal(count_of(pool_read(&rig.pool, 1), "status"), COUNTED);
    expect_work(pool_read(&rig.pool, 1), "cs", (struct expected){2 * RIG_GROUP, 6, 1});
}

static void test_a_full_layout_keeps_its_last_word(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    uint32_t values[64] = {6}, words = DM_MIN(rig.app->properties.limits.maxPushConstantsSize / 4, 64);
    values[words - 1] = 0xfeed;

    /* A counted draw puts its address where this layout's last word was. */
    VkPipelineLayout full = rig_layout(&rig, VK_SHADER_STAGE_COMPUTE_BIT, words * 4);
    VkCommandBuffer commands = rig_begin(&rig);
    rig_bind_set(&rig, commands, VK_PIPELINE_BIND_POINT_COMPUTE, full);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      rig_pipeline(&rig, (struct recipe){{FULL_COMP}, full, .constant = &words}));
    vkCmdPushConstants(commands, full, VK_SHADER_STAGE_COMPUTE_BIT, 0, words * 4, values);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    rig_push(&rig, commands, 2);
    rig_draw(&rig, commands, 1);
    scene_end(&rig.scene, commands);
    rig_dispatch(&rig, commands, 2, 1);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    rig_draw(&rig, commands, 3);
    rig_finish_pass(&rig, commands, 2, 0);
    assert_int_equal(rig.computed->runs, 0xfeed);
    assert_int_equal(count_of(pool_read(&rig.pool, 2), "status"), COUNTED);
    assert_int_equal(count_of(pool_read(&rig.pool, 2), "cs.buffer_bytes_written"), 4);
    expect_draw(&rig, 1, 2);
    expect_draw(&rig, 3, 2);
}

static void test_dispatches_with_a_full_layout_count_apart(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkPipelineLayout full = rig_layout(&rig, VK_SHADER_STAGE_COMPUTE_BIT,
                                       DM_MIN(rig.app->properties.limits.maxPushConstantsSize, 256));
    VkCommandBuffer commands = commands_begin(rig.app);
    rig_bind_set(&rig, commands, VK_PIPELINE_BIND_POINT_COMPUTE, full);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      rig_pipeline(&rig, (struct recipe){{WORK_COMP}, full}));
    for (int32_t query = 0; query < 3; query++) {
        vkCmdPushConstants(commands, full, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){query + 2});
        rig_dispatch(&rig, commands, query, query + 1);
        rig_dispatch(&rig, commands, -1, 1);
    }
    commands_run(rig.app, commands);
    for (uint64_t query = 0; query < 3; query++) {
        struct result result = pool_read(&rig.pool, query);
        assert_int_equal(count_of(result, "status"), COUNTED);
        expect_work(result, "cs", (struct expected){(query + 1) * RIG_GROUP, query + 2, 1});
    }
    assert_int_equal(rig.computed->runs, (1 + 2 + 3 + 3) * RIG_GROUP);
}

static void test_transform_feedback_pins_the_pipeline(void **state)
{
    struct rig rig = {0};
    VkPhysicalDeviceTransformFeedbackFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, NULL, VK_TRUE};
    rig_start_with(&rig, *state,
                   (struct options){.extensions = {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME},
                                    .device_chain = &features});
    PFN_vkCmdBeginTransformFeedbackEXT begin = DEVICE_CALL(rig.app, vkCmdBeginTransformFeedbackEXT);
    PFN_vkCmdEndTransformFeedbackEXT end = DEVICE_CALL(rig.app, vkCmdEndTransformFeedbackEXT);
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{FEEDBACK_VERT, WORK_FRAG}}));
    DEVICE_CALL(rig.app, vkCmdBindTransformFeedbackBuffersEXT)
    (commands, 0, 1, &rig.results, &(VkDeviceSize){4}, &(VkDeviceSize){256});
    rig_push(&rig, commands, 5);
    begin(commands, 0, 0, NULL, NULL);
    rig_draw(&rig, commands, 0);
    end(commands, 0, 0, NULL, NULL);

    vkCmdBeginQuery(commands, rig.pool.handle, 1, 0);
    begin(commands, 0, 0, NULL, NULL);
    rig_draw(&rig, commands, -1);
    vkCmdEndQuery(commands, rig.pool.handle, 1);
    rig_draw(&rig, commands, -1);
    end(commands, 0, 0, NULL, NULL);
    rig_finish_pass(&rig, commands, 5, 0);
    assert_int_equal(count_of(pool_read(&rig.pool, 0), "status"), MISSED);
    expect_draw(&rig, 1, 5);
    for (uint32_t i = 0; i < 6; i++)
        assert_near(rig.computed->values[i] * 255, value_of_work(i % 3, 5), 1e-3);
}

static void test_descriptor_heaps_that_are_only_named_cost_nothing(void **state)
{
    struct rig rig = {0};
    rig_start_with(&rig, *state,
                   (struct options){.extensions = {"VK_EXT_descriptor_heap", "VK_KHR_maintenance5"}});
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    rig_push(&rig, commands, 3);
    rig_draw(&rig, commands, 0);
    rig_finish_pass(&rig, commands, 3, 0);
    expect_draw(&rig, 0, 3);
}

static void test_a_draw_with_descriptor_heaps_keeps_its_data(void **state)
{
    struct rig rig = {0};
    struct {
        uint32_t sType;
        void *pNext;
        VkBool32 features[2];
    } flags2 = {1000470000, NULL, {VK_TRUE}}, heaps = {1000135009, &flags2, {VK_TRUE}};
    rig_start_with(&rig, *state,
                   (struct options){.extensions = {"VK_EXT_descriptor_heap", "VK_KHR_maintenance5"},
                                    .device_chain = &heaps});
    struct dm_pipeline_flags2 on_heaps = {DM_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2, NULL, UINT64_C(1) << 36};
    struct rig without_layout = rig;
    without_layout.graphics_layout = VK_NULL_HANDLE;
    struct {
        uint32_t sType;
        const void *pNext;
        uint32_t offset;
        const void *address;
        size_t size;
    } data = {1000135004, NULL, 0, (float[]){-1, -1, 1, 0, 0, 0}, 6 * sizeof(float)};

    /* The push for compute displaces the one for graphics, which must not come back over the heap's data. */
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    rig_push(&rig, commands, 0);
    rig_draw(&rig, commands, 0);
    vkCmdPushConstants(commands, rig.compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){2});
    vkCmdBindPipeline(
        commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
        rig_pipeline(&without_layout, (struct recipe){{BOX_VERT, FLAT_FRAG}, .chain = &on_heaps}));
    ((void (*)(VkCommandBuffer, const void *))vkGetDeviceProcAddr(rig.app->device, "vkCmdPushDataEXT"))(
        commands, &data);
    VkQueryPool samples = own_pool_create(rig.app, VK_QUERY_TYPE_OCCLUSION, 0);
    vkCmdBeginQuery(commands, samples, 0, 0);
    vkCmdBeginQuery(commands, rig.pool.handle, 1, 0);
    vkCmdDraw(commands, 6, 1, 0, 0);
    vkCmdEndQuery(commands, rig.pool.handle, 1);
    vkCmdEndQuery(commands, samples, 0);

    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    rig_bind_set(&rig, commands, VK_PIPELINE_BIND_POINT_GRAPHICS, rig.graphics_layout);
    rig_push(&rig, commands, 3);
    rig_draw(&rig, commands, 2);
    rig_finish_pass(&rig, commands, 3, 0);
    expect_draw(&rig, 0, 0);
    assert_int_equal(count_of(pool_read(&rig.pool, 1), "status"), MISSED);
    assert_int_equal(own_pool_read(rig.app, samples, 0), RIG_PIXELS / 2);
    expect_draw(&rig, 2, 3);
}

static void test_many_command_buffers_share_their_memory(void **state)
{
    enum {
        BUFFERS = 4100 /* SwiftShader allows 4,096 allocations, and validation counts them. */
    };
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkPipeline pipeline = rig_pipeline(&rig, (struct recipe){{WORK_COMP}});
    VkCommandBuffer commands = VK_NULL_HANDLE;
    for (int i = 0; i < BUFFERS; i++) {
        if (commands)
            OK(vkEndCommandBuffer(commands));
        commands = rig_begin(&rig);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdPushConstants(commands, rig.compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){2});
        rig_dispatch(&rig, commands, 0, 1);
    }
    commands_run(rig.app, commands);
    expect_work(pool_read(&rig.pool, 0), "cs", (struct expected){RIG_GROUP, 2, 1});
}

static void test_a_declined_module_costs_only_its_stage(void **state)
{
    struct rig rig = {0};
    app_start_instance(*state, (struct options){.no_validation = true});
    rig_init(&rig, *state, DRAWN);
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WIDE_FRAG}}));
    rig_push(&rig, commands, 3);
    rig_draw(&rig, commands, 0);
    rig_finish_pass(&rig, commands, 3, 0);
    struct result result = pool_read(&rig.pool, 0);
    assert_int_equal(count_of(result, "status"), MISSED);
    expect_work(result, "fs", (struct expected){0});
    if (!rig_pads_vertices(&rig))
        assert_near(ratio_of(result, "vs.alu_per_invocation"), 46.0 / 3, 1e-9);
    assert_true(isnan(ratio_of(result, "vs.ops_share")));
}

static void test_a_compute_shader_may_declare_more_than_its_layout_has(void **state)
{
    struct rig rig = {0};
    app_start_instance(*state, (struct options){.no_validation = true});
    rig_init(&rig, *state, DRAWN);
    VkCommandBuffer commands = rig_begin(&rig);
    vkCmdPushConstants(commands, rig.compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){5});
    for (int query = 0; query < 4; query++) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                          rig_pipeline(&rig, (struct recipe){{query % 2 ? WORK_COMP : WIDE_COMP}}));
        rig_dispatch(&rig, commands, query, 1);
    }
    commands_run(rig.app, commands);
    for (uint32_t query = 0; query < 4; query++) {
        struct result result = pool_read(&rig.pool, query);
        assert_int_equal(count_of(result, "status"), COUNTED);
        expect_work(result, "cs", query % 2 ? (struct expected){RIG_GROUP, 5, 1} : (struct expected){3, 5});
    }
}

/* VK_EXT_device_generated_commands, which the oldest headers lack. */
struct token {
    uint32_t sType;
    const void *pNext;
    uint32_t type;
    const void *data;
    uint32_t offset;
};

struct tokens_info {
    uint32_t sType;
    const void *pNext;
    VkFlags flags, shaderStages;
    uint32_t stride;
    VkPipelineLayout layout;
    uint32_t tokenCount;
    const struct token *pTokens;
};

struct generated_info {
    uint32_t sType;
    const void *pNext;
    VkShaderStageFlags shaderStages;
    uint64_t executionSet, tokens, address, size, scratchAddress, scratchSize;
    uint32_t maxSequenceCount;
    uint64_t countAddress;
    uint32_t maxDrawCount;
};

static VkDeviceAddress address_of(const struct app *app, VkBuffer buffer)
{
    return vkGetBufferDeviceAddress(
        app->device,
        &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer});
}

/* A push of 7 loops, and a dispatch of 2 groups. */
static struct generated_info generate_dispatch(const struct rig *rig, const void *chain)
{
    struct app *app = rig->app;
    struct token tokens[] = {
        {1000572007, NULL, 1, &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 4}, 0},
        {1000572007, NULL, 9, NULL, 4}};
    struct tokens_info layout = {1000572006,          NULL, 1,     VK_SHADER_STAGE_COMPUTE_BIT, 16,
                                 rig->compute_layout, 2,    tokens};
    struct generated_info info = {
        1000572004, chain, VK_SHADER_STAGE_COMPUTE_BIT, .size = 16, .scratchSize = 1 << 20, 1};
    VkResult (*create)(VkDevice, const struct tokens_info *, const void *, uint64_t *) =
        (__typeof__(create))vkGetDeviceProcAddr(app->device, "vkCreateIndirectCommandsLayoutEXT");
    OK(create(app->device, &layout, NULL, &info.tokens));
    app_own(app, vkGetDeviceProcAddr(app->device, "vkDestroyIndirectCommandsLayoutEXT"), info.tokens);

    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    struct dm_pipeline_flags2 scratch_usage = {(VkStructureType)1000470006, NULL,
                                               usage | UINT64_C(0x80000000)};
    VkBuffer commands, scratch;
    memcpy(map_new_buffer(app, NULL, usage, &commands), (uint32_t[]){7, 2, 1, 1}, 16);
    map_new_buffer(app, &scratch_usage, usage, &scratch);
    info.address = address_of(app, commands);
    info.scratchAddress = address_of(app, scratch);
    return info;
}

static void test_generated_commands_run_the_original(void **state)
{
    skip_unless(!validation_is_above(), "the test relies on the layer to enable bufferDeviceAddress");
    struct rig rig = {0};
    struct {
        uint32_t sType;
        void *pNext;
        VkBool32 features[2];
    } usages = {1000470000, NULL, {VK_TRUE}}, generating = {1000572000, &usages, {VK_TRUE}};
    rig_start_with(&rig, *state,
                   (struct options){.extensions = {"VK_EXT_device_generated_commands", "VK_KHR_maintenance5"},
                                    .device_chain = &generating});
    struct {
        uint32_t sType;
        void *pNext;
        VkPipeline pipeline;
    } named = {1000572013, NULL, rig_pipeline(&rig, (struct recipe){{WORK_COMP}})};
    struct generated_info info = generate_dispatch(&rig, &named);

    VkCommandBuffer earlier = commands_begin(rig.app);
    VkCommandBuffer commands =
        commands_allocate(rig.app, rig.app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    OK(vkBeginCommandBuffer(commands,
                            &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    rig_bind_set(&rig, commands, VK_PIPELINE_BIND_POINT_COMPUTE, rig.compute_layout);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, named.pipeline);
    vkCmdPushConstants(commands, rig.compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){2});
    rig_dispatch(&rig, commands, 0, 1);
    ((dm_preprocess_function)vkGetDeviceProcAddr(rig.app->device, "vkCmdPreprocessGeneratedCommandsEXT"))(
        earlier, (void *)&info, commands);
    vkCmdBeginQuery(commands, rig.pool.handle, 1, 0);
    ((dm_execute_generated_function)vkGetDeviceProcAddr(rig.app->device, "vkCmdExecuteGeneratedCommandsEXT"))(
        commands, VK_TRUE, (void *)&info);
    vkCmdEndQuery(commands, rig.pool.handle, 1);
    commands_run(rig.app, earlier);
    commands_run(rig.app, commands);
    expect_work(pool_read(&rig.pool, 0), "cs", (struct expected){RIG_GROUP, 2, 1});
    assert_int_equal(count_of(pool_read(&rig.pool, 1), "status"), MISSED);
    assert_int_equal(rig.computed->runs, 3 * RIG_GROUP);
    assert_near(rig.computed->values[RIG_GROUP + 2] * 255, value_of_work(2, 7), 1e-3);
}

static VkShaderEXT create_object(const struct rig *rig, uint32_t code_type, const void *code, size_t size)
{
    VkShaderCreateInfoEXT info = {.sType = (VkStructureType)1000482002,
                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .codeType = code_type,
                                  .codeSize = size,
                                  .pCode = code,
                                  .pName = "main",
                                  .setLayoutCount = 1,
                                  .pSetLayouts = &rig->set_layout,
                                  .pushConstantRangeCount = 1,
                                  .pPushConstantRanges =
                                      &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 4}};
    VkShaderEXT object;
    OK(DEVICE_CALL(rig->app, vkCreateShadersEXT)(rig->app->device, 1, &info, NULL, &object));
    app_own(rig->app, vkGetDeviceProcAddr(rig->app->device, "vkDestroyShaderEXT"), (uint64_t)object);
    return object;
}

static void test_a_shader_binary_runs_uncounted(void **state)
{
    struct rig rig = {0};
    struct {
        uint32_t sType;
        void *pNext;
        VkBool32 is_enabled;
    } objects = {1000482000, NULL, VK_TRUE};
    rig_start_with(&rig, *state,
                   (struct options){.extensions = {"VK_EXT_shader_object"}, .device_chain = &objects});
    VkShaderEXT shaders[2] = {create_object(&rig, DM_SHADER_CODE_TYPE_SPIRV, rig_codes[WORK_COMP].words,
                                            rig_codes[WORK_COMP].size)};
    static _Alignas(16) char binary[1 << 16];
    size_t size = sizeof(binary);
    VkResult (*get_binary)(VkDevice, VkShaderEXT, size_t *, void *) =
        (__typeof__(get_binary))vkGetDeviceProcAddr(rig.app->device, "vkGetShaderBinaryDataEXT");
    OK(get_binary(rig.app->device, shaders[0], &size, binary));
    shaders[1] = create_object(&rig, 0, binary, size);

    VkCommandBuffer commands = rig_begin(&rig);
    vkCmdPushConstants(commands, rig.compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){2});
    for (int query = 0; query < 2; query++) {
        DEVICE_CALL(rig.app, vkCmdBindShadersEXT)(commands, 1, &rig_codes[WORK_COMP].stage, &shaders[query]);
        rig_dispatch(&rig, commands, query, 1);
    }
    commands_run(rig.app, commands);
    expect_work(pool_read(&rig.pool, 0), "cs", (struct expected){RIG_GROUP, 2, 1});
    assert_int_equal(count_of(pool_read(&rig.pool, 1), "status"), MISSED);
    assert_int_equal(rig.computed->runs, 2 * RIG_GROUP);
}

static VkPipeline create_ray_pipeline(struct app *app, VkPipelineLayout layout)
{
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                     rig_codes[PUSH_RGEN].size, rig_codes[PUSH_RGEN].words};
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_RAYGEN_BIT_KHR, .pName = "main"};
    OK(vkCreateShaderModule(app->device, &code, NULL, &stage.module));
    OWN(app, ShaderModule, stage.module);
    VkRayTracingShaderGroupCreateInfoKHR group = {
        VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR, .intersectionShader = VK_SHADER_UNUSED_KHR};
    VkRayTracingPipelineCreateInfoKHR info = {VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                              .stageCount = 1,
                                              .pStages = &stage,
                                              .groupCount = 1,
                                              .pGroups = &group,
                                              .layout = layout};
    VkPipeline pipeline;
    OK(DEVICE_CALL(app, vkCreateRayTracingPipelinesKHR)(app->device, NULL, NULL, 1, &info, NULL, &pipeline));
    OWN(app, Pipeline, pipeline);
    return pipeline;
}

static void test_rays_run_uncounted_with_their_own_push_constants(void **state)
{
    skip_unless(!validation_is_above(), "the test relies on the layer to enable bufferDeviceAddress");
    enum {
        HANDLE_SIZE = 32,
        RAYS = 5,
        VALUE = 1000
    };
    struct rig rig = {0};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, NULL, VK_TRUE};
    rig_start_with(&rig, *state,
                   (struct options){.extensions = {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
                                                   VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                                   VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME},
                                    .device_chain = &rays});
    struct app *app = rig.app;
    VkPipelineLayout layout = rig_layout(&rig, VK_SHADER_STAGE_RAYGEN_BIT_KHR, 4);
    VkPipeline pipeline = create_ray_pipeline(app, layout);
    VkBuffer table;
    void *handles = map_new_buffer(
        app, NULL, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR,
        &table);
    OK(DEVICE_CALL(app, vkGetRayTracingShaderGroupHandlesKHR)(app->device, pipeline, 0, 1, HANDLE_SIZE,
                                                              handles));
    VkStridedDeviceAddressRegionKHR generation = {address_of(app, table), HANDLE_SIZE, HANDLE_SIZE},
                                    none = {0};

    VkCommandBuffer commands = rig_begin(&rig);
    rig_bind_set(&rig, commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, layout);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0, 4, &(uint32_t){VALUE});
    rig_push(&rig, commands, 3);
    vkCmdBeginQuery(commands, rig.pool.handle, 0, 0);
    DEVICE_CALL(app, vkCmdTraceRaysKHR)(commands, &generation, &none, &none, &none, RAYS, 1, 1);
    vkCmdEndQuery(commands, rig.pool.handle, 0);
    commands_run(app, commands);
    assert_int_equal(count_of(pool_read(&rig.pool, 0), "status"), MISSED);
    assert_int_equal(rig.computed->runs, RAYS * VALUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(test_a_layout_with_nothing_to_spare_is_counted_only_in_compute),
        APP_TEST(test_a_full_layout_keeps_its_last_word),
        APP_TEST(test_dispatches_with_a_full_layout_count_apart),
        APP_TEST(test_transform_feedback_pins_the_pipeline),
        APP_TEST(test_descriptor_heaps_that_are_only_named_cost_nothing),
        APP_TEST(test_a_draw_with_descriptor_heaps_keeps_its_data),
        APP_TEST(test_many_command_buffers_share_their_memory),
        APP_TEST(test_a_declined_module_costs_only_its_stage),
        APP_TEST(test_a_compute_shader_may_declare_more_than_its_layout_has),
        APP_TEST(test_generated_commands_run_the_original),
        APP_TEST(test_a_shader_binary_runs_uncounted),
        APP_TEST(test_rays_run_uncounted_with_their_own_push_constants),
    };
    setenv("DRAWMETER_SHADERS", "1", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
