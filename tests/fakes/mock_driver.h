/*
 * A Vulkan driver for what lavapipe lacks. It has a graphics family with two queues, a compute family and a
 * transfer family, each queue a thread. Work is one unit per vertex or workgroup, and takes 1000 ticks of
 * 2.5 ns on a 36-bit clock. Statistics of stages that no test pipeline has read as garbage.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define MOCK_UNKNOWN_STRUCTURE ((VkStructureType)1999999000)
#define MOCK_NANOSECONDS_PER_UNIT 2500

struct mock_driver {
    /* Set by tests. */
    bool has_native_counters; /* alpha, beta and gamma, worth 100, 200 and 300 plus the work; beta in pass 1.
                               */
    bool is_tiler, has_future_command, can_calibrate;
    uint32_t extra_graphics_queues;
    uint64_t first_tick;
    _Atomic bool lock_is_busy, is_lost, is_paused;
    _Atomic bool drops_work;   /* As after a GPU reset: nothing runs, yet fences signal and no call fails. */
    _Atomic bool maps_nothing; /* vkMapMemory succeeds, and gives MAP_FAILED. */

    /* Read by tests. */
    _Atomic int objects, timeline_semaphores, lock_holders, barriers, submits, submitted_buffers;
    _Atomic bool saw_unknown_structure, saw_extension, saw_feature_structure, saw_pass_structure;
};

/* Defined by the test program, which exports it. */
extern struct mock_driver mock;
