/* Whichever allocation or driver call fails, the program goes on, and a picture is right or absent. */
#include "tests/inspect/inspected.h"
#include "tests/stress/sweep.h"

static bool run(void *argument)
{
    struct app *app = argument;
    faults.spares_probe = true;
    inspect_start_instance(app, "0-9", (struct options){.can_fail = true});
    app_counters(app, 0);
    faults.spares_probe = false;
    inspect_start_device(app);
    struct image color = image_create(app, (struct image){.samples = 4});
    struct image depth = image_create(app, (struct image){VK_FORMAT_D32_SFLOAT, .samples = 4});
    VkRenderPass pass = pass_create(app, 1, &color, VK_ATTACHMENT_STORE_OP_DONT_CARE);
    VkPipeline pipeline = pipeline_in(app, pass, 0, &color);
    VkBuffer buffer = buffer_create(app, sizeof(VkDrawIndirectCommand));
    VkRenderingAttachmentInfo cleared = attachment_of(&depth);
    VkCommandBuffer commands;
    do {
        commands = record(app, 0);
        vkCmdUpdateBuffer(commands, buffer, 0, sizeof(VkDrawIndirectCommand), &(VkDrawIndirectCommand){3, 1});
        wait_for_all(commands);
        for (uint32_t number = 1; number <= 2; number++) {
            pass_begin(app, commands, pass, 1, &color, VK_SUBPASS_CONTENTS_INLINE);
            aim(commands, pipeline, PATCH, number, 0);
            vkCmdDrawIndirect(commands, buffer, 0, 1, 0);
            vkCmdEndRenderPass(commands);
        }
        prepare(commands, &depth);
        begin_rendering(commands, CANVAS, NULL, &cleared, 0);
        vkCmdEndRendering(commands);
    } while (!commands_end(commands));
    end_frame(app, 1, &commands);
    OK(vkQueueWaitIdle(app->queue));
    app_stop(app);

    struct dm_error error;
    struct dm_reader *reader = dm_reader_open(capture_path("c.dmc"), &error);
    if (!reader)
        return true;
    dm_reader_close(reader);
    inspect_read_file();
    uint32_t whole = 0;
    DM_EACH (blob, &inspected.blobs) {
        if (blob->kind != DM_BLOB_PICTURE || !blob->size)
            continue;
        assert_patch_near(blob, blob->pass == 3 ? 0xffffff : blob->pass, blob->pass == 3 ? 0xffffff : GROUND,
                          0);
        whole++;
    }
    return whole < 3;
}

static void pictures_are_right_or_absent(void **state)
{
    sweep(__func__, run, *state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {INSPECT_TEST(pictures_are_right_or_absent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
