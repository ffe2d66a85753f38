#include "layer/vulkan/inspect/passes.h"

#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/inspect/formats.h"
#include "layer/vulkan/inspect/reads.h"
#include "layer/vulkan/inspect/render_passes.h"

#define NO_TARGET "it has no colour or depth target"
#define UNKNOWN_TARGET "its target is unknown"

void dm_passes_inherit(struct dm_recorder *recorder, const VkCommandBufferInheritanceInfo *info)
{
    const struct dm_pass_facts *pass = dm_pass_facts_of(recorder->buffer->device, info->renderPass);
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    if (pass)
        recorder->formats = pass->subpasses.items[info->subpass];
    else if (rendering && !info->renderPass)
        recorder->formats =
            dm_formats_from(rendering->colorAttachmentCount, rendering->pColorAttachmentFormats,
                            rendering->depthAttachmentFormat, rendering->stencilAttachmentFormat);
}

struct dm_target_formats dm_passes_formats(const struct dm_recorder *recorder)
{
    return recorder->render_pass ? recorder->render_pass->subpasses.items[recorder->buffer->subpass]
                                 : recorder->formats;
}

static const char *multisampled_depth_refusal(const struct dm_command_buffer *buffer, struct dm_texel texel)
{
    const struct dm_inspect *inspect = dm_inspect_of(buffer->device);
    if (!inspect->can_resolve_depth)
        return "its only target is multisampled depth, which needs Vulkan 1.2";
    if (buffer->is_secondary)
        return "its only target is multisampled depth, in a secondary command buffer";
    /* The render pass that resolves it would have to name that layout. */
    if (texel.has_stencil && inspect->has_separate_stencil_layouts)
        return "its only target is multisampled depth, whose stencil may have a layout of its own";
    return NULL;
}

static struct dm_read picture_of(const struct dm_command_buffer *buffer, VkImageView view,
                                 VkImageLayout layout, uint32_t view_mask)
{
    const struct dm_surface *surface = dm_surface_of_view(buffer->device, view);
    if (!surface)
        return (struct dm_read){.refusal = UNKNOWN_TARGET};
    struct dm_read read = {.origin = {.surface = *surface, .layout = layout}, .refusal = surface->refusal};
    struct dm_texel texel = dm_texel_of(surface->format);
    read.origin.surface.layer += view_mask ? (uint32_t)__builtin_ctz(view_mask) : 0;
    if (!texel.bytes)
        read.refusal = "its target's format cannot be shown";
    else if (!read.refusal && texel.is_depth && surface->samples > 1)
        read.refusal = multisampled_depth_refusal(buffer, texel);
    return read;
}

/* Whether the target, which the application would discard, should be stored. */
static bool decide_to_store(struct dm_recorder *recorder)
{
    if (!recorder->picture.refusal && !recorder->buffer->expects_inspection)
        recorder->picture.refusal =
            "it discards its target, in a command buffer that was recorded for another frame";
    recorder->notes->perturbs |= !recorder->picture.refusal;
    return !recorder->picture.refusal;
}

static void before_attaching(struct dm_recorder *recorder, VkImageView view)
{
    if (view)
        dm_reads_before_writing(recorder, dm_surface_of_view(recorder->buffer->device, view));
}

static void count_pass(struct dm_recorder *recorder)
{
    recorder->begun_passes++;
    recorder->began_open_pass = true;
    dm_reads_before_work(recorder);
}

/* Returns the render pass to begin. */
static VkRenderPass approach(struct dm_recorder *recorder, const VkRenderPassBeginInfo *info)
{
    if (!recorder->notes)
        return info->renderPass;
    const struct dm_device *device = recorder->buffer->device;
    const struct dm_pass_facts *pass = dm_pass_facts_of(device, info->renderPass);
    const struct dm_framebuffer_facts *framebuffer = dm_framebuffer_facts_of(device, info->framebuffer);
    const VkRenderPassAttachmentBeginInfo *given =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    uint32_t count = framebuffer ? framebuffer->views.count : given ? given->attachmentCount : 0;
    const VkImageView *views = framebuffer ? framebuffer->views.items : given ? given->pAttachments : NULL;
    count_pass(recorder);
    if (!count)
        dm_reads_before_writing(recorder, NULL);
    for (uint32_t i = 0; i < count; i++)
        before_attaching(recorder, views[i]);

    recorder->render_pass = pass;
    recorder->formats = (struct dm_target_formats){0};
    if (!pass || pass->pictured >= count) {
        recorder->picture.refusal =
            pass && pass->pictured == VK_ATTACHMENT_UNUSED ? NO_TARGET : UNKNOWN_TARGET;
        return info->renderPass;
    }
    recorder->picture =
        picture_of(recorder->buffer, views[pass->pictured], pass->final_layout, pass->view_mask);
    if (pass->discards_picture && !pass->storing)
        recorder->picture.refusal = "memory ran out";
    return pass->discards_picture && decide_to_store(recorder) ? pass->storing : info->renderPass;
}

static void begin_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info, VkSubpassContents contents)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    VkRenderPassBeginInfo changed = *info;
    changed.renderPass = approach(dm_recorder_of(buffer), info);
    dm_below_inspect(buffer->device)->CmdBeginRenderPass(handle, &changed, contents);
}

static void begin_pass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                        const VkSubpassBeginInfo *subpass)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    VkRenderPassBeginInfo changed = *info;
    changed.renderPass = approach(dm_recorder_of(buffer), info);
    dm_below_inspect(buffer->device)->CmdBeginRenderPass2(handle, &changed, subpass);
}

static bool resolves(const VkRenderingAttachmentInfo *attachment)
{
    return attachment->resolveMode && attachment->resolveImageView;
}

/* Returns its format. */
static VkFormat attach(struct dm_recorder *recorder, const VkRenderingAttachmentInfo *attachment)
{
    if (!attachment || !attachment->imageView)
        return VK_FORMAT_UNDEFINED;
    before_attaching(recorder, attachment->imageView);
    before_attaching(recorder, resolves(attachment) ? attachment->resolveImageView : VK_NULL_HANDLE);
    const struct dm_surface *surface = dm_surface_of_view(recorder->buffer->device, attachment->imageView);
    return surface ? surface->format : VK_FORMAT_UNDEFINED;
}

static const VkRenderingAttachmentInfo *pictured_attachment(const VkRenderingInfo *info)
{
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        if (info->pColorAttachments[i].imageView)
            return &info->pColorAttachments[i];
    }
    return info->pDepthAttachment && info->pDepthAttachment->imageView ? info->pDepthAttachment : NULL;
}

static void approach_rendering(struct dm_recorder *recorder, const VkRenderingInfo *info,
                               const VkRenderingAttachmentInfo *pictured)
{
    if (!(info->flags & VK_RENDERING_RESUMING_BIT))
        count_pass(recorder);
    /* The command buffer that resumes it runs before the epilogue, and could overwrite anything. */
    if (info->flags & VK_RENDERING_SUSPENDING_BIT)
        dm_reads_copy_all(recorder);
    recorder->render_pass = NULL;
    recorder->formats = (struct dm_target_formats){.depth = attach(recorder, info->pDepthAttachment),
                                                   .stencil = attach(recorder, info->pStencilAttachment)};
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        VkFormat format = attach(recorder, &info->pColorAttachments[i]);
        if (i < DM_COLOR_LIMIT)
            recorder->formats.colors[i] = format;
    }
    if (!pictured)
        recorder->picture.refusal = NO_TARGET;
    else if (resolves(pictured))
        recorder->picture = picture_of(recorder->buffer, pictured->resolveImageView,
                                       pictured->resolveImageLayout, info->viewMask);
    else
        recorder->picture =
            picture_of(recorder->buffer, pictured->imageView, pictured->imageLayout, info->viewMask);
}

static void begin_rendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_recorder *recorder = dm_recorder_of(buffer);
    const VkRenderingAttachmentInfo *pictured = pictured_attachment(info);
    if (recorder->notes)
        approach_rendering(recorder, info, pictured);

    /* The parts of a suspended pass must agree, whenever each was recorded, so those always store. */
    bool is_part = info->flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT);
    bool stores = pictured && pictured->storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE && !resolves(pictured) &&
                  info->colorAttachmentCount <= DM_COLOR_LIMIT &&
                  (is_part || (recorder->notes && decide_to_store(recorder)));
    VkRenderingInfo changed = *info;
    VkRenderingAttachmentInfo colors[DM_COLOR_LIMIT], depth;
    if (stores && pictured == info->pDepthAttachment) {
        depth = *pictured;
        depth.storeOp = VK_ATTACHMENT_STORE_OP_STORE;
        changed.pDepthAttachment = &depth;
    } else if (stores) {
        for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
            colors[i] = info->pColorAttachments[i];
        colors[pictured - info->pColorAttachments].storeOp = VK_ATTACHMENT_STORE_OP_STORE;
        changed.pColorAttachments = colors;
    }
    dm_below_inspect(buffer->device)->CmdBeginRendering(handle, &changed);
}

void dm_passes_ended(struct dm_command_buffer *buffer)
{
    struct dm_recorder *recorder = dm_recorder_of(buffer);
    if (!recorder->notes || buffer->suspension == DM_SUSPENSION_PENDING)
        return;
    recorder->picture.key =
        recorder->began_open_pass
            ? (struct dm_read_key){0, DM_READ_PICTURE, recorder->begun_passes - 1}
            : (struct dm_read_key){0, DM_READ_RESUMED, dm_meter_of(buffer)->recording->children.count};
    dm_reads_add(recorder, recorder->picture);
    recorder->picture = (struct dm_read){0};
    recorder->began_open_pass = false;
    /* A render pass's dependencies are barriers too. */
    recorder->has_synchronised = true;
}

const struct dm_hook dm_inspected_pass_hooks[] = {
    DM_HOOK(CmdBeginRenderPass, begin_pass),
    DM_HOOK(CmdBeginRenderPass2, begin_pass2),
    DM_HOOK(CmdBeginRendering, begin_rendering),
    {0},
};
