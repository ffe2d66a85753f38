/* Capture under OpenGL. A process has one file, in which each context that does any work is a queue. */
#pragma once

#include "capture_file/format.h"
#include "layer/gl/measure/meter.h"

/* capture.c */
bool dm_gl_capture_is_wanted(void);
/* Waits for the context's records: they can be read only while it is current, and it may never be again. */
void dm_gl_capture_drain(struct dm_gl_context *context);
/* After its meter is destroyed. */
void dm_gl_capture_forget(struct dm_gl_context *context);

/* records.c */
void dm_gl_capture_before(struct dm_gl_context *context, const struct dm_gl_call *call);
void dm_gl_capture_after(struct dm_gl_context *context, enum dm_gl_class class);
void dm_gl_PushDebugGroup(glPushDebugGroup_function real, GLenum source, GLuint id, GLsizei length,
                          const GLchar *text);
void dm_gl_PopDebugGroup(glPopDebugGroup_function real);
void dm_gl_PushGroupMarker(glPushGroupMarkerEXT_function real, GLsizei length, const GLchar *text);
void dm_gl_PopGroupMarker(glPopGroupMarkerEXT_function real);

/* frames.c */
struct dm_gl_swap {
    uintptr_t drawable;
    uint64_t began; /* 0 when nothing is captured. */
    bool continues; /* It shows another part of the frame that was just shown. */
};

struct dm_gl_swap dm_gl_before_swap(uintptr_t drawable, bool is_partial);
void dm_gl_after_swap(const struct dm_gl_swap *swap);
void dm_gl_after_display_wait(const uint64_t *began);

struct dm_gl_flush {
    struct dm_gl_context *context; /* NULL when nothing is captured. */
    const char *wait;              /* The command, if it also waits. */
    uint64_t began;
    bool ends_frame, is_helper;
};

struct dm_gl_flush dm_gl_before_flush(const char *wait);
void dm_gl_after_flush(const struct dm_gl_flush *flush);

/* events.c: a call that may hold the thread up. */
struct dm_gl_event {
    enum dm_event_kind kind;
    const char *name; /* NULL for a call that is no event after all. */
    uint64_t bytes;
    GLuint shader, program; /* What it compiles, if either. */
    bool only_if_slow;      /* It asks for a status, which waits only on drivers that compile meanwhile. */
    bool waits_for_work;    /* Such as a fence's. */
    uint64_t began;         /* 0 when nothing is captured. */
};

struct dm_gl_event dm_gl_event_begin(struct dm_gl_event event);
void dm_gl_event_end(const struct dm_gl_event *event);
/* Times the rest of the block. */
#define DM_GL_EVENT(command, class, ...) \
    __attribute__((cleanup(dm_gl_event_end), unused)) const struct dm_gl_event event = \
        dm_gl_event_begin((struct dm_gl_event){.kind = DM_EVENT_##class, .name = command, __VA_ARGS__})
GLuint dm_gl_CreateShaderProgramv(glCreateShaderProgramv_function real, GLenum type, GLsizei count,
                                  const GLchar *const *strings);
/* Of tightly packed pixels. 0 if unknown. */
uint64_t dm_gl_pixel_bytes(GLenum format, GLenum type, int64_t width, int64_t height, int64_t depth);
