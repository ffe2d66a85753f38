/* Turns what fragment shaders marked into each draw's footprint. No Vulkan is involved. */
#pragma once

#include "capture_file/writer.h"
#include "layer/spirv/interface.h"

/* One of a canvas's draws. */
struct dm_marked_draw {
    bool is_placed; /* Otherwise it has no record, and its marks are only wiped. */
    uint32_t frame, position, pass;
    const char *caveat; /* Static text for the footprint's note, or NULL. */
};

/* Writes the footprints of draws 1 to `count`, which come first in `draws`, and leaves the canvas zeroed. */
void dm_canvas_drain(struct dm_spirv_canvas *canvas, const struct dm_marked_draw *draws, uint32_t count,
                     struct dm_writer *writer);
