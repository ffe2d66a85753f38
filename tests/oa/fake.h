/*
 * An Intel GPU and its kernel driver, in a library that takes over the process's system calls. It follows
 * i915_perf.c and xe_oa.c, and refuses what they refuse. As i915 it also executes ANV's batches.
 *
 * Counters stand still except for work. They start one short of wrapping. A unit of work adds
 * FAKE_CLOCKS to the GPU's clock, and to each counter what its macro says. B and C are multiplexed, so
 * they also count the register writes of the stream's configuration: a wrong set gives a wrong value.
 *
 * Under LD_PRELOAD, DM_TEST_GPU="<i915 or xe> <PCI ID> [paranoid]" starts it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FAKE_PUBLIC __attribute__((visibility("default")))

#define FAKE_CLOCKS UINT64_C(100000)
#define FAKE_A(n) (UINT64_C(1000) * ((n) + 1) + ((n) == 28 ? UINT64_C(1) << 33 : 0))
#define FAKE_B(n, writes) (UINT64_C(1000) * ((n) + 1) + (writes))
#define FAKE_C(n, writes) FAKE_B((n) + 8, writes)
#define FAKE_PEC(n) (UINT64_C(1000) * ((n) + 1) + (UINT64_C(1) << 41))

/* vkCmdFillBuffer with this value plus n is n units of work, which take n ms on a snapshot's clock. */
#define FAKE_WORK 0xda7a0000u

enum {
    FAKE_TIGER_LAKE = 0x9a49,  /* 6 cores of 16 EUs. */
    FAKE_METEOR_LAKE = 0x7d55, /* 8 cores of 16 EUs; its OA clock is twice the command streamer's. */
    FAKE_LUNAR_LAKE = 0x64a0,  /* 8 cores of 8 EUs. */
};

enum fake_fault {
    FAKE_NO_FAULT,
    FAKE_LOST_REPORT,
    FAKE_OVERFLOW,
    FAKE_UNPLUGGED,
};

struct fake_gpu {
    bool is_paranoid;
    bool is_busy;                  /* Another program has a stream. */
    bool wraps_soon;               /* The clock wraps 10 ms after a stream opens. */
    bool keeps_configs;            /* As if another process held the same configurations. */
    uint32_t read_limit;           /* Reports that one read gives at most. */
    _Atomic enum fake_fault fault; /* Happens at the next read. */

    uint32_t configs, duplicates, open_streams, snapshots;
    uint32_t early_snapshots; /* Taken before the multiplexers had their 500 microseconds. */
};

FAKE_PUBLIC extern struct fake_gpu fake_gpu;

FAKE_PUBLIC void fake_start(const char *kernel, uint32_t pci_id);
FAKE_PUBLIC void fake_stop(void);
/* Happens in one instant, with enough rest on either side to cover any error in correlating clocks. */
FAKE_PUBLIC void fake_work(uint32_t units);
/* As another program would. */
FAKE_PUBLIC void fake_upload(const char *guid);
