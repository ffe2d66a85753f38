/*
 * A program to capture: three frames, each of a clear and quads of 1 and 2 columns in the window, then one of
 * 4 in a framebuffer. "es" draws only the first quad, in OpenGL ES 2. "query ID" measures that itself too.
 */
#include <inttypes.h>

#include "tests/gl/gl_app.h"

static GLuint create_framebuffer(void)
{
    GLuint framebuffer, color;
    glCreateFramebuffers(1, &framebuffer);
    glCreateRenderbuffers(1, &color);
    glNamedRenderbufferStorage(color, GL_RGBA16F, GL_SIZE, GL_SIZE);
    glNamedFramebufferRenderbuffer(framebuffer, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glObjectLabel(GL_FRAMEBUFFER, framebuffer, -1, "shadows");
    return framebuffer;
}

static void draw_frame(GLuint framebuffer)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "scene");
    glClear(GL_COLOR_BUFFER_BIT);
    gl_draw(1);
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 5, "props and more");
    gl_draw(2);
    glPopDebugGroup();
    glPopDebugGroup();
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    gl_draw(4);
}

int main(int argc, char **argv)
{
    bool is_es = argc > 1 && !strcmp(argv[1], "es");
    const char *id = argc > 2 && !strcmp(argv[argc - 2], "query") ? argv[argc - 1] : NULL;
    struct gl_app app = gl_start(is_es ? ES2 : CORE);
    GLuint framebuffer = is_es ? 0 : create_framebuffer();
    struct gl_query query = id ? gl_query_create(id) : (struct gl_query){0};
    if (!is_es)
        glObjectLabel(GL_PROGRAM, app.program, -1, "quads");
    for (int frame = 0; frame < 3; frame++) {
        if (id)
            glBeginPerfQueryINTEL(query.handle);
        if (is_es)
            gl_draw(1);
        else
            draw_frame(framebuffer);
        if (id)
            glEndPerfQueryINTEL(query.handle);
        eglSwapBuffers(app.display, app.surface);
    }
    if (id)
        printf("%" PRIu64 " %" PRIu64 "\n", gl_count(query, id), gl_count(query, "status"));
    /* It exits with its context current. */
    return (int)glGetError();
}
