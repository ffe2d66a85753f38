/*
 * The sources of the test layer, in place of Intel's snapshots and of the shipped streams.
 *
 * "trio" is a snapshot source with three sets. Its hardware is a word of memory, the multiplexer, which
 * the host sets to 1000, 2000 or 3000. The GPU latches it before and after each execution, into slots that
 * only the host reads and that the next execution overwrites. So a counter has its set's value only if the
 * layer programmed, ordered and harvested correctly. DM_TEST_BUSY makes another user hold its lock.
 *
 * "ticker" is a stream that counts three per nanosecond. DM_TEST_STREAM may be "overflow" or "stall".
 */
#include <string.h>

#include "base/thread.h"
#include "layer/vulkan/measure/snapshot.h"
#include "metrics/stream.h"

extern const uint64_t trio_image[];

struct trio {
    struct dm_slot_kind kind;
    struct dm_block *multiplexer;
};

static void destroy_source(struct dm_source *source)
{
    free(source);
}

static bool list_trio(struct dm_source *source, struct dm_catalog *catalog)
{
    return dm_catalog_add_table(catalog, source,
                                dm_binding_create(&catalog->arena, (const void *)trio_image, 0, NULL, NULL));
}

static bool lock_trio(struct dm_source *source)
{
    return !getenv("DM_TEST_BUSY");
}

static VkResult create_latches(struct dm_chunk *chunk)
{
    return dm_block_acquire(chunk->kind->device, 2 * sizeof(uint64_t), (struct dm_block **)&chunk->state);
}

static void destroy_latches(struct dm_chunk *chunk)
{
    dm_block_release(chunk->kind->device, chunk->state);
}

static void latch(const struct dm_chunk *chunk, VkCommandBuffer commands, unsigned which)
{
    const struct dm_device *device = chunk->kind->device;
    const struct dm_block *from = ((struct trio *)chunk->kind)->multiplexer, *to = chunk->state;
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_HOST_WRITE_BIT,
                               VK_ACCESS_TRANSFER_READ_BIT};
    device->next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0,
                                    1, &barrier, 0, NULL, 0, NULL);
    VkBufferCopy region = {from->offset, to->offset + which * sizeof(uint64_t), sizeof(uint64_t)};
    device->next.CmdCopyBuffer(commands, from->buffer, to->buffer, 1, &region);
}

static void latch_before(const struct dm_chunk *chunk, VkCommandBuffer commands)
{
    latch(chunk, commands, 0);
}

static void latch_after(const struct dm_chunk *chunk, VkCommandBuffer commands, VkBuffer buffer,
                        VkDeviceSize offset)
{
    latch(chunk, commands, 1);
}

static void record_nothing(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot)
{
}

static bool read_latches(const struct dm_chunk *chunk, uint64_t *words)
{
    const uint64_t *latched = ((struct dm_block *)chunk->state)->bytes;
    for (uint32_t slot = 0; slot < chunk->used; slot++)
        words[slot] = latched[0] == latched[1] ? latched[0] : 0;
    return true;
}

static void close_trio(struct dm_slot_kind *kind)
{
    dm_block_release(kind->device, ((struct trio *)kind)->multiplexer);
}

static struct dm_slot_kind *open_trio(struct dm_snapshot_source *source, struct dm_device *device)
{
    static const struct dm_slot_ops ops = {create_latches, destroy_latches, latch_before, record_nothing,
                                           record_nothing, latch_after,     read_latches};
    struct trio *trio = calloc(1, sizeof(*trio));
    if (!trio || dm_block_acquire(device, sizeof(uint64_t), &trio->multiplexer) != VK_SUCCESS) {
        free(trio);
        return NULL;
    }
    trio->kind = (struct dm_slot_kind){.ops = &ops, .device = device, .words = 1};
    return &trio->kind;
}

static bool configure_trio(struct dm_slot_kind *kind, VkQueue queue, const struct dm_config *config,
                           struct dm_error *error)
{
    uint64_t signal = 0;
    if (config) {
        const struct dm_table *table = config->binding->table;
        signal = dm_table_registers(
                     table)[dm_table_register_lists(table)[config->set->register_lists.first].registers.first]
                     .value;
    }
    *(uint64_t *)((struct trio *)kind)->multiplexer->bytes = signal;
    return true;
}

static void accumulate_trio(const struct dm_slot_kind *kind, const struct dm_config *config,
                            const uint64_t *words, struct dm_deltas *deltas)
{
    deltas->values[0] += words[0];
}

static VkResult probe_trio(struct dm_gpu *gpu)
{
    static const struct dm_source_ops ops = {
        .destroy = destroy_source, .list = list_trio, .try_lock = lock_trio};
    struct dm_snapshot_source *trio = malloc(sizeof(*trio));
    if (trio)
        *trio = (struct dm_snapshot_source){
            .source = {.ops = &ops, .name = "trio", .input_count = 1, .delivers_all_inputs = true},
            .queue_flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
            .open = open_trio,
            .close = close_trio,
            .configure = configure_trio,
            .accumulate = accumulate_trio,
        };
    dm_probe_add(&gpu->probe, (struct dm_source *)trio);
    return VK_SUCCESS;
}

struct ticker {
    struct dm_sampler sampler;
    uint64_t time;
    bool overflows, stalls;
};

/* Hands over a sample for each 10 microseconds that have passed, as buffered hardware would. */
static void poll_ticker(struct dm_sampler *sampler, struct dm_stream *stream)
{
    struct ticker *ticker = (struct ticker *)sampler;
    const uint64_t interval = 10 * DM_MICROSECOND, ticks = 3 * interval, now = dm_now();
    for (; !ticker->stalls && ticker->time <= now; ticker->time += interval)
        dm_stream_add(stream, ticker->time, &ticks, ticker->overflows ? DM_STATUS_SAMPLES_LOST : 0);
}

static void stop_ticker(struct dm_sampler *sampler)
{
    free(sampler);
}

static struct dm_sampler *start_ticker(struct dm_source *source, const struct dm_config *config,
                                       struct dm_error *error)
{
    const char *fault = getenv("DM_TEST_STREAM");
    struct ticker *ticker = malloc(sizeof(*ticker));
    if (!ticker) {
        dm_error_set(error, "out of memory");
        return NULL;
    }
    /* So long a period that a result can only come from the layer's asking for the closing sample. */
    *ticker = (struct ticker){{poll_ticker, stop_ticker, 100 * DM_SECOND},
                              dm_now(),
                              fault && !strcmp(fault, "overflow"),
                              fault && !strcmp(fault, "stall")};
    return &ticker->sampler;
}

static bool list_ticker(struct dm_source *source, struct dm_catalog *catalog)
{
    struct dm_counter_info info = {
        .id = "ticker.ticks", .name = "Ticks", .category = "Test", .description = "Ticks."};
    return dm_catalog_add_input(catalog, source, &info, 0, 0);
}

static void probe_ticker(struct dm_probe *probe)
{
    static const struct dm_source_ops ops = {
        .destroy = destroy_source, .list = list_ticker, .start = start_ticker};
    struct dm_source *ticker = malloc(sizeof(*ticker));
    if (ticker)
        *ticker = (struct dm_source){.ops = &ops,
                                     .name = "ticker",
                                     .input_count = 1,
                                     .counter_flags = DM_COUNTER_TIMED,
                                     .status = DM_STATUS_SHARED};
    dm_probe_add(probe, ticker);
}

struct dm_feature dm_oa_feature = {.probe = probe_trio};
dm_probe_function *const dm_stream_probes[] = {probe_ticker, NULL};
