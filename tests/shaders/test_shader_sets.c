/* Shaders that fill their push constants count through a spare descriptor set, which nothing may notice. */
#include "tests/shaders/rig.h"

enum {
    FACTOR_OFFSET = 512 /* Where the uniform buffer of set 1 holds 1. Elsewhere it holds 0. */
};

#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS

static void push_loops(VkCommandBuffer commands, VkPipelineLayout layout, int32_t loops)
{
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, sizeof(loops), &loops);
}

static VkPipelineLayout full_layout(const struct rig *rig, VkDescriptorSetLayout second_set)
{
    return rig_full_layout(rig, VK_SHADER_STAGE_ALL_GRAPHICS, second_set ? 2 : 1, second_set);
}

static VkDescriptorSetLayout factor_layout(struct app *app, VkFlags flags, VkDescriptorType type)
{
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT};
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, flags,
                                            1, &binding};
    VkDescriptorSetLayout layout;
    OK(vkCreateDescriptorSetLayout(app->device, &info, NULL, &layout));
    OWN(app, DescriptorSetLayout, layout);
    return layout;
}

static VkBuffer factor_buffer(struct app *app)
{
    VkBuffer buffer;
    float *values = map_new_buffer(app, NULL, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, &buffer);
    values[FACTOR_OFFSET / sizeof(float)] = 1;
    return buffer;
}

static VkDescriptorSet factor_set(struct app *app, VkDescriptorSetLayout layout)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, 1,
                                       &(VkDescriptorPoolSize){type, 1}};
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = 1, &layout};
    OK(vkCreateDescriptorPool(app->device, &pool, NULL, &info.descriptorPool));
    OWN(app, DescriptorPool, info.descriptorPool);
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .descriptorCount = 1, type,
                                  .pBufferInfo = &(VkDescriptorBufferInfo){factor_buffer(app), 0, 4}};
    OK(vkAllocateDescriptorSets(app->device, &info, &write.dstSet));
    vkUpdateDescriptorSets(app->device, 1, &write, 0, NULL);
    return write.dstSet;
}

static void test_draws_with_a_full_layout_count_apart(void **state)
{
    enum {
        DRAWS = 40 /* More than a page of tickets, and than the first slots of a chunk. */
    };
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkPipelineLayout full = full_layout(&rig, NULL);
    VkCommandBuffer commands = commands_begin(rig.app);
    rig_bind_set(&rig, commands, GRAPHICS, full);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}, full}));
    for (int query = 0; query < DRAWS; query++) {
        push_loops(commands, full, query);
        rig_draw(&rig, commands, query);
        if (query % 7 == 0)
            rig_draw(&rig, commands, -1);
    }
    rig_finish_pass(&rig, commands, DRAWS - 1, 0);
    for (uint32_t query = 0; query < DRAWS; query++)
        expect_draw(&rig, query, query);
}

/* Set 1 is bound once, and has to outlast a draw whose spare set takes its place. */
static void test_a_displaced_set_comes_back_with_its_offset(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkDescriptorSetLayout second = factor_layout(rig.app, 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC);
    VkPipelineLayout one_set = full_layout(&rig, NULL), two_sets = full_layout(&rig, second);
    VkPipeline plain = rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}, one_set});
    VkPipeline scaled = rig_pipeline(&rig, (struct recipe){{WORK_VERT, SECOND_SET_FRAG}, two_sets});
    VkDescriptorSet sets[] = {rig.set, factor_set(rig.app, second)};
    for (int last_query = -1; last_query <= 2; last_query += 3) {
        VkCommandBuffer commands = commands_begin(rig.app);
        vkCmdBindDescriptorSets(commands, GRAPHICS, two_sets, 0, 2, sets, 1, &(uint32_t){FACTOR_OFFSET});
        push_loops(commands, two_sets, 4);
        rig_begin_pass(&rig, commands, plain);
        rig_draw(&rig, commands, last_query > 0);
        vkCmdBindPipeline(commands, GRAPHICS, scaled);
        rig_draw(&rig, commands, last_query);
        rig_finish_pass(&rig, commands, 4, 0);
        expect_draw(&rig, last_query > 0, 4);
    }
    assert_int_equal(count_of(pool_read(&rig.pool, 2), "status"), COUNTED);
    assert_int_equal(count_of(pool_read(&rig.pool, 2), "fs.alu_ops"),
                     count_of(pool_read(&rig.pool, 1), "fs.alu_ops") + RIG_PIXELS);
}

static void test_pushed_descriptors_are_never_displaced(void **state)
{
    struct rig rig = {0};
    rig_start_with(&rig, *state, (struct options){.extensions = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}});
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    VkPipelineLayout one_set = full_layout(&rig, NULL);
    VkPipelineLayout two_sets = full_layout(
        &rig, factor_layout(rig.app, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, type));
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .descriptorCount = 1, type,
                                  .pBufferInfo =
                                      &(VkDescriptorBufferInfo){factor_buffer(rig.app), FACTOR_OFFSET, 4}};
    VkCommandBuffer commands = commands_begin(rig.app);
    rig_bind_set(&rig, commands, GRAPHICS, two_sets);
    DEVICE_CALL(rig.app, vkCmdPushDescriptorSetKHR)(commands, GRAPHICS, two_sets, 1, 1, &write);
    push_loops(commands, two_sets, 3);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}, one_set}));
    rig_draw(&rig, commands, 0);
    vkCmdBindPipeline(commands, GRAPHICS,
                      rig_pipeline(&rig, (struct recipe){{WORK_VERT, SECOND_SET_FRAG}, two_sets}));
    rig_draw(&rig, commands, 1);
    rig_finish_pass(&rig, commands, 3, 0);
    assert_int_equal(count_of(pool_read(&rig.pool, 0), "status"), MISSED);
    assert_int_equal(count_of(pool_read(&rig.pool, 1), "status"), COUNTED);
    assert_int_equal(count_of(pool_read(&rig.pool, 1), "fs.counted_invocations"), RIG_PIXELS);
}

static void test_libraries_with_a_full_layout(void **state)
{
    struct rig rig = {0};
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, NULL, VK_TRUE};
    rig_start_with(&rig, *state,
                   (struct options){.extensions = {VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
                                                   VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME},
                                    .device_chain = &features});
    VkPipelineLayout full = full_layout(&rig, NULL);
    const enum shader shaders[] = {0, WORK_VERT, WORK_FRAG, 0};
    VkPipeline libraries[DM_COUNT_OF(shaders)];
    for (uint32_t i = 0; i < DM_COUNT_OF(shaders); i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT part = {
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, NULL, 1U << i};
        libraries[i] = rig_pipeline(
            &rig, (struct recipe){{shaders[i]}, full, .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, &part});
    }
    VkPipelineLibraryCreateInfoKHR link = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL,
                                           DM_COUNT_OF(libraries), libraries};
    VkCommandBuffer commands = commands_begin(rig.app);
    rig_bind_set(&rig, commands, GRAPHICS, full);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){.layout = full, .chain = &link}));
    push_loops(commands, full, 5);
    rig_draw(&rig, commands, 0);
    rig_finish_pass(&rig, commands, 5, 0);
    expect_draw(&rig, 0, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(test_draws_with_a_full_layout_count_apart),
        APP_TEST(test_a_displaced_set_comes_back_with_its_offset),
        APP_TEST(test_pushed_descriptors_are_never_displaced),
        APP_TEST(test_libraries_with_a_full_layout),
    };
    setenv("DRAWMETER_SHADERS", "1", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
