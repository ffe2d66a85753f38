/* What a record calls the bound program, geometry and framebuffer. Names are strings of the capture. */
#pragma once

#include "capture_file/writer.h"
#include "layer/gl/measure/call.h"
#include "layer/gl/measure/context.h"

/* These three need version 2.0, and take names that are not valid. */
void dm_gl_note_link(const struct dm_gl_context *context, GLuint name);
uint32_t dm_gl_name_program(const struct dm_gl_context *context, struct dm_writer *writer, GLuint name);
uint32_t dm_gl_name_shader(struct dm_writer *writer, GLuint shader);

void dm_gl_note_shader_program(const struct dm_gl_context *context, GLuint name, GLenum type, GLsizei count,
                               const GLchar *const *strings);
GLuint dm_gl_current_program(const struct dm_gl_context *context);
/* Stores the current program's GLSL, unless the capture has it already. */
void dm_gl_write_sources(const struct dm_gl_context *context, struct dm_writer *writer, uint32_t frame);
/* Its vertices, indices or work groups. */
uint64_t dm_gl_call_count(const struct dm_gl_call *call);

void dm_gl_identify_program(const struct dm_gl_context *context, struct dm_writer *writer, uint32_t *name,
                            uint32_t *shaders);
void dm_gl_identify_geometry(const struct dm_gl_context *context, const struct dm_gl_call *call,
                             struct dm_capture_record *record);
uint32_t dm_gl_identify_framebuffer(const struct dm_gl_context *context, struct dm_writer *writer);
