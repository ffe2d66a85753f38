/*
 * A device's canvases. The executions of an inspected frame share one, which is read when none of them is
 * left in flight: the host never touches a canvas that shaders may be writing. Thread-safe.
 */
#pragma once

#include "layer/vulkan/core/device.h"
#include "layer/vulkan/core/memory.h"
#include "layer/vulkan/sources/shaders/canvas.h"

struct dm_canvas {
    struct dm_buffer buffer; /* A dm_spirv_canvas, once it has been needed. */
    uint32_t frame;          /* The last to have borrowed it. */
    uint32_t borrowers;
    DM_ARRAY(struct dm_marked_draw) draws;
};

/* The second serves a frame that begins while the last one is still running. */
struct dm_easel {
    struct dm_device *device;
    struct dm_lock lock;
    struct dm_canvas canvases[2];
};

/* A run of a canvas's draws. */
struct dm_loan {
    struct dm_canvas *canvas; /* NULL when there was no room. */
    uint32_t first_draw;      /* From 1. */
};

struct dm_loan dm_easel_lend(struct dm_easel *easel, uint32_t frame, uint32_t draw_count);
void dm_easel_place(struct dm_easel *easel, struct dm_loan loan, uint32_t index, struct dm_marked_draw draw);
/* Once the GPU has finished with it, or will never begin. */
void dm_easel_take_back(struct dm_easel *easel, struct dm_loan *loan);
/* Writes the footprints on every canvas that nobody has borrowed. */
void dm_easel_drain(struct dm_easel *easel);
void dm_easel_finish(struct dm_easel *easel);
