/* An ordinary window and its swapchain. Nothing here concerns counters. */
#pragma once

#include <stdbool.h>
#include <xcb/xcb.h>

#include "scene.h"

struct window {
    xcb_connection_t *connection;
    VkSurfaceKHR surface;
    VkSurfaceFormatKHR format;
    VkSwapchainKHR swapchain;
    uint32_t image_count;
    struct target targets[16];
    VkSemaphore drawn[16]; /* One for each image. */
};

/* Creates the instance that it needs. */
VkInstance window_open(struct window *window);
void window_close(struct window *window, VkInstance instance);
void window_choose_format(struct window *window, VkPhysicalDevice gpu);
void window_create_swapchain(struct window *window, VkPhysicalDevice gpu, const struct scene *scene);
/* Waits for the device first. */
void window_destroy_swapchain(struct window *window, const struct scene *scene);
