/* How the thread that ends the frames spends its time, by the kernel's own accounts. */
#pragma once

#include "capture_file/format.h"

/* A zeroed one is valid. */
struct dm_thread_clocks {
    uint32_t thread;
    int statistics; /* That thread's file in /proc, or 0 or -1. */
    uint64_t cpu_time, queued_time, queue_read_at;
};

/* On the frame's thread. Fills in its two times, which stay 0 if another thread ended the frame before. */
void dm_thread_clocks_read(struct dm_thread_clocks *clocks, struct dm_capture_frame *frame);
void dm_thread_clocks_finish(struct dm_thread_clocks *clocks);
