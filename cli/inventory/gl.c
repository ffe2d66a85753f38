#include <dlfcn.h>

#define EGL_NO_X11
#define EGL_EGL_PROTOTYPES 0
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "cli/installation.h"
#include "cli/inventory/inventory.h"
#include "layer/gl/inspection.h"

/* EGL is loaded on demand, so that the command runs where there is none. */
#define EGL_CALL(type, name) ((type)dlsym(egl, #name))

static void add_device(void *inventory, const char *name, const char *driver)
{
    dm_inventory_add_device(inventory, name, driver);
}

/* The surfaceless platform needs no window system, and the default one serves drivers that lack it. */
static EGLDisplay open_display(void *egl)
{
    PFNEGLINITIALIZEPROC initialize = EGL_CALL(PFNEGLINITIALIZEPROC, eglInitialize);
    PFNEGLGETPLATFORMDISPLAYPROC get_platform = EGL_CALL(PFNEGLGETPLATFORMDISPLAYPROC, eglGetPlatformDisplay);
    EGLDisplay display =
        get_platform ? get_platform(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL) : NULL;
    if (display && initialize(display, NULL, NULL))
        return display;
    display = EGL_CALL(PFNEGLGETDISPLAYPROC, eglGetDisplay)(EGL_DEFAULT_DISPLAY);
    return display && initialize(display, NULL, NULL) ? display : NULL;
}

static bool inspect_api(struct dm_inventory *inventory, void *egl, EGLDisplay display, EGLenum api,
                        dm_gl_inspect_function *inspect)
{
    const struct dm_gl_inspection inspection = {inventory, add_device, dm_inventory_add_counter,
                                                dm_inventory_add_finding};
    const EGLint wanted[] = {EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE,
                             api == EGL_OPENGL_API ? EGL_OPENGL_BIT : EGL_OPENGL_ES2_BIT, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
    PFNEGLMAKECURRENTPROC make_current = EGL_CALL(PFNEGLMAKECURRENTPROC, eglMakeCurrent);
    EGLConfig config;
    EGLint count = 0;
    if (!EGL_CALL(PFNEGLBINDAPIPROC, eglBindAPI)(api) ||
        !EGL_CALL(PFNEGLCHOOSECONFIGPROC, eglChooseConfig)(display, wanted, &config, 1, &count) || !count)
        return false;
    EGLContext context = EGL_CALL(PFNEGLCREATECONTEXTPROC, eglCreateContext)(
        display, config, NULL, api == EGL_OPENGL_API ? NULL : version);
    bool inspected = context && make_current(display, NULL, NULL, context) && inspect(&inspection);
    make_current(display, NULL, NULL, NULL);
    if (context)
        EGL_CALL(PFNEGLDESTROYCONTEXTPROC, eglDestroyContext)(display, context);
    return inspected;
}

bool dm_inventory_add_gl(struct dm_inventory *inventory, struct dm_error *error)
{
    const char *path = dm_gl_library(error);
    if (!path)
        return false;
    void *egl = dlopen("libEGL.so.1", RTLD_LAZY);
    void *library = egl ? dlopen(path, RTLD_LAZY) : NULL;
    dm_gl_inspect_function *inspect =
        library ? (dm_gl_inspect_function *)dlsym(library, "drawmeter_gl_inspect") : NULL;
    if (!inspect)
        return DM_FAIL(error, "%s", dlerror());

    EGLDisplay display = open_display(egl);
    bool inspected = display && (inspect_api(inventory, egl, display, EGL_OPENGL_API, inspect) ||
                                 inspect_api(inventory, egl, display, EGL_OPENGL_ES_API, inspect));
    if (display)
        EGL_CALL(PFNEGLTERMINATEPROC, eglTerminate)(display);
    return inspected || DM_FAIL(error, "EGL gives no OpenGL context; install your GPU's EGL driver "
                                       "(libegl-mesa0 also runs on the CPU)");
}
