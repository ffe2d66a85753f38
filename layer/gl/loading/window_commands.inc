/* GLX's and EGL's commands. Their types are all pointers or XIDs, so they need neither's headers. */
/* clang-format off */
#define DM_LOOK_UP(name) \
    DM_GL_HANDLED(dm_function, name, (const char *wanted), (wanted), dm_gl_look_up(real, wanted))
DM_LOOK_UP(eglGetProcAddress)
DM_LOOK_UP(glXGetProcAddress)
DM_LOOK_UP(glXGetProcAddressARB)
#undef DM_LOOK_UP

DM_GL_SWITCHES(int, glXMakeCurrent, (void *display, unsigned long drawable, void *handle),
               (display, drawable, handle), false)
DM_GL_SWITCHES(int, glXMakeContextCurrent, (void *display, unsigned long drawable, unsigned long read, void *handle),
               (display, drawable, read, handle), false)
DM_GL_SWITCHES(int, glXMakeCurrentReadSGI, (void *display, unsigned long drawable, unsigned long read, void *handle),
               (display, drawable, read, handle), false)
DM_GL_SWITCHES(unsigned, eglMakeCurrent, (void *display, void *drawable, void *read, void *handle),
               (display, drawable, read, handle), true)

DM_GL_HANDLED(unsigned, eglReleaseThread, (void), (), dm_gl_ReleaseThread(real))
DM_GL_HANDLED(unsigned, eglTerminate, (void *display), (display), dm_gl_Terminate(real, display))
DM_GL_HANDLED(unsigned, eglDestroyContext, (void *display, void *handle), (display, handle),
              real(display, dm_gl_doomed(display, handle)))
DM_GL_HANDLED(void, glXDestroyContext, (void *display, void *handle), (display, handle),
              real(display, dm_gl_doomed(display, handle)))

DM_GL_SWAPS(void, glXSwapBuffers, (void *display, unsigned long drawable), (display, drawable))
DM_GL_SWAPS(void, glXCopySubBufferMESA, (void *display, unsigned long drawable, int x, int y, int width, int height),
            (display, drawable, x, y, width, height))
DM_GL_SWAPS(int64_t, glXSwapBuffersMscOML,
            (void *display, unsigned long drawable, int64_t target, int64_t divisor, int64_t remainder),
            (display, drawable, target, divisor, remainder))
DM_GL_SWAPS(unsigned, eglSwapBuffers, (void *display, void *drawable), (display, drawable))
DM_GL_SWAPS(unsigned, eglSwapBuffersWithDamageKHR, (void *display, void *drawable, const int *boxes, int count),
            (display, drawable, boxes, count))
DM_GL_SWAPS(unsigned, eglSwapBuffersWithDamageEXT, (void *display, void *drawable, const int *boxes, int count),
            (display, drawable, boxes, count))
DM_GL_SWAPS(unsigned, eglSwapBuffersRegionNOK, (void *display, void *drawable, int count, const int *boxes),
            (display, drawable, count, boxes))
DM_GL_SWAPS(unsigned, eglSwapBuffersRegion2NOK, (void *display, void *drawable, int count, const int *boxes),
            (display, drawable, count, boxes))
DM_GL_SWAPS(unsigned, eglPostSubBufferNV, (void *display, void *drawable, int x, int y, int width, int height),
            (display, drawable, x, y, width, height))
DM_GL_SWAPS(unsigned, eglCopyBuffers, (void *display, void *drawable, void *pixmap), (display, drawable, pixmap))

DM_GL_CALLED(void, glXQueryDrawable, (void *display, unsigned long drawable, int name, unsigned *value), ())
DM_GL_CALLED(unsigned, eglQuerySurface, (void *display, void *surface, int name, int *value), ())
DM_GL_CALLED(void *, glXGetCurrentContext, (void), ())
DM_GL_CALLED(void *, eglGetCurrentContext, (void), ())
/* clang-format on */
