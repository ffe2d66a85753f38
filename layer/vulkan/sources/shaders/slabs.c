#include "layer/vulkan/sources/shaders/slabs.h"

/* Each slab is twice the last, within these bounds. */
enum {
    SMALLEST_SLAB = 1 << 18,
    LARGEST_SLAB = 1 << 24,
};

static void destroy_slab(const struct dm_slabs *slabs, struct dm_shared_slab *slab)
{
    if (slab->pool)
        slabs->unequip(slabs->device, slab);
    dm_buffer_finish(&slab->buffer, slabs->device);
    free(slab);
}

static bool add_slab(struct dm_slabs *slabs, VkDeviceSize least)
{
    struct dm_shared_slab *slab = calloc(1, sizeof(*slab));
    if (!slab)
        return false;
    slab->size = DM_MAX(least, slabs->newest ? DM_MIN(2 * slabs->newest->size, LARGEST_SLAB) : SMALLEST_SLAB);
    if (dm_buffer_init(&slab->buffer, slabs->device, slab->size, slabs->use) != VK_SUCCESS ||
        (slabs->equip && !slabs->equip(slabs->device, slab))) {
        destroy_slab(slabs, slab);
        return false;
    }
    slab->next = slabs->newest;
    slabs->newest = slab;
    return true;
}

static struct dm_share *cut_share(struct dm_slabs *slabs, VkDeviceSize size)
{
    bool has_room = slabs->newest && slabs->newest->size - slabs->newest->used >= size;
    struct dm_share *share = has_room || add_slab(slabs, size) ? malloc(sizeof(*share)) : NULL;
    if (share) {
        *share = (struct dm_share){.slab = slabs->newest, .offset = slabs->newest->used, .size = size};
        slabs->newest->used += size;
    }
    return share;
}

struct dm_share *dm_share_acquire(struct dm_slabs *slabs, VkDeviceSize size)
{
    dm_lock(&slabs->lock, DM_LOCK_SHADERS);
    struct dm_share **link = &slabs->idle;
    while (*link && (*link)->size != size)
        link = &(*link)->next_idle;
    struct dm_share *share = *link;
    if (share)
        *link = share->next_idle;
    else
        share = cut_share(slabs, size);
    dm_unlock(&slabs->lock, DM_LOCK_SHADERS);
    return share;
}

void dm_share_release(struct dm_slabs *slabs, struct dm_share *share)
{
    if (!share)
        return;
    dm_lock(&slabs->lock, DM_LOCK_SHADERS);
    share->next_idle = slabs->idle;
    slabs->idle = share;
    dm_unlock(&slabs->lock, DM_LOCK_SHADERS);
}

void dm_slabs_finish(struct dm_slabs *slabs)
{
    while (slabs->idle) {
        struct dm_share *share = slabs->idle;
        slabs->idle = share->next_idle;
        free(share);
    }
    while (slabs->newest) {
        struct dm_shared_slab *slab = slabs->newest;
        slabs->newest = slab->next;
        destroy_slab(slabs, slab);
    }
}
