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

DM_GL_SWAPS(void, glXSwapBuffers, (void *display, unsigned long drawable), (display, drawable), false)
DM_GL_SWAPS(void, glXCopySubBufferMESA, (void *display, unsigned long drawable, int x, int y, int width, int height),
            (display, drawable, x, y, width, height), true)
DM_GL_SWAPS(int64_t, glXSwapBuffersMscOML,
            (void *display, unsigned long drawable, int64_t target, int64_t divisor, int64_t remainder),
            (display, drawable, target, divisor, remainder), false)
DM_GL_SWAPS(unsigned, eglSwapBuffers, (void *display, void *drawable), (display, drawable), false)
DM_GL_SWAPS(unsigned, eglSwapBuffersWithDamageKHR, (void *display, void *drawable, const int *boxes, int count),
            (display, drawable, boxes, count), false)
DM_GL_SWAPS(unsigned, eglSwapBuffersWithDamageEXT, (void *display, void *drawable, const int *boxes, int count),
            (display, drawable, boxes, count), false)
DM_GL_SWAPS(unsigned, eglSwapBuffersRegionNOK, (void *display, void *drawable, int count, const int *boxes),
            (display, drawable, count, boxes), false)
DM_GL_SWAPS(unsigned, eglSwapBuffersRegion2NOK, (void *display, void *drawable, int count, const int *boxes),
            (display, drawable, count, boxes), false)
DM_GL_SWAPS(unsigned, eglPostSubBufferNV, (void *display, void *drawable, int x, int y, int width, int height),
            (display, drawable, x, y, width, height), true)
DM_GL_SWAPS(unsigned, eglCopyBuffers, (void *display, void *drawable, void *pixmap),
            (display, drawable, pixmap), false)

DM_GL_FLUSHES(void, glXWaitGL, (void), (), true)
DM_GL_FLUSHES(unsigned, eglWaitGL, (void), (), true)
DM_GL_FLUSHES(unsigned, eglWaitClient, (void), (), true)

DM_GL_TIMED(int, eglClientWaitSync, (void *display, void *sync, int flags, uint64_t timeout),
            (display, sync, flags, timeout), WAIT, .waits_for_work = true)
DM_GL_TIMED(int, eglClientWaitSyncKHR, (void *display, void *sync, int flags, uint64_t timeout),
            (display, sync, flags, timeout), WAIT, .waits_for_work = true)

DM_GL_AWAITS_DISPLAY(int, glXWaitVideoSyncSGI, (int divisor, int remainder, unsigned *count),
                     (divisor, remainder, count))
DM_GL_AWAITS_DISPLAY(int, glXWaitForMscOML,
                     (void *display, unsigned long drawable, int64_t target, int64_t divisor, int64_t remainder,
                      int64_t *time, int64_t *refreshes, int64_t *swaps),
                     (display, drawable, target, divisor, remainder, time, refreshes, swaps))
DM_GL_AWAITS_DISPLAY(int, glXWaitForSbcOML,
                     (void *display, unsigned long drawable, int64_t target, int64_t *time, int64_t *refreshes,
                      int64_t *swaps),
                     (display, drawable, target, time, refreshes, swaps))
DM_GL_AWAITS_DISPLAY(int, glXDelayBeforeSwapNV, (void *display, unsigned long drawable, float seconds),
                     (display, drawable, seconds))

DM_GL_CALLED(void, glXQueryDrawable, (void *display, unsigned long drawable, int name, unsigned *value), ())
DM_GL_CALLED(unsigned, eglQuerySurface, (void *display, void *surface, int name, int *value), ())
DM_GL_CALLED(int, eglGetError, (void), ())
DM_GL_CALLED(void *, glXGetCurrentContext, (void), ())
DM_GL_CALLED(void *, eglGetCurrentContext, (void), ())
/* clang-format on */
