/* The picture of each pass's target, in every way that a program may render. */
#include "tests/inspect/inspected.h"

#define SUSPENDING VK_RENDERING_SUSPENDING_BIT
#define RESUMING VK_RENDERING_RESUMING_BIT

static uint32_t encode_srgb(uint32_t color)
{
    uint32_t encoded = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double linear = (color >> shift & 255) / 255.0;
        encoded |= (uint32_t)lround(linear ? 255 * (1.055 * pow(linear, 1 / 2.4) - 0.055) : 0) << shift;
    }
    return encoded;
}

static void colour_formats(void **state)
{
#define FORMAT(name, channels, tolerance) \
    { \
        VK_FORMAT_##name, #name, channels, tolerance \
    }
    static const struct {
        VkFormat format;
        const char *name;
        uint32_t channels;
        int tolerance; /* One step of its coarsest channel. */
    } formats[] = {
        FORMAT(R8G8B8A8_UNORM, 0xffffff, 0),
        FORMAT(B8G8R8A8_UNORM, 0xffffff, 0),
        FORMAT(R8G8B8A8_SRGB, 0xffffff, 1),
        FORMAT(B8G8R8A8_SRGB, 0xffffff, 1),
        FORMAT(A8B8G8R8_UNORM_PACK32, 0xffffff, 0),
        FORMAT(R8_UNORM, 0xff0000, 0),
        FORMAT(R8G8_UNORM, 0xffff00, 0),
        FORMAT(R5G6B5_UNORM_PACK16, 0xffffff, 8),
        FORMAT(A2B10G10R10_UNORM_PACK32, 0xffffff, 0),
        FORMAT(A2R10G10B10_UNORM_PACK32, 0xffffff, 0),
        FORMAT(B10G11R11_UFLOAT_PACK32, 0xffffff, 2),
        FORMAT(R16G16B16A16_UNORM, 0xffffff, 0),
        FORMAT(R16G16_SFLOAT, 0xffff00, 0),
        FORMAT(R16G16B16A16_SFLOAT, 0xffffff, 0),
        FORMAT(R32_SFLOAT, 0xff0000, 0),
        FORMAT(R32G32B32A32_SFLOAT, 0xffffff, 0),
    };
    struct app *app = *state;
    inspect_start(app, "0");
    VkCommandBuffer commands = record_once(app);
    for (size_t i = 0; i < DM_COUNT_OF(formats); i++) {
        struct image image = image_create(app, (struct image){formats[i].format});
        prepare(commands, &image);
        paint_pass(commands, pipeline_for(app, &image, NULL), attachment_of(&image), ORANGE);
    }
    finish_frame(app, commands);
    inspect_read(app);

    for (uint32_t i = 0; i < DM_COUNT_OF(formats); i++) {
        const struct dm_capture_blob *picture = picture_of(0, i + 1);
        bool is_srgb = strstr(formats[i].name, "SRGB");
        assert_patch_near(picture, (is_srgb ? encode_srgb(ORANGE) : ORANGE) & formats[i].channels,
                          (is_srgb ? encode_srgb(GROUND) : GROUND) & formats[i].channels,
                          formats[i].tolerance);
        assert_string_equal(text(picture->name), formats[i].name);
        assert_string_equal(text(picture->note), "");
        assert_int_equal(picture->position, i);
    }
}

static void values_beyond_the_range_are_clamped(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    VkCommandBuffer commands = record_once(app);
    const VkFormat formats[] = {VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R32G32B32A32_UINT};
    const VkClearColorValue values[] = {{.float32 = {40, -2, 0.2F}}, {.uint32 = {70000, 0, 0x33}}};
    for (size_t i = 0; i < DM_COUNT_OF(formats); i++) {
        struct image image = image_create(app, (struct image){formats[i]});
        VkRenderingAttachmentInfo target = attachment_of(&image);
        target.clearValue.color = values[i];
        prepare(commands, &image);
        begin_rendering(commands, CANVAS, &target, NULL, 0);
        vkCmdEndRendering(commands);
    }
    finish_frame(app, commands);
    inspect_read(app);
    assert_patch(0, 1, 0xff0033, 0xff0033);
    assert_patch(0, 2, 0xff0033, 0xff0033);
    assert_string_equal(text(picture_of(0, 1)->note), "values outside 0 to 1 are clamped");
    assert_string_equal(text(picture_of(0, 2)->note), "values outside 0 to 255 are clamped");
}

static void draw_depth(struct app *app, VkCommandBuffer commands, struct image wanted, float depth)
{
    struct image image = image_create(app, wanted);
    VkRenderingAttachmentInfo target = attachment_of(&image);
    target.storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE;
    prepare(commands, &image);
    begin_rendering(commands, CANVAS, NULL, &target, 0);
    aim(commands, pipeline_for(app, NULL, &image), PATCH, 0, depth);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
}

static void depth_alone(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    VkCommandBuffer commands = record_once(app);
    uint32_t count = 0;
    for (VkFormat format = VK_FORMAT_D16_UNORM; format <= VK_FORMAT_D32_SFLOAT_S8_UINT; format++) {
        if (format != VK_FORMAT_S8_UINT && can_draw_to(app, format)) {
            draw_depth(app, commands, (struct image){format}, 0.4F);
            count++;
        }
    }
    draw_depth(app, commands, (struct image){VK_FORMAT_D32_SFLOAT}, 0.96875F);
    finish_frame(app, commands);
    inspect_read(app);

    assert_true(count >= 3);
    for (uint32_t pass = 1; pass <= count; pass++) {
        assert_patch(0, pass, 0x666666, 0xffffff);
        assert_string_equal(text(picture_of(0, pass)->note), "depth, from 0 (black) to 1 (white)");
    }
    assert_patch(0, count + 1, 0, 0xffffff);
    assert_string_equal(text(picture_of(0, count + 1)->note), "depth, from 0.96875 (black) to 1 (white)");
}

static void multisampled_depth_alone(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    VkCommandBuffer commands = record_once(app);
    draw_depth(app, commands, (struct image){VK_FORMAT_D32_SFLOAT, .samples = 4}, 0.4F);
    /* The second pass tests against what the first left, so the copy between them must not harm that. */
    struct image image = image_create(app, (struct image){VK_FORMAT_D32_SFLOAT_S8_UINT, .samples = 4});
    VkRenderingAttachmentInfo target = attachment_of(&image);
    prepare(commands, &image);
    for (int pass = 0; pass < 2; pass++) {
        wait_for_all(commands);
        begin_rendering(commands, CANVAS, NULL, &target, 0);
        aim(commands, pipeline_for(app, NULL, &image), pass ? (VkRect2D){{0, 0}, CANVAS} : PATCH, 0,
            pass ? 0.8F : 0.2F);
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRendering(commands);
        target.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    }
    finish_frame(app, commands);
    inspect_read(app);
    assert_patch(0, 1, 0x666666, 0xffffff);
    assert_patch(0, 2, 0x333333, 0xffffff);
    assert_patch(0, 3, 0x333333, 0xcccccc);
}

static void multisampled(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    struct image alone = image_create(app, (struct image){.samples = 4});
    struct image pair[] = {
        image_create(app, (struct image){.samples = 4, .usage = VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT}),
        image_create(app, (struct image){0})};
    VkPipeline pipeline = pipeline_for(app, &alone, NULL);
    VkCommandBuffer commands = record_once(app);
    prepare(commands, &alone);
    paint_pass(commands, pipeline, attachment_of(&alone), ORANGE);

    VkRenderingAttachmentInfo resolving = attachment_of(&pair[0]);
    resolving.storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE;
    resolving.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
    resolving.resolveImageView = pair[1].view;
    resolving.resolveImageLayout = COLOR_LAYOUT;
    prepare(commands, &pair[0]);
    prepare(commands, &pair[1]);
    paint_pass(commands, pipeline, resolving, BLUE);

    VkRenderPass pass = pass_create(app, 2, pair, VK_ATTACHMENT_STORE_OP_STORE);
    pass_begin(app, commands, pass, 2, pair, VK_SUBPASS_CONTENTS_INLINE);
    paint(commands, pipeline_in(app, pass, 0, &pair[0]), ORANGE);
    vkCmdEndRenderPass(commands);

    /* Two samples of four, on black. */
    struct recipe recipe;
    recipe_init(&recipe, app, &alone, NULL);
    recipe.multisampling.pSampleMask = &(VkSampleMask){5};
    VkRenderingAttachmentInfo black = attachment_of(&alone);
    black.clearValue.color = color_of(0);
    paint_pass(commands, recipe_make(&recipe, app), black, 0xcc0066);
    finish_frame(app, commands);
    inspect_read(app);
    assert_patch(0, 1, ORANGE, GROUND);
    assert_patch(0, 2, BLUE, GROUND);
    assert_patch(0, 3, ORANGE, GROUND);
    assert_patch_near(picture_of(0, 4), 0x660033, 0, 1);
    assert_contains(properties_of(0, 0), "samples=4|");
}

static void targets_that_are_overwritten(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    struct image image = image_create(app, (struct image){.usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    struct image alias = image_create(app, (struct image){.usage = image.usage, .memory = image.memory});
    VkPipeline pipeline = pipeline_for(app, &image, NULL);
    VkRenderingAttachmentInfo target = attachment_of(&image), loaded = target, general = target;
    loaded.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    general.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    VkClearColorValue white = color_of(0xffffff);
    VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    VkCommandBuffer commands = record_once(app);
    prepare(commands, &image);
    paint_pass(commands, pipeline, target, 1);
    paint_pass(commands, pipeline, loaded, 2);
    prepare(commands, &image);
    paint_pass(commands, pipeline, target, 3);
    change_layout(commands, &image, COLOR_LAYOUT, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdClearColorImage(commands, image.handle, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, &white, 1, &whole);
    change_layout(commands, &image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_GENERAL);
    paint_pass(commands, pipeline, general, 4);
    wait_for_all(commands);
    vkCmdClearColorImage(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, &white, 1, &whole);
    prepare(commands, &image);
    paint_pass(commands, pipeline, target, 5);
    wait_for_all(commands);
    prepare(commands, &alias);
    paint_pass(commands, pipeline, attachment_of(&alias), 6);
    finish_frame(app, commands);
    inspect_read(app);
    for (uint32_t pass = 1; pass <= 6; pass++)
        assert_patch(0, pass, pass, GROUND);
}

/* Validation checks that each copy names the layout that the program left. */
static void later_changes_of_layout(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    VkEvent event;
    OK(vkCreateEvent(app->device, &(VkEventCreateInfo){VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}, NULL, &event));
    OWN(app, Event, event);
    VkCommandBuffer commands = record_once(app);
    for (uint32_t way = 1; way <= 3; way++) {
        struct image image = image_create(app, (struct image){.usage = VK_IMAGE_USAGE_SAMPLED_BIT});
        VkImageMemoryBarrier2 barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                         NULL,
                                         VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                         VK_ACCESS_2_MEMORY_WRITE_BIT,
                                         VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT,
                                         VK_ACCESS_2_SHADER_READ_BIT,
                                         COLOR_LAYOUT,
                                         VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
                                         .image = image.handle,
                                         {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        VkDependencyInfo dependency = {VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .imageMemoryBarrierCount = 1,
                                       .pImageMemoryBarriers = &barrier};
        prepare(commands, &image);
        paint_pass(commands, pipeline_for(app, &image, NULL), attachment_of(&image), way);
        if (way == 1) {
            change_layout(commands, &image, barrier.oldLayout, barrier.newLayout);
        } else if (way == 2) {
            vkCmdPipelineBarrier2(commands, &dependency);
        } else {
            vkCmdSetEvent2(commands, event, &dependency);
            vkCmdWaitEvents2(commands, 1, &event, &dependency);
        }
    }
    finish_frame(app, commands);
    inspect_read(app);
    for (uint32_t pass = 1; pass <= 3; pass++)
        assert_patch(0, pass, pass, GROUND);
}

static void mips_and_layers(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    struct image image = image_create(
        app, (struct image){.size = {2 * CANVAS.width, 2 * CANVAS.height}, .mips = 2, .layers = 3});
    VkPipeline pipeline = pipeline_for(app, &image, NULL);
    VkCommandBuffer commands = record_once(app);
    prepare(commands, &image);
    for (uint32_t layer = 0; layer < 3; layer++) {
        image.view = image_view(app, &image, (VkImageSubresourceRange){image.aspects, 1, 1, layer, 1});
        paint_pass(commands, pipeline, attachment_of(&image), ORANGE + layer);
    }
    finish_frame(app, commands);
    inspect_read(app);
    for (uint32_t layer = 0; layer < 3; layer++)
        assert_patch(0, layer + 1, ORANGE + layer, GROUND);
}

static void subpasses_and_secondaries(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    struct image images[] = {
        image_create(app, (struct image){VK_FORMAT_R16G16B16A16_SFLOAT}),
        image_create(app, (struct image){VK_FORMAT_B8G8R8A8_UNORM, .usage = VK_IMAGE_USAGE_SAMPLED_BIT})};
    VkRenderPass pass = pass_create(app, 2, images, VK_ATTACHMENT_STORE_OP_DONT_CARE);
    name_object(app, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass, "lighting");
    VkCommandBuffer inner = record_secondary(app, (VkCommandBufferInheritanceInfo){.renderPass = pass, 1});
    paint(inner, pipeline_in(app, pass, 1, &images[1]), BLUE);
    OK(vkEndCommandBuffer(inner));
    VkCommandBuffer whole[2];
    for (uint32_t i = 0; i < 2; i++) {
        whole[i] = record_secondary(app, (VkCommandBufferInheritanceInfo){0});
        prepare(whole[i], &images[1]);
        paint_pass(whole[i], pipeline_for(app, &images[1], NULL), attachment_of(&images[1]), ORANGE + i);
        OK(vkEndCommandBuffer(whole[i]));
    }
    VkCommandBuffer commands = record_once(app);
    pass_begin(app, commands, pass, 2, images, VK_SUBPASS_CONTENTS_INLINE);
    paint(commands, pipeline_in(app, pass, 0, &images[0]), ORANGE);
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vkCmdExecuteCommands(commands, 1, &inner);
    vkCmdEndRenderPass(commands);
    vkCmdExecuteCommands(commands, 2, whole);
    finish_frame(app, commands);
    inspect_read(app);
    assert_patch(0, 1, BLUE, GROUND);
    assert_patch(0, 2, ORANGE, GROUND);
    assert_patch(0, 3, ORANGE + 1, GROUND);
    assert_contains(properties_of(0, 0), "color_formats=R16G16B16A16_SFLOAT|");
    assert_contains(properties_of(0, 1), "color_formats=B8G8R8A8_UNORM|");
    assert_string_equal(text(captured.rows.items[0].record.pass_name), "lighting");
}

static void paint_part(VkCommandBuffer commands, VkPipeline pipeline, const struct image *image,
                       VkRenderingFlags flags, uint32_t color)
{
    VkRenderingAttachmentInfo target = attachment_of(image);
    target.storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE;
    if (!(flags & RESUMING))
        prepare(commands, image);
    begin_rendering(commands, CANVAS, &target, NULL, flags);
    paint(commands, pipeline, color);
    vkCmdEndRendering(commands);
}

static void suspended_passes(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    struct image image = image_create(app, (struct image){0});
    VkPipeline pipeline = pipeline_for(app, &image, NULL);
    VkCommandBuffer commands[] = {record_once(app), record_once(app), record_once(app)};
    paint_part(commands[0], pipeline, &image, SUSPENDING, BLUE);
    paint_part(commands[0], pipeline, &image, RESUMING, 1);
    paint_part(commands[0], pipeline, &image, SUSPENDING, BLUE);
    paint_part(commands[1], pipeline, &image, RESUMING | SUSPENDING, BLUE);
    paint_part(commands[1], pipeline, &image, RESUMING, 2);
    paint_part(commands[1], pipeline, &image, 0, 3);
    paint_part(commands[1], pipeline, &image, SUSPENDING, BLUE);
    paint_part(commands[2], pipeline, &image, RESUMING, 4);
    for (size_t i = 0; i < DM_COUNT_OF(commands); i++)
        OK(vkEndCommandBuffer(commands[i]));
    end_frame(app, DM_COUNT_OF(commands), commands);
    inspect_read(app);
    assert_int_equal(count_blobs(DM_BLOB_PICTURE), 4);
    for (uint32_t pass = 1; pass <= 4; pass++)
        assert_patch(0, pass, pass, GROUND);
}

static void imageless_framebuffer(void **state)
{
    struct app *app = *state;
    VkPhysicalDeviceImagelessFramebufferFeatures feature = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES, NULL, VK_TRUE};
    inspect_start_instance(app, "0",
                           (struct options){VK_API_VERSION_1_1,
                                            .extensions = {VK_KHR_IMAGELESS_FRAMEBUFFER_EXTENSION_NAME,
                                                           VK_KHR_IMAGE_FORMAT_LIST_EXTENSION_NAME},
                                            .device_chain = &feature});
    inspect_start_device(app);
    struct image image = image_create(app, (struct image){0});
    VkRenderPass pass = pass_create(app, 1, &image, VK_ATTACHMENT_STORE_OP_STORE);
    VkFramebufferAttachmentImageInfo described = {VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
                                                  NULL,
                                                  0,
                                                  image.usage,
                                                  CANVAS.width,
                                                  CANVAS.height,
                                                  1,
                                                  1,
                                                  &image.format};
    VkFramebufferAttachmentsCreateInfo attachments = {VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO,
                                                      NULL, 1, &described};
    VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           &attachments,
                                           VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT,
                                           pass,
                                           1,
                                           NULL,
                                           CANVAS.width,
                                           CANVAS.height,
                                           1};
    VkRenderPassAttachmentBeginInfo views = {VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO, NULL, 1,
                                             &image.view};
    VkRenderPassBeginInfo info = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, &views, pass, VK_NULL_HANDLE, {{0, 0}, CANVAS}, 1,
        &(VkClearValue){color_of(GROUND)}};
    OK(vkCreateFramebuffer(app->device, &framebuffer, NULL, &info.framebuffer));
    OWN(app, Framebuffer, info.framebuffer);
    VkCommandBuffer commands = record_once(app);
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    paint(commands, pipeline_in(app, pass, 0, &image), ORANGE);
    vkCmdEndRenderPass(commands);
    finish_frame(app, commands);
    inspect_read(app);
    assert_patch(0, 1, ORANGE, GROUND);
}

static void what_cannot_be_pictured_says_why(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    struct image transient =
        image_create(app, (struct image){.usage = VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT});
    struct image plain = image_create(app, (struct image){0});
    VkPipeline pipeline = pipeline_for(app, &plain, NULL);
    VkCommandBuffer commands = record_once(app);
    prepare(commands, &transient);
    paint_pass(commands, pipeline, attachment_of(&transient), BLUE);
    VkCommandBuffer secondary = record_secondary(app, (VkCommandBufferInheritanceInfo){0});
    draw_depth(app, secondary, (struct image){VK_FORMAT_D32_SFLOAT, .samples = 4}, 0.4F);
    OK(vkEndCommandBuffer(secondary));
    vkCmdExecuteCommands(commands, 1, &secondary);
    begin_rendering(commands, CANVAS, NULL, NULL, 0);
    vkCmdEndRendering(commands);
    prepare(commands, &plain);
    paint_pass(commands, pipeline, attachment_of(&plain), ORANGE);
    finish_frame(app, commands);
    inspect_read(app);
    assert_left_out(0, 1, "transient");
    assert_left_out(0, 2, "multisampled depth");
    assert_left_out(0, 3, "no colour or depth target");
    assert_patch(0, 4, ORANGE, GROUND);
    assert_contains(properties_of(0, 0), "vertex_count=3|");
}

static void pictures_are_scaled_past_the_limit(void **state)
{
    struct app *app = *state;
    setenv("DRAWMETER_INSPECT_MEMORY", "1", 1);
    inspect_start(app, "0");
    const VkExtent2D size = {511, 255};
    VkCommandBuffer commands = record_once(app);
    for (uint32_t pass = 1; pass <= 9; pass++) {
        struct image image = image_create(app, (struct image){.size = size, .samples = pass == 3 ? 4 : 1});
        VkRenderingAttachmentInfo target = attachment_of(&image);
        prepare(commands, &image);
        begin_rendering(commands, size, &target, NULL, 0);
        paint(commands, pipeline_for(app, &image, NULL), ORANGE);
        vkCmdEndRendering(commands);
    }
    finish_frame(app, commands);
    inspect_read(app);

    /* Each takes at most half of what is left of 512 rows. The third needs its rows twice, to resolve them.
     */
    const uint32_t scales[] = {1, 2, 8, 8, 16, 32, 64};
    for (uint32_t pass = 1; pass <= DM_COUNT_OF(scales); pass++) {
        const struct dm_capture_blob *picture = picture_of(0, pass);
        assert_int_equal(picture->scale, scales[pass - 1]);
        assert_int_equal(picture->width, size.width);
        assert_patch_near(picture, ORANGE, GROUND, 0);
        assert_int_equal(strstr(text(picture->note), "scaled down") != NULL, pass > 1);
    }
    assert_left_out(0, 8, "inspect_memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INSPECT_TEST(colour_formats),
        INSPECT_TEST(values_beyond_the_range_are_clamped),
        INSPECT_TEST(depth_alone),
        INSPECT_TEST(multisampled_depth_alone),
        INSPECT_TEST(multisampled),
        INSPECT_TEST(targets_that_are_overwritten),
        INSPECT_TEST(later_changes_of_layout),
        INSPECT_TEST(mips_and_layers),
        INSPECT_TEST(subpasses_and_secondaries),
        INSPECT_TEST(suspended_passes),
        INSPECT_TEST(imageless_framebuffer),
        INSPECT_TEST(what_cannot_be_pictured_says_why),
        INSPECT_TEST(pictures_are_scaled_past_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
