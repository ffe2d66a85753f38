#include "layer/vulkan/sources/driver/slots.h"

#include <math.h>
#include <string.h>

#include "base/log.h"
#include "capture_file/writer.h"
#include "layer/vulkan/measure/meter.h"
#include "layer/vulkan/sources/driver/device.h"

/* A slot's first word. Its results follow. */
enum use {
    UNUSED, /* Reserved for a further view. */
    MISSED,
    COUNTED, /* Plus its pass. */
};

struct slots {
    struct dm_slot_kind kind;
    const struct dm_driver *driver;
    const struct dm_driver_family *family;
    const struct dm_driver_input *cycles; /* What weights the means, or NULL. */
    uint32_t turn_count; /* The passes of the whole selection, which may be more than ours. */
    DM_ARRAY(VkQueryPoolPerformanceCreateInfoKHR) passes;
    struct dm_arena arena;
};

struct chunk {
    uint32_t pass;
    bool is_barred; /* The driver allows its command buffer no such pool. */
    uint8_t uses[DM_CHUNK_SLOTS];
    VkQueryPool pools[]; /* By pass, each made on first need. */
};

static VkResult create_chunk(struct dm_chunk *chunk)
{
    const struct slots *slots = (struct slots *)chunk->kind;
    chunk->state = calloc(1, sizeof(struct chunk) + slots->passes.count * sizeof(VkQueryPool));
    return chunk->state ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_chunk(struct dm_chunk *chunk)
{
    const struct slots *slots = (struct slots *)chunk->kind;
    struct chunk *state = chunk->state;
    struct dm_device *device = chunk->kind->device;
    for (uint32_t pass = 0; state && pass < slots->passes.count; pass++)
        device->next.DestroyQueryPool(device->handle, state->pools[pass], NULL);
    free(state);
}

/* A primary and its secondaries may have one pool between them (VUID-vkCmdBeginQuery-queryPool-03226). */
static bool would_be_second_pool(const struct dm_chunk *chunk, const struct dm_command_buffer *buffer)
{
    bool has_other = buffer->is_secondary;
    DM_EACH (other, &dm_meter_of(buffer)->recording->chunks)
        has_other |= (*other)->kind == chunk->kind && *other != chunk;
    return has_other;
}

/* Where it can be had: validation takes a reset in the query's own batch for one in its command buffer. */
static void reset_on_host(const struct dm_chunk *chunk, uint32_t count)
{
    struct dm_device *device = chunk->kind->device;
    const struct chunk *state = chunk->state;
    if (!state->is_barred && dm_measure_of(device)->resets_on_host)
        device->next.ResetQueryPool(device->handle, state->pools[state->pass], 0, count);
}

static void take_chunk(const struct dm_chunk *chunk, const struct dm_command_buffer *buffer)
{
    const struct slots *slots = (struct slots *)chunk->kind;
    struct chunk *state = chunk->state;
    memset(state->uses, UNUSED, sizeof(state->uses));
    state->pass = slots->passes.count > 1 ? dm_meter_of(buffer)->recording->turn % slots->turn_count : 0;
    state->is_barred = state->pass >= slots->passes.count || buffer->family != slots->driver->family;
    if (!slots->driver->snapshot.allows_multiple_pools && would_be_second_pool(chunk, buffer)) {
        dm_warn("some results are flagged partial: this driver's counters cannot follow secondary command "
                "buffers, or more than %d ranges of a primary",
                DM_CHUNK_SLOTS);
        state->is_barred = true;
    }
    if (state->is_barred || state->pools[state->pass])
        return;
    state->is_barred = dm_driver_create_pool(chunk->kind->device, &slots->passes.items[state->pass],
                                             DM_CHUNK_SLOTS, &state->pools[state->pass]) != VK_SUCCESS;
    reset_on_host(chunk, DM_CHUNK_SLOTS);
}

static bool is_within_scope(const struct dm_driver *driver, const struct dm_command_buffer *buffer,
                            uint32_t slot)
{
    if (driver->scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR ||
        (!buffer->is_in_render_pass &&
         (driver->scope == VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR || !slot)))
        return true;
    dm_warn("some results are flagged partial: this driver's counters cannot begin where a range does");
    return false;
}

static void begin(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(commands);
    struct chunk *state = chunk->state;
    if (!slot)
        take_chunk(chunk, buffer);
    bool counts = !state->is_barred && is_within_scope(((struct slots *)chunk->kind)->driver, buffer, slot);
    state->uses[slot] = counts ? COUNTED : MISSED;
    if (counts)
        chunk->kind->device->next.CmdBeginQuery(commands, state->pools[state->pass], slot, 0);
}

static void end(const struct dm_chunk *chunk, VkCommandBuffer commands, uint32_t slot)
{
    const struct chunk *state = chunk->state;
    if (state->uses[slot] == COUNTED)
        chunk->kind->device->next.CmdEndQuery(commands, state->pools[state->pass], slot);
}

static void reset(const struct dm_chunk *chunk, VkCommandBuffer commands)
{
    const struct chunk *state = chunk->state;
    if (!state->is_barred && !dm_measure_of(chunk->kind->device)->resets_on_host)
        chunk->kind->device->next.CmdResetQueryPool(commands, state->pools[state->pass], 0, chunk->used);
}

/* The execution has ended, which matters: RADV gives zeros and success for a query that has not. */
static bool read_chunk(const struct dm_chunk *chunk, uint64_t *words)
{
    const struct slots *slots = (struct slots *)chunk->kind;
    const struct chunk *state = chunk->state;
    bool is_read = true;
    for (uint32_t slot = 0; is_read && slot < chunk->used; slot++, words += chunk->kind->words) {
        words[0] = state->uses[slot] == COUNTED ? COUNTED + state->pass : state->uses[slot];
        is_read =
            state->uses[slot] != COUNTED ||
            dm_driver_read_query(chunk->kind->device, state->pools[state->pass], slot, false,
                                 slots->passes.items[state->pass].counterIndexCount, words + 1) == VK_SUCCESS;
    }
    reset_on_host(chunk, chunk->used);
    return is_read;
}

/* The lock must be held from before the first recording (VUID-vkCmdBeginQuery-queryPool-03223). */
struct dm_slot_kind *dm_driver_slots_open(struct dm_snapshot_source *source, struct dm_device *device)
{
    static const struct dm_slot_ops ops = {.create = create_chunk,
                                           .destroy = destroy_chunk,
                                           .reset = reset,
                                           .begin = begin,
                                           .end = end,
                                           .read = read_chunk};
    struct slots *slots = calloc(1, sizeof(*slots));
    if (!slots)
        return NULL;
    slots->driver = (struct dm_driver *)source;
    slots->family = &slots->driver->families[slots->driver->family];
    slots->kind = (struct dm_slot_kind){
        .device = device, .words = 1, .query_type = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR};
    VkAcquireProfilingLockInfoKHR lock = {.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
    if (device->queues.count && dm_driver_try_lock(device, &lock) == VK_SUCCESS)
        slots->kind.ops = &ops;
    else if (device->queues.count)
        dm_warn("the driver's counters are left out: it refused the profiling lock, which another profiler "
                "may hold");
    return &slots->kind;
}

void dm_driver_slots_close(struct dm_slot_kind *kind)
{
    struct slots *slots = (struct slots *)kind;
    dm_driver_unlock(kind->device);
    free(slots->passes.items);
    dm_arena_finish(&slots->arena);
}

static bool is_mean(const struct dm_driver_input *input)
{
    switch (input->counter.unit) {
    case VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR:
    case VK_PERFORMANCE_COUNTER_UNIT_NANOSECONDS_KHR:
    case VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR:
    case VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR:
        return false;
    default:
        return true;
    }
}

static bool add_pass(struct slots *slots, const struct dm_config *config)
{
    uint32_t *indices = dm_arena_alloc(&slots->arena, (config->input_count + 1) * sizeof(*indices));
    if (!indices)
        return false;
    VkQueryPoolPerformanceCreateInfoKHR pool = dm_driver_pool_info(
        slots->driver->family, dm_driver_indices(slots->family, config, indices), indices);
    bool has_mean = false;
    for (uint32_t i = 0; i < config->input_count; i++)
        has_mean |= is_mean(&slots->family->inputs[config->inputs[i]]);
    bool adds_cycles = has_mean && slots->cycles;
    for (uint32_t i = 0; adds_cycles && i < pool.counterIndexCount; i++)
        adds_cycles = indices[i] != slots->cycles->index;
    if (adds_cycles) {
        indices[pool.counterIndexCount++] = slots->cycles->index;
        pool.counterIndexCount -= dm_driver_count_passes(slots->driver->gpu, &pool) > 1;
    }
    slots->kind.words = DM_MAX(slots->kind.words, 1 + pool.counterIndexCount);
    return DM_PUSH(&slots->passes, pool);
}

bool dm_driver_slots_prepare(struct dm_slot_kind *kind, const struct dm_selection *selection)
{
    struct slots *slots = (struct slots *)kind;
    for (uint32_t i = 0; i < slots->family->count; i++) {
        const struct dm_driver_input *input = &slots->family->inputs[i];
        if (input->is_neutral && input->counter.unit == VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR)
            slots->cycles = input;
    }
    slots->turn_count = selection->pass_count;
    DM_EACH (step, &selection->steps) {
        if ((*step)->source == &slots->driver->snapshot.source && !add_pass(slots, &(*step)->config))
            return false;
    }
    if (slots->driver->quirks & DM_QUIRK_PINS_CLOCKS)
        dm_writer_fact(kind->device->writer, "clocks", "pinned");
    if (slots->driver->quirks & DM_QUIRK_SERIALISES)
        dm_writer_fact(kind->device->writer, "serialised", "1");
    return true;
}

static double as_real(union dm_value value, enum dm_type type)
{
    return type == DM_TYPE_FLOAT64 ? value.real : (double)value.integer;
}

/* A stretch in which nothing was counted has NaN for a ratio, and takes no part. Gives dm_status bits. */
static uint8_t add_to_mean(union dm_value *mean, union dm_value *total_weight, enum dm_type type,
                           union dm_value value, double weight, bool is_exact)
{
    double real = as_real(value, type);
    if (total_weight->real == 0) {
        *mean = value;
        total_weight->real = isnan(real) ? 0 : weight;
        return 0;
    }
    if (isnan(real))
        return 0;
    double before = as_real(*mean, type);
    total_weight->real += weight;
    double after = before + (real - before) * weight / total_weight->real;
    *mean = type == DM_TYPE_FLOAT64 ? dm_real(after) : dm_integer(dm_truncate(after + 0.5));
    return is_exact || real == before ? 0 : DM_STATUS_INTERPOLATED;
}

void dm_driver_slots_accumulate(const struct dm_slot_kind *kind, const struct dm_config *config,
                                const uint64_t *words, struct dm_deltas *deltas)
{
    const struct slots *slots = (const struct slots *)kind;
    if (words[0] == UNUSED)
        return;
    const VkQueryPoolPerformanceCreateInfoKHR *pool =
        words[0] == MISSED ? NULL : &slots->passes.items[words[0] - COUNTED];
    const uint64_t *cycles = pool && slots->cycles ? dm_driver_result(pool, words + 1, slots->cycles) : NULL;
    double weight = cycles ? (double)dm_driver_value(slots->cycles, *cycles).integer : 1;

    for (uint32_t i = 0; i < config->input_count; i++) {
        uint32_t number = config->inputs[i];
        const struct dm_driver_input *input = &slots->family->inputs[number];
        const uint64_t *result = pool ? dm_driver_result(pool, words + 1, input) : NULL;
        if (!result) {
            deltas->status[number] |= DM_STATUS_PARTIAL;
            continue;
        }
        union dm_value *sum = (union dm_value *)&deltas->values[number],
                       value = dm_driver_value(input, *result);
        enum dm_type type = dm_driver_input_type(input);
        if (is_mean(input))
            deltas->status[number] |= add_to_mean(sum, sum + slots->driver->snapshot.source.input_count, type,
                                                  value, weight, cycles && input->quirk->is_per_cycle);
        else
            *sum = type == DM_TYPE_FLOAT64 ? dm_real(sum->real + value.real)
                                           : dm_integer(sum->integer + value.integer);
    }
}
