#include "layer/vulkan/sources/shaders/tickets.h"

#include <string.h>

enum {
    PAGE_TICKETS = 32
};

/* Beside a recording, which keeps its pages from one use to the next. */
struct booklet {
    struct dm_addon addon;
    struct dm_slabs *slabs;
    DM_ARRAY(struct dm_share *) pages;
    uint32_t taken;
};

static void clear_booklet(void *addon)
{
    ((struct booklet *)addon)->taken = 0;
}

static void finish_booklet(void *addon)
{
    struct booklet *booklet = addon;
    DM_EACH (page, &booklet->pages)
        dm_share_release(booklet->slabs, *page);
    free(booklet->pages.items);
}

static const struct dm_addon_type booklet_type = {sizeof(struct booklet), clear_booklet, finish_booklet};

static bool add_set(struct dm_device *device, struct dm_shared_slab *slab)
{
    const struct dm_counting *counting = dm_counting_of(device);
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &counting->spare_set_layout};
    if (counting->below.CreateDescriptorPool(device->handle, &pool, NULL, &set.descriptorPool) != VK_SUCCESS)
        return false;
    slab->pool = set.descriptorPool;
    if (counting->below.AllocateDescriptorSets(device->handle, &set, &slab->set) != VK_SUCCESS)
        return false;
    VkDescriptorBufferInfo window = {slab->buffer.buffer, 0, sizeof(struct dm_spirv_ticket)};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = slab->set,
                                  .descriptorCount = 1,
                                  .descriptorType = size.type,
                                  .pBufferInfo = &window};
    counting->below.UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    return true;
}

static void remove_set(struct dm_device *device, struct dm_shared_slab *slab)
{
    dm_counting_of(device)->below.DestroyDescriptorPool(device->handle, slab->pool, NULL);
}

void dm_tickets_init(struct dm_counting *counting)
{
    counting->tickets = (struct dm_slabs){.device = counting->device,
                                          .use = DM_BUFFER_ADDRESSED | DM_BUFFER_MAPPED |
                                                 (counting->alternates ? DM_BUFFER_PREDICATE : 0),
                                          .equip = add_set,
                                          .unequip = remove_set};
}

struct dm_ticket dm_ticket_take(struct dm_counting *counting, struct dm_recording *recording,
                                VkDeviceAddress slot, bool is_handed)
{
    VkDeviceSize stride = DM_MAX(sizeof(struct dm_spirv_ticket),
                                 counting->device->gpu->properties.limits.minUniformBufferOffsetAlignment);
    struct booklet *booklet = recording ? dm_addon_get(&recording->addons, &booklet_type) : NULL;
    if (!booklet)
        return (struct dm_ticket){0};
    if (booklet->taken == booklet->pages.count * PAGE_TICKETS) {
        booklet->slabs = &counting->tickets;
        struct dm_share *page = dm_share_acquire(booklet->slabs, PAGE_TICKETS * stride);
        if (!page || !DM_PUSH(&booklet->pages, page)) {
            dm_share_release(booklet->slabs, page);
            return (struct dm_ticket){0};
        }
    }
    const struct dm_share *page = booklet->pages.items[booklet->taken / PAGE_TICKETS];
    struct dm_ticket ticket = {page->slab, page->offset + booklet->taken++ % PAGE_TICKETS * stride};
    struct dm_spirv_ticket text = {.handed = is_handed ? dm_ticket_address(ticket) : slot, .slot = slot};
    memcpy((char *)ticket.slab->buffer.bytes + ticket.offset, &text, sizeof(text));
    return ticket;
}
