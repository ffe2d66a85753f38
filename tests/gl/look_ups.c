/*
 * Finds glClear by every route, and clears with what it found. It is built as a program and as a plug-in,
 * each with and without GL linked in. A line for each route says what happened.
 */
#define EGL_NO_X11
#define EGL_EGL_PROTOTYPES 1
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdio.h>

#define EGL(name) ((__typeof__(&name))dlsym(egl, #name))
#define GL(name) ((__typeof__(&name))EGL(eglGetProcAddress)(#name))

static void *egl;

static void try_route(const char *route, void *found)
{
    static GLubyte shade;
    GLubyte pixel[4] = {0};
    GL(glClearColor)((float)++shade / 255, 0, 0, 0);
    if (found)
        ((__typeof__(&glClear))found)(GL_COLOR_BUFFER_BIT);
    GL(glReadPixels)(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    printf("%s: %s\n", route, !found ? "absent" : pixel[0] == shade ? "cleared" : "did nothing");
}

#ifdef IS_LINKED
static void clear_directly(GLbitfield mask)
{
    glClear(mask);
}
#endif

static void try_library(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY);
    try_route(name, dlsym(library, "glClear"));
    void *(*look_up)(const char *) = (void *(*)(const char *))dlsym(library, "glXGetProcAddressARB");
    try_route("its glXGetProcAddressARB", look_up ? look_up("glClear") : NULL);
    printf("a name that it lacks: %s\n",
           dlsym(library, "glXSwapBuffersMscNone") || !dlerror() ? "found" : "absent");
    dlclose(library);
}

__attribute__((visibility("default"))) int play(void)
{
    egl = dlopen("libEGL.so.1", RTLD_LAZY);
    EGLDisplay display = EGL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLConfig config;
    EGLint count;
    EGL(eglInitialize)(display, NULL, NULL);
    EGL(eglBindAPI)(EGL_OPENGL_API);
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RED_SIZE, 8, EGL_NONE};
    EGL(eglChooseConfig)(display, wanted, &config, 1, &count);
    const EGLint size[] = {EGL_WIDTH, 4, EGL_HEIGHT, 4, EGL_NONE};
    EGLSurface surface = EGL(eglCreatePbufferSurface)(display, config, size);
    if (!EGL(eglMakeCurrent)(display, surface, surface, EGL(eglCreateContext)(display, config, NULL, NULL)))
        return 1;

#ifdef IS_LINKED
    try_route("a call", (void *)clear_directly);
#endif
#ifdef TAKES_ADDRESS
    static __typeof__(&glClear) volatile stored = glClear;
    try_route("a stored address", (void *)stored);
    printf("one address: %d\n", (void *)stored == dlsym(RTLD_DEFAULT, "glClear"));
#endif
    try_route("RTLD_DEFAULT", dlsym(RTLD_DEFAULT, "glClear"));
    try_route("RTLD_NEXT", dlsym(RTLD_NEXT, "glClear"));
    try_route("the program's handle", dlsym(dlopen(NULL, RTLD_LAZY), "glClear"));
    try_route("dlvsym", dlvsym(RTLD_DEFAULT, "glClear", "ANY"));
    try_route("EGL's handle", dlsym(egl, "glClear"));
    try_route("eglGetProcAddress", (void *)GL(glClear));
    try_library("libGL.so.1");
    try_library("libOpenGL.so.0");

    EGL(eglMakeCurrent)(display, NULL, NULL, NULL);
    EGL(eglTerminate)(display);
    return dlclose(egl);
}

int main(void)
{
    return play();
}
