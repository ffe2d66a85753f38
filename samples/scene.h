/* An ordinary offscreen renderer. Nothing here concerns counters: those are in per_draw_counters.c. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define CHECK(call) check(call, #call)

static inline void check(VkResult result, const char *call)
{
    if (result != VK_SUCCESS) {
        fprintf(stderr, "%s returned %d\n", call, result);
        exit(1);
    }
}

struct scene {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

struct draw {
    float rectangle[4];
    int32_t cells, iterations;
    const char *name;
};

void scene_init(struct scene *scene, VkDevice device);
void scene_finish(struct scene *scene, VkDevice device);
/* Begins the render pass and binds the pipeline. */
void scene_begin(const struct scene *scene, VkCommandBuffer commands);
void scene_draw(const struct scene *scene, VkCommandBuffer commands, const struct draw *draw);
