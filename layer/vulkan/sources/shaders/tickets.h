/*
 * A ticket tells one recorded draw what a single address cannot. The spare set is a window on it, and shaders
 * that mark footprints learn from it whether to.
 */
#pragma once

#include "layer/vulkan/measure/recording.h"
#include "layer/vulkan/sources/shaders/state.h"

struct dm_ticket {
    const struct dm_shared_slab *slab; /* NULL when memory ran out. */
    VkDeviceSize offset;
};

void dm_tickets_init(struct dm_counting *counting);
/*
 * It lasts as long as the recording, and marks nothing. `is_handed` says that the shaders expect the ticket's
 * own address, rather than the slot's.
 */
struct dm_ticket dm_ticket_take(struct dm_counting *counting, struct dm_recording *recording,
                                VkDeviceAddress slot, bool is_handed);

static inline VkDeviceAddress dm_ticket_address(struct dm_ticket ticket)
{
    return ticket.slab->buffer.address + ticket.offset;
}
