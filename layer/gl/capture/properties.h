/* The arguments and state of an inspected draw or dispatch, in the words that Vulkan's have. */
#pragma once

#include "capture_file/writer.h"
#include "layer/gl/capture/pixels.h"
#include "layer/gl/measure/call.h"

/* Keys and values in turn, each with its terminator. What does not fit is left out. */
struct dm_gl_properties {
    size_t length;
    char text[8192];
};

/* Before the command runs. `surface` is NULL for a dispatch. */
void dm_gl_describe_call(struct dm_gl_context *context, const struct dm_gl_call *call,
                         const struct dm_gl_surface *surface, struct dm_gl_properties *properties);
void dm_gl_write_properties(const struct dm_gl_properties *properties, struct dm_writer *writer,
                            uint32_t frame, uint32_t position);
