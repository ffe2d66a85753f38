/* Derived counters and findings on real drivers, each on a scene with the fault and one without. */
#include "tests/report/reported.h"

#include "grid.frag.h"
#include "grid.vert.h"

enum {
    SIZE = 128,
    PIXELS = SIZE * SIZE,
    FINE = SIZE / 2, /* Cells across, for two pixels a triangle. */
    MEDIUM = 16,     /* For 32. */
};

static const VkFormat DEPTH_FORMAT = VK_FORMAT_D16_UNORM;

/* As in grid.vert. */
struct grid {
    int32_t cells, is_indexed;
    float depth, shift;
};

static VkImageView create_depth(struct app *app)
{
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = DEPTH_FORMAT,
                              .extent = {SIZE, SIZE, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT};
    VkImageViewCreateInfo view_info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                       .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                       .format = DEPTH_FORMAT,
                                       .subresourceRange = {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, 1}};
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    VkImageView view;
    OK(vkCreateImage(app->device, &info, NULL, &view_info.image));
    vkGetImageMemoryRequirements(app->device, view_info.image, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    OK(vkAllocateMemory(app->device, &allocation, NULL, &memory));
    app_own(app, (PFN_vkVoidFunction)vkFreeMemory, (uint64_t)memory);
    OWN(app, Image, view_info.image);
    OK(vkBindImageMemory(app->device, view_info.image, memory, 0));
    OK(vkCreateImageView(app->device, &view_info, NULL, &view));
    OWN(app, ImageView, view);

    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = view_info.image,
                                    .subresourceRange = view_info.subresourceRange};
    VkCommandBuffer commands = commands_begin(app);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0,
                         0, NULL, 0, NULL, 1, &barrier);
    commands_run(app, commands);
    return view;
}

static VkPipelineShaderStageCreateInfo create_stage(struct app *app, VkShaderStageFlagBits stage,
                                                    const uint32_t *code, size_t size)
{
    VkPipelineShaderStageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, .pName = "main"};
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, size, code};
    OK(vkCreateShaderModule(app->device, &module, NULL, &info.module));
    OWN(app, ShaderModule, info.module);
    return info;
}

static VkPipeline create_pipeline(const struct scene *scene, bool has_depth)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(scene->app, VK_SHADER_STAGE_VERTEX_BIT, grid_vert, sizeof(grid_vert)),
        create_stage(scene->app, VK_SHADER_STAGE_FRAGMENT_BIT, grid_frag, sizeof(grid_frag))};
    VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                  .viewportCount = 1, &(VkViewport){0, 0, SIZE, SIZE, 0, 1},
                                                  1, &(VkRect2D){.extent = {SIZE, SIZE}}};
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                   .depthTestEnable = has_depth, has_depth,
                                                   VK_COMPARE_OP_LESS};
    VkPipelineColorBlendStateCreateInfo blend = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
        &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}};
    VkPipelineRenderingCreateInfo rendering = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .colorAttachmentCount = 1, &scene->format,
                                               has_depth ? DEPTH_FORMAT : VK_FORMAT_UNDEFINED};
    VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         &rendering,
                                         0,
                                         2,
                                         stages,
                                         &input,
                                         &assembly,
                                         NULL,
                                         &viewport,
                                         &raster,
                                         &samples,
                                         &depth,
                                         &blend,
                                         NULL,
                                         scene->layout};
    VkPipeline pipeline;
    OK(vkCreateGraphicsPipelines(scene->app->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    OWN(scene->app, Pipeline, pipeline);
    return pipeline;
}

/* All indexed grids of a frame are of one size. */
static void draw_grid(const struct scene *scene, VkCommandBuffer commands, const struct grid *grid)
{
    uint32_t cells = (uint32_t)grid->cells, count = 6 * cells * cells;
    vkCmdPushConstants(commands, scene->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(*grid), grid);
    if (!grid->is_indexed) {
        vkCmdDraw(commands, count, 1, 0, 0);
        return;
    }
    const uint32_t offsets[] = {0, 1, cells + 1, cells + 1, 1, cells + 2};
    for (uint32_t i = 0; i < count; i++)
        ((uint16_t *)scene->words)[i] =
            (uint16_t)(i / 6 / cells * (cells + 1) + i / 6 % cells + offsets[i % 6]);
    vkCmdBindIndexBuffer(commands, scene->buffer, 0, VK_INDEX_TYPE_UINT16);
    vkCmdDrawIndexed(commands, count, 1, 0, 0, 0);
}

/* Captures one frame of them, untimed, so that no finding depends on the machine's load. */
static void capture_grids(struct app *app, bool has_depth, const struct grid *grids, size_t count)
{
    struct scene scene = {.size = SIZE, .is_dynamic = true};
    setenv("DRAWMETER_COUNTERS", "status,ia.*,vs.*,clip.*,fs.*,samples.*,depth.*,color.*", 1);
    capture_start_app(app, "draw", (struct options){0});
    scene_init(&scene, app);
    VkRenderingAttachmentInfo color = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, scene.view,
                                       VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingAttachmentInfo depth = color;
    depth.imageView = has_depth ? create_depth(app) : VK_NULL_HANDLE;
    depth.clearValue.depthStencil.depth = 1;
    VkRenderingInfo rendering = {
        VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, 0, {.extent = {SIZE, SIZE}}, 1, 0, 1, &color,
        has_depth ? &depth : NULL};
    end_frame(app, 0, NULL);

    VkCommandBuffer commands = commands_begin(app);
    vkCmdBeginRendering(commands, &rendering);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, create_pipeline(&scene, has_depth));
    for (size_t i = 0; i < count; i++)
        draw_grid(&scene, commands, &grids[i]);
    vkCmdEndRendering(commands);
    OK(vkEndCommandBuffer(commands));
    end_frame(app, 1, &commands);
    capture_read(app);
    assert_int_equal(captured.rows.count, count);
    assert_int_equal(column_sum("status"), 0);
}

#define CAPTURE_GRIDS(has_depth, ...) \
    capture_grids(*state, has_depth, (struct grid[]){__VA_ARGS__}, \
                  DM_COUNT_OF(((struct grid[]){__VA_ARGS__})))

/* SwiftShader has none, so it lists none of the counters that are derived from them. */
static bool has_statistics(void)
{
    return dm_reader_find_column(captured.reader, "fs.invocations") >= 0;
}

/* The first letters of overdraw, tiny triangles, reuse and nothing on screen, for those that are expected. */
static void assert_findings(const char *expected)
{
    static const char *const titles[] = {"Finding: overdraw", "Finding: tiny triangles",
                                         "Finding: poor vertex reuse", "Finding: draws that put nothing"};
    const char *report = report_of_capture("--frames=1");
    for (size_t i = 0; i < DM_COUNT_OF(titles); i++) {
        bool is_expected = strchr(expected, "otrn"[i]) && (has_statistics() || "otrn"[i] == 'n');
        if (is_expected != (strstr(report, titles[i]) != NULL))
            fail_msg("\"%s\" should%s be in:\n%s", titles[i], is_expected ? "" : " not", report);
    }
}

static void assert_covers_once(uint32_t row, double pixels_per_triangle)
{
    assert_int_equal(cell(row, "samples.passed"), PIXELS);
    assert_int_equal(cell(row, "color.bytes_written_estimate"), 4 * PIXELS);
    if (!has_statistics())
        return;
    assert_near(real_cell(row, "fs.overdraw"), 1, 0);
    /* Of 8,192 triangles, lavapipe 26 says that 8,184 left clipping. */
    assert_near(real_cell(row, "fs.per_primitive"), pixels_per_triangle, 0.002);
    assert_int_equal(cell(row, "depth.rejected_estimate"), 0);
    assert_in_range(cell(row, "clip.culled_estimate"), 0, cell(row, "ia.primitives") / 1000);
}

static void tiny_triangles_are_not_overdraw(void **state)
{
    for (int has_depth = 0; has_depth < 2; has_depth++) {
        CAPTURE_GRIDS(has_depth, {FINE, true, 0.5F});
        assert_covers_once(0, 2);
        assert_findings("t");
    }
}

static void an_indexed_mesh_of_fair_triangles_has_no_finding(void **state)
{
    CAPTURE_GRIDS(true, {MEDIUM, true, 0.5F});
    assert_covers_once(0, 32);
    assert_true(!has_statistics() || real_cell(0, "vs.reuse") > 2);
    assert_findings("");
}

static void the_same_mesh_without_indices_has_poor_reuse(void **state)
{
    CAPTURE_GRIDS(true, {MEDIUM, false, 0.5F});
    assert_covers_once(0, 32);
    assert_true(!has_statistics() || real_cell(0, "vs.reuse") == 1);
    assert_findings("r");
}

static void layers_from_back_to_front_are_overdraw(void **state)
{
    CAPTURE_GRIDS(true, {1, false, 0.8F}, {1, false, 0.6F}, {1, false, 0.4F}, {1, false, 0.2F});
    for (uint32_t row = 0; row < 4; row++)
        assert_covers_once(row, PIXELS / 2.0);
    assert_findings("o");
}

static void layers_from_front_to_back_are_hidden_instead(void **state)
{
    CAPTURE_GRIDS(true, {1, false, 0.2F}, {1, false, 0.4F}, {1, false, 0.6F}, {1, false, 0.8F});
    assert_covers_once(0, PIXELS / 2.0);
    /* A driver that counts a hidden fragment as a run has rejected that run. */
    for (uint32_t row = 1; row < 4 && has_statistics(); row++) {
        assert_near(real_cell(row, "fs.overdraw"), 0, 0);
        assert_int_equal(cell(row, "depth.rejected_estimate"), cell(row, "fs.invocations"));
    }
    assert_findings("n");
}

static void a_mesh_off_screen_is_culled(void **state)
{
    CAPTURE_GRIDS(false, {1, false, 0.5F}, {MEDIUM, true, 0.5F, 3});
    assert_true(!has_statistics() || cell(1, "clip.culled_estimate") == 2 * MEDIUM * MEDIUM);
    assert_findings("n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(tiny_triangles_are_not_overdraw),
        CAPTURE_TEST(an_indexed_mesh_of_fair_triangles_has_no_finding),
        CAPTURE_TEST(the_same_mesh_without_indices_has_poor_reuse),
        CAPTURE_TEST(layers_from_back_to_front_are_overdraw),
        CAPTURE_TEST(layers_from_front_to_back_are_hidden_instead),
        CAPTURE_TEST(a_mesh_off_screen_is_culled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
