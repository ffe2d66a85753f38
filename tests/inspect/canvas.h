/* Flat rectangles on pixel boundaries, so that every pixel of a picture follows from arithmetic. */
#pragma once

#include "tests/vulkan/captured.h"

#define RGBA8 VK_FORMAT_R8G8B8A8_UNORM
#define COLOR_LAYOUT VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
#define DEPTH_LAYOUT VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
/* Odd, and not square. */
#define CANVAS ((VkExtent2D){41, 27})
#define PATCH ((VkRect2D){{8, 4}, {16, 8}})

/* Colours are 0xRRGGBB, in 255ths of what a shader or a clear gives. */
enum {
    GROUND = 0x336600,
    ORANGE = 0xff9933,
    BLUE = 0x0033cc,
};

struct image {
    /* Set these, or leave them 0, for image_create. */
    VkFormat format;
    VkExtent2D size;
    VkSampleCountFlagBits samples;
    uint32_t mips, layers;
    VkImageUsageFlags usage;    /* Beyond being an attachment. */
    VkImageAspectFlags aspects; /* Follows from the format. */
    VkDeviceMemory memory;
    VkImageCreateFlags flags;

    VkImage handle;
    VkImageView view;
};

enum shader {
    PAINT_VERTEX,
    PAINT_FRAGMENT,
    TEXTURED_FRAGMENT,
    IDLE_COMPUTE
};

struct code {
    const uint32_t *words;
    size_t size;
};

/* Every part of a pipeline, which a test may change between recipe_init and recipe_make. */
struct recipe {
    VkGraphicsPipelineCreateInfo info;
    VkPipelineRenderingCreateInfo rendering;
    VkFormat color;
    VkPipelineShaderStageCreateInfo stages[2];
    VkPipelineVertexInputStateCreateInfo input;
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkPipelineViewportStateCreateInfo viewports;
    VkPipelineRasterizationStateCreateInfo rasterization;
    VkPipelineMultisampleStateCreateInfo multisampling;
    VkPipelineDepthStencilStateCreateInfo depth;
    VkPipelineColorBlendAttachmentState blend;
    VkPipelineColorBlendStateCreateInfo blending;
    VkDynamicState dynamic_states[12];
    VkPipelineDynamicStateCreateInfo dynamic;
};

struct paint {
    float color[4], depth, grain;
};

/* Of the running test. It has the push constants alone. */
extern VkPipelineLayout paint_layout;

VkPipelineLayout layout_create(struct app *app, VkDescriptorSetLayout set);
struct image image_create(struct app *app, struct image image);
VkImageView image_view(struct app *app, const struct image *image, VkImageSubresourceRange range);
bool can_draw_to(const struct app *app, VkFormat format);
/* For indirect commands, indices and transfers into it. */
VkBuffer buffer_create(struct app *app, VkDeviceSize size);

struct code code_of(enum shader shader);
VkPipelineShaderStageCreateInfo stage_create(struct app *app, enum shader shader);
/* For dynamic rendering into these, of which either may be NULL. Viewport and scissor are dynamic. */
void recipe_init(struct recipe *recipe, struct app *app, const struct image *color,
                 const struct image *depth);
VkPipeline recipe_make(const struct recipe *recipe, struct app *app);
VkPipeline pipeline_for(struct app *app, const struct image *color, const struct image *depth);
VkPipeline pipeline_in(struct app *app, VkRenderPass pass, uint32_t subpass, const struct image *color);

/* Subpass i draws to attachment i. Attachments are cleared, and end ready to be sampled. */
VkRenderPass pass_create(struct app *app, uint32_t count, const struct image *images,
                         VkAttachmentStoreOp store);
/* Begins it with every attachment cleared to GROUND. */
void pass_begin(struct app *app, VkCommandBuffer commands, VkRenderPass pass, uint32_t count,
                const struct image *images, VkSubpassContents contents);

VkCommandBuffer record(struct app *app, VkCommandBufferUsageFlags usage);
VkCommandBuffer record_once(struct app *app);
/* It continues a pass if `inherited` names one or has a chain. */
VkCommandBuffer record_secondary(struct app *app, VkCommandBufferInheritanceInfo inherited);
/* Ends the command buffer and the frame, and waits. */
void finish_frame(struct app *app, VkCommandBuffer commands);

void wait_for_all(VkCommandBuffer commands);
void change_layout(VkCommandBuffer commands, const struct image *image, VkImageLayout from, VkImageLayout to);
/* Makes it an attachment, with undefined contents. */
void prepare(VkCommandBuffer commands, const struct image *image);
VkClearColorValue color_of(uint32_t color);
/* Cleared to GROUND, or to a depth of 1, and stored. */
VkRenderingAttachmentInfo attachment_of(const struct image *image);
void begin_rendering(VkCommandBuffer commands, VkExtent2D size, const VkRenderingAttachmentInfo *color,
                     const VkRenderingAttachmentInfo *depth, VkRenderingFlags flags);
/* Sets all that a draw needs to cover the rectangle. */
void aim(VkCommandBuffer commands, VkPipeline pipeline, VkRect2D rectangle, uint32_t color, float depth);
void paint(VkCommandBuffer commands, VkPipeline pipeline, uint32_t color);
/* A whole pass that paints PATCH, after a barrier. */
void paint_pass(VkCommandBuffer commands, VkPipeline pipeline, VkRenderingAttachmentInfo target,
                uint32_t color);
