/* Work that capture cannot measure runs all the same, and the file says what is missing. */
#include "tests/vulkan/captured.h"

#define ONCE VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT

static void skip_frames(struct app *app, uint32_t count)
{
    while (count--)
        end_frame(app, 0, NULL);
}

static void a_buffer_recorded_long_before_its_frame_is_a_gap(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_FRAMES", "10-11", 1);
    capture_start(app, &scene, "draw", UNAWARE);
    VkCommandBuffer early[] = {record_quad(&scene, 1, ONCE), record_quad(&scene, 2, ONCE)};
    skip_frames(app, 9);
    end_frame(app, 2, early);
    end_frame(app, 1, (VkCommandBuffer[]){record_quad(&scene, 4, ONCE)});
    capture_read(app);
    assert_gap(10, "recorded before capture began", "");
    assert_int_equal(captured.gaps.items->count, 2);
    assert_int_equal(column_sum("samples.passed"), 4 * SCENE_SIZE);
}

static void labels_are_right_whichever_frames_are_chosen(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_FRAMES", "10,20", 1);
    capture_start(app, &scene, "draw", UNAWARE);
    for (uint32_t frame = 1; frame <= 20; frame++) {
        VkCommandBuffer commands = begin_with(app, ONCE);
        if (frame == 1)
            begin_label(app, commands, "game");
        if (frame == 2 || frame == 13)
            begin_label(app, commands, frame == 2 ? "menu" : "race");
        begin_label(app, commands, "work");
        scene_dispatch(&scene, commands, 1);
        end_label(app, commands);
        /* Last, since Mesa 22.3 crashes on a label that begins after the end of another buffer's. */
        if (frame == 12)
            end_label(app, commands);
        OK(vkEndCommandBuffer(commands));
        end_frame(app, 1, &commands);
    }
    capture_read(app);
    assert_int_equal(captured.rows.count, 2);
    assert_string_equal(text(RECORD(0).label), "game/menu/work");
    assert_string_equal(text(RECORD(1).label), "game/race/work");
    assert_int_equal(captured.gaps.count, 0);
}

static void a_batch_that_cannot_grow_runs_unmeasured(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    allow_message("VUID-VkSubmitInfo-pNext-pNext");
    /* Validation above us would drop the unknown structure. */
    capture_start(app, &scene, "draw",
                  (struct options){.no_extension = true, .no_validation = validation_is_above()});
    VkCommandBuffer commands = begin_with(app, 0);
    begin_label(app, commands, "still open");
    scene_dispatch(&scene, commands, 2);
    OK(vkEndCommandBuffer(commands));
    VkDeviceGroupSubmitInfo group = {VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO, .commandBufferCount = 1,
                                     .pCommandBufferDeviceMasks = &(uint32_t){1}};
    VkBaseInStructure unknown = {MOCK_UNKNOWN_STRUCTURE, (void *)&group};
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &unknown, .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
    for (int round = 0; round < 2; round++) {
        OK(vkQueueSubmit(app->queue, 1, &batch, VK_NULL_HANDLE));
        OK(vkQueueWaitIdle(app->queue));
    }
    assert_int_equal(scene.words[0], 2 * 2 * 64);
    end_frame(app, 0, NULL);
    end_frame(app, 1, (VkCommandBuffer[]){record_quad(&scene, 4, ONCE)});
    capture_read(app);
    assert_gap(1, "VkDeviceGroupSubmitInfo", "");
    assert_int_equal(captured.rows.count, 1);
    assert_string_equal(text(RECORD(0).label), "still open/still open");
}

static void a_gap_names_only_the_counters_that_lack_the_work(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_COUNTERS", "gpu.time,samples.passed,cmd.draws,color.bytes_written_estimate", 1);
    capture_start(app, &scene, "draw", (struct options){.no_extension = true, .statistics = true});
    VkQueryPool occlusion = own_pool_create(app, VK_QUERY_TYPE_OCCLUSION, 0);
    VkCommandBuffer commands = begin_with(app, 0);
    scene_begin(&scene, commands, 0);
    vkCmdBeginQuery(commands, occlusion, 0, 0);
    for (int i = 0; i < 3; i++)
        scene_draw(&scene, commands, 1);
    vkCmdEndQuery(commands, occlusion, 0);
    scene_draw(&scene, commands, 1);
    scene_end(&scene, commands);
    commands_run(app, commands);
    capture_read(app);
    assert_gap(1, "a query of the same type", "samples.passed,color.bytes_written_estimate");
    assert_int_equal(captured.gaps.items->count, 3);
}

static void a_draw_that_is_not_rasterized_passes_no_samples(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", UNAWARE);
    VkPipeline discarding = scene_pipeline(&scene, DISCARDED, 0);
    VkCommandBuffer commands = begin_with(app, 0);
    scene_begin(&scene, commands, 0);
    for (int i = 0; i < 3; i++) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, i == 1 ? discarding : scene.pipeline);
        scene_draw(&scene, commands, 2);
    }
    scene_end(&scene, commands);
    commands_run(app, commands);
    capture_read(app);
    for (uint32_t row = 0; row < 3; row++)
        assert_int_equal(cell(row, "samples.passed"), row == 1 ? 0 : 2 * SCENE_SIZE);
    assert_int_equal(column_sum("status") + captured.gaps.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_buffer_recorded_long_before_its_frame_is_a_gap),
        CAPTURE_TEST(labels_are_right_whichever_frames_are_chosen),
        CAPTURE_TEST(a_batch_that_cannot_grow_runs_unmeasured),
        CAPTURE_TEST(a_gap_names_only_the_counters_that_lack_the_work),
        CAPTURE_TEST(a_draw_that_is_not_rasterized_passes_no_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
