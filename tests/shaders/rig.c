#include "tests/shaders/rig.h"

#include "box.vert.h"
#include "discard.frag.h"
#include "feedback.vert.h"
#include "flat.frag.h"
#include "full.comp.h"
#include "holed.frag.h"
#include "huge.comp.h"
#include "lit.frag.h"
#include "lit.vert.h"
#include "push.rgen.h"
#include "second_set.frag.h"
#include "tint.frag.h"
#include "wide.comp.h"
#include "wide.frag.h"
#include "work.comp.h"
#include "work.frag.h"
#include "work.geom.h"
#include "work.mesh.h"
#include "work.task.h"
#include "work.tesc.h"
#include "work.tese.h"
#include "work.vert.h"

enum {
    TEXEL = 100,
    BUFFER_SIZE = 1 << 20
};

#define CODE(stage, array) \
    { \
        VK_SHADER_STAGE_##stage, array, sizeof(array) \
    }

const struct code rig_codes[] = {
    [WORK_VERT] = CODE(VERTEX_BIT, work_vert),
    [WORK_TESC] = CODE(TESSELLATION_CONTROL_BIT, work_tesc),
    [WORK_TESE] = CODE(TESSELLATION_EVALUATION_BIT, work_tese),
    [WORK_GEOM] = CODE(GEOMETRY_BIT, work_geom),
    [WORK_FRAG] = CODE(FRAGMENT_BIT, work_frag),
    [WORK_COMP] = CODE(COMPUTE_BIT, work_comp),
    [WORK_TASK] = CODE(TASK_BIT_EXT, work_task),
    [WORK_MESH] = CODE(MESH_BIT_EXT, work_mesh),
    [FEEDBACK_VERT] = CODE(VERTEX_BIT, feedback_vert),
    [DISCARD_FRAG] = CODE(FRAGMENT_BIT, discard_frag),
    [FULL_COMP] = CODE(COMPUTE_BIT, full_comp),
    [HUGE_COMP] = CODE(COMPUTE_BIT, huge_comp),
    [LIT_VERT] = CODE(VERTEX_BIT, lit_vert),
    [LIT_FRAG] = CODE(FRAGMENT_BIT, lit_frag),
    [FLAT_FRAG] = CODE(FRAGMENT_BIT, flat_frag),
    [WIDE_COMP] = CODE(COMPUTE_BIT, wide_comp),
    [WIDE_FRAG] = CODE(FRAGMENT_BIT, wide_frag),
    [PUSH_RGEN] = CODE(RAYGEN_BIT_KHR, push_rgen),
    [SECOND_SET_FRAG] = CODE(FRAGMENT_BIT, second_set_frag),
    [BOX_VERT] = CODE(VERTEX_BIT, box_vert),
    [TINT_FRAG] = CODE(FRAGMENT_BIT, tint_frag),
    [HOLED_FRAG] = CODE(FRAGMENT_BIT, holed_frag),
};

void *map_new_buffer(struct app *app, const void *chain, VkBufferUsageFlags usage, VkBuffer *buffer)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, chain, 0, BUFFER_SIZE,
                               usage | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    OK(vkCreateBuffer(app->device, &info, NULL, buffer));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties types;
    vkGetBufferMemoryRequirements(app->device, *buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(app->gpu, &types);
    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressed : NULL,
                                       needs.size};
    while (
        !(types.memoryTypes[allocation.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        allocation.memoryTypeIndex++;
    VkDeviceMemory memory;
    void *bytes;
    OK(vkAllocateMemory(app->device, &allocation, NULL, &memory));
    app_own(app, (PFN_vkVoidFunction)vkFreeMemory, (uint64_t)memory);
    OWN(app, Buffer, *buffer);
    OK(vkBindBufferMemory(app->device, *buffer, memory, 0));
    OK(vkMapMemory(app->device, memory, 0, BUFFER_SIZE, 0, &bytes));
    return memset(bytes, 0, BUFFER_SIZE);
}

static bool enables(const struct app *app, const char *extension)
{
    return app->options.extensions[0] && !strcmp(app->options.extensions[0], extension);
}

static void create_set(struct rig *rig)
{
    struct app *app = rig->app;
    const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                           texel = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    VkDescriptorSetLayoutBinding bindings[] = {{0, storage, 1, VK_SHADER_STAGE_ALL},
                                               {1, texel, 1, VK_SHADER_STAGE_ALL},
                                               {2, storage, 1, VK_SHADER_STAGE_ALL}};
    VkDescriptorSetLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 3,
                                              bindings};
    OK(vkCreateDescriptorSetLayout(app->device, &layout, NULL, &rig->set_layout));
    OWN(app, DescriptorSetLayout, rig->set_layout);
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 2,
                                       .pPoolSizes = (VkDescriptorPoolSize[]){{storage, 2}, {texel, 1}}};
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &rig->set_layout};
    OK(vkCreateDescriptorPool(app->device, &pool, NULL, &set.descriptorPool));
    OWN(app, DescriptorPool, set.descriptorPool);
    OK(vkAllocateDescriptorSets(app->device, &set, &rig->set));

    VkBufferViewCreateInfo texels = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .format = VK_FORMAT_R32_SFLOAT, .range = 8};
    float *inputs = map_new_buffer(app, NULL, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT, &texels.buffer);
    inputs[0] = 2.0F / 255;
    inputs[1] = (float)TEXEL / 255;
    VkBufferView view;
    OK(vkCreateBufferView(app->device, &texels, NULL, &view));
    OWN(app, BufferView, view);
    bool feeds_back = enables(app, VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME);
    rig->computed = map_new_buffer(
        app, NULL, feeds_back ? VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT : 0, &rig->results);

    VkDescriptorBufferInfo buffers[] = {{texels.buffer, 0, 4}, {0}, {rig->results, 0, BUFFER_SIZE}};
    for (uint32_t i = 0; i < DM_COUNT_OF(bindings); i++) {
        VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      NULL,
                                      rig->set,
                                      i,
                                      0,
                                      1,
                                      bindings[i].descriptorType,
                                      NULL,
                                      &buffers[i],
                                      &view};
        vkUpdateDescriptorSets(app->device, 1, &write, 0, NULL);
    }
}

VkPipelineLayout rig_layout(const struct rig *rig, VkShaderStageFlags stages, uint32_t size)
{
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &rig->set_layout, 1,
        &(VkPushConstantRange){stages, 0, size}};
    VkPipelineLayout layout;
    OK(vkCreatePipelineLayout(rig->app->device, &info, NULL, &layout));
    OWN(rig->app, PipelineLayout, layout);
    return layout;
}

VkPipelineLayout rig_full_layout(const struct rig *rig, VkShaderStageFlags stages, uint32_t set_count,
                                 VkDescriptorSetLayout last)
{
    struct app *app = rig->app;
    VkDescriptorSetLayout empty, sets[32] = {rig->set_layout};
    VkDescriptorSetLayoutCreateInfo nothing = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO};
    OK(vkCreateDescriptorSetLayout(app->device, &nothing, NULL, &empty));
    OWN(app, DescriptorSetLayout, empty);
    assert_true(set_count <= DM_COUNT_OF(sets));
    for (uint32_t i = 1; i < set_count; i++)
        sets[i] = last && i == set_count - 1 ? last : empty;
    VkPushConstantRange range = {stages, 0, DM_MIN(app->properties.limits.maxPushConstantsSize, 256)};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, set_count, sets, 1, &range};
    VkPipelineLayout layout;
    OK(vkCreatePipelineLayout(app->device, &info, NULL, &layout));
    OWN(app, PipelineLayout, layout);
    return layout;
}

void rig_init(struct rig *rig, struct app *app, const char *globs)
{
    bool has_addresses =
        DM_MIN(app->properties.apiVersion,
               app->options.api_version ? app->options.api_version : UINT32_MAX) >= VK_API_VERSION_1_2 ||
        app_has_extension(app, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    skip_unless(!globs || has_addresses, "this driver has no bufferDeviceAddress in this Vulkan version");
    app_start_device(app);
    rig_equip(rig, app, globs);
}

void rig_equip(struct rig *rig, struct app *app, const char *globs)
{
    rig->app = app;
    rig->scene.size = rig->scene.size ? rig->scene.size : RIG_SIZE;
    scene_init(&rig->scene, app);
    create_set(rig);
    rig->graphics_range = (VkPushConstantRange){VK_SHADER_STAGE_ALL_GRAPHICS, 0, 4};
    if (enables(app, VK_EXT_MESH_SHADER_EXTENSION_NAME))
        rig->graphics_range.stageFlags |= VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
    rig->graphics_layout = rig_layout(rig, rig->graphics_range.stageFlags, 4);
    rig->compute_layout = rig_layout(rig, VK_SHADER_STAGE_COMPUTE_BIT, 4);
    if (globs)
        rig->pool = pool_create(app, globs, RIG_QUERIES);
}

void rig_start(struct rig *rig, struct app *app, const char *globs)
{
    app_start_instance(app, (struct options){0});
    rig_init(rig, app, globs);
}

static VkPipeline create_graphics(const struct rig *rig, const struct recipe *recipe,
                                  const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    uint32_t size = rig->scene.size;
    float side = (float)size;
    VkViewport viewport = {0, recipe->is_flipped ? side : 0, side, recipe->is_flipped ? -side : side, 0, 1};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        recipe->chain,
        recipe->flags,
        count,
        count ? stages : NULL,
        &(VkPipelineVertexInputStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        &(VkPipelineInputAssemblyStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                  .topology = recipe->shaders[1] == WORK_TESC
                                                                  ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                                                  : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        &(VkPipelineTessellationStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                                                 .patchControlPoints = 3},
        &(VkPipelineViewportStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                             .viewportCount = 1, &viewport, 1,
                                             &(VkRect2D){{0, 0}, {size, size}}},
        &(VkPipelineRasterizationStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                  .lineWidth = 1},
        &(VkPipelineMultisampleStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                .rasterizationSamples = rig->scene.samples,
                                                .pSampleMask = recipe->sample_mask},
        &(VkPipelineDepthStencilStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                 .depthTestEnable = recipe->tests_depth, recipe->tests_depth,
                                                 VK_COMPARE_OP_LESS},
        &(VkPipelineColorBlendStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                               .attachmentCount = 1,
                                               &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}},
        &(VkPipelineDynamicStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                            .dynamicStateCount = recipe->has_dynamic_scissor,
                                            &(VkDynamicState){VK_DYNAMIC_STATE_SCISSOR}},
        recipe->layout ? recipe->layout : rig->graphics_layout,
        rig->scene.render_pass};
    VkPipeline pipeline;
    OK(vkCreateGraphicsPipelines(rig->app->device, recipe->cache, 1, &info, NULL, &pipeline));
    return pipeline;
}

VkPipeline rig_pipeline(const struct rig *rig, struct recipe recipe)
{
    VkDevice device = rig->app->device;
    VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){0, 0, 4}, 4, recipe.constant};
    VkShaderModuleCreateInfo modules[DM_COUNT_OF(recipe.shaders)];
    VkPipelineShaderStageCreateInfo stages[DM_COUNT_OF(recipe.shaders)] = {0};
    uint32_t count = 0;
    for (; recipe.shaders[count]; count++) {
        const struct code *code = &rig_codes[recipe.shaders[count]];
        modules[count] = (VkShaderModuleCreateInfo){VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                    .codeSize = code->size, code->words};
        stages[count] = (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                          recipe.is_inline ? &modules[count] : NULL,
                                                          0,
                                                          code->stage,
                                                          .pName = "main",
                                                          recipe.constant ? &constants : NULL};
        if (!recipe.is_inline)
            OK(vkCreateShaderModule(device, &modules[count], NULL, &stages[count].module));
    }
    VkPipeline pipeline;
    VkComputePipelineCreateInfo compute = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, recipe.chain,
                                           recipe.flags, stages[0],
                                           recipe.layout ? recipe.layout : rig->compute_layout};
    if (stages[0].stage == VK_SHADER_STAGE_COMPUTE_BIT)
        OK(vkCreateComputePipelines(device, recipe.cache, 1, &compute, NULL, &pipeline));
    else
        pipeline = create_graphics(rig, &recipe, stages, count);
    OWN(rig->app, Pipeline, pipeline);
    while (count--)
        vkDestroyShaderModule(device, stages[count].module, NULL);
    return pipeline;
}

void rig_bind_set(const struct rig *rig, VkCommandBuffer commands, VkPipelineBindPoint point,
                  VkPipelineLayout layout)
{
    vkCmdBindDescriptorSets(commands, point, layout, 0, 1, &rig->set, 0, NULL);
}

VkCommandBuffer rig_begin(const struct rig *rig)
{
    VkCommandBuffer commands = commands_begin(rig->app);
    rig_bind_set(rig, commands, VK_PIPELINE_BIND_POINT_GRAPHICS, rig->graphics_layout);
    rig_bind_set(rig, commands, VK_PIPELINE_BIND_POINT_COMPUTE, rig->compute_layout);
    return commands;
}

void rig_begin_pass(const struct rig *rig, VkCommandBuffer commands, VkPipeline pipeline)
{
    scene_begin(&rig->scene, commands, 0);
    if (pipeline)
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
}

void rig_push(const struct rig *rig, VkCommandBuffer commands, int32_t loops)
{
    vkCmdPushConstants(commands, rig->graphics_layout, rig->graphics_range.stageFlags, 0, sizeof(loops),
                       &loops);
}

static void mark(const struct rig *rig, VkCommandBuffer commands, int query, bool is_start)
{
    if (query >= 0 && is_start)
        vkCmdBeginQuery(commands, rig->pool.handle, (uint32_t)query, 0);
    else if (query >= 0)
        vkCmdEndQuery(commands, rig->pool.handle, (uint32_t)query);
}

void rig_draw(const struct rig *rig, VkCommandBuffer commands, int query)
{
    mark(rig, commands, query, true);
    vkCmdDraw(commands, 3, 1, 0, 0);
    mark(rig, commands, query, false);
}

static void finish_writes(VkCommandBuffer commands)
{
    VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL,
                         0, NULL);
}

void rig_dispatch(const struct rig *rig, VkCommandBuffer commands, int query, uint32_t groups)
{
    mark(rig, commands, query, true);
    vkCmdDispatch(commands, groups, 1, 1);
    mark(rig, commands, query, false);
    finish_writes(commands);
}

uint32_t value_of_work(uint32_t lane, uint32_t loops)
{
    return loops * lane + (lane == 1 ? TEXEL : 0);
}

void rig_finish_pass(const struct rig *rig, VkCommandBuffer commands, uint32_t loops, uint32_t blank_rows)
{
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {RIG_SIZE, RIG_SIZE, 1}};
    scene_end(&rig->scene, commands);
    finish_writes(commands);
    vkCmdCopyImageToBuffer(commands, rig->scene.image, VK_IMAGE_LAYOUT_GENERAL, rig->scene.buffer, 1,
                           &region);
    finish_writes(commands);
    commands_run(rig->app, commands);
    for (uint32_t i = 0; i < RIG_PIXELS; i++)
        assert_int_equal(rig->scene.words[i],
                         i / RIG_SIZE < blank_rows ? 0 : 0x01010101U * value_of_work(i % 3, loops));
}

static void expect_count(struct result result, const char *stage, const char *name, uint64_t expected)
{
    char id[64];
    snprintf(id, sizeof(id), "%s.%s", stage, name);
    if (count_of(result, id) != expected)
        fail_msg("%s is %llu, not %llu", id, (unsigned long long)count_of(result, id),
                 (unsigned long long)expected);
}

void expect_work(struct result result, const char *stage, struct expected expected)
{
    /* Lane 0 returns early. Lanes 1 and 2 loop `loops` and twice `loops` times, and lane 1 fetches. */
    uint64_t runs = expected.invocations, triples = runs / 3, n = 3 * expected.loops;
    expect_count(result, stage, "counted_invocations", runs);
    expect_count(result, stage, "alu_ops", triples * (1 + 5 + 4 + 4 * n) + runs * expected.own_alu);
    expect_count(result, stage, "branches", triples * (1 + 3 + 3 + n) + runs * expected.own_branches);
    expect_count(result, stage, "texture_ops", triples);
    expect_count(result, stage, "buffer_bytes_read", triples * 4 * n);
}

bool rig_pads_vertices(const struct rig *rig)
{
    return strstr(rig->app->properties.deviceName, "SwiftShader");
}

void expect_draw(const struct rig *rig, uint32_t query, uint32_t loops)
{
    struct result result = pool_read(&rig->pool, query);
    assert_int_equal(count_of(result, "status"), COUNTED);
    if (rig_pads_vertices(rig))
        expect_count(result, "vs", "counted_invocations", 4);
    else
        expect_work(result, "vs", (struct expected){3, loops});
    expect_work(result, "fs", (struct expected){RIG_PIXELS, loops, 2});
}

void rig_start_with(struct rig *rig, struct app *app, struct options options)
{
    app_start_instance(app, options);
    char reason[128];
    snprintf(reason, sizeof(reason), "this driver lacks %s", options.extensions[0]);
    skip_unless(app_has_extension(app, options.extensions[0]), reason);
    rig_init(rig, app, DRAWN);
}
