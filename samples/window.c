#include "window.h"

#include <vulkan/vulkan_xcb.h>

enum {
    SIZE = 512
};

VkInstance window_open(struct window *window)
{
    *window = (struct window){.connection = xcb_connect(NULL, NULL)};
    if (xcb_connection_has_error(window->connection)) {
        fprintf(stderr, "No X display could be opened.\n");
        exit(1);
    }
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(window->connection)).data;
    xcb_window_t id = xcb_generate_id(window->connection);
    xcb_create_window(window->connection, XCB_COPY_FROM_PARENT, id, screen->root, 0, 0, SIZE, SIZE, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);
    xcb_map_window(window->connection, id);
    xcb_flush(window->connection);

    const char *extensions[] = {VK_KHR_SURFACE_EXTENSION_NAME, VK_KHR_XCB_SURFACE_EXTENSION_NAME};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application,
                                 .enabledExtensionCount = COUNT(extensions),
                                 .ppEnabledExtensionNames = extensions};
    VkInstance instance;
    CHECK(vkCreateInstance(&info, NULL, &instance));
    VkXcbSurfaceCreateInfoKHR surface = {.sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                                         .connection = window->connection,
                                         .window = id};
    CHECK(vkCreateXcbSurfaceKHR(instance, &surface, NULL, &window->surface));
    return instance;
}

void window_close(struct window *window, VkInstance instance)
{
    vkDestroySurfaceKHR(instance, window->surface, NULL);
    vkDestroyInstance(instance, NULL);
    xcb_disconnect(window->connection);
}

void window_choose_format(struct window *window, VkPhysicalDevice gpu)
{
    VkResult result =
        vkGetPhysicalDeviceSurfaceFormatsKHR(gpu, window->surface, &(uint32_t){1}, &window->format);
    check(result == VK_INCOMPLETE ? VK_SUCCESS : result, "vkGetPhysicalDeviceSurfaceFormatsKHR");
}

void window_create_swapchain(struct window *window, VkPhysicalDevice gpu, const struct scene *scene)
{
    VkSurfaceCapabilitiesKHR limits;
    CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu, window->surface, &limits));
    VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .surface = window->surface,
                                     .minImageCount = limits.minImageCount,
                                     .imageFormat = window->format.format,
                                     .imageColorSpace = window->format.colorSpace,
                                     .imageExtent = limits.currentExtent,
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                     .preTransform = limits.currentTransform,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    CHECK(vkCreateSwapchainKHR(scene->device, &info, NULL, &window->swapchain));
    VkImage images[COUNT(window->targets)];
    CHECK(vkGetSwapchainImagesKHR(scene->device, window->swapchain, &window->image_count, NULL));
    window->image_count = window->image_count < COUNT(images) ? window->image_count : COUNT(images);
    CHECK(vkGetSwapchainImagesKHR(scene->device, window->swapchain, &window->image_count, images));
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    for (uint32_t i = 0; i < window->image_count; i++) {
        window->targets[i] = scene_create_target(scene, images[i], limits.currentExtent);
        CHECK(vkCreateSemaphore(scene->device, &semaphore, NULL, &window->drawn[i]));
    }
}

void window_destroy_swapchain(struct window *window, const struct scene *scene)
{
    CHECK(vkDeviceWaitIdle(scene->device));
    for (uint32_t i = 0; i < window->image_count; i++) {
        scene_destroy_target(scene, &window->targets[i]);
        vkDestroySemaphore(scene->device, window->drawn[i], NULL);
    }
    vkDestroySwapchainKHR(scene->device, window->swapchain, NULL);
}
