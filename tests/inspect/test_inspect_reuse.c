/* Command buffers that are recorded ahead, or once for every frame, and the frames that they leave clean. */
#include "tests/inspect/inspected.h"

enum {
    FRAMES = 8,
    ALL_FRAMES = (1 << FRAMES) - 1
};

struct stage {
    struct app *app;
    struct image image;
    VkPipeline pipeline;
};

static struct stage stage_start(void **state, const char *frames)
{
    struct stage stage = {*state};
    inspect_start(stage.app, frames);
    stage.image = image_create(stage.app, (struct image){.usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    stage.pipeline = pipeline_for(stage.app, &stage.image, NULL);
    return stage;
}

/* Without a draw, which could be flagged for the sake of its footprint. */
static void clear_patch(VkCommandBuffer commands, const VkRenderingAttachmentInfo *target, uint32_t color)
{
    wait_for_all(commands);
    begin_rendering(commands, CANVAS, target, NULL, 0);
    vkCmdClearAttachments(commands, 1, &(VkClearAttachment){VK_IMAGE_ASPECT_COLOR_BIT, 0, {color_of(color)}},
                          1, &(VkClearRect){PATCH, 0, 1});
    vkCmdEndRendering(commands);
}

/* Each frame clears the target to its own number first, so that a picture tells which frame it is of. */
static void resubmit(const struct stage *stage, uint32_t passes, bool draws)
{
    struct app *app = stage->app;
    VkRenderingAttachmentInfo loaded = attachment_of(&stage->image);
    loaded.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    VkCommandBuffer commands[] = {NULL, record(app, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)};
    for (uint32_t pass = 0; pass < passes; pass++) {
        if (draws)
            paint_pass(commands[1], stage->pipeline, loaded, ORANGE + pass);
        else
            clear_patch(commands[1], &loaded, ORANGE + pass);
    }
    change_layout(commands[1], &stage->image, COLOR_LAYOUT, VK_IMAGE_LAYOUT_GENERAL);
    OK(vkEndCommandBuffer(commands[1]));
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        VkClearColorValue color = color_of(frame);
        commands[0] = record_once(app);
        change_layout(commands[0], &stage->image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        vkCmdClearColorImage(commands[0], stage->image.handle, VK_IMAGE_LAYOUT_GENERAL, &color, 1,
                             &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
        change_layout(commands[0], &stage->image, VK_IMAGE_LAYOUT_GENERAL, COLOR_LAYOUT);
        OK(vkEndCommandBuffer(commands[0]));
        end_frame(app, 2, commands);
    }
    inspect_read(app);
    assert_int_equal(count_blobs(DM_BLOB_PICTURE), 2 * passes);
    for (uint32_t frame = 5; frame <= 6; frame++) {
        for (uint32_t pass = 0; pass < passes; pass++)
            assert_patch(frame, pass + 1, ORANGE + pass, frame);
        assert_int_equal(strstr(properties_of(frame, 1), "vertex_count=3|") != NULL, draws);
    }
    assert_string_equal(properties_of(4, 1), "");
}

static void resubmitted_draws_are_inspected(void **state)
{
    struct stage stage = stage_start(state, "5-6");
    resubmit(&stage, 2, true);
}

static void pictures_of_a_resubmitted_buffer_leave_other_frames_clean(void **state)
{
    struct stage stage = stage_start(state, "5-6");
    resubmit(&stage, 1, false);
    assert_int_equal(perturbed_frames(), 1 << 5 | 1 << 6);
}

static void resubmitted_buffer_that_overwrites_its_target_is_flagged(void **state)
{
    struct stage stage = stage_start(state, "5-6");
    resubmit(&stage, 2, false);
    assert_int_equal(perturbed_frames(), ALL_FRAMES);
}

static void paint_twice(const struct stage *stage, VkCommandBuffer commands, uint32_t frame)
{
    prepare(commands, &stage->image);
    paint_pass(commands, stage->pipeline, attachment_of(&stage->image), frame);
    paint_pass(commands, stage->pipeline, attachment_of(&stage->image), BLUE + frame);
}

static void record_each_frame(void **state, VkCommandBufferUsageFlags usage)
{
    struct stage stage = stage_start(state, "6");
    VkCommandBuffer commands =
        commands_allocate(stage.app, stage.app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        OK(vkBeginCommandBuffer(
            commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage}));
        paint_twice(&stage, commands, frame);
        finish_frame(stage.app, commands);
    }
    inspect_read(stage.app);
    assert_patch(6, 1, 6, GROUND);
    assert_patch(6, 2, BLUE + 6, GROUND);
}

static void a_triggered_frame_has_pictures_and_footprints(void **state)
{
    setenv("DRAWMETER_TRIGGER", capture_path("go"), 1);
    fclose(fopen(capture_path("go"), "w"));
    struct stage stage = stage_start(state, "trigger");
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        VkCommandBuffer commands = record_once(stage.app);
        paint_twice(&stage, commands, frame);
        finish_frame(stage.app, commands);
    }
    inspect_read(stage.app);
    /* Frame 0 sees the file, and the lead is 4. */
    assert_patch(4, 1, 4, GROUND);
    assert_patch(4, 2, BLUE + 4, GROUND);
    assert_int_equal(count_blobs(DM_BLOB_PICTURE), 2);
    assert_int_equal(count_blobs(DM_BLOB_FOOTPRINT), 2);
    DM_EACH (blob, &inspected.blobs) {
        if (blob->kind == DM_BLOB_FOOTPRINT)
            assert_true(blob->width == PATCH.extent.width && blob->height == PATCH.extent.height);
    }
}

static void single_use_buffers_leave_other_frames_clean(void **state)
{
    record_each_frame(state, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    assert_int_equal(perturbed_frames(), 1 << 6);
}

static void reusable_buffers_are_clean_once_they_are_seen_to_be_rerecorded(void **state)
{
    record_each_frame(state, 0);
    assert_int_equal(perturbed_frames(), 1 << 0 | 1 << 6);
}

static void buffers_recorded_a_frame_ahead(void **state)
{
    struct stage stage = stage_start(state, "6");
    VkCommandBuffer next = record_once(stage.app);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        VkCommandBuffer commands = next;
        next = record_once(stage.app);
        paint_twice(&stage, next, frame + 1);
        finish_frame(stage.app, commands);
    }
    inspect_read(stage.app);
    assert_patch(6, 1, 6, GROUND);
    assert_patch(6, 2, BLUE + 6, GROUND);
}

static void buffers_recorded_unexpectedly_early_say_what_they_lack(void **state)
{
    struct stage stage = stage_start(state, "6");
    VkCommandBuffer early[2];
    for (uint32_t frame = 0; frame < 6; frame++) {
        if (frame % 5 == 0) {
            paint_twice(&stage, early[frame / 5] = record_once(stage.app), 6);
            OK(vkEndCommandBuffer(early[frame / 5]));
        }
        VkCommandBuffer commands = record_once(stage.app);
        paint_twice(&stage, commands, frame);
        finish_frame(stage.app, commands);
    }
    end_frame(stage.app, 2, early);
    inspect_read(stage.app);
    assert_left_out(6, 1, "recorded before inspection began");
    assert_contains(properties_of(6, 0), "recorded before inspection began");
    assert_left_out(6, 3, "recorded for another frame");
    assert_contains(properties_of(6, 2), "vertex_count=3|");
    assert_patch(6, 4, BLUE + 6, GROUND);
}

static void nothing_is_stored_unasked(void **state)
{
    struct stage stage = stage_start(state, "");
    VkCommandBuffer commands = record_once(stage.app);
    paint_twice(&stage, commands, 0);
    finish_frame(stage.app, commands);
    inspect_read(stage.app);
    assert_int_equal(captured.rows.count, 2);
    assert_int_equal(inspected.blobs.count + inspected.properties.count + perturbed_frames(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INSPECT_TEST(resubmitted_draws_are_inspected),
        INSPECT_TEST(pictures_of_a_resubmitted_buffer_leave_other_frames_clean),
        INSPECT_TEST(resubmitted_buffer_that_overwrites_its_target_is_flagged),
        INSPECT_TEST(a_triggered_frame_has_pictures_and_footprints),
        INSPECT_TEST(single_use_buffers_leave_other_frames_clean),
        INSPECT_TEST(reusable_buffers_are_clean_once_they_are_seen_to_be_rerecorded),
        INSPECT_TEST(buffers_recorded_a_frame_ahead),
        INSPECT_TEST(buffers_recorded_unexpectedly_early_say_what_they_lack),
        INSPECT_TEST(nothing_is_stored_unasked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
