#include "layer/vulkan/objects/render_pass.h"

#include "layer/vulkan/core/chain.h"

static const struct dm_target no_target = {.samples = 1, .views = 1};

void dm_render_pass_inherit(struct dm_command_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
    buffer->target = no_target;
    if (!buffer->is_secondary || !(info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT))
        return;

    const VkCommandBufferInheritanceInfo *inherited = info->pInheritanceInfo;
    const struct dm_render_pass *pass =
        dm_object_find(buffer->device, VK_OBJECT_TYPE_RENDER_PASS, DM_KEY(inherited->renderPass));
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        dm_chain_find(inherited->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    buffer->is_in_render_pass = true;
    buffer->target = (struct dm_target){
        .views = pass ? pass->subpasses[inherited->subpass].views
                      : dm_count_views(rendering ? rendering->viewMask : 0),
    };
}

static void enter(struct dm_command_buffer *buffer, struct dm_target target, uint32_t pixels, bool is_barred)
{
    target.pixels = pixels;
    target.pass = buffer->counts[DM_COUNT_RENDER_PASSES];
    buffer->target = target;
    buffer->is_in_render_pass = true;
    dm_scope_begin(buffer, is_barred);
}

void dm_render_pass_ended(struct dm_command_buffer *buffer)
{
    buffer->target = no_target;
    buffer->is_in_render_pass = false;
    /* Nothing may come between a suspended render pass and its resumption. */
    dm_scope_begin(buffer, buffer->suspension == DM_SUSPENSION_PENDING);
    DM_TELL(UP, buffer->device, pass_ended, buffer);
}

static uint32_t area_of(VkRect2D rectangle)
{
    return rectangle.extent.width * rectangle.extent.height;
}

static struct dm_command_buffer *leave(VkCommandBuffer handle, VkSubpassContents next_contents)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    DM_TELL(DOWN, buffer->device, scope_ending, buffer,
            next_contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    return buffer;
}

static struct dm_command_buffer *approach(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                          VkSubpassContents contents)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    buffer->render_pass =
        dm_object_find(buffer->device, VK_OBJECT_TYPE_RENDER_PASS, DM_KEY(info->renderPass));
    struct dm_pass_start start = {
        &buffer->render_pass->object,
        dm_object_find(buffer->device, VK_OBJECT_TYPE_FRAMEBUFFER, DM_KEY(info->framebuffer)),
        info->renderArea.extent, false};
    DM_TELL(DOWN, buffer->device, pass_beginning, buffer, &start);
    return leave(handle, contents);
}

static void announce_rendering(struct dm_command_buffer *buffer, const VkRenderingInfo *info)
{
    const VkRenderingAttachmentInfo *first =
        info->colorAttachmentCount ? info->pColorAttachments : info->pDepthAttachment;
    struct dm_pass_start start = {
        NULL,
        first ? dm_object_find(buffer->device, VK_OBJECT_TYPE_IMAGE_VIEW, DM_KEY(first->imageView)) : NULL,
        info->renderArea.extent, info->flags & VK_RENDERING_RESUMING_BIT};
    DM_TELL(DOWN, buffer->device, pass_beginning, buffer, &start);
}

static void enter_subpass(struct dm_command_buffer *buffer, uint32_t subpass, uint32_t pixels,
                          VkSubpassContents contents)
{
    buffer->subpass = subpass;
    enter(buffer, buffer->render_pass->subpasses[subpass], pixels,
          contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
}

static void enter_render_pass(struct dm_command_buffer *buffer, const VkRenderPassBeginInfo *info,
                              VkSubpassContents contents)
{
    buffer->counts[DM_COUNT_RENDER_PASSES]++;
    enter_subpass(buffer, 0, area_of(info->renderArea), contents);
}

static void begin_render_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                              VkSubpassContents contents)
{
    struct dm_command_buffer *buffer = approach(handle, info, contents);
    buffer->device->next.CmdBeginRenderPass(handle, info, contents);
    enter_render_pass(buffer, info, contents);
}

static void begin_render_pass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                               const VkSubpassBeginInfo *subpass)
{
    struct dm_command_buffer *buffer = approach(handle, info, subpass->contents);
    buffer->device->next.CmdBeginRenderPass2(handle, info, subpass);
    enter_render_pass(buffer, info, subpass->contents);
}

static void next_subpass(VkCommandBuffer handle, VkSubpassContents contents)
{
    struct dm_command_buffer *buffer = leave(handle, contents);
    buffer->device->next.CmdNextSubpass(handle, contents);
    enter_subpass(buffer, buffer->subpass + 1, buffer->target.pixels, contents);
}

static void next_subpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
                          const VkSubpassEndInfo *end)
{
    struct dm_command_buffer *buffer = leave(handle, begin->contents);
    buffer->device->next.CmdNextSubpass2(handle, begin, end);
    enter_subpass(buffer, buffer->subpass + 1, buffer->target.pixels, begin->contents);
}

static void begin_rendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    bool is_barred = info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT &&
                     !(info->flags & DM_RENDERING_CONTENTS_INLINE_BIT);
    announce_rendering(buffer, info);
    DM_TELL(DOWN, buffer->device, scope_ending, buffer, is_barred);
    buffer->device->next.CmdBeginRendering(handle, info);
    buffer->counts[DM_COUNT_RENDER_PASSES] += !(info->flags & VK_RENDERING_RESUMING_BIT);
    buffer->suspension =
        info->flags & VK_RENDERING_SUSPENDING_BIT ? DM_SUSPENSION_PENDING : DM_SUSPENSION_ENDED;
    enter(buffer, dm_target_of_rendering(buffer->device, info), area_of(info->renderArea), is_barred);
}

const struct dm_hook dm_render_pass_hooks[] = {
    DM_HOOK(CmdBeginRenderPass, begin_render_pass), DM_HOOK(CmdBeginRenderPass2, begin_render_pass2),
    DM_HOOK(CmdNextSubpass, next_subpass),          DM_HOOK(CmdNextSubpass2, next_subpass2),
    DM_HOOK(CmdBeginRendering, begin_rendering),    {0},
};
