#include "layer/vulkan/inspect/resources.h"

#include "layer/vulkan/core/chain.h"

#define TARGET_USAGE (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)
#define STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2 ((VkStructureType)1000470006)
#define PROTECTED "its target is protected"

/* VkBufferUsageFlags2CreateInfo */
struct buffer_usage2 {
    VkStructureType sType;
    const void *pNext;
    uint64_t usage;
};

/* Beside an image, a view or a swapchain. */
struct described {
    struct dm_addon addon;
    struct dm_surface surface;
};

static const struct dm_addon_type described_type = {.size = sizeof(struct described)};

static struct dm_surface *find(const struct dm_device *device, VkObjectType type, uint64_t handle)
{
    struct described *described = dm_inspect_find(device, type, handle, &described_type);
    return described ? &described->surface : NULL;
}

static void keep(const struct dm_device *device, VkObjectType type, uint64_t handle,
                 struct dm_surface surface)
{
    struct described *described = dm_inspect_attach(device, type, handle, &described_type);
    if (described)
        described->surface = surface;
}

const struct dm_surface *dm_surface_of_image(const struct dm_device *device, VkImage image)
{
    return find(device, VK_OBJECT_TYPE_IMAGE, DM_KEY(image));
}

const struct dm_surface *dm_surface_of_view(const struct dm_device *device, VkImageView view)
{
    return find(device, VK_OBJECT_TYPE_IMAGE_VIEW, DM_KEY(view));
}

bool dm_surface_covers(const struct dm_surface *written, const struct dm_surface *pictured)
{
    if (written->image != pictured->image)
        return written->memory && written->memory == pictured->memory &&
               written->memory_begin < pictured->memory_end && pictured->memory_begin < written->memory_end;
    bool has_layer = pictured->layer >= written->layer && pictured->layer - written->layer < written->layers;
    return pictured->mip >= written->mip && pictured->mip - written->mip < written->mips &&
           (has_layer || pictured->is_volume);
}

static bool driver_can_copy(const struct dm_device *device, const VkImageCreateInfo *info)
{
    VkImageFormatProperties limits;
    return device->instance->next.GetPhysicalDeviceImageFormatProperties(
               device->gpu->handle, info->format, info->imageType, info->tiling,
               info->usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT, info->flags, &limits) == VK_SUCCESS &&
           limits.sampleCounts & info->samples;
}

static const char *refusal_of(const struct dm_device *device, const VkImageCreateInfo *info)
{
    const VkExternalMemoryImageCreateInfo *external =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
    const VkImageStencilUsageCreateInfo *stencil =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO);
    const VkImageSwapchainCreateInfoKHR *presented =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
    const struct dm_surface *swapchain =
        presented ? find(device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, DM_KEY(presented->swapchain)) : NULL;
    if (swapchain)
        return swapchain->refusal;
    if (info->flags & VK_IMAGE_CREATE_PROTECTED_BIT)
        return PROTECTED;
    if (info->usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT)
        return "its target is transient";
    if (info->flags & VK_IMAGE_CREATE_SUBSAMPLED_BIT_EXT)
        return "its target is subsampled";
    if (stencil && !(stencil->stencilUsage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT))
        return "its target's stencil cannot be copied from";
    if (info->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT)
        return NULL;
    /* Another usage could mean another layout in memory than the other side expects. */
    if ((external && external->handleTypes) || info->tiling == VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT)
        return "its target is shared with another program or API, and cannot be copied from";
    return info->usage & TARGET_USAGE && driver_can_copy(device, info)
               ? NULL
               : "the driver cannot copy from its target";
}

static struct dm_surface widen_image(const struct dm_device *device, VkImageCreateInfo *info)
{
    struct dm_surface surface = {.format = info->format,
                                 .image_format = info->format,
                                 .extent = info->extent,
                                 .usage = info->usage,
                                 .mips = info->mipLevels,
                                 .layers = info->arrayLayers,
                                 .samples = info->samples,
                                 .is_volume = info->imageType == VK_IMAGE_TYPE_3D,
                                 .refusal = refusal_of(device, info)};
    surface.is_widened = !surface.refusal && !(info->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    info->usage |= surface.is_widened ? VK_IMAGE_USAGE_TRANSFER_SRC_BIT : 0;
    return surface;
}

static VkResult create_image(VkDevice owner, const VkImageCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkImage *handle)
{
    struct dm_device *device = dm_device_of(owner);
    VkImageCreateInfo widened = *info;
    struct dm_surface surface = widen_image(device, &widened);
    VkResult result = dm_below_inspect(device)->CreateImage(owner, &widened, allocator, handle);
    if (result == VK_SUCCESS) {
        surface.image = *handle;
        keep(device, VK_OBJECT_TYPE_IMAGE, DM_KEY(*handle), surface);
    }
    return result;
}

static void foresee_image(VkDevice owner, const VkDeviceImageMemoryRequirements *info,
                          VkMemoryRequirements2 *needs)
{
    struct dm_device *device = dm_device_of(owner);
    VkImageCreateInfo widened = *info->pCreateInfo;
    VkDeviceImageMemoryRequirements asked = *info;
    asked.pCreateInfo = &widened;
    widen_image(device, &widened);
    dm_inspect_of(device)->below.GetDeviceImageMemoryRequirements(owner, &asked, needs);
}

/* Before the binding, since a layer below may check that the requirements were asked for first. */
static void note_memory(const struct dm_device *device, VkImage image, VkDeviceMemory memory,
                        VkDeviceSize offset)
{
    struct dm_surface *surface = find(device, VK_OBJECT_TYPE_IMAGE, DM_KEY(image));
    if (!surface || !memory)
        return;
    VkMemoryRequirements needs;
    dm_inspect_of(device)->next.GetImageMemoryRequirements(device->handle, image, &needs);
    surface->memory = memory;
    surface->memory_begin = offset;
    surface->memory_end = offset + needs.size;
}

static VkResult bind_image(VkDevice owner, VkImage image, VkDeviceMemory memory, VkDeviceSize offset)
{
    struct dm_device *device = dm_device_of(owner);
    note_memory(device, image, memory, offset);
    return dm_inspect_of(device)->below.BindImageMemory(owner, image, memory, offset);
}

static VkResult bind_images(VkDevice owner, uint32_t count, const VkBindImageMemoryInfo *infos)
{
    struct dm_device *device = dm_device_of(owner);
    for (uint32_t i = 0; i < count; i++) {
        if (!dm_chain_find(infos[i].pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO))
            note_memory(device, infos[i].image, infos[i].memory, infos[i].memoryOffset);
    }
    return dm_inspect_of(device)->below.BindImageMemory2(owner, count, infos);
}

static struct dm_surface part_of(struct dm_surface surface, const VkImageViewCreateInfo *info)
{
    const VkImageSubresourceRange *range = &info->subresourceRange;
    surface.format = info->format;
    surface.mip = range->baseMipLevel;
    surface.layer = range->baseArrayLayer;
    surface.mips = DM_MIN(range->levelCount, surface.mips - surface.mip);
    surface.layers = surface.is_volume ? 1 : DM_MIN(range->layerCount, surface.layers - surface.layer);
    surface.extent = (VkExtent3D){DM_MAX(surface.extent.width >> surface.mip, 1),
                                  DM_MAX(surface.extent.height >> surface.mip, 1),
                                  DM_MAX(surface.extent.depth >> surface.mip, 1)};
    return surface;
}

static VkResult create_view(VkDevice owner, const VkImageViewCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkImageView *handle)
{
    struct dm_device *device = dm_device_of(owner);
    const struct dm_surface *image = dm_surface_of_image(device, info->image);
    VkImageViewCreateInfo narrowed = *info;
    VkImageViewUsageCreateInfo usage = {VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, info->pNext,
                                        image ? image->usage : 0};
    /* An imageless framebuffer names its views' exact usage (VUID-VkRenderPassBeginInfo-framebuffer-04627).
     */
    if (image && image->is_widened && dm_inspect_of(device)->has_imageless_framebuffers &&
        !dm_chain_find(info->pNext, usage.sType))
        narrowed.pNext = &usage;
    VkResult result = dm_below_inspect(device)->CreateImageView(owner, &narrowed, allocator, handle);
    if (result == VK_SUCCESS && image)
        keep(device, VK_OBJECT_TYPE_IMAGE_VIEW, DM_KEY(*handle), part_of(*image, info));
    return result;
}

static const char *swapchain_refusal(const struct dm_device *device, const VkSwapchainCreateInfoKHR *info)
{
    if (info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR)
        return PROTECTED;
    if (info->imageUsage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT)
        return NULL;
    VkSurfaceCapabilitiesKHR capabilities;
    bool is_shared = info->presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
                     info->presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR;
    bool can_copy = !is_shared &&
                    device->instance->next.GetPhysicalDeviceSurfaceCapabilitiesKHR(
                        device->gpu->handle, info->surface, &capabilities) == VK_SUCCESS &&
                    capabilities.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    return can_copy ? NULL : "the window's images cannot be copied from";
}

static VkResult create_swapchain(VkDevice owner, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *handle)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_surface surface = {.format = info->imageFormat,
                                 .image_format = info->imageFormat,
                                 .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                                 .usage = info->imageUsage,
                                 .mips = 1,
                                 .layers = info->imageArrayLayers,
                                 .samples = 1,
                                 .refusal = swapchain_refusal(device, info)};
    VkSwapchainCreateInfoKHR widened = *info;
    widened.imageUsage |= surface.refusal ? 0 : VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    surface.is_widened = widened.imageUsage != info->imageUsage;
    VkResult result = dm_below_inspect(device)->CreateSwapchainKHR(owner, &widened, allocator, handle);
    if (result == VK_SUCCESS)
        keep(device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, DM_KEY(*handle), surface);
    return result;
}

static VkResult get_swapchain_images(VkDevice owner, VkSwapchainKHR handle, uint32_t *count, VkImage *images)
{
    struct dm_device *device = dm_device_of(owner);
    const struct dm_surface *swapchain = find(device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, DM_KEY(handle));
    VkResult result = dm_below_inspect(device)->GetSwapchainImagesKHR(owner, handle, count, images);
    for (uint32_t i = 0; swapchain && images && result >= 0 && i < *count; i++) {
        struct dm_surface surface = *swapchain;
        surface.image = images[i];
        if (!dm_surface_of_image(device, images[i]))
            keep(device, VK_OBJECT_TYPE_IMAGE, DM_KEY(images[i]), surface);
    }
    return result;
}

/* False when its usage is out of reach, behind a structure that the layer does not know. */
static bool widen_buffer(struct dm_arena *arena, VkBufferCreateInfo *info)
{
    const struct buffer_usage2 *wide = dm_chain_find(info->pNext, STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2);
    if (!((wide ? wide->usage : info->usage) & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT))
        return true;
    info->usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    struct buffer_usage2 *edited = dm_chain_edit(arena, &info->pNext, STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2);
    if (edited)
        edited->usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    return edited || !wide;
}

static VkResult create_buffer(VkDevice owner, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBuffer *handle)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_arena arena = {0};
    VkBufferCreateInfo widened = *info;
    if (!widen_buffer(&arena, &widened))
        dm_inspect_of(device)->has_unreadable_arguments = true;
    VkResult result = dm_below_inspect(device)->CreateBuffer(owner, &widened, allocator, handle);
    dm_arena_finish(&arena);
    return result;
}

static void foresee_buffer(VkDevice owner, const VkDeviceBufferMemoryRequirements *info,
                           VkMemoryRequirements2 *needs)
{
    struct dm_arena arena = {0};
    VkBufferCreateInfo widened = *info->pCreateInfo;
    VkDeviceBufferMemoryRequirements asked = *info;
    asked.pCreateInfo = &widened;
    widen_buffer(&arena, &widened);
    dm_inspect_of(dm_device_of(owner))->below.GetDeviceBufferMemoryRequirements(owner, &asked, needs);
    dm_arena_finish(&arena);
}

const struct dm_hook dm_resource_hooks[] = {
    DM_HOOK(CreateImage, create_image),
    DM_HOOK(GetDeviceImageMemoryRequirements, foresee_image),
    DM_HOOK(BindImageMemory, bind_image),
    DM_HOOK(BindImageMemory2, bind_images),
    DM_HOOK(CreateImageView, create_view),
    DM_HOOK(CreateSwapchainKHR, create_swapchain),
    DM_HOOK(GetSwapchainImagesKHR, get_swapchain_images),
    DM_HOOK(CreateBuffer, create_buffer),
    DM_HOOK(GetDeviceBufferMemoryRequirements, foresee_buffer),
    {0},
};
