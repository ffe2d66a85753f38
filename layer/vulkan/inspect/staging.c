#include "layer/vulkan/inspect/staging.h"

#include "layer/vulkan/inspect/formats.h"

#define NO_MEMORY "memory ran out"
#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)
#define TRANSFER_ACCESS (VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)

enum {
    LARGEST_SCALE = 64,
    REGIONS_PER_COMMAND = 64,
};

void dm_staging_finish(struct dm_staging *staging, struct dm_device *device)
{
    dm_block_release(device, staging->block);
    if (staging->own.buffer)
        dm_buffer_finish(&staging->own, device);
    dm_scratch_finish(&staging->resolved, device);
    dm_inspect_of(device)->memory_used -= staging->charge;
    *staging = (struct dm_staging){0};
}

static VkBuffer buffer_of(const struct dm_staging *staging)
{
    return staging->block ? staging->block->buffer : staging->own.buffer;
}

static VkDeviceSize offset_of(const struct dm_staging *staging)
{
    return staging->block ? staging->block->offset : 0;
}

/* Buffers of their own go back to the system, which blocks never do. */
static bool allocate(struct dm_staging *staging, struct dm_device *device, uint64_t size, uint64_t charge)
{
    staging->size = size;
    staging->charge = charge;
    dm_inspect_of(device)->memory_used += charge;
    VkResult result = charge ? dm_buffer_init(&staging->own, device, size, DM_BUFFER_MAPPED)
                             : dm_block_acquire(device, size, &staging->block);
    if (result != VK_SUCCESS)
        dm_staging_finish(staging, device);
    return result == VK_SUCCESS;
}

/* The application has already made its arguments available to the stage that reads them. */
static void copy_buffer(const struct dm_staging *staging, const struct dm_device *device,
                        VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                              TRANSFER_ACCESS};
    VkBufferCopy region = {offset, offset_of(staging), staging->size};
    device->next.CmdPipelineBarrier(commands,
                                    VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                                    VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &memory, 0, NULL, 0, NULL);
    device->next.CmdCopyBuffer(commands, buffer, buffer_of(staging), 1, &region);
    device->next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
}

const char *dm_staging_save(struct dm_staging *staging, struct dm_device *device, VkCommandBuffer commands,
                            const struct dm_staging *from)
{
    if (!allocate(staging, device, from->size, from->block ? 0 : from->size))
        return NO_MEMORY;
    staging->scale = from->scale;
    copy_buffer(staging, device, commands, buffer_of(from), offset_of(from));
    return NULL;
}

/* An image that is being copied. */
struct subject {
    const struct dm_device *device;
    VkCommandBuffer commands;
    VkImage image;
    VkImageLayout layout;
    VkImageSubresourceLayers part;
    VkImageAspectFlags transitioned;
    int32_t slice;
    uint32_t width, rows, scale;
};

static void transition(struct subject *subject, VkImageLayout layout)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, ANY_ACCESS};
    VkImageMemoryBarrier image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = ANY_ACCESS,
        .oldLayout = subject->layout,
        .newLayout = layout,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = subject->image,
        .subresourceRange = {subject->transitioned, subject->part.mipLevel, 1, subject->part.baseArrayLayer,
                             1},
    };
    subject->device->next.CmdPipelineBarrier(subject->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, NULL,
                                             layout != subject->layout, &image);
    subject->layout = layout;
}

static void make_readable(struct subject *subject)
{
    bool is =
        subject->layout == VK_IMAGE_LAYOUT_GENERAL || subject->layout == VK_IMAGE_LAYOUT_SHARED_PRESENT_KHR;
    transition(subject, is ? subject->layout : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

/* Skipping rows scales any format down, where a blit needs a format feature and a second image. */
static void copy_rows(const struct subject *from, const struct subject *resolved, VkBuffer buffer,
                      uint64_t row_bytes)
{
    const struct dm_inspect *inspect = dm_inspect_of(from->device);
    VkExtent3D extent = {from->width, from->scale == 1 ? from->rows : 1, 1};
    for (uint32_t row = 0; row < from->rows;) {
        VkBufferImageCopy copies[REGIONS_PER_COMMAND];
        VkImageResolve resolves[REGIONS_PER_COMMAND];
        uint32_t count = 0;
        for (; count < REGIONS_PER_COMMAND && row < from->rows; count++, row += extent.height) {
            VkOffset3D offset = {0, (int32_t)(row * from->scale), from->slice};
            copies[count] = (VkBufferImageCopy){
                row * row_bytes, dm_row_pitch(from->width), 0, from->part, offset, extent};
            if (resolved)
                resolves[count] =
                    (VkImageResolve){from->part, offset, resolved->part, {0, (int32_t)row, 0}, extent};
        }
        if (resolved)
            inspect->next.CmdResolveImage(from->commands, from->image, from->layout, resolved->image,
                                          resolved->layout, count, resolves);
        else
            inspect->next.CmdCopyImageToBuffer(from->commands, from->image, from->layout, buffer, count,
                                               copies);
    }
}

/* Returns the image that then holds the pixels. */
static struct subject resolve(const struct dm_scratch *scratch, struct subject *target, uint32_t height)
{
    struct subject resolved = *target;
    resolved.image = scratch->image;
    resolved.layout = VK_IMAGE_LAYOUT_UNDEFINED;
    resolved.part.baseArrayLayer = 0;
    if (scratch->pass) {
        transition(target, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        transition(&resolved, target->layout);
        dm_scratch_resolve_depth(scratch, target->device, target->commands,
                                 (VkExtent2D){target->width, height});
    } else {
        make_readable(target);
        transition(&resolved, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
        copy_rows(target, &resolved, VK_NULL_HANDLE, 0);
        resolved.scale = 1;
    }
    return resolved;
}

static void copy_image(const struct dm_staging *staging, struct subject target, uint32_t height,
                       uint64_t row_bytes)
{
    VkImageLayout layout = target.layout;
    struct subject resolved, *source = &target;
    if (staging->resolved.image) {
        resolved = resolve(&staging->resolved, &target, height);
        source = &resolved;
    }
    make_readable(source);
    copy_rows(source, NULL, staging->own.buffer, row_bytes);
    transition(&target, layout);
}

static uint32_t rows_at(const struct dm_surface *surface, uint32_t scale)
{
    return (surface->extent.height + scale - 1) / scale;
}

/* A picture takes at most half of what is left, so that later passes get theirs. 0 when none fits. */
static uint32_t choose_scale(const struct dm_inspect *inspect, const struct dm_surface *surface,
                             uint64_t row_cost, bool will_be_saved)
{
    uint64_t limit = will_be_saved ? inspect->memory_limit / 2 : inspect->memory_limit,
             used = inspect->memory_used;
    for (uint32_t scale = 1; used < limit && scale <= LARGEST_SCALE; scale *= 2) {
        if (rows_at(surface, scale) * row_cost <= (limit - used) / 2)
            return scale;
    }
    return 0;
}

static const char *fill_picture(struct dm_staging *staging, struct dm_device *device,
                                VkCommandBuffer commands, const struct dm_origin *origin, bool will_be_saved)
{
    const struct dm_inspect *inspect = dm_inspect_of(device);
    const struct dm_surface *surface = &origin->surface;
    struct dm_texel texel = dm_texel_of(surface->format);
    uint64_t row_bytes = (uint64_t)dm_row_pitch(surface->extent.width) * texel.bytes;
    uint64_t row_cost = surface->samples > 1 ? 2 * row_bytes : row_bytes;
    uint32_t scale = choose_scale(inspect, surface, row_cost, will_be_saved);
    if (!scale)
        return "other pictures had filled the memory that the setting inspect_memory allows";
    uint32_t rows = rows_at(surface, scale);
    uint32_t resolved_rows = surface->samples == 1 ? 0 : texel.is_depth ? surface->extent.height : rows;
    if (!allocate(staging, device, rows * row_bytes, (rows + resolved_rows) * row_bytes))
        return NO_MEMORY;
    if (resolved_rows && !dm_scratch_init(&staging->resolved, device, surface, resolved_rows)) {
        dm_staging_finish(staging, device);
        return NO_MEMORY;
    }
    staging->scale = scale;
    VkImageAspectFlags aspect = texel.is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    bool stencil_follows = texel.has_stencil && (resolved_rows || !inspect->has_separate_stencil_layouts);
    struct subject target = {.device = device,
                             .commands = commands,
                             .image = surface->image,
                             .layout = origin->layout,
                             .part = {aspect, surface->mip, surface->is_volume ? 0 : surface->layer, 1},
                             .transitioned = aspect | (stencil_follows ? VK_IMAGE_ASPECT_STENCIL_BIT : 0),
                             .slice = surface->is_volume ? (int32_t)surface->layer : 0,
                             .width = surface->extent.width,
                             .rows = rows,
                             .scale = scale};
    copy_image(staging, target, surface->extent.height, row_bytes);
    return NULL;
}

const char *dm_staging_fill(struct dm_staging *staging, struct dm_device *device, VkCommandBuffer commands,
                            const struct dm_origin *origin, bool will_be_saved)
{
    if (!origin->buffer)
        return fill_picture(staging, device, commands, origin, will_be_saved);
    if (!allocate(staging, device, origin->size, 0))
        return NO_MEMORY;
    copy_buffer(staging, device, commands, origin->buffer, origin->offset);
    return NULL;
}
