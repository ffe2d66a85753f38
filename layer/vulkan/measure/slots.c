#include "layer/vulkan/measure/slots.h"

static const uint32_t grade_slots[DM_CHUNK_GRADES] = {8, 32, DM_CHUNK_SLOTS};

static void destroy_chunk(struct dm_chunk *chunk)
{
    if (!chunk->first)
        chunk->kind->ops->destroy(chunk);
    free(chunk);
}

unsigned dm_chunk_next_grade(const struct dm_slot_kind *kind, const struct dm_chunk *last, uint32_t slots)
{
    unsigned grade = !kind->shares_pools ? DM_CHUNK_GRADES : last ? last->grade + 1 : 0;
    while (grade < DM_CHUNK_GRADES && grade_slots[grade] < slots)
        grade++;
    return DM_MIN(grade, DM_CHUNK_GRADES - 1);
}

/* Without memory, some of the pool goes unused. */
static void share_pool(const struct dm_chunk *owner)
{
    for (uint32_t first = owner->end; first < DM_CHUNK_SLOTS; first += owner->end) {
        struct dm_chunk *chunk = malloc(sizeof(*chunk));
        if (!chunk)
            return;
        *chunk = *owner;
        chunk->first = first;
        chunk->end = first + owner->end;
        dm_chunks_release(chunk);
    }
}

struct dm_chunk *dm_chunk_acquire(struct dm_slot_kind *kind, unsigned grade)
{
    dm_lock(&kind->device->spares_lock, DM_LOCK_SPARES);
    struct dm_chunk *chunk = kind->idle[grade];
    if (chunk)
        kind->idle[grade] = chunk->next;
    dm_unlock(&kind->device->spares_lock, DM_LOCK_SPARES);
    if (chunk || !(chunk = malloc(sizeof(*chunk))))
        return chunk;

    *chunk = (struct dm_chunk){.kind = kind, .grade = grade, .end = grade_slots[grade]};
    if (kind->ops->create(chunk) != VK_SUCCESS) {
        destroy_chunk(chunk);
        return NULL;
    }
    share_pool(chunk);
    return chunk;
}

void dm_chunks_release(struct dm_chunk *chunks)
{
    while (chunks) {
        struct dm_chunk *chunk = chunks;
        chunks = chunk->next;
        dm_lock(&chunk->kind->device->spares_lock, DM_LOCK_SPARES);
        chunk->next = chunk->kind->idle[chunk->grade];
        chunk->kind->idle[chunk->grade] = chunk;
        dm_unlock(&chunk->kind->device->spares_lock, DM_LOCK_SPARES);
    }
}

void dm_slot_kind_finish(struct dm_slot_kind *kind)
{
    for (unsigned grade = 0; grade < DM_CHUNK_GRADES; grade++) {
        while (kind->idle[grade]) {
            struct dm_chunk *chunk = kind->idle[grade];
            kind->idle[grade] = chunk->next;
            destroy_chunk(chunk);
        }
    }
}

VkResult dm_query_slots_create(struct dm_chunk *chunk)
{
    struct dm_device *device = chunk->kind->device;
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = chunk->kind->query_type,
        .queryCount = DM_CHUNK_SLOTS,
        .pipelineStatistics = chunk->kind->statistics,
    };
    VkResult result = device->next.CreateQueryPool(device->handle, &info, NULL, &chunk->pool);
    if (result != VK_SUCCESS)
        chunk->pool = VK_NULL_HANDLE;
    return result;
}

void dm_query_slots_destroy(struct dm_chunk *chunk)
{
    struct dm_device *device = chunk->kind->device;
    device->next.DestroyQueryPool(device->handle, chunk->pool, NULL);
}

void dm_query_slots_reset(const struct dm_chunk *chunk, VkCommandBuffer commands)
{
    chunk->kind->device->next.CmdResetQueryPool(commands, chunk->pool, chunk->first, chunk->used);
}

void dm_query_slots_begin(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot)
{
    chunk->kind->device->next.CmdBeginQuery(commands, chunk->pool, slot, 0);
}

void dm_query_slots_end(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot)
{
    chunk->kind->device->next.CmdEndQuery(commands, chunk->pool, slot);
}

static bool is_skipped(const struct dm_chunk *chunk, uint32_t slot)
{
    slot += chunk->first;
    return chunk->skipped[slot / 64] >> slot % 64 & 1;
}

static void copy_queries(const struct dm_chunk *chunk, VkCommandBuffer commands, VkBuffer buffer,
                         VkDeviceSize offset)
{
    VkDeviceSize stride = chunk->kind->words * sizeof(uint64_t);
    for (uint32_t first = 0, end; first < chunk->used; first = end + 1) {
        for (end = first; end < chunk->used && !is_skipped(chunk, end);)
            end++;
        if (end > first)
            chunk->kind->device->next.CmdCopyQueryPoolResults(
                commands, chunk->pool, chunk->first + first, end - first, buffer, offset + first * stride,
                stride, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    }
}

/* Runs while the submit is prepared, when no earlier execution can still be using the slots. */
static void reset_on_host(const struct dm_chunk *chunk, VkCommandBuffer commands)
{
    struct dm_device *device = chunk->kind->device;
    device->next.ResetQueryPool(device->handle, chunk->pool, chunk->first, chunk->used);
}

static bool read_on_host(const struct dm_chunk *chunk, uint64_t *words)
{
    struct dm_device *device = chunk->kind->device;
    return device->next.GetQueryPoolResults(device->handle, chunk->pool, chunk->first, chunk->used,
                                            chunk->used * sizeof(*words), words, sizeof(*words),
                                            VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
}

void dm_builtin_kinds_init(struct dm_slot_kind kinds[DM_BUILTIN_KINDS], struct dm_device *device)
{
    static const struct dm_slot_ops ops = {
        .create = dm_query_slots_create,
        .destroy = dm_query_slots_destroy,
        .reset = dm_query_slots_reset,
        .copy = copy_queries,
    };
    static const struct dm_slot_ops host_ops = {
        .create = dm_query_slots_create,
        .destroy = dm_query_slots_destroy,
        .reset = reset_on_host,
        .read = read_on_host,
    };
    /* Mesh and vertex draws forbid each other's statistics (VUIDs 07073 and 07076), hence two kinds. */
    static const struct {
        VkQueryType type;
        VkQueryPipelineStatisticFlags statistics;
    } queries[DM_BUILTIN_KINDS] = {
        [DM_KIND_TIMESTAMP] = {VK_QUERY_TYPE_TIMESTAMP, 0},
        [DM_KIND_HOST_TIMESTAMP] = {VK_QUERY_TYPE_TIMESTAMP, 0},
        [DM_KIND_OCCLUSION] = {VK_QUERY_TYPE_OCCLUSION, 0},
        [DM_KIND_VERTEX_STATISTICS] = {VK_QUERY_TYPE_PIPELINE_STATISTICS,
                                       VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT - 1},
        [DM_KIND_MESH_STATISTICS] = {VK_QUERY_TYPE_PIPELINE_STATISTICS,
                                     VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT |
                                         VK_QUERY_PIPELINE_STATISTIC_TASK_SHADER_INVOCATIONS_BIT_EXT |
                                         VK_QUERY_PIPELINE_STATISTIC_MESH_SHADER_INVOCATIONS_BIT_EXT},
        [DM_KIND_COMPUTE_STATISTICS] = {VK_QUERY_TYPE_PIPELINE_STATISTICS,
                                        VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT},
    };
    for (int i = 0; i < DM_BUILTIN_KINDS; i++) {
        kinds[i] = (struct dm_slot_kind){
            .ops = i == DM_KIND_HOST_TIMESTAMP ? &host_ops : &ops,
            .device = device,
            .words = queries[i].statistics ? (uint32_t)__builtin_popcount(queries[i].statistics) : 1,
            .query_type = queries[i].type,
            .statistics = queries[i].statistics,
            .shares_pools = true,
        };
    }
}
