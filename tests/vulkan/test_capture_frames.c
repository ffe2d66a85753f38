/* Where frames are cut, which are inspected, and what tells their draws apart. */
#include <unistd.h>

#include "tests/vulkan/captured.h"

/* After the prototypes, which this header would hide. */
#include "layer/vulkan/core/compat.h"

#define ONCE VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT

static void the_swapchain_extension_alone_does_not_merge_submits(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_FRAMES", "3-5", 1);
    app_start(app, (struct options){.no_extension = true,
                                    .extensions = {VK_KHR_SWAPCHAIN_EXTENSION_NAME},
                                    .instance_extensions = {VK_KHR_SURFACE_EXTENSION_NAME}});
    scene_init(&scene, app);
    for (uint32_t frame = 1; frame < 8; frame++)
        submit(app, record_quad(&scene, frame, ONCE), (struct submit){0});
    capture_read(app);
    assert_int_equal(captured.frames.count, 3);
    assert_int_equal(column_sum("samples.passed"), (3 + 4 + 5) * SCENE_SIZE);
}

static const union {
    struct dm_frame_boundary start;
    uint64_t whole[11];
} boundary = {{.sType = DM_STRUCTURE_TYPE_FRAME_BOUNDARY, .flags = DM_FRAME_BOUNDARY_FRAME_END_BIT}};

static void a_sparse_bind_may_end_a_frame(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", UNAWARE);
    VkQueueFamilyProperties family;
    vkGetPhysicalDeviceQueueFamilyProperties(app->gpu, &(uint32_t){1}, &family);
    skip_unless(family.queueFlags & VK_QUEUE_SPARSE_BINDING_BIT, "the driver has no sparse binding");
    for (uint32_t frame = 1; frame <= 3; frame++) {
        submit(app, record_quad(&scene, frame, ONCE), (struct submit){0});
        submit(app, record_quad(&scene, frame, ONCE), (struct submit){0});
        OK(vkQueueBindSparse(app->queue, 1,
                             &(VkBindSparseInfo){VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, &boundary},
                             VK_NULL_HANDLE));
    }
    capture_read(app);
    assert_int_equal(captured.rows.count, 6);
    for (uint32_t i = 0; i < 6; i++)
        assert_int_equal(RECORD(i).frame, 1 + i / 2);
}

static void one_submit_may_hold_several_frames(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", UNAWARE);
    const uint32_t frames[] = {1, 2, 2, 3};
    VkCommandBuffer commands[4];
    VkSubmitInfo batches[4];
    for (uint32_t i = 0; i < 4; i++) {
        commands[i] = record_quad(&scene, 1, ONCE);
        batches[i] = (VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, i % 2 ? NULL : &boundary,
                                    .commandBufferCount = 1, .pCommandBuffers = &commands[i]};
    }
    VkFence fence = fence_create(app);
    OK(vkQueueSubmit(app->queue, 4, batches, fence));
    OK(vkWaitForFences(app->device, 1, &fence, VK_TRUE, UINT64_MAX));
    capture_read(app);
    assert_int_equal(captured.rows.count, 4);
    for (uint32_t i = 0; i < 4; i++)
        assert_int_equal(RECORD(i).frame, frames[i]);
}

static bool has_headless_surfaces(void)
{
    VkExtensionProperties extensions[128];
    uint32_t count = DM_COUNT_OF(extensions);
    OK(vkEnumerateInstanceExtensionProperties(NULL, &count, extensions));
    while (count && strcmp(extensions[count - 1].extensionName, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME) != 0)
        count--;
    return count;
}

static VkSwapchainKHR create_swapchain(struct app *app, VkSurfaceKHR surface)
{
    VkSurfaceCapabilitiesKHR limits;
    VkSurfaceFormatKHR format;
    OK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(app->gpu, surface, &limits));
    assert_true(vkGetPhysicalDeviceSurfaceFormatsKHR(app->gpu, surface, &(uint32_t){1}, &format) >= 0);
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface,
        .minImageCount = DM_MAX(limits.minImageCount, 2),
        .imageFormat = format.format,
        .imageExtent = limits.currentExtent.width == UINT32_MAX ? (VkExtent2D){8, 8} : limits.currentExtent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
    };
    VkSwapchainKHR swapchain;
    OK(vkCreateSwapchainKHR(app->device, &info, NULL, &swapchain));
    return swapchain;
}

static void draw_and_present(const struct scene *scene, VkSwapchainKHR swapchain, uint32_t columns)
{
    struct app *app = scene->app;
    VkFence fence = fence_create(app);
    uint32_t image;
    OK(vkAcquireNextImageKHR(app->device, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence, &image));
    OK(vkWaitForFences(app->device, 1, &fence, VK_TRUE, UINT64_MAX));
    submit(app, record_quad(scene, columns, ONCE), (struct submit){0});
    VkPresentInfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                             .pSwapchains = &swapchain, .pImageIndices = &image};
    OK(vkQueuePresentKHR(app->queue, &info));
}

static void two_windows_share_a_frame(void **state)
{
    skip_unless(has_headless_surfaces(), "the driver lacks VK_EXT_headless_surface");
    struct app *app = *state;
    struct scene scene = {0};
    /* Nothing is drawn into the windows, so their images never reach the layout for presenting. */
    app_start(app, (struct options){.no_extension = true,
                                    .no_validation = true,
                                    .extensions = {VK_KHR_SWAPCHAIN_EXTENSION_NAME},
                                    .instance_extensions = {VK_KHR_SURFACE_EXTENSION_NAME,
                                                            VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME}});
    VkSurfaceKHR surfaces[2];
    VkHeadlessSurfaceCreateInfoEXT headless = {VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    for (int i = 0; i < 2; i++)
        OK(INSTANCE_CALL(app, vkCreateHeadlessSurfaceEXT)(app->instance, &headless, NULL, &surfaces[i]));
    /* With a surface at hand, this submit is no frame. */
    scene_init(&scene, app);
    VkSwapchainKHR windows[] = {create_swapchain(app, surfaces[0]), create_swapchain(app, surfaces[1])};
    for (uint32_t frame = 0; frame < 5; frame++) {
        draw_and_present(&scene, windows[0], 1);
        if (frame < 3)
            draw_and_present(&scene, windows[1], 2);
        OK(vkDeviceWaitIdle(app->device));
        if (frame == 2)
            vkDestroySwapchainKHR(app->device, windows[1], NULL);
    }
    vkDestroySwapchainKHR(app->device, windows[0], NULL);
    for (int i = 0; i < 2; i++)
        vkDestroySurfaceKHR(app->instance, surfaces[i], NULL);
    app_stop(app);
    capture_read_file("c.dmc", 0);

    const uint32_t frames[] = {0, 0, 1, 1, 2, 2, 3, 4};
    assert_int_equal(captured.rows.count, DM_COUNT_OF(frames));
    for (uint32_t row = 0; row < DM_COUNT_OF(frames); row++)
        assert_int_equal(RECORD(row).frame, frames[row]);
    assert_string_equal(dm_reader_fact(captured.reader, "frames_from"), "present");
    assert_true(captured.frames.items[1].present_time > 0);
}

static void assert_inspected(uint32_t first, uint32_t second)
{
    DM_EACH (frame, &captured.frames)
        assert_int_equal(frame->status,
                         frame->frame == first || frame->frame == second ? DM_STATUS_PERTURBED : 0);
}

static void an_inspected_frame_is_captured_and_flagged(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_FRAMES", "2-3", 1);
    setenv("DRAWMETER_INSPECT", "3,12", 1);
    capture_start(app, &scene, "draw", UNAWARE);
    for (uint32_t frame = 1; frame < 15; frame++)
        end_frame(app, 1, (VkCommandBuffer[]){record_quad(&scene, frame, ONCE)});
    capture_read(app);
    assert_int_equal(captured.frames.count, 3);
    assert_inspected(3, 12);
    assert_int_equal(column_sum("samples.passed"), (2 + 3 + 12) * SCENE_SIZE);
    assert_int_equal(cell(1, "status") & cell(2, "status"), DM_STATUS_PERTURBED);
}

static void the_trigger_inspects_one_frame_each_time_it_appears(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_TRIGGER", capture_path("go"), 1);
    setenv("DRAWMETER_INSPECT", "trigger", 1);
    capture_start(app, &scene, "draw", UNAWARE);
    for (uint32_t frame = 1; frame < 20; frame++) {
        if (frame == 1 || frame == 10)
            fclose(fopen(capture_path("go"), "w"));
        if (frame == 2)
            remove(capture_path("go"));
        /* The file is looked for every 50 ms. */
        usleep(frame <= 2 || frame == 10 ? 60000 : 0);
        end_frame(app, 1, (VkCommandBuffer[]){record_quad(&scene, frame, ONCE)});
    }
    capture_read(app);
    /* Frames 2 and 11 are the first to see it, and the lead is 4. */
    assert_inspected(6, 15);
    assert_int_equal(column_sum("samples.passed"), (6 + 15 + 16 + 17 + 18 + 19) * SCENE_SIZE);
}

enum {
    VARIANTS = 7
};

/* Each variant draws from somewhere else. */
static void draw_variant(const struct scene *scene, VkCommandBuffer commands, VkBuffer other, int variant)
{
    vkCmdBindVertexBuffers(commands, 0, 1, variant == 1 ? &other : &scene->buffer,
                           &(VkDeviceSize){variant == 2 ? 64 : 0});
    vkCmdBindIndexBuffer(commands, scene->buffer, variant == 3 ? 20 : 16, VK_INDEX_TYPE_UINT32);
    if (variant == 6)
        vkCmdDraw(commands, 3, 2, 0, 0);
    else
        vkCmdDrawIndexed(commands, 3, 2, variant == 4 ? 3 : 0, variant == 5, 0);
}

static void a_draw_is_known_by_its_geometry_in_any_order_and_run(void **state)
{
    struct app *app = *state;
    uint64_t hashes[VARIANTS];
    for (int run = 0; run < 2; run++) {
        struct scene scene = {0}, other = {0};
        capture_start(app, &scene, "draw", UNAWARE);
        scene_init(&other, app);
        VkCommandBuffer commands = begin_with(app, 0);
        scene_begin(&scene, commands, 0);
        scene_push(&scene, commands, 1, 0);
        for (int i = 0; i < VARIANTS; i++) {
            /* As for instances, which lie elsewhere in every frame. */
            vkCmdBindVertexBuffers(commands, 1, 1, &scene.buffer, &(VkDeviceSize){run ? 16 : 32});
            draw_variant(&scene, commands, other.buffer, run ? VARIANTS - 1 - i : i);
        }
        scene_end(&scene, commands);
        scene_dispatch(&scene, commands, 8);
        commands_run(app, commands);
        capture_read(app);
        assert_int_equal(captured.rows.count, VARIANTS + 1);
        assert_int_equal(RECORD(VARIANTS).count, 8);
        for (int i = 0; i < VARIANTS; i++) {
            assert_true(RECORD(i).count == 3 && RECORD(i).instances == 2);
            hashes[i] = run ? hashes[i] : RECORD(i).geometry;
            assert_int_equal(RECORD(run ? VARIANTS - 1 - i : i).geometry, hashes[i]);
            for (int j = 0; j < i; j++)
                assert_int_not_equal(hashes[i], hashes[j]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(the_swapchain_extension_alone_does_not_merge_submits),
        CAPTURE_TEST(one_submit_may_hold_several_frames),
        CAPTURE_TEST(a_sparse_bind_may_end_a_frame),
        CAPTURE_TEST(two_windows_share_a_frame),
        CAPTURE_TEST(an_inspected_frame_is_captured_and_flagged),
        CAPTURE_TEST(the_trigger_inspects_one_frame_each_time_it_appears),
        CAPTURE_TEST(a_draw_is_known_by_its_geometry_in_any_order_and_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
