#include "layer/vulkan/sources/shaders/chunks.h"

#include <string.h>

#include "layer/vulkan/sources/shaders/bindings.h"

enum {
    SLOT_SIZE = sizeof(struct dm_shader_slot)
};

struct chunk_state {
    struct dm_buffer slots;
    struct dm_shader_notes notes[DM_CHUNK_SLOTS];
};

static VkResult create(struct dm_chunk *chunk)
{
    struct chunk_state *state = chunk->state = calloc(1, sizeof(*state));
    if (!state)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    return dm_buffer_init(&state->slots, chunk->kind->device, (VkDeviceSize)DM_CHUNK_SLOTS * SLOT_SIZE,
                          DM_BUFFER_ADDRESSED);
}

static void destroy(struct dm_chunk *chunk)
{
    struct chunk_state *state = chunk->state;
    if (state)
        dm_buffer_finish(&state->slots, chunk->kind->device);
    free(state);
}

static void barrier(const struct dm_device *device, VkCommandBuffer commands)
{
    VkMemoryBarrier memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT |
                         VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    /* The host reads the tallies of hot spots. */
    device->next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                    &memory, 0, NULL, 0, NULL);
}

static void reset(const struct dm_chunk *chunk, VkCommandBuffer commands)
{
    const struct dm_device *device = chunk->kind->device;
    const struct chunk_state *state = chunk->state;
    device->next.CmdFillBuffer(commands, state->slots.buffer, 0, (VkDeviceSize)chunk->used * SLOT_SIZE, 0);
    barrier(device, commands);

    bool has_notes = false;
    for (uint32_t slot = 0; slot < chunk->used; slot++) {
        const struct dm_shader_notes *notes = &state->notes[slot];
        if (!notes->missed_stages && !notes->late_test_draws)
            continue;
        device->next.CmdUpdateBuffer(commands, state->slots.buffer,
                                     (VkDeviceSize)slot * SLOT_SIZE + offsetof(struct dm_shader_slot, notes),
                                     sizeof(*notes), notes);
        has_notes = true;
    }
    if (has_notes)
        barrier(device, commands);
}

static void begin(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot)
{
    struct chunk_state *state = chunk->state;
    struct dm_bindings *bindings = dm_bindings_of(commands);
    if (!slot)
        memset(state->notes, 0, sizeof(state->notes));
    bindings->notes = &state->notes[slot];
    bindings->slot_address = state->slots.address + (VkDeviceSize)slot * SLOT_SIZE;
}

static void end(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot)
{
    dm_bindings_of(commands)->notes = NULL;
}

static void copy(const struct dm_chunk *chunk, VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    const struct chunk_state *state = chunk->state;
    VkBufferCopy region = {0, offset, (VkDeviceSize)chunk->used * SLOT_SIZE};
    barrier(chunk->kind->device, commands);
    chunk->kind->device->next.CmdCopyBuffer(commands, state->slots.buffer, buffer, 1, &region);
}

const struct dm_slot_ops dm_shader_slot_ops = {
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .begin = begin,
    .end = end,
    .copy = copy,
};
