#include "layer/vulkan/objects/targets.h"

#include "layer/vulkan/core/chain.h"

static uint16_t texel_bytes(VkFormat format)
{
    switch ((uint32_t)format) {
#define DM_FORMAT(value, bytes) \
    case value: \
        return bytes;
#include "layer/vulkan/core/generated/formats.inc"
#undef DM_FORMAT
    default:
        return 0;
    }
}

static void add_attachment(struct dm_target *target, uint32_t color_bytes, uint32_t samples)
{
    target->color_bytes += color_bytes;
    target->samples = (uint8_t)DM_MAX(target->samples, samples);
}

static void add_depth(struct dm_target *target, uint32_t samples)
{
    add_attachment(target, 0, samples);
    target->has_depth = true;
}

/* The two versions of the structures differ in layout but not in the names of these fields. */
#define DESCRIBE_SUBPASS(target, info, subpass) \
    do { \
        (target)->samples = 1; \
        for (uint32_t color = 0; color < (subpass)->colorAttachmentCount; color++) { \
            uint32_t index = (subpass)->pColorAttachments[color].attachment; \
            if (index != VK_ATTACHMENT_UNUSED) \
                add_attachment(target, texel_bytes((info)->pAttachments[index].format), \
                               (info)->pAttachments[index].samples); \
        } \
        if ((subpass)->pDepthStencilAttachment && \
            (subpass)->pDepthStencilAttachment->attachment != VK_ATTACHMENT_UNUSED) \
            add_depth(target, (info)->pAttachments[(subpass)->pDepthStencilAttachment->attachment].samples); \
    } while (0)

static struct dm_render_pass *create_pass_object(uint32_t subpass_count)
{
    return dm_object_create(VK_OBJECT_TYPE_RENDER_PASS,
                            sizeof(struct dm_render_pass) + subpass_count * sizeof(struct dm_target));
}

static void *describe_pass(const struct dm_device *device, const VkRenderPassCreateInfo *info)
{
    struct dm_render_pass *pass = create_pass_object(info->subpassCount);
    const VkRenderPassMultiviewCreateInfo *multiview =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; pass && i < info->subpassCount; i++) {
        DESCRIBE_SUBPASS(&pass->subpasses[i], info, &info->pSubpasses[i]);
        pass->subpasses[i].views =
            dm_count_views(multiview && multiview->subpassCount ? multiview->pViewMasks[i] : 0);
    }
    return pass;
}

static void *describe_pass2(const struct dm_device *device, const VkRenderPassCreateInfo2 *info)
{
    struct dm_render_pass *pass = create_pass_object(info->subpassCount);
    for (uint32_t i = 0; pass && i < info->subpassCount; i++) {
        DESCRIBE_SUBPASS(&pass->subpasses[i], info, &info->pSubpasses[i]);
        pass->subpasses[i].views = dm_count_views(info->pSubpasses[i].viewMask);
    }
    return pass;
}

static void *describe_image(const struct dm_device *device, const VkImageCreateInfo *info)
{
    struct dm_image *image = dm_object_create(VK_OBJECT_TYPE_IMAGE, sizeof(*image));
    if (image)
        image->samples = (uint8_t)info->samples;
    return image;
}

static void *describe_view(const struct dm_device *device, const VkImageViewCreateInfo *info)
{
    const struct dm_image *image = dm_object_find(device, VK_OBJECT_TYPE_IMAGE, DM_KEY(info->image));
    struct dm_image *view = dm_object_create(VK_OBJECT_TYPE_IMAGE_VIEW, sizeof(*view));
    if (view) {
        view->object.parent_type = VK_OBJECT_TYPE_IMAGE;
        view->object.parent = DM_KEY(info->image);
        view->texel_bytes = texel_bytes(info->format);
        view->samples = image ? image->samples : 1;
    }
    return view;
}

static void *describe_framebuffer(const struct dm_device *device, const VkFramebufferCreateInfo *info)
{
    struct dm_object *framebuffer = dm_object_create(VK_OBJECT_TYPE_FRAMEBUFFER, sizeof(*framebuffer));
    if (framebuffer && info->attachmentCount && !(info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT)) {
        framebuffer->parent_type = VK_OBJECT_TYPE_IMAGE_VIEW;
        framebuffer->parent = DM_KEY(info->pAttachments[0]);
    }
    return framebuffer;
}

DM_TRACK(RenderPass, VK_OBJECT_TYPE_RENDER_PASS, describe_pass)
DM_CREATE_HOOK(RenderPass2, RenderPass, VkRenderPassCreateInfo2, describe_pass2)
DM_TRACK(Image, VK_OBJECT_TYPE_IMAGE, describe_image)
DM_TRACK(ImageView, VK_OBJECT_TYPE_IMAGE_VIEW, describe_view)
DM_TRACK(Framebuffer, VK_OBJECT_TYPE_FRAMEBUFFER, describe_framebuffer)

static void add_view(struct dm_target *target, const struct dm_device *device,
                     const VkRenderingAttachmentInfo *attachment, bool is_color)
{
    const struct dm_image *view =
        attachment ? dm_object_find(device, VK_OBJECT_TYPE_IMAGE_VIEW, DM_KEY(attachment->imageView)) : NULL;
    if (view && is_color)
        add_attachment(target, view->texel_bytes, view->samples);
    else if (view)
        add_depth(target, view->samples);
}

struct dm_target dm_target_of_rendering(const struct dm_device *device, const VkRenderingInfo *info)
{
    struct dm_target target = {.samples = 1, .views = dm_count_views(info->viewMask)};
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        add_view(&target, device, &info->pColorAttachments[i], true);
    add_view(&target, device, info->pDepthAttachment, false);
    add_view(&target, device, info->pStencilAttachment, false);
    return target;
}

const struct dm_hook dm_target_hooks[] = {
    DM_TRACKING_HOOKS(RenderPass),  DM_HOOK(CreateRenderPass2, create_RenderPass2),
    DM_TRACKING_HOOKS(Image),       DM_TRACKING_HOOKS(ImageView),
    DM_TRACKING_HOOKS(Framebuffer), {0},
};
