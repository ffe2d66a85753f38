/* Work whose counts follow from arithmetic: quads on pixel boundaries, and dispatches of 64 invocations a
 * group. */
#pragma once

#include "tests/vulkan/queries.h"

enum {
    SCENE_SIZE = 64,
    SCENE_PUSH_SIZE = 24,
    SCENE_PIXELS = SCENE_SIZE * SCENE_SIZE
};

enum geometry {
    PLAIN_VERTICES,
    TESSELLATED_AND_DOUBLED,
    MESH_SHADER,
    DISCARDED, /* By the rasterizer. */
};

struct scene {
    /* Set these, or leave them 0, before scene_init. */
    uint32_t size, view_mask, subpasses;
    VkSampleCountFlagBits samples;
    VkFormat format;
    bool is_dynamic, has_single_use_secondaries;

    struct app *app;
    VkImage image;
    VkImageView view;
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
    VkPipelineLayout layout;
    VkPipeline pipeline, compute;
    const uint32_t *compute_code;
    size_t compute_size;
    VkDescriptorSetLayout set_layout;
    VkDescriptorSet set;
    VkBuffer buffer; /* The compute shader's total, then at byte 16 a quad's six indices. */
    uint32_t *words;
};

void scene_init(struct scene *scene, struct app *app);
VkPipeline scene_pipeline(const struct scene *scene, enum geometry geometry, uint32_t subpass);

/* VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT also applies to a render pass object. */
void scene_begin(const struct scene *scene, VkCommandBuffer commands, VkRenderingFlags flags);
void scene_end(const struct scene *scene, VkCommandBuffer commands);
/* Begun, continuing the scene's render pass, with the pipeline bound. */
VkCommandBuffer scene_secondary(const struct scene *scene);

/* Makes later draws cover this many columns from the left. See quad.frag for `iterations`. */
void scene_push(const struct scene *scene, VkCommandBuffer commands, uint32_t columns, int32_t iterations);
void scene_draw(const struct scene *scene, VkCommandBuffer commands, uint32_t columns);
void scene_measure_draw(const struct scene *scene, VkCommandBuffer commands, const struct pool *pool,
                        uint32_t query, uint32_t columns);
void scene_dispatch(const struct scene *scene, VkCommandBuffer commands, uint32_t groups);
/* An ended command buffer that holds one query around a dispatch. */
VkCommandBuffer scene_record_dispatch(const struct scene *scene, const struct pool *pool, uint32_t query,
                                      uint32_t groups);
/* Checks a range of whole quads that cover this many columns in all, as far as the driver can count. */
void assert_quads(struct result result, uint32_t quads, uint32_t columns);
