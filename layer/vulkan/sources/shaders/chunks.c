#include "layer/vulkan/sources/shaders/chunks.h"

#include <string.h>

#include "layer/vulkan/sources/shaders/barrier.h"
#include "layer/vulkan/sources/shaders/bindings.h"

/* Most command buffers use a few slots, so a chunk gets memory for the rest only when it reaches them. */
enum {
    SLOT_SIZE = sizeof(struct dm_shader_slot),
    HEAD_SLOTS = 8,
};

static const struct run {
    uint32_t first, end;
} runs[] = {{0, HEAD_SLOTS}, {HEAD_SLOTS, DM_CHUNK_SLOTS}};

struct chunk_state {
    struct dm_share *shares[DM_COUNT_OF(runs)];
    struct dm_shader_notes notes[DM_CHUNK_SLOTS];
};

static bool provide(const struct dm_chunk *chunk, size_t run)
{
    struct chunk_state *state = chunk->state;
    if (!state->shares[run])
        state->shares[run] = dm_share_acquire(&dm_counting_of(chunk->kind->device)->slots,
                                              (VkDeviceSize)(runs[run].end - runs[run].first) * SLOT_SIZE);
    return state->shares[run];
}

static VkResult create(struct dm_chunk *chunk)
{
    chunk->state = calloc(1, sizeof(struct chunk_state));
    return chunk->state && provide(chunk, 0) ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy(struct dm_chunk *chunk)
{
    struct chunk_state *state = chunk->state;
    for (size_t run = 0; state && run < DM_COUNT_OF(runs); run++)
        dm_share_release(&dm_counting_of(chunk->kind->device)->slots, state->shares[run]);
    free(state);
}

static const struct dm_buffer *locate(const struct chunk_state *state, uint32_t slot, VkDeviceSize *offset)
{
    size_t run = slot >= HEAD_SLOTS;
    *offset = state->shares[run]->offset + (VkDeviceSize)(slot - runs[run].first) * SLOT_SIZE;
    return &state->shares[run]->slab->buffer;
}

/* Slots that multiview only reserved may have no memory. */
static VkDeviceSize used_bytes(const struct dm_chunk *chunk, size_t run)
{
    const struct chunk_state *state = chunk->state;
    if (!state->shares[run] || chunk->used <= runs[run].first)
        return 0;
    return (VkDeviceSize)(DM_MIN(chunk->used, runs[run].end) - runs[run].first) * SLOT_SIZE;
}

static void reset(const struct dm_chunk *chunk, VkCommandBuffer commands)
{
    const struct dm_device *device = chunk->kind->device;
    const struct chunk_state *state = chunk->state;
    for (size_t run = 0; run < DM_COUNT_OF(runs) && used_bytes(chunk, run); run++)
        device->next.CmdFillBuffer(commands, state->shares[run]->slab->buffer.buffer,
                                   state->shares[run]->offset, used_bytes(chunk, run), 0);
    dm_shader_barrier(device, commands);

    bool has_notes = false;
    for (uint32_t slot = 0; slot < chunk->used; slot++) {
        const struct dm_shader_notes *notes = &state->notes[slot];
        if (!notes->missed_stages && !notes->late_test_draws)
            continue;
        VkDeviceSize offset;
        VkBuffer buffer = locate(state, slot, &offset)->buffer;
        device->next.CmdUpdateBuffer(commands, buffer, offset + offsetof(struct dm_shader_slot, notes),
                                     sizeof(*notes), notes);
        has_notes = true;
    }
    if (has_notes)
        dm_shader_barrier(device, commands);
}

static void begin(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot)
{
    struct chunk_state *state = chunk->state;
    struct dm_bindings *bindings = dm_bindings_of(commands);
    if (!slot)
        memset(state->notes, 0, sizeof(state->notes));
    if (!provide(chunk, slot >= HEAD_SLOTS)) {
        dm_command_buffer_of(commands)->ran_out_of_memory = true;
        return;
    }
    VkDeviceSize offset;
    bindings->notes = &state->notes[slot];
    bindings->slot_address = locate(state, slot, &offset)->address;
    bindings->slot_address += offset;
}

static void end(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot)
{
    dm_bindings_of(commands)->notes = NULL;
}

static void copy(const struct dm_chunk *chunk, VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    const struct chunk_state *state = chunk->state;
    dm_shader_barrier(chunk->kind->device, commands);
    for (size_t run = 0; run < DM_COUNT_OF(runs) && used_bytes(chunk, run); run++) {
        const struct dm_share *share = state->shares[run];
        VkBufferCopy region = {share->offset, offset + (VkDeviceSize)runs[run].first * SLOT_SIZE,
                               used_bytes(chunk, run)};
        chunk->kind->device->next.CmdCopyBuffer(commands, share->slab->buffer.buffer, buffer, 1, &region);
    }
}

const struct dm_slot_ops dm_shader_slot_ops = {
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .begin = begin,
    .end = end,
    .copy = copy,
};
