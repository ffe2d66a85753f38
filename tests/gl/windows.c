/*
 * Four rounds of drawing into GLX windows: "two" of them, one that comes "late", one shown by "copy" in two
 * halves, or one that "grows" to twice its viewport.
 */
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
            if (!strcmp(argv[1], "grows") && round) {
                XResizeWindow(display, windows[i], 8, 32);
                XSync(display, False);
                glViewport(0, 0, 8, 16);
            }
            glRectf(-1, -1, 1, 1);
            for (int y = 0; !strcmp(argv[1], "copy") && y < 8; y += 4)
                copy(display, windows[i], 0, y, 8, 4);
            if (strcmp(argv[1], "copy") != 0)
                glXSwapBuffers(display, windows[i]);
        }
    }
    return (int)glGetError();
}
