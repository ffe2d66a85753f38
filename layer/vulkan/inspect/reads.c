#include "layer/vulkan/inspect/reads.h"

#define EACH_PENDING(read, recorder) \
    for (struct dm_read *read = first_pending(recorder); \
         read && read < (recorder)->notes->reads.items + (recorder)->notes->reads.count; read++) \
        if (dm_read_is_pending(read))

/* An image barrier of either version. */
struct transition {
    VkImage image;
    VkImageSubresourceRange range;
    VkImageLayout from, to;
    bool changes_owner;
};

void dm_reads_add(struct dm_recorder *recorder, struct dm_read read)
{
    /* Each of its runs within one execution would overwrite the last one's copy. */
    if (!read.origin.buffer && recorder->buffer->is_secondary && recorder->buffer->is_simultaneous)
        read.refusal = "it is in a simultaneous-use secondary command buffer";
    DM_PUSH(&recorder->notes->reads, read);
}

void dm_reads_adopt(struct dm_recorder *recorder, const struct dm_notes *secondary, uint32_t part)
{
    recorder->notes->may_write |= secondary->may_write;
    DM_EACH (read, &secondary->reads) {
        struct dm_read adopted = *read;
        adopted.key.part += part;
        if (dm_read_is_pending(read) && read->origin.buffer)
            dm_reads_add(recorder, adopted);
    }
}

/* NULL when there is none, or no copy may be recorded here. */
static struct dm_read *first_pending(struct dm_recorder *recorder)
{
    const struct dm_command_buffer *buffer = recorder->buffer;
    if (!recorder->notes || buffer->is_in_render_pass || buffer->is_barred)
        return NULL;
    for (; recorder->first_pending < recorder->notes->reads.count; recorder->first_pending++) {
        if (dm_read_is_pending(&recorder->notes->reads.items[recorder->first_pending]))
            return &recorder->notes->reads.items[recorder->first_pending];
    }
    return NULL;
}

static void copy(struct dm_recorder *recorder, struct dm_read *read)
{
    struct dm_notes *notes = recorder->notes;
    read->refusal =
        recorder->buffer->expects_inspection
            ? dm_staging_fill(&read->staging, notes->device, recorder->buffer->handle, &read->origin,
                              notes->is_reusable)
            : "later commands overwrite it, in a command buffer that was recorded for another frame";
    notes->perturbs |= !read->refusal && !read->origin.buffer;
}

void dm_reads_copy_all(struct dm_recorder *recorder)
{
    EACH_PENDING(read, recorder)
    copy(recorder, read);
}

void dm_reads_before_writing(struct dm_recorder *recorder, const struct dm_surface *surface)
{
    EACH_PENDING(read, recorder)
    {
        if (!read->origin.buffer && (!surface || dm_surface_covers(surface, &read->origin.surface)))
            copy(recorder, read);
    }
}

static bool is_exposed(const struct dm_origin *origin)
{
    return origin->buffer || origin->layout == VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL ||
           ((origin->layout == VK_IMAGE_LAYOUT_GENERAL ||
             origin->layout == VK_IMAGE_LAYOUT_SHARED_PRESENT_KHR) &&
            origin->surface.usage & (VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT));
}

/* Waiting for a barrier also keeps the copy out of the time of an action that follows another at once. */
void dm_reads_before_work(struct dm_recorder *recorder)
{
    if (!recorder->has_synchronised || !first_pending(recorder))
        return;
    EACH_PENDING(read, recorder)
    {
        if (is_exposed(&read->origin))
            copy(recorder, read);
    }
    recorder->has_synchronised = false;
}

/* Half of an event's barrier leaves the image in no layout that a copy could name, so it `is_split`. */
static void before_transition(struct dm_recorder *recorder, struct transition transition, bool is_split)
{
    const struct dm_surface *image =
        first_pending(recorder) ? dm_surface_of_image(recorder->notes->device, transition.image) : NULL;
    if (!image || transition.range.aspectMask == VK_IMAGE_ASPECT_STENCIL_BIT)
        return;
    struct dm_surface changed = *image;
    changed.mip = transition.range.baseMipLevel;
    changed.mips = transition.range.levelCount;
    changed.layer = transition.range.baseArrayLayer;
    changed.layers = transition.range.layerCount;
    EACH_PENDING(read, recorder)
    {
        if (read->origin.buffer || !dm_surface_covers(&changed, &read->origin.surface))
            continue;
        bool is_alias = transition.image != read->origin.surface.image;
        if (!is_alias && transition.from == transition.to && !transition.changes_owner)
            continue;
        if (is_alias || is_split || transition.changes_owner || transition.from == VK_IMAGE_LAYOUT_UNDEFINED)
            copy(recorder, read);
        else
            read->next_layout = transition.to;
    }
}

static void before_release(struct dm_recorder *recorder, VkBuffer buffer)
{
    EACH_PENDING(read, recorder)
    {
        if (read->origin.buffer == buffer)
            copy(recorder, read);
    }
}

/* Copies go before the barrier, so layouts change only once all of it has been seen. */
static void after_barrier(struct dm_recorder *recorder)
{
    EACH_PENDING(read, recorder)
    {
        if (read->next_layout)
            read->origin.layout = read->next_layout;
        read->next_layout = VK_IMAGE_LAYOUT_UNDEFINED;
    }
    recorder->has_synchronised = true;
}

/* The two versions of the structures differ in layout but not in the names of these fields. */
#define CHANGES_OWNER(barrier) ((barrier).srcQueueFamilyIndex != (barrier).dstQueueFamilyIndex)
#define BEFORE_BARRIER(recorder, buffer_count, buffers, image_count, images, is_split) \
    do { \
        for (uint32_t i = 0; (recorder)->notes && i < (buffer_count); i++) { \
            if (CHANGES_OWNER((buffers)[i])) \
                before_release(recorder, (buffers)[i].buffer); \
        } \
        for (uint32_t i = 0; (recorder)->notes && i < (image_count); i++) \
            before_transition(recorder, \
                              (struct transition){(images)[i].image, (images)[i].subresourceRange, \
                                                  (images)[i].oldLayout, (images)[i].newLayout, \
                                                  CHANGES_OWNER((images)[i])}, \
                              is_split); \
        after_barrier(recorder); \
    } while (0)

static const struct dm_device *before_barrier(VkCommandBuffer handle, uint32_t buffer_count,
                                              const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                                              const VkImageMemoryBarrier *images, bool is_split)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    BEFORE_BARRIER(dm_recorder_of(buffer), buffer_count, buffers, image_count, images, is_split);
    return buffer->device;
}

static const struct dm_inspect *before_dependencies(VkCommandBuffer handle, uint32_t count,
                                                    const VkDependencyInfo *infos, bool is_split)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    for (const VkDependencyInfo *info = infos; info < infos + count; info++)
        BEFORE_BARRIER(dm_recorder_of(buffer), info->bufferMemoryBarrierCount, info->pBufferMemoryBarriers,
                       info->imageMemoryBarrierCount, info->pImageMemoryBarriers, is_split);
    return dm_inspect_of(buffer->device);
}

static void barrier(VkCommandBuffer handle, VkPipelineStageFlags from, VkPipelineStageFlags to,
                    VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier *memory,
                    uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                    const VkImageMemoryBarrier *images)
{
    dm_below_inspect(before_barrier(handle, buffer_count, buffers, image_count, images, false))
        ->CmdPipelineBarrier(handle, from, to, flags, memory_count, memory, buffer_count, buffers,
                             image_count, images);
}

static void barrier2(VkCommandBuffer handle, const VkDependencyInfo *info)
{
    before_dependencies(handle, 1, info, false)->below.CmdPipelineBarrier2(handle, info);
}

static void set_event2(VkCommandBuffer handle, VkEvent event, const VkDependencyInfo *info)
{
    before_dependencies(handle, 1, info, true)->below.CmdSetEvent2(handle, event, info);
}

static void wait_events(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                        VkPipelineStageFlags from, VkPipelineStageFlags to, uint32_t memory_count,
                        const VkMemoryBarrier *memory, uint32_t buffer_count,
                        const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                        const VkImageMemoryBarrier *images)
{
    dm_inspect_of(before_barrier(handle, buffer_count, buffers, image_count, images, false))
        ->below.CmdWaitEvents(handle, count, events, from, to, memory_count, memory, buffer_count, buffers,
                              image_count, images);
}

static void wait_events2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                         const VkDependencyInfo *infos)
{
    before_dependencies(handle, count, infos, false)->below.CmdWaitEvents2(handle, count, events, infos);
}

const struct dm_hook dm_barrier_hooks[] = {
    DM_HOOK(CmdPipelineBarrier, barrier),  DM_HOOK(CmdPipelineBarrier2, barrier2),
    DM_HOOK(CmdSetEvent2, set_event2),     DM_HOOK(CmdWaitEvents, wait_events),
    DM_HOOK(CmdWaitEvents2, wait_events2), {0},
};
