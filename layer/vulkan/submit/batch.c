#include "layer/vulkan/submit/batch.h"

#include "layer/vulkan/core/chain.h"

struct dm_batch dm_batch_at(const struct dm_batches *batches, uint32_t index)
{
    if (batches->is_version2)
        return (struct dm_batch){.two = (VkSubmitInfo2 *)batches->infos + index};
    return (struct dm_batch){.one = (VkSubmitInfo *)batches->infos + index};
}

bool dm_batches_copy(struct dm_batches *batches, struct dm_arena *arena)
{
    size_t size = batches->is_version2 ? sizeof(VkSubmitInfo2) : sizeof(VkSubmitInfo);
    batches->infos = dm_arena_copy(arena, batches->infos, batches->count * size);
    return batches->infos;
}

VkResult dm_batches_submit(const struct dm_device_functions *functions, VkQueue queue,
                           const struct dm_batches *batches, uint32_t first, uint32_t count, VkFence fence)
{
    struct dm_batch batch = count ? dm_batch_at(batches, first) : (struct dm_batch){0};
    return batches->is_version2 ? functions->QueueSubmit2(queue, count, batch.two, fence)
                                : functions->QueueSubmit(queue, count, batch.one, fence);
}

const void **dm_batch_chain(struct dm_batch batch)
{
    return batch.one ? &batch.one->pNext : &batch.two->pNext;
}

bool dm_batch_is_protected(struct dm_batch batch)
{
    if (!batch.one)
        return batch.two->flags & VK_SUBMIT_PROTECTED_BIT;
    const VkProtectedSubmitInfo *protection =
        dm_chain_find(batch.one->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    return protection && protection->protectedSubmit;
}

uint32_t dm_batch_size(struct dm_batch batch)
{
    return batch.one ? batch.one->commandBufferCount : batch.two->commandBufferInfoCount;
}

VkCommandBuffer dm_batch_command_buffer(struct dm_batch batch, uint32_t index)
{
    return batch.one ? batch.one->pCommandBuffers[index]
                     : batch.two->pCommandBufferInfos[index].commandBuffer;
}

/* There is a mask per command buffer (VUID-VkDeviceGroupSubmitInfo-commandBufferCount-00083). */
static bool extend_device_masks(VkSubmitInfo *info, struct dm_arena *arena,
                                const struct dm_batch_entry *entries, uint32_t count)
{
    if (!dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO))
        return true;
    VkDeviceGroupSubmitInfo *group =
        dm_chain_edit(arena, &info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    uint32_t *masks = dm_arena_alloc(arena, count * sizeof(*masks));
    if (!group || !masks)
        return false;
    for (uint32_t i = 0; i < count; i++)
        masks[i] = group->pCommandBufferDeviceMasks[entries[i].like];
    group->commandBufferCount = count;
    group->pCommandBufferDeviceMasks = masks;
    return true;
}

static bool replace_version1(VkSubmitInfo *info, struct dm_arena *arena, const struct dm_batch_entry *entries,
                             uint32_t count)
{
    VkCommandBuffer *handles = dm_arena_alloc(arena, count * sizeof(VkCommandBuffer));
    for (uint32_t i = 0; handles && i < count; i++)
        handles[i] = entries[i].handle;
    info->commandBufferCount = count;
    info->pCommandBuffers = handles;
    return handles && extend_device_masks(info, arena, entries, count);
}

static bool replace_version2(VkSubmitInfo2 *info, struct dm_arena *arena,
                             const struct dm_batch_entry *entries, uint32_t count)
{
    VkCommandBufferSubmitInfo *infos = dm_arena_alloc(arena, count * sizeof(*infos));
    for (uint32_t i = 0; infos && i < count; i++) {
        infos[i] = info->pCommandBufferInfos[entries[i].like];
        if (infos[i].commandBuffer != entries[i].handle)
            infos[i].pNext = NULL;
        infos[i].commandBuffer = entries[i].handle;
    }
    info->commandBufferInfoCount = count;
    info->pCommandBufferInfos = infos;
    return infos;
}

bool dm_batch_replace(struct dm_batch batch, struct dm_arena *arena, const struct dm_batch_entry *entries,
                      uint32_t count)
{
    return batch.one ? replace_version1(batch.one, arena, entries, count)
                     : replace_version2(batch.two, arena, entries, count);
}

void dm_batch_visit_waits(struct dm_batch batch, struct dm_device *device, dm_semaphore_visitor *visit)
{
    uint32_t count = batch.one ? batch.one->waitSemaphoreCount : batch.two->waitSemaphoreInfoCount;
    for (uint32_t i = 0; i < count; i++)
        visit(device,
              batch.one ? batch.one->pWaitSemaphores[i] : batch.two->pWaitSemaphoreInfos[i].semaphore);
}

void dm_batch_visit_signals(struct dm_batch batch, struct dm_device *device, dm_semaphore_visitor *visit)
{
    uint32_t count = batch.one ? batch.one->signalSemaphoreCount : batch.two->signalSemaphoreInfoCount;
    for (uint32_t i = 0; i < count; i++)
        visit(device,
              batch.one ? batch.one->pSignalSemaphores[i] : batch.two->pSignalSemaphoreInfos[i].semaphore);
}
