/* Four rounds of drawing into GLX windows: "two" of them, one that comes "late", or one shown by "copy". */
#include <GL/glx.h>
#include <string.h>

int main(int argc, char **argv)
{
    Display *display = XOpenDisplay(NULL);
    if (!display || argc != 2)
        return 2;
    Window root = DefaultRootWindow(display), windows[2];
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    GLXContext context = glXCreateContext(display, visual, NULL, True);
    for (unsigned i = 0; i < 2; i++)
        windows[i] = XCreateWindow(display, root, 0, 0, 8, 8 * (i + 1), 0, visual->depth, InputOutput,
                                   visual->visual, CWColormap, &attributes);
    PFNGLXCOPYSUBBUFFERMESAPROC copy =
        (PFNGLXCOPYSUBBUFFERMESAPROC)glXGetProcAddress((const GLubyte *)"glXCopySubBufferMESA");

    for (int round = 0; round < 4; round++) {
        int count = !strcmp(argv[1], "two") || (!strcmp(argv[1], "late") && round >= 2) ? 2 : 1;
        for (int i = count - 1; i >= 0; i--) {
            glXMakeCurrent(display, windows[i], context);
            glViewport(0, 0, 8, 8 * (i + 1));
            glRectf(-1, -1, 1, 1);
            if (!strcmp(argv[1], "copy"))
                copy(display, windows[i], 0, 0, 8, 8);
            else
                glXSwapBuffers(display, windows[i]);
        }
    }
    return (int)glGetError();
}
