/* An ordinary renderer for the Vulkan samples. Nothing here concerns counters. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))
#define CHECK(call) check(call, #call)

static inline void check(VkResult result, const char *call)
{
    if (result != VK_SUCCESS) {
        fprintf(stderr, "%s returned %d\n", call, result);
        exit(1);
    }
}

struct scene {
    VkDevice device;
    VkFormat format;
    VkRenderPass render_pass;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

struct target {
    VkExtent2D size;
    VkImage image;
    VkDeviceMemory memory; /* None for a swapchain's image. */
    VkImageView view;
    VkFramebuffer framebuffer;
};

struct draw {
    float rectangle[4];
    int32_t cells, iterations;
    const char *name;
};

/* The first that is not a CPU, if there is one, and its graphics family. */
VkPhysicalDevice choose_gpu(VkInstance instance, uint32_t *family);

void scene_init(struct scene *scene, VkDevice device, VkFormat format, VkImageLayout final_layout);
void scene_finish(struct scene *scene);
/* Without an image, it makes one. */
struct target scene_create_target(const struct scene *scene, VkImage image, VkExtent2D size);
void scene_destroy_target(const struct scene *scene, const struct target *target);
/* Begins the render pass and binds the pipeline. */
void scene_begin(const struct scene *scene, const struct target *target, VkCommandBuffer commands);
void scene_draw(const struct scene *scene, VkCommandBuffer commands, const struct draw *draw);
