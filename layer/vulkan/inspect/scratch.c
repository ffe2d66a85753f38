#include "layer/vulkan/inspect/scratch.h"

#include "layer/vulkan/inspect/formats.h"

/* A failed call may leave anything in its result. */
#define CREATE(device, Call, info, field) \
    (!(device)->next.Call((device)->handle, info, NULL, &(field)) || ((field) = VK_NULL_HANDLE, false))

static bool create_image(struct dm_scratch *scratch, const struct dm_device *device, VkFormat format,
                         VkExtent3D extent, VkImageUsageFlags usage)
{
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = format,
                              .extent = extent,
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    if (!CREATE(device, CreateImage, &info, scratch->image))
        return false;
    VkMemoryRequirements needs;
    dm_inspect_of(device)->next.GetImageMemoryRequirements(device->handle, scratch->image, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    dm_gpu_find_memory_type(device->gpu, needs.memoryTypeBits, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                            &allocation.memoryTypeIndex);
    return CREATE(device, AllocateMemory, &allocation, scratch->memory) &&
           !dm_inspect_of(device)->next.BindImageMemory(device->handle, scratch->image, scratch->memory, 0);
}

static bool create_view(VkImageView *view, const struct dm_device *device, VkImage image, VkFormat format,
                        uint32_t layer)
{
    VkImageAspectFlags stencil = dm_texel_of(format).has_stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0;
    VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_DEPTH_BIT | stencil, 0, 1, layer, 1}};
    return CREATE(device, CreateImageView, &info, *view);
}

static bool create_pass(struct dm_scratch *scratch, const struct dm_device *device,
                        const struct dm_surface *target)
{
    const VkImageLayout layout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
    VkAttachmentDescription2 attachments[2];
    VkAttachmentReference2 references[2];
    for (uint32_t i = 0; i < DM_COUNT_OF(attachments); i++) {
        attachments[i] = (VkAttachmentDescription2){.sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
                                                    .format = target->format,
                                                    .samples = i ? VK_SAMPLE_COUNT_1_BIT
                                                                 : (VkSampleCountFlagBits)target->samples,
                                                    .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                                    .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                                    .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                                    .stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE,
                                                    .initialLayout = layout,
                                                    .finalLayout = layout};
        references[i] =
            (VkAttachmentReference2){VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, NULL, i, layout, 0};
    }
    VkSubpassDescriptionDepthStencilResolve resolve = {
        VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE, NULL, VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
        VK_RESOLVE_MODE_SAMPLE_ZERO_BIT, &references[1]};
    VkSubpassDescription2 subpass = {.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                     .pNext = &resolve,
                                     .pDepthStencilAttachment = &references[0]};
    VkRenderPassCreateInfo2 info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
                                    .attachmentCount = DM_COUNT_OF(attachments),
                                    .pAttachments = attachments,
                                    .subpassCount = 1,
                                    .pSubpasses = &subpass};
    return CREATE(device, CreateRenderPass2, &info, scratch->pass);
}

bool dm_scratch_init(struct dm_scratch *scratch, const struct dm_device *device,
                     const struct dm_surface *target, uint32_t rows)
{
    VkExtent3D extent = {target->extent.width, rows, 1};
    if (!dm_texel_of(target->format).is_depth)
        return create_image(scratch, device, target->image_format, extent, VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    if (!create_image(scratch, device, target->format, extent, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT) ||
        !create_view(&scratch->views[0], device, target->image, target->format, target->layer) ||
        !create_view(&scratch->views[1], device, scratch->image, target->format, 0) ||
        !create_pass(scratch, device, target))
        return false;
    VkFramebufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = scratch->pass,
                                    .attachmentCount = DM_COUNT_OF(scratch->views),
                                    .pAttachments = scratch->views,
                                    .width = extent.width,
                                    .height = extent.height,
                                    .layers = 1};
    return CREATE(device, CreateFramebuffer, &info, scratch->framebuffer);
}

void dm_scratch_finish(const struct dm_scratch *scratch, const struct dm_device *device)
{
    if (!scratch->image)
        return;
    device->next.DestroyFramebuffer(device->handle, scratch->framebuffer, NULL);
    device->next.DestroyRenderPass(device->handle, scratch->pass, NULL);
    for (size_t i = 0; i < DM_COUNT_OF(scratch->views); i++)
        device->next.DestroyImageView(device->handle, scratch->views[i], NULL);
    device->next.DestroyImage(device->handle, scratch->image, NULL);
    device->next.FreeMemory(device->handle, scratch->memory, NULL);
}

void dm_scratch_resolve_depth(const struct dm_scratch *scratch, const struct dm_device *device,
                              VkCommandBuffer commands, VkExtent2D extent)
{
    VkRenderPassBeginInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = scratch->pass,
                                  .framebuffer = scratch->framebuffer,
                                  .renderArea = {{0, 0}, extent}};
    device->next.CmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    dm_inspect_of(device)->next.CmdEndRenderPass(commands);
}
