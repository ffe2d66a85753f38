#include "layer/vulkan/targets.h"

#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/device.h"

/* An image view is stored in its map as bytes per texel, above the sample count. */
enum {
    SAMPLE_BITS = 8
};

static uint16_t texel_bytes(VkFormat format)
{
    switch ((uint32_t)format) {
#define DM_FORMAT(value, bytes) \
    case value: \
        return bytes;
#include "layer/vulkan/generated/formats.inc"
#undef DM_FORMAT
    default:
        return 0;
    }
}

static void add_attachment(struct dm_target *target, uint32_t color_bytes, uint32_t samples)
{
    target->color_bytes = (uint16_t)(target->color_bytes + color_bytes);
    target->samples = (uint8_t)DM_MAX(target->samples, samples);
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
            add_attachment(target, 0, \
                           (info)->pAttachments[(subpass)->pDepthStencilAttachment->attachment].samples); \
    } while (0)

static struct dm_render_pass *allocate_render_pass(uint32_t subpass_count)
{
    struct dm_render_pass *pass = calloc(1, sizeof(*pass) + subpass_count * sizeof(pass->subpasses[0]));
    if (pass)
        pass->subpass_count = subpass_count;
    return pass;
}

static VkResult keep_render_pass(struct dm_device *device, VkResult result, struct dm_render_pass *pass,
                                 const VkRenderPass *handle, const VkAllocationCallbacks *allocator)
{
    if (result == VK_SUCCESS && !dm_map_insert(&device->render_passes, DM_KEY(*handle), (uintptr_t)pass)) {
        device->next.DestroyRenderPass(device->handle, *handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (result != VK_SUCCESS)
        free(pass);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_render_pass(VkDevice owner, const VkRenderPassCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkRenderPass *handle)
{
    struct dm_render_pass *pass = allocate_render_pass(info->subpassCount);
    if (!pass)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkRenderPassMultiviewCreateInfo *multiview =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        DESCRIBE_SUBPASS(&pass->subpasses[i], info, &info->pSubpasses[i]);
        pass->subpasses[i].views =
            dm_count_views(multiview && multiview->subpassCount ? multiview->pViewMasks[i] : 0);
    }
    struct dm_device *device = dm_device_of(owner);
    return keep_render_pass(device, device->next.CreateRenderPass(owner, info, allocator, handle), pass,
                            handle, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_render_pass2(VkDevice owner, const VkRenderPassCreateInfo2 *info,
                                                          const VkAllocationCallbacks *allocator,
                                                          VkRenderPass *handle)
{
    struct dm_render_pass *pass = allocate_render_pass(info->subpassCount);
    if (!pass)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        DESCRIBE_SUBPASS(&pass->subpasses[i], info, &info->pSubpasses[i]);
        pass->subpasses[i].views = dm_count_views(info->pSubpasses[i].viewMask);
    }
    struct dm_device *device = dm_device_of(owner);
    return keep_render_pass(device, device->next.CreateRenderPass2(owner, info, allocator, handle), pass,
                            handle, allocator);
}

static VKAPI_ATTR void VKAPI_CALL destroy_render_pass(VkDevice owner, VkRenderPass handle,
                                                      const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    free((void *)dm_map_remove(&device->render_passes, DM_KEY(handle)));
    dm_identity_forget(device, VK_OBJECT_TYPE_RENDER_PASS, DM_KEY(handle));
    device->next.DestroyRenderPass(owner, handle, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_image(VkDevice owner, const VkImageCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator, VkImage *handle)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.CreateImage(owner, info, allocator, handle);
    if (result != VK_SUCCESS || info->samples == VK_SAMPLE_COUNT_1_BIT ||
        dm_map_insert(&device->multisampled_images, DM_KEY(*handle), info->samples))
        return result;
    device->next.DestroyImage(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL destroy_image(VkDevice owner, VkImage handle,
                                                const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    dm_map_remove(&device->multisampled_images, DM_KEY(handle));
    dm_identity_forget(device, VK_OBJECT_TYPE_IMAGE, DM_KEY(handle));
    device->next.DestroyImage(owner, handle, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_image_view(VkDevice owner, const VkImageViewCreateInfo *info,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkImageView *handle)
{
    struct dm_device *device = dm_device_of(owner);
    uintptr_t samples = dm_map_get(&device->multisampled_images, DM_KEY(info->image));
    uintptr_t facts = (uintptr_t)texel_bytes(info->format) << SAMPLE_BITS | (samples ? samples : 1);
    VkResult result = device->next.CreateImageView(owner, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    if (dm_map_insert(&device->image_views, DM_KEY(*handle), facts)) {
        dm_identity_add_view(device, *handle, info->image);
        return VK_SUCCESS;
    }
    device->next.DestroyImageView(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL destroy_image_view(VkDevice owner, VkImageView handle,
                                                     const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    dm_map_remove(&device->image_views, DM_KEY(handle));
    dm_identity_forget(device, VK_OBJECT_TYPE_IMAGE_VIEW, DM_KEY(handle));
    device->next.DestroyImageView(owner, handle, allocator);
}

static void add_view(struct dm_target *target, const struct dm_device *device,
                     const VkRenderingAttachmentInfo *attachment, bool is_color)
{
    uint32_t facts =
        attachment ? (uint32_t)dm_map_get(&device->image_views, DM_KEY(attachment->imageView)) : 0;
    add_attachment(target, is_color ? facts >> SAMPLE_BITS : 0, facts % (1U << SAMPLE_BITS));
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
    DM_HOOK(CreateRenderPass, create_render_pass),
    DM_HOOK(CreateRenderPass2, create_render_pass2),
    DM_HOOK(CreateRenderPass2KHR, create_render_pass2),
    DM_HOOK(DestroyRenderPass, destroy_render_pass),
    DM_HOOK(CreateImage, create_image),
    DM_HOOK(DestroyImage, destroy_image),
    DM_HOOK(CreateImageView, create_image_view),
    DM_HOOK(DestroyImageView, destroy_image_view),
    {0},
};
