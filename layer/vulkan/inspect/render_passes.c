#include "layer/vulkan/inspect/render_passes.h"

#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/inspect/formats.h"

static void finish_pass(void *facts)
{
    free(((struct dm_pass_facts *)facts)->subpasses.items);
}

static void finish_framebuffer(void *facts)
{
    free(((struct dm_framebuffer_facts *)facts)->views.items);
}

static const struct dm_addon_type pass_type = {sizeof(struct dm_pass_facts), NULL, finish_pass},
                                  framebuffer_type = {sizeof(struct dm_framebuffer_facts), NULL,
                                                      finish_framebuffer};

const struct dm_pass_facts *dm_pass_facts_of(const struct dm_device *device, VkRenderPass handle)
{
    const struct dm_pass_facts *facts =
        dm_inspect_find(device, VK_OBJECT_TYPE_RENDER_PASS, DM_KEY(handle), &pass_type);
    return facts && facts->subpasses.count ? facts : NULL;
}

const struct dm_framebuffer_facts *dm_framebuffer_facts_of(const struct dm_device *device,
                                                           VkFramebuffer handle)
{
    return dm_inspect_find(device, VK_OBJECT_TYPE_FRAMEBUFFER, DM_KEY(handle), &framebuffer_type);
}

/* A subpass of either version. Indices may be VK_ATTACHMENT_UNUSED. */
struct subpass {
    struct dm_target_formats formats;
    uint32_t color, depth; /* Its first colour attachment and its depth, or what those resolve to. */
    uint32_t view_mask;
};

static void set_depth_format(struct dm_target_formats *formats, VkFormat format)
{
    struct dm_texel texel = dm_texel_of(format);
    formats->depth = texel.is_depth ? format : VK_FORMAT_UNDEFINED;
    formats->stencil = !texel.is_depth || texel.has_stencil ? format : VK_FORMAT_UNDEFINED;
}

#define IS_USED(reference) ((reference) && (reference)->attachment != VK_ATTACHMENT_UNUSED)

/* The two versions of the structures differ in layout but not in the names of these fields. */
#define DEFINE_READ_SUBPASS(version) \
    static struct subpass read_attachments##version(const VkRenderPassCreateInfo##version *info, \
                                                    uint32_t index) \
    { \
        const VkSubpassDescription##version *own = &info->pSubpasses[index]; \
        struct subpass subpass = {.color = VK_ATTACHMENT_UNUSED, .depth = VK_ATTACHMENT_UNUSED}; \
        for (uint32_t i = DM_MIN(own->colorAttachmentCount, DM_COLOR_LIMIT); i--;) { \
            if ((own->pColorAttachments[i].attachment) == VK_ATTACHMENT_UNUSED) \
                continue; \
            subpass.color = own->pColorAttachments[i].attachment; \
            subpass.formats.colors[i] = info->pAttachments[subpass.color].format; \
            if (own->pResolveAttachments && own->pResolveAttachments[i].attachment != VK_ATTACHMENT_UNUSED) \
                subpass.color = own->pResolveAttachments[i].attachment; \
        } \
        if (IS_USED(own->pDepthStencilAttachment)) { \
            subpass.depth = own->pDepthStencilAttachment->attachment; \
            set_depth_format(&subpass.formats, info->pAttachments[subpass.depth].format); \
        } \
        return subpass; \
    }
DEFINE_READ_SUBPASS()
DEFINE_READ_SUBPASS(2)

static struct subpass read_subpass(const VkRenderPassCreateInfo *info, uint32_t index)
{
    const VkRenderPassMultiviewCreateInfo *multiview =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    struct subpass subpass = read_attachments(info, index);
    subpass.view_mask = multiview && multiview->subpassCount ? multiview->pViewMasks[index] : 0;
    return subpass;
}

static struct subpass read_subpass2(const VkRenderPassCreateInfo2 *info, uint32_t index)
{
    const VkSubpassDescriptionDepthStencilResolve *resolve = dm_chain_find(
        info->pSubpasses[index].pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
    struct subpass subpass = read_attachments2(info, index);
    subpass.view_mask = info->pSubpasses[index].viewMask;
    if (resolve && resolve->depthResolveMode && IS_USED(resolve->pDepthStencilResolveAttachment))
        subpass.depth = resolve->pDepthStencilResolveAttachment->attachment;
    return subpass;
}

/* The last subpass that has colour gives the picture, or else the last that has depth. */
static void add_subpass(struct dm_pass_facts *facts, struct subpass subpass)
{
    bool has_seen_color = false;
    DM_EACH (formats, &facts->subpasses)
        has_seen_color |= dm_formats_have_color(formats);
    facts->subpasses.items[facts->subpasses.count++] = subpass.formats;
    if (subpass.color == VK_ATTACHMENT_UNUSED && (has_seen_color || !subpass.formats.depth))
        return;
    facts->pictured = subpass.color != VK_ATTACHMENT_UNUSED ? subpass.color : subpass.depth;
    facts->view_mask = subpass.view_mask;
}

/* It goes by the name of the pass that it stands in for. */
static void adopt_storing(const struct dm_device *device, struct dm_pass_facts *facts, VkRenderPass storing,
                          VkRenderPass original)
{
    struct dm_object *object = dm_object_find(device, VK_OBJECT_TYPE_RENDER_PASS, DM_KEY(storing));
    object->parent_type = VK_OBJECT_TYPE_RENDER_PASS;
    object->parent = DM_KEY(original);
    facts->storing = storing;
}

#define DEFINE_CREATE_PASS(version) \
    static VkResult create_pass##version(VkDevice owner, const VkRenderPassCreateInfo##version *info, \
                                         const VkAllocationCallbacks *allocator, VkRenderPass *handle) \
    { \
        struct dm_device *device = dm_device_of(owner); \
        VkResult result = \
            dm_below_inspect(device)->CreateRenderPass##version(owner, info, allocator, handle); \
        struct dm_pass_facts *facts = \
            result ? NULL \
                   : dm_inspect_attach(device, VK_OBJECT_TYPE_RENDER_PASS, DM_KEY(*handle), &pass_type); \
        if (!facts || facts->subpasses.count || !DM_RESERVE(&facts->subpasses, info->subpassCount)) \
            return result; \
        facts->pictured = VK_ATTACHMENT_UNUSED; \
        for (uint32_t i = 0; i < info->subpassCount; i++) \
            add_subpass(facts, read_subpass##version(info, i)); \
        if (facts->pictured == VK_ATTACHMENT_UNUSED) \
            return result; \
        facts->final_layout = info->pAttachments[facts->pictured].finalLayout; \
        facts->discards_picture = \
            info->pAttachments[facts->pictured].storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE; \
        if (!facts->discards_picture) \
            return result; \
        struct dm_arena arena = {0}; \
        VkAttachmentDescription##version *attachments = \
            dm_arena_copy(&arena, info->pAttachments, info->attachmentCount * sizeof(*attachments)); \
        VkRenderPassCreateInfo##version changed = *info; \
        VkRenderPass storing; \
        changed.pAttachments = attachments; \
        if (attachments) \
            attachments[facts->pictured].storeOp = VK_ATTACHMENT_STORE_OP_STORE; \
        if (attachments && \
            !dm_below_inspect(device)->CreateRenderPass##version(owner, &changed, NULL, &storing)) \
            adopt_storing(device, facts, storing, *handle); \
        dm_arena_finish(&arena); \
        return result; \
    }
DEFINE_CREATE_PASS()
DEFINE_CREATE_PASS(2)

static void destroy_pass(VkDevice owner, VkRenderPass handle, const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    const struct dm_pass_facts *facts = dm_pass_facts_of(device, handle);
    if (facts && facts->storing)
        dm_below_inspect(device)->DestroyRenderPass(owner, facts->storing, NULL);
    dm_below_inspect(device)->DestroyRenderPass(owner, handle, allocator);
}

static VkResult create_framebuffer(VkDevice owner, const VkFramebufferCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkFramebuffer *handle)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = dm_below_inspect(device)->CreateFramebuffer(owner, info, allocator, handle);
    if (result != VK_SUCCESS || info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT)
        return result;
    struct dm_framebuffer_facts *facts =
        dm_inspect_attach(device, VK_OBJECT_TYPE_FRAMEBUFFER, DM_KEY(*handle), &framebuffer_type);
    if (facts && DM_RESERVE(&facts->views, info->attachmentCount)) {
        for (; facts->views.count < info->attachmentCount; facts->views.count++)
            facts->views.items[facts->views.count] = info->pAttachments[facts->views.count];
    }
    return result;
}

const struct dm_hook dm_pass_object_hooks[] = {
    DM_HOOK(CreateRenderPass, create_pass),
    DM_HOOK(CreateRenderPass2, create_pass2),
    DM_HOOK(DestroyRenderPass, destroy_pass),
    DM_HOOK(CreateFramebuffer, create_framebuffer),
    {0},
};
