/*
 * usage: stacked_program implicit|explicit extension|plain
 * Each frame draws quads of 1, 2 and 3 columns off screen and presents a black window. With the extension it
 * checks their counts. It prints how many pixels of the window an overlay changed.
 */
#define VK_USE_PLATFORM_XCB_KHR

#include <dlfcn.h>
#include <renderdoc_app.h>

#include "tests/vulkan/scene.h"

enum {
    FRAMES = 12,
    DRAWS = 3,
    WINDOW_SIZE = 256
};

struct window {
    xcb_connection_t *connection;
    xcb_window_t id;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkImage images[8];
};

static struct options options = {.instance_extensions = {"VK_KHR_surface", "VK_KHR_xcb_surface"},
                                 .extensions = {"VK_KHR_swapchain"}};

static void window_init(struct window *window, struct app *app)
{
    window->connection = xcb_connect(NULL, NULL);
    assert_false(xcb_connection_has_error(window->connection));
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(window->connection)).data;
    window->id = xcb_generate_id(window->connection);
    xcb_create_window(window->connection, XCB_COPY_FROM_PARENT, window->id, screen->root, 0, 0, WINDOW_SIZE,
                      WINDOW_SIZE, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);
    xcb_map_window(window->connection, window->id);

    VkXcbSurfaceCreateInfoKHR surface = {VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, NULL, 0,
                                         window->connection, window->id};
    OK(vkCreateXcbSurfaceKHR(app->instance, &surface, NULL, &window->surface));
    VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .surface = window->surface,
                                     .minImageCount = 3,
                                     .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                     .imageExtent = {WINDOW_SIZE, WINDOW_SIZE},
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                                   VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                     .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = VK_PRESENT_MODE_IMMEDIATE_KHR};
    OK(vkCreateSwapchainKHR(app->device, &info, NULL, &window->swapchain));
    uint32_t count = DM_COUNT_OF(window->images);
    OK(vkGetSwapchainImagesKHR(app->device, window->swapchain, &count, window->images));
}

static void window_finish(struct window *window, struct app *app)
{
    vkDestroySwapchainKHR(app->device, window->swapchain, NULL);
    vkDestroySurfaceKHR(app->instance, window->surface, NULL);
}

static int count_lit_pixels(const struct window *window)
{
    xcb_get_image_cookie_t request = xcb_get_image(window->connection, XCB_IMAGE_FORMAT_Z_PIXMAP, window->id,
                                                   0, 0, WINDOW_SIZE, WINDOW_SIZE, 0xffffff);
    xcb_get_image_reply_t *image = xcb_get_image_reply(window->connection, request, NULL);
    assert_non_null(image);
    const uint32_t *pixels = (const void *)xcb_get_image_data(image);
    int count = 0;
    for (int i = 0; i < xcb_get_image_data_length(image) / 4; i++)
        count += pixels[i] != 0;
    free(image);
    return count;
}

static void clear(VkCommandBuffer commands, VkImage image)
{
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, &barrier);
    vkCmdClearColorImage(commands, image, barrier.newLayout, &(VkClearColorValue){0}, 1,
                         &barrier.subresourceRange);
    barrier.oldLayout = barrier.newLayout;
    barrier.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
    vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, &barrier);
}

/* Reading a query that cannot have finished makes the layer look at memory that the GPU has yet to write. */
static void draw_frame(const struct scene *scene, const struct window *window, const struct pool *pool)
{
    struct app *app = scene->app;
    uint32_t image;
    VkFence acquired = fence_create(app);
    OK(vkAcquireNextImageKHR(app->device, window->swapchain, UINT64_MAX, VK_NULL_HANDLE, acquired, &image));
    OK(vkWaitForFences(app->device, 1, &acquired, VK_TRUE, UINT64_MAX));

    VkCommandBuffer commands = commands_begin(app);
    scene_begin(scene, commands, 0);
    for (uint32_t i = 0; i < DRAWS; i++) {
        if (pool->handle)
            scene_measure_draw(scene, commands, pool, i, i + 1);
        else
            scene_draw(scene, commands, i + 1);
    }
    scene_end(scene, commands);
    clear(commands, window->images[image]);
    OK(vkEndCommandBuffer(commands));

    if (pool->handle) {
        submit(app, pool_record_reset(pool), (struct submit){0});
        OK(vkQueueWaitIdle(app->queue));
        assert_int_equal(pool_try_read(pool, 0, 0, &(struct result){0}), VK_NOT_READY);
    }
    submit(app, commands, (struct submit){0});
    for (uint32_t i = 0; pool->handle && i < DRAWS; i++)
        assert_quads(pool_read(pool, i), 1, i + 1);
    OK(vkQueueWaitIdle(app->queue));
    OK(vkQueuePresentKHR(app->queue, &(VkPresentInfoKHR){VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, NULL, 0, NULL, 1,
                                                         &window->swapchain, &image}));
}

/* Where RenderDoc is loaded, it captures the next frame into frame*.rdc. */
static void trigger_renderdoc(void)
{
    void *library = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        return;
    RENDERDOC_API_1_1_2 *api;
    assert_true(
        ((pRENDERDOC_GetAPI)dlsym(library, "RENDERDOC_GetAPI"))(eRENDERDOC_API_Version_1_1_2, (void **)&api));
    api->SetCaptureFilePathTemplate("./frame");
    api->TriggerCapture();
}

static void draws_and_presents(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    struct window window;
    app_start(app, options);
    scene_init(&scene, app);
    window_init(&window, app);
    struct pool pool = options.no_extension ? (struct pool){0} : pool_create(app, PORTABLE, DRAWS);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame == FRAMES / 2)
            trigger_renderdoc();
        draw_frame(&scene, &window, &pool);
    }
    OK(vkDeviceWaitIdle(app->device));
    printf("lit pixels: %d\n", count_lit_pixels(&window));
    window_finish(&window, app);
    app_stop(app);
    xcb_disconnect(window.connection);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    options.activation = strcmp(argv[1], "implicit") == 0 ? IMPLICIT_LAYER : EXPLICIT_LAYER;
    options.no_extension = strcmp(argv[2], "extension") != 0;
    const struct CMUnitTest tests[] = {APP_TEST(draws_and_presents)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
