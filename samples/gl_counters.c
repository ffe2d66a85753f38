/*
 * Measures OpenGL draws through GL_INTEL_performance_query, on any vendor's GPU.
 * cc gl_counters.c -lEGL -lOpenGL && drawmeter run --gl -- ./a.out
 */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOAD(type, name) ((type)eglGetProcAddress(#name))

enum {
    SIZE = 512
};

static const struct draw {
    const char *name;
    float left, bottom, right, top;
} draws[] = {{"sky", -1, -1, 1, 1}, {"terrain", -1, -1, 1, 0}, {"icon", -1, 0.75F, -0.75F, 1}};
static const char *const wanted[] = {"gpu.time", "cmd.draws", "samples.passed", "status"};

static void need(int condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(1);
    }
}

static EGLDisplay make_context(void)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EGLConfig config;
    EGLint count = 0;
    need(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API),
         "EGL has no OpenGL without a window.");
    eglChooseConfig(
        display, (EGLint[]){EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE},
        &config, 1, &count);
    need(count, "EGL has no offscreen configuration.");
    EGLSurface surface =
        eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE});
    need((int)eglMakeCurrent(display, surface, surface,
                             eglCreateContext(display, config, EGL_NO_CONTEXT, NULL)),
         "No context could be made.");
    return display;
}

/* Offsets differ between devices, so look counters up by name. These are all 64-bit counts. */
static void print_counters(GLuint type, GLuint counter_count, const char *data)
{
    for (GLuint counter = 1; counter <= counter_count; counter++) {
        char id[256];
        GLuint offset;
        LOAD(PFNGLGETPERFCOUNTERINFOINTELPROC, glGetPerfCounterInfoINTEL)
        (type, counter, sizeof(id), id, 0, NULL, &offset, NULL, NULL, NULL, NULL);
        for (size_t i = 0; i < sizeof(wanted) / sizeof(wanted[0]); i++) {
            uint64_t value;
            if (!strcmp(id, wanted[i]) && memcpy(&value, data + offset, sizeof(value)))
                printf("  %s=%" PRIu64, id, value);
        }
    }
    printf("\n");
}

int main(void)
{
    EGLDisplay display = make_context();
    need(strstr((const char *)glGetString(GL_EXTENSIONS), "GL_INTEL_performance_query") != NULL,
         "GL_INTEL_performance_query is missing. Start this with \"drawmeter run --gl\".");

    /* Drawmeter's first query type has the portable counters. */
    GLuint type, size, counter_count, query, written;
    LOAD(PFNGLGETFIRSTPERFQUERYIDINTELPROC, glGetFirstPerfQueryIdINTEL)(&type);
    LOAD(PFNGLGETPERFQUERYINFOINTELPROC, glGetPerfQueryInfoINTEL)
    (type, 0, NULL, &size, &counter_count, NULL, NULL);
    LOAD(PFNGLCREATEPERFQUERYINTELPROC, glCreatePerfQueryINTEL)(type, &query);
    char *data = malloc(size);
    need(data != NULL, "Memory ran out.");

    for (size_t i = 0; i < sizeof(draws) / sizeof(draws[0]); i++) {
        LOAD(PFNGLBEGINPERFQUERYINTELPROC, glBeginPerfQueryINTEL)(query);
        glRectf(draws[i].left, draws[i].bottom, draws[i].right, draws[i].top);
        LOAD(PFNGLENDPERFQUERYINTELPROC, glEndPerfQueryINTEL)(query);
        /* An engine would keep a query per draw, and ask a frame later with GL_PERFQUERY_DONOT_FLUSH_INTEL.
         */
        LOAD(PFNGLGETPERFQUERYDATAINTELPROC, glGetPerfQueryDataINTEL)
        (query, GL_PERFQUERY_WAIT_INTEL, (GLsizei)size, data, &written);
        printf("%-8s", draws[i].name);
        print_counters(type, counter_count, data);
    }

    free(data);
    LOAD(PFNGLDELETEPERFQUERYINTELPROC, glDeletePerfQueryINTEL)(query);
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
    return 0;
}
