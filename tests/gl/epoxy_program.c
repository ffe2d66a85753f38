/* Finds every function through libepoxy, and prints what it drew and whether it sees our extensions. */
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <stdio.h>

int main(void)
{
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EGLConfig config;
    EGLint count;
    eglInitialize(display, NULL, NULL);
    eglBindAPI(EGL_OPENGL_API);
    eglChooseConfig(display, (EGLint[]){EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RED_SIZE, 8, EGL_NONE},
                    &config, 1, &count);
    EGLSurface surface =
        eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, 8, EGL_HEIGHT, 8, EGL_NONE});
    eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, NULL));

    GLubyte red = 0;
    glColor3ub(200, 0, 0);
    glRectf(-1, -1, 0, 1);
    glReadPixels(0, 0, 1, 1, GL_RED, GL_UNSIGNED_BYTE, &red);
    printf("%d %d\n", red, epoxy_has_gl_extension("GL_INTEL_performance_query"));
    return !eglTerminate(display);
}
