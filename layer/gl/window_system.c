/* GLX and EGL: which context is current, when one goes, and where frames end. */
#include "layer/gl/capture.h"
#include "layer/gl/registry.h"

#define SWITCH(result, name, is_egl, parameters, arguments) \
    result name parameters \
    { \
        dm_gl_before_switch(handle); \
        result switched = DM_NEXT(name) arguments; \
        if (switched) \
            dm_gl_after_switch(display, handle, is_egl); \
        return switched; \
    }

SWITCH(int, glXMakeCurrent, false, (void *display, unsigned long drawable, void *handle),
       (display, drawable, handle))
SWITCH(int, glXMakeContextCurrent, false,
       (void *display, unsigned long draw, unsigned long read, void *handle), (display, draw, read, handle))
SWITCH(unsigned, eglMakeCurrent, true, (void *display, void *draw, void *read, void *handle),
       (display, draw, read, handle))

unsigned eglReleaseThread(void)
{
    dm_gl_before_switch(NULL);
    dm_gl_after_switch(NULL, NULL, true);
    return DM_NEXT(eglReleaseThread)();
}

/* We forget a context first, since another thread may be given its handle at once. */
void glXDestroyContext(void *display, void *handle)
{
    if (handle)
        dm_gl_destroyed(display, handle);
    DM_NEXT(glXDestroyContext)(display, handle);
}

unsigned eglDestroyContext(void *display, void *handle)
{
    if (handle)
        dm_gl_destroyed(display, handle);
    return DM_NEXT(eglDestroyContext)(display, handle);
}

unsigned eglTerminate(void *display)
{
    dm_gl_destroyed(display, NULL);
    return DM_NEXT(eglTerminate)(display);
}

void glXSwapBuffers(void *display, unsigned long drawable)
{
    uint64_t began = dm_gl_before_swap();
    DM_NEXT(glXSwapBuffers)(display, drawable);
    dm_gl_after_swap(began);
}

#define SWAP(name, parameters, arguments) \
    unsigned name parameters \
    { \
        uint64_t began = dm_gl_before_swap(); \
        unsigned swapped = DM_NEXT(name) arguments; \
        dm_gl_after_swap(began); \
        return swapped; \
    }

SWAP(eglSwapBuffers, (void *display, void *surface), (display, surface))
SWAP(eglSwapBuffersWithDamageKHR, (void *display, void *surface, const int *damage, int count),
     (display, surface, damage, count))
SWAP(eglSwapBuffersWithDamageEXT, (void *display, void *surface, const int *damage, int count),
     (display, surface, damage, count))
