/* A headless GL program that draws the Vulkan tests' quads, linked directly to GL and EGL. */
#pragma once

#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>

#include "tests/check.h"

#define assert_error(expected) assert_int_equal(glGetError(), expected)
#define assert_raises(expected, call) \
    do { \
        call; \
        assert_error(expected); \
    } while (0)

enum {
    GL_SIZE = 64
};
enum profile {
    COMPATIBILITY,
    CORE,
    ES2,
    ES3
};

struct gl_app {
    EGLDisplay display;
    EGLConfig config;
    EGLSurface surface;
    EGLContext context;
    GLuint program;
};

struct gl_app gl_start(enum profile profile);
void gl_make_current(const struct gl_app *app);
void gl_stop(const struct gl_app *app);
GLuint gl_compile(GLenum type, const char *source);
/* Two triangles that cover this many columns. */
void gl_draw(uint32_t columns);
void gl_draw_slowly(int iterations);

/* An instance of the INTEL query type that has the counter. */
struct gl_query {
    GLuint type, handle;
};

struct gl_query gl_query_create(const char *id);
bool gl_lists(const char *id);
uint64_t gl_count(struct gl_query query, const char *id);
double gl_ratio(struct gl_query query, const char *id);
