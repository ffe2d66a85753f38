/* What a record calls the bound program and framebuffer. Each gives a string of the capture. */
#pragma once

#include "capture_file/writer.h"
#include "layer/gl/context.h"

void dm_gl_identify_program(const struct dm_gl_context *context, struct dm_writer *writer, uint32_t *name,
                            uint32_t *shaders);
uint32_t dm_gl_identify_framebuffer(const struct dm_gl_context *context, struct dm_writer *writer);
