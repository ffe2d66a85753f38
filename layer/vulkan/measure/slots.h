/*
 * Hidden query slots. Each kind of snapshot has its own, handed out in chunks that a recording keeps
 * until it is recycled. The built-in kinds' chunks come in grades, of which the smaller share a pool.
 */
#pragma once

#include "layer/vulkan/core/device.h"

struct dm_slot_kind;

enum {
    DM_CHUNK_SLOTS = 256, /* Of a pool, and of every chunk of a source's. */
    DM_CHUNK_GRADES = 3,
};

/* After these come the snapshot sources, by channel. */
enum dm_kind_index {
    DM_KIND_TIMESTAMP,
    DM_KIND_HOST_TIMESTAMP, /* For transfer-only queues, which can neither reset nor copy queries. */
    DM_KIND_OCCLUSION,
    DM_KIND_VERTEX_STATISTICS,
    DM_KIND_MESH_STATISTICS,
    DM_KIND_COMPUTE_STATISTICS,
    DM_BUILTIN_KINDS,
    DM_KIND_LIMIT = DM_BUILTIN_KINDS + DM_SOURCE_LIMIT,
};

struct dm_chunk {
    struct dm_slot_kind *kind;
    VkQueryPool pool;
    void *state; /* For a kind that needs more than a pool. */

    struct dm_chunk *next;
    unsigned grade;
    uint32_t first, end; /* Its slots in the pool. The chunk that starts at 0 owns the pool. */
    uint32_t used;       /* Slots, from the first on. Set when the recording ends. */
    /* Bits of the timestamps that multiview reserves after the first. Only the first is read. */
    uint64_t skipped[DM_CHUNK_SLOTS / 64];
    uint32_t first_word; /* Of its values, among those of its recording. */
};

/* A source must give all but one of `copy` and `read`. The built-in kinds are begun and ended directly. */
struct dm_slot_ops {
    VkResult (*create)(struct dm_chunk *chunk);
    /* Also given a chunk that `create` failed on. */
    void (*destroy)(struct dm_chunk *chunk);
    /* Recorded before each execution, outside any render pass. */
    void (*reset)(const struct dm_chunk *chunk, VkCommandBuffer commands);
    /* Recorded into the application's command buffer. Under multiview, a slot per view is reserved. */
    void (*begin)(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot);
    void (*end)(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot);
    /* Recorded after each execution: transfers the used slots' words to the buffer. */
    void (*copy)(const struct dm_chunk *chunk, VkCommandBuffer commands, VkBuffer buffer,
                 VkDeviceSize offset);
    /* For slots that only the host can read: runs after the execution has ended and before the next. */
    bool (*read)(const struct dm_chunk *chunk, uint64_t *words);
};

struct dm_slot_kind {
    const struct dm_slot_ops *ops;
    struct dm_device *device;
    uint32_t words; /* 64-bit values per slot. */
    /* For dm_query_slots_*. */
    VkQueryType query_type;
    VkQueryPipelineStatisticFlags statistics;
    bool shares_pools;

    struct dm_chunk *idle[DM_CHUNK_GRADES]; /* Under the device's spares_lock. */
};

/* The grade for a recording's next chunk, which must hold `slots`. `last` may be NULL. */
unsigned dm_chunk_next_grade(const struct dm_slot_kind *kind, const struct dm_chunk *last, uint32_t slots);
/* Thread-safe. NULL when memory ran out. */
struct dm_chunk *dm_chunk_acquire(struct dm_slot_kind *kind, unsigned grade);
/* Thread-safe. Takes a whole list. */
void dm_chunks_release(struct dm_chunk *chunks);
/* Every chunk must have been released. */
void dm_slot_kind_finish(struct dm_slot_kind *kind);

void dm_builtin_kinds_init(struct dm_slot_kind kinds[DM_BUILTIN_KINDS], struct dm_device *device);

/* Operations for any kind whose slots are the queries of a pool. */
VkResult dm_query_slots_create(struct dm_chunk *chunk);
void dm_query_slots_destroy(struct dm_chunk *chunk);
void dm_query_slots_reset(const struct dm_chunk *chunk, VkCommandBuffer commands);
void dm_query_slots_begin(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot);
void dm_query_slots_end(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot);
