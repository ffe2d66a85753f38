/*
 * Executes ANV's Gen12 batches, as far as queries go: stores, reports and timestamps. Of 3D work it knows
 * only the rectangle with which ANV fills a buffer.
 */
#include <i915_drm.h>

#include "tests/oa/fake_internal.h"

#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* What the hardware context keeps between batches. */
static struct {
    uint64_t surfaces, binding_tables, flat_inputs;
    uint32_t binding_table;
} context;

static const struct drm_i915_gem_execbuffer2 *running;

static uint32_t *at(uint64_t address)
{
    const struct drm_i915_gem_exec_object2 *objects = POINTER(running->buffers_ptr);
    for (uint32_t i = 0; i < running->buffer_count; i++) {
        uint32_t handle = objects[i].handle;
        uint64_t start = machine.offsets[handle], within = (address - objects[i].offset) & ADDRESS_MASK;
        if (start + within < (handle == machine.handles ? machine.allocated : machine.offsets[handle + 1]))
            return (uint32_t *)(machine.mapped + start + within);
    }
    fprintf(stderr, "fake GPU: page fault at %llx\n", (unsigned long long)address);
    abort();
}

static uint64_t address_in(const uint32_t *words, uint64_t alignment)
{
    return (words[0] | (uint64_t)words[1] << 32) & ADDRESS_MASK & -alignment;
}

static uint32_t length_of(uint32_t header)
{
    bool is_single = header >> 29 == 0 ? header >> 23 < 0x10 : header >> 27 == 0xd;
    return is_single ? 1 : (header & 0xff) + 2;
}

static void execute_mi(const uint32_t *command)
{
    switch (command[0] >> 23) {
    case 0x20: /* MI_STORE_DATA_IMM */
        memcpy(at(address_in(command + 1, 4)), command + 3, 4 * (size_t)(length_of(command[0]) - 3));
        break;
    case 0x24: /* MI_STORE_REGISTER_MEM, whose register may be relative to the engine's. */
        *at(address_in(command + 2, 4)) = gpu_register(command[1] + (command[0] >> 19 & 1 ? 0x2000 : 0));
        break;
    case 0x28: /* MI_REPORT_PERF_COUNT writes nothing unless the OA unit is on. */
        if (machine.stream.file)
            gpu_snapshot(at(address_in(command + 1, 64)));
        break;
    case 0x2e: /* MI_COPY_MEM_MEM */
        *at(address_in(command + 1, 4)) = *at(address_in(command + 3, 4));
        break;
    default:
        break;
    }
}

static void fill(void)
{
    /* On Meteor Lake, Mesa 26.2 names no pool before a fill. Its tables lie at 3 GiB. */
    uint64_t unnamed = machine.pci_id == FAKE_METEOR_LAKE ? UINT64_C(3) << 30 : context.surfaces;
    uint64_t tables = context.binding_tables ? context.binding_tables : unnamed;
    const uint32_t *surface = at(context.surfaces + *at(tables + context.binding_table));
    uint32_t value = *at(context.flat_inputs + 16), *target = at(address_in(surface + 8, 1));
    for (uint32_t i = 0; i < ((surface[3] & 0x3ffff) + 1) / 4; i++)
        target[i] = value;
    if ((value & 0xffff0000) == FAKE_WORK)
        fake_work(value - FAKE_WORK);
}

static void execute_3d(const uint32_t *command)
{
    uint64_t now = gpu_clock() & ((UINT64_C(1) << 36) - 1);
    switch (command[0] >> 16) {
    case 0x7a00: /* PIPE_CONTROL, with a write of its own data or of the time. */
        if (command[1] >> 14 & 1)
            memcpy(at(address_in(command + 2, 4)), command[1] >> 15 & 1 ? (const void *)&now : command + 4,
                   8);
        break;
    case 0x6101: /* STATE_BASE_ADDRESS */
        if (command[4] & 1)
            context.surfaces = address_in(command + 4, 4096);
        break;
    case 0x7919: /* 3DSTATE_BINDING_TABLE_POOL_ALLOC */
        context.binding_tables = address_in(command + 1, 4096);
        break;
    case 0x782a: /* 3DSTATE_BINDING_TABLE_POINTERS_PS */
        context.binding_table = command[1];
        break;
    case 0x7808: /* 3DSTATE_VERTEX_BUFFERS */
        for (uint32_t i = 1; i < length_of(command[0]); i += 4) {
            if (command[i] >> 26 == 1)
                context.flat_inputs = address_in(command + i + 1, 1);
        }
        break;
    case 0x7b00: /* 3DPRIMITIVE; those with no vertices are workarounds. */
        if (command[2] == 3)
            fill();
        break;
    default:
        break;
    }
}

int i915_execute(const void *execbuffer)
{
    running = execbuffer;
    const struct drm_i915_gem_exec_object2 *objects = POINTER(running->buffers_ptr);
    uint32_t batch = running->flags & I915_EXEC_BATCH_FIRST ? 0 : running->buffer_count - 1;
    const uint32_t *command = at(objects[batch].offset + running->batch_start_offset);
    while (command[0] >> 23 != 0x0a) { /* MI_BATCH_BUFFER_END */
        (command[0] >> 29 ? execute_3d : execute_mi)(command);
        bool jumps = command[0] >> 23 == 0x31; /* MI_BATCH_BUFFER_START */
        command = jumps ? at(address_in(command + 1, 4)) : command + length_of(command[0]);
    }
    return 0;
}
