/* Rectangles on pixel boundaries, whose footprints follow from arithmetic. */
#include "layer/spirv/interface.h"
#include "tests/shaders/boxes.h"

static const struct box wide = {3, 5, 42, 17}, tall = {20, 2, 9, 61}, dot = {63, 63, 1, 1};

static void check_boxes(struct rig *rig)
{
    VkCommandBuffer commands = rig_begin(rig);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      rig_pipeline(rig, (struct recipe){{WORK_COMP}}));
    vkCmdPushConstants(commands, rig->compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){1});
    rig_dispatch(rig, commands, -1, 1);
    rig_begin_pass(rig, commands, tinting(rig));
    draw(rig, commands, wide, 1);
    draw(rig, commands, tall, 300);
    draw(rig, commands, (struct box){SIZE + 2, 0, 5, 5}, 1);
    draw(rig, commands, (struct box){20, 5, 1, 1}, 2);
    end_pass(rig, commands);
    run_frame(rig, commands);
    expect_picture(rig, wide, tall);
    read_capture(rig);
    assert_int_equal(found.footprints.count, 4);
    expect_footprint(1, 0, wide, 1);
    expect_footprint(1, 1, tall, 300);
    expect_nothing(1, 2, "");
    expect_footprint(1, 3, (struct box){20, 5, 1, 1}, 2);
    assert_string_equal(text(footprint_of(1, 0)->note), "");
    assert_true(found.twins > 0);
}

static void test_boxes_and_overdraw(void **state)
{
    struct rig rig = {0};
    start(&rig, *state, "1", (struct options){0});
    check_boxes(&rig);
    assert_true(dm_reader_find_column(captured.reader, "fs.alu_ops") < 0);
}

static void test_beside_shader_counters_and_with_a_full_layout(void **state)
{
    struct rig rig = {0};
    setenv("DRAWMETER_SHADERS", "1", 1);
    setenv("DRAWMETER_COUNTERS", "status,fs.counted_invocations", 1);
    for (int is_full = 0; is_full < 2; is_full++) {
        start(&rig, *state, "1", (struct options){0});
        if (is_full)
            rig.graphics_layout = rig_full_layout(&rig, VK_SHADER_STAGE_ALL_GRAPHICS, 1, NULL);
        check_boxes(&rig);
        assert_int_equal(column_sum("fs.counted_invocations"), 42 * 17 + 300 * 9 * 61 + 2);
        found.footprints.count = 0;
        rig = (struct rig){0};
    }
}

static void test_with_shader_counters_that_are_not_captured(void **state)
{
    struct rig rig = {0};
    setenv("DRAWMETER_SHADERS", "1", 1);
    setenv("DRAWMETER_COUNTERS", "status,cmd.draws", 1);
    start(&rig, *state, "1", (struct options){0});
    check_boxes(&rig);
}

static void test_a_flipped_viewport_and_discards(void **state)
{
    struct rig rig = {0};
    start(&rig, *state, "1", (struct options){0});
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands,
                   rig_pipeline(&rig, (struct recipe){{BOX_VERT, TINT_FRAG}, .is_flipped = true}));
    draw(&rig, commands, wide, 1);
    vkCmdBindPipeline(commands, GRAPHICS, rig_pipeline(&rig, (struct recipe){{BOX_VERT, HOLED_FRAG}}));
    draw(&rig, commands, wide, 2);
    end_pass(&rig, commands);
    run_frame(&rig, commands);
    struct box flipped = {wide.x, SIZE - wide.y - wide.height, wide.width, wide.height};
    expect_picture(&rig, flipped, (struct box){16, wide.y, wide.x + wide.width - 16, wide.height});
    read_capture(&rig);
    expect_footprint(1, 0, flipped, 1);
    /* A discarded fragment was shaded all the same. */
    expect_footprint(1, 1, wide, 2);
    assert_string_equal(text(footprint_of(1, 1)->note), "hidden fragments may be included");
}

/* Each triangle shades a pixel once for all its samples, and both have samples on the square's diagonal. */
static void test_multisampling(void **state)
{
    const struct box square = {7, 10, 21, 21};
    struct rig rig = {.scene.samples = VK_SAMPLE_COUNT_4_BIT};
    start(&rig, *state, "1", (struct options){0});
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, tinting(&rig));
    draw(&rig, commands, square, 3);
    end_pass(&rig, commands);
    run_frame(&rig, commands);
    read_capture(&rig);
    uint32_t *pixels = pixels_in(footprint_of(1, 0), square);
    for (uint32_t i = 0; i < square.width * square.height; i++)
        assert_int_equal(pixels[i], i % square.width + i / square.width == square.width - 1 ? 6 : 3);
    free(pixels);
}

static VkImageView create_depth(struct app *app, VkCommandBuffer commands)
{
    VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               VK_FORMAT_D32_SFLOAT,
                               {SIZE, SIZE, 1},
                               1,
                               1,
                               VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT};
    VkImageViewCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  image.format, .subresourceRange = {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, 1}};
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    VkImageView view;
    OK(vkCreateImage(app->device, &image, NULL, &info.image));
    vkGetImageMemoryRequirements(app->device, info.image, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    OK(vkAllocateMemory(app->device, &allocation, NULL, &memory));
    app_own(app, (PFN_vkVoidFunction)vkFreeMemory, (uint64_t)memory);
    OWN(app, Image, info.image);
    OK(vkBindImageMemory(app->device, info.image, memory, 0));
    OK(vkCreateImageView(app->device, &info, NULL, &view));
    OWN(app, ImageView, view);
    VkImageMemoryBarrier layout = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                   .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = info.image,
                                   info.subresourceRange};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, NULL, 0, NULL, 1, &layout);
    return view;
}

static void test_hidden_fragments_across_a_suspended_pass(void **state)
{
    struct rig rig = {.scene.is_dynamic = true};
    start(&rig, *state, "1", (struct options){0});
    VkCommandBuffer commands[] = {rig_begin(&rig), rig_begin(&rig)};
    VkPipelineRenderingCreateInfo formats = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                             .colorAttachmentCount = 1, &rig.scene.format,
                                             VK_FORMAT_D32_SFLOAT};
    VkPipeline pipeline =
        rig_pipeline(&rig, (struct recipe){{BOX_VERT, TINT_FRAG}, .chain = &formats, .tests_depth = true});
    VkRenderingAttachmentInfo color = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, rig.scene.view,
                                       VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR},
                              depth = color;
    depth.imageView = create_depth(rig.app, commands[0]);
    depth.clearValue.depthStencil.depth = 1;
    for (int i = 0; i < 2; i++) {
        VkRenderingInfo info = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                                NULL,
                                i ? VK_RENDERING_RESUMING_BIT : VK_RENDERING_SUSPENDING_BIT,
                                {.extent = {SIZE, SIZE}},
                                1,
                                0,
                                1,
                                &color,
                                &depth};
        vkCmdBeginRendering(commands[i], &info);
        vkCmdBindPipeline(commands[i], GRAPHICS, pipeline);
        draw_at(&rig, commands[i], i ? wide : tall, 2, i ? 0.75F : 0.25F, 0);
        if (!i)
            vkCmdEndRendering(commands[i]);
    }
    OK(vkEndCommandBuffer(commands[0]));
    end_pass(&rig, commands[1]);
    end_frame(rig.app, 2, commands);
    OK(vkQueueWaitIdle(rig.app->queue));
    expect_picture(&rig, wide, tall);
    read_capture(&rig);
    expect_footprint(1, 0, tall, 1);
    expect_holed(1, 1, wide, 1, tall);
}

static void test_secondaries(void **state)
{
    struct rig rig = {0};
    start(&rig, *state, "1", (struct options){0});
    VkPipeline pipeline = tinting(&rig);
    VkCommandBuffer secondaries[2];
    for (uint32_t i = 0; i < 2; i++) {
        secondaries[i] = scene_secondary(&rig.scene);
        vkCmdBindPipeline(secondaries[i], GRAPHICS, pipeline);
        draw(&rig, secondaries[i], i ? tall : wide, 1 + i);
        draw(&rig, secondaries[i], i ? wide : tall, 3 + i);
        OK(vkEndCommandBuffer(secondaries[i]));
    }
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, pipeline);
    draw(&rig, commands, dot, 5);
    scene_end(&rig.scene, commands);
    scene_begin(&rig.scene, commands, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){secondaries[1], secondaries[0]});
    end_pass(&rig, commands);
    run_frame(&rig, commands);
    expect_picture(&rig, wide, tall);
    read_capture(&rig);
    expect_footprint(1, 0, dot, 5);
    expect_footprint(1, 1, tall, 2);
    expect_footprint(1, 2, wide, 4);
    expect_footprint(1, 3, wide, 1);
    expect_footprint(1, 4, tall, 3);
}

/* Nothing waits between the frames, and frame 4 runs the buffer twice. */
static void test_a_buffer_that_is_recorded_once(void **state)
{
    struct rig rig = {0};
    start(&rig, *state, "2,4-6", (struct options){0});
    VkCommandBuffer commands = rig_begin(&rig);
    barrier(commands);
    rig_begin_pass(&rig, commands, tinting(&rig));
    draw(&rig, commands, wide, 2);
    draw(&rig, commands, tall, 1);
    end_pass(&rig, commands);
    for (uint32_t frame = 1; frame <= 7; frame++)
        end_frame(rig.app, frame == 4 ? 2 : 1, (VkCommandBuffer[]){commands, commands});
    OK(vkQueueWaitIdle(rig.app->queue));
    expect_picture(&rig, wide, tall);
    bool alternates = app_has_extension(rig.app, VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME);
    read_capture(&rig);
    assert_int_equal(found.footprints.count, 5 * 2);
    assert_int_equal(column_sum("cmd.draws"), 8 * 2);
    assert_int_equal(column_sum("samples.passed"), 8 * (2 * 42 * 17 + 9 * 61));
    for (uint32_t frame = 1, position; frame <= 7; frame++) {
        uint32_t runs = frame == 4 ? 2 : frame == 2 || frame == 5 || frame == 6;
        assert_int_equal(draw_record(frame, 0, &position)->status, runs || !alternates ? PERTURBED : 0);
        for (uint32_t run = 0; run < runs; run++) {
            expect_footprint(frame, 2 * run, wide, 2);
            expect_footprint(frame, 2 * run + 1, tall, 1);
        }
    }
}

static void test_the_programs_own_condition_holds(void **state)
{
    struct rig rig = {0};
    VkPhysicalDeviceConditionalRenderingFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, NULL, VK_TRUE};
    struct options options = {.extensions = {[1] = VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME},
                              .device_chain = &features};
    app_start_instance(*state, (struct options){0});
    skip_unless(app_has_extension(*state, options.extensions[1]), "this driver lacks conditional rendering");
    app_stop(*state);
    start(&rig, *state, "2", options);
    VkConditionalRenderingBeginInfoEXT zero = {VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT};
    map_new_buffer(rig.app, NULL, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT, &zero.buffer);
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, tinting(&rig));
    for (int i = 0; i < 2; i++) {
        zero.flags = i ? VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT : 0;
        DEVICE_CALL(rig.app, vkCmdBeginConditionalRenderingEXT)(commands, &zero);
        draw(&rig, commands, i ? tall : wide, 1);
        DEVICE_CALL(rig.app, vkCmdEndConditionalRenderingEXT)(commands);
    }
    draw(&rig, commands, dot, 1);
    end_pass(&rig, commands);
    for (int frame = 1; frame <= 2; frame++) {
        run_frame(&rig, commands);
        expect_picture(&rig, tall, dot);
    }
    read_capture(&rig);
    uint32_t position;
    assert_int_equal(draw_record(1, 1, &position)->status, PERTURBED);
    expect_nothing(2, 0, "");
    expect_footprint(2, 1, tall, 1);
    expect_footprint(2, 2, dot, 1);
}

static VkCommandBuffer record_once(const struct rig *rig, VkPipeline pipeline)
{
    VkCommandBuffer commands =
        commands_allocate(rig->app, rig->app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    OK(vkBeginCommandBuffer(commands,
                            &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                                        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT}));
    rig_begin_pass(rig, commands, pipeline);
    draw(rig, commands, wide, 1);
    end_pass(rig, commands);
    return commands;
}

static void test_frames_far_from_an_inspected_one_are_clean(void **state)
{
    struct rig rig = {0};
    start(&rig, *state, "20", (struct options){0});
    VkPipeline pipeline = tinting(&rig);
    VkCommandBuffer early = record_once(&rig, pipeline);
    for (uint32_t frame = 1; frame <= 21; frame++) {
        if (frame == 20)
            submit(rig.app, early, (struct submit){0});
        run_frame(&rig, record_once(&rig, pipeline));
    }
    read_capture(&rig);
    uint32_t position;
    assert_int_equal(draw_record(1, 0, &position)->status, 0);
    assert_int_equal(draw_record(20, 1, &position)->status, PERTURBED);
    assert_int_equal(draw_record(21, 0, &position)->status, 0);
    assert_int_equal(found.footprints.count, 2);
    expect_nothing(20, 0, "it was recorded before its frame was chosen");
    expect_footprint(20, 1, wide, 1);
}

static void test_what_is_left_out_has_its_reason(void **state)
{
    static const char full[] = "its layout fills the push constants and has no descriptor set to spare";
    struct rig rig = {0};
    setenv("DRAWMETER_SHADERS", "1", 1);
    setenv("DRAWMETER_COUNTERS", "status,fs.alu_ops", 1);
    start(&rig, *state, "1", (struct options){0});
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{BOX_VERT}}));
    draw(&rig, commands, dot, 1);
    vkCmdBindPipeline(commands, GRAPHICS, tinting(&rig));
    draw(&rig, commands, wide, 1);
    rig.graphics_layout = rig_full_layout(&rig, VK_SHADER_STAGE_ALL_GRAPHICS,
                                          rig.app->properties.limits.maxBoundDescriptorSets, NULL);
    vkCmdBindPipeline(commands, GRAPHICS, rig_pipeline(&rig, (struct recipe){{BOX_VERT, HOLED_FRAG}}));
    draw(&rig, commands, tall, 1);
    draw(&rig, commands, tall, 1);
    end_pass(&rig, commands);
    run_frame(&rig, commands);
    read_capture(&rig);
    expect_nothing(1, 0, "it has no fragment shader");
    expect_footprint(1, 1, wide, 1);
    expect_nothing(1, 2, full);

    uint32_t position;
    assert_int_equal(found.gaps.count, 1);
    assert_string_equal(text(found.gaps.items->reason), full);
    assert_string_equal(text(found.gaps.items->subject), text(draw_record(1, 2, &position)->shaders));
    assert_non_null(strstr(text(found.gaps.items->counters), "vs.alu_*"));
    assert_non_null(strstr(text(found.gaps.items->counters), "fs.alu_*"));
}

static void test_a_count_never_carries_into_its_neighbour(void **state)
{
    struct rig rig = {0};
    start(&rig, *state, "1", (struct options){0});
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, tinting(&rig));
    draw(&rig, commands, (struct box){8, 8, 1, 1}, 66000);
    end_pass(&rig, commands);
    run_frame(&rig, commands);
    read_capture(&rig);
    expect_footprint(1, 0, (struct box){8, 8, 1, 1}, 32768);
    assert_string_equal(text(footprint_of(1, 0)->note), "its highest counts are too low");
}

/* Dots that are 8 pixels apart take a tile each. */
static void test_a_full_canvas_scales_down(void **state)
{
    enum {
        SIDE = 2048,
        DOTS = 256 * 256,
        DRAWS = DM_CANVAS_FINE_TILES / DOTS + 1
    };
    const struct box last = {37, 101, 150, 75};
    struct rig rig = {.scene.size = SIDE};
    setenv("DRAWMETER_COUNTERS", "status,cmd.draws", 1);
    start(&rig, *state, "1", (struct options){0});
    VkPipeline pipeline = tinting(&rig);
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, pipeline);
    for (int i = 0; i < DRAWS; i++)
        draw_at(&rig, commands, (struct box){2, 4, 1, 1}, DOTS, 0, 8);
    scene_end(&rig.scene, commands);
    barrier(commands);
    rig_begin_pass(&rig, commands, pipeline);
    draw(&rig, commands, last, 5);
    end_pass(&rig, commands);
    run_frame(&rig, commands);
    read_capture(&rig);
    for (uint32_t i = 0; i < DRAWS; i++)
        free(pixels_in(footprint_of(1, i), (struct box){2, 4, SIDE - 7, SIDE - 7}));

    const struct dm_capture_blob *blob = footprint_of(1, DRAWS);
    uint32_t *pixels = pixels_in(blob, last);
    assert_int_equal(blob->scale, 16);
    assert_non_null(strstr(text(blob->note), "scaled down"));
    for (uint32_t i = 0; i < 10 * 5; i++)
        assert_int_equal(pixels[i], 5);
    free(pixels);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, capture_setup, teardown)

/* With an argument, it runs the one test that is too slow to repeat on every driver. */
int main(int argc, char **argv)
{
    const struct CMUnitTest slow[] = {TEST(test_a_full_canvas_scales_down)};
    if (argc > 1)
        return cmocka_run_group_tests(slow, NULL, NULL);
    const struct CMUnitTest tests[] = {
        TEST(test_boxes_and_overdraw),
        TEST(test_beside_shader_counters_and_with_a_full_layout),
        TEST(test_with_shader_counters_that_are_not_captured),
        TEST(test_a_flipped_viewport_and_discards),
        TEST(test_multisampling),
        TEST(test_hidden_fragments_across_a_suspended_pass),
        TEST(test_secondaries),
        TEST(test_a_buffer_that_is_recorded_once),
        TEST(test_the_programs_own_condition_holds),
        TEST(test_frames_far_from_an_inspected_one_are_clean),
        TEST(test_what_is_left_out_has_its_reason),
        TEST(test_a_count_never_carries_into_its_neighbour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
