/* Targets that no driver at hand can make, on the mock. */
#include "tests/inspect/inspected.h"

static void protected_targets_and_unknown_formats_are_left_out(void **state)
{
    struct app *app = *state;
    inspect_start_instance(app, "0", (struct options){.no_validation = true});
    inspect_start_device(app);
    const struct image images[] = {image_create(app, (struct image){.flags = VK_IMAGE_CREATE_PROTECTED_BIT}),
                                   image_create(app, (struct image){.format = (VkFormat)1999999000})};
    VkCommandBuffer commands = record_once(app);
    for (size_t i = 0; i < DM_COUNT_OF(images); i++) {
        VkRenderPass pass = pass_create(app, 1, &images[i], VK_ATTACHMENT_STORE_OP_STORE);
        pass_begin(app, commands, pass, 1, &images[i], VK_SUBPASS_CONTENTS_INLINE);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_in(app, pass, 0, &images[i]));
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRenderPass(commands);
    }
    finish_frame(app, commands);
    inspect_read(app);
    assert_left_out(0, 1, "protected");
    assert_left_out(0, 2, "format");
    assert_int_equal(column_sum("ia.vertices"), 2 * 3);
    assert_contains(properties_of(0, 1), "vertex_count=3|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {INSPECT_TEST(protected_targets_and_unknown_formats_are_left_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
