/*
 * Two equal frames to inspect. In the window, a blue clear and quads whose boxes the test knows; then, unless
 * "es" or "old", more into a multisampled half-float target, a depth target and an integer one. It prints the
 * state that reading pixels back might disturb.
 */
#include "tests/gl/gl_app.h"

static GLuint program;

static void use_program(void)
{
    static const char *const sources[] = {
        "#version 100\nattribute vec2 corner;\nvoid main() { gl_Position = vec4(corner * 2.0 - 1.0, 0.0, "
        "1.0); }",
        "#version 100\nprecision mediump float; uniform vec4 color; uniform sampler2D image;\n"
        "void main() { gl_FragColor = color + texture2D(image, vec2(0.0)); } // <a marker>"};
    program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, &sources[i], NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glBindAttribLocation(program, 0, "corner");
    glLinkProgram(program);
    glUseProgram(program);

    static const GLubyte black[8 * 4 * 4];
    glActiveTexture(GL_TEXTURE3);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 8, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE, black);
    glGenerateMipmap(GL_TEXTURE_2D);
    glUniform1i(glGetUniformLocation(program, "image"), 3);
    glActiveTexture(GL_TEXTURE1);
}

static void quad(GLint x, GLint y, GLsizei width, GLsizei height, float red)
{
    glViewport(x, y, width, height);
    glUniform4f(glGetUniformLocation(program, "color"), red, 0, 0, 1);
    glDrawArrays(GL_TRIANGLES, 0, 6);
}

static GLuint create_target(GLenum format, GLsizei samples)
{
    GLuint framebuffer, buffer;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, 32, 16);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER,
                              format == GL_DEPTH_COMPONENT16 ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                              GL_RENDERBUFFER, buffer);
    return framebuffer;
}

static void draw_off_screen(const GLuint *targets)
{
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, targets[0]);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 6, 16);
    quad(2, 2, 20, 4, 3);
    glDisable(GL_SCISSOR_TEST);

    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, targets[1]);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glViewport(8, 0, 8, 8);
    glDrawArraysIndirect(GL_TRIANGLES, (void *)4);
    glDisable(GL_DEPTH_TEST);

    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, targets[2]);
    quad(0, 0, 1, 1, 0);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
}

static void print_state(bool is_es)
{
    static const GLenum names[] = {GL_PACK_ALIGNMENT,      GL_ACTIVE_TEXTURE,
                                   GL_FRAMEBUFFER_BINDING, GL_RENDERBUFFER_BINDING,
                                   GL_PACK_ROW_LENGTH,     GL_READ_FRAMEBUFFER_BINDING,
                                   GL_READ_BUFFER,         GL_PIXEL_PACK_BUFFER_BINDING};
    for (size_t i = 0; i < (is_es ? 4 : DM_COUNT_OF(names)); i++) {
        GLint value = 0;
        glGetIntegerv(names[i], &value);
        printf("%d ", value);
    }
    printf("error %u\n", glGetError());
}

static void GLAPIENTRY show_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                                    const GLchar *text, const void *user)
{
    if (type == GL_DEBUG_TYPE_ERROR)
        puts(text);
}

/* The old ways to change what glReadPixels gives. */
static void convert_pixels(void)
{
    glPixelTransferf(GL_RED_SCALE, 0.5F);
    glPixelTransferf(GL_GREEN_BIAS, 1);
    glPixelStorei(GL_PACK_INVERT_MESA, GL_TRUE);
}

static void print_a_pixel(void)
{
    GLubyte pixels[2][8] = {0};
    glReadPixels(4, 7, 1, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    printf("%d %d ", pixels[0][0], pixels[0][1]);
}

/* A draw into a multisampled target, on a condition that fails. */
static void draw_conditionally(void)
{
    GLuint query;
    create_target(GL_RGBA8, 4);
    glClear(GL_COLOR_BUFFER_BIT);
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    glEndQuery(GL_SAMPLES_PASSED);
    glBeginConditionalRender(query, GL_QUERY_WAIT);
    quad(0, 0, 4, 4, 1);
    glEndConditionalRender();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

int main(int argc, char **argv)
{
    bool is_es = argc > 1 && !strcmp(argv[1], "es"), is_old = argc > 1 && !is_es;
    struct gl_app app = gl_start(is_es ? ES2 : is_old ? COMPATIBILITY : CORE);
    GLuint targets[3] = {0}, buffers[2];
    use_program();
    glPixelStorei(GL_PACK_ALIGNMENT, 8);
    if (is_old) {
        convert_pixels();
    } else if (!is_es) {
        glEnable(GL_DEBUG_OUTPUT);
        glDebugMessageCallback(show_message, NULL);
        targets[0] = create_target(GL_RGBA16F, 4);
        targets[1] = create_target(GL_DEPTH_COMPONENT16, 0);
        targets[2] = create_target(GL_RGBA8UI, 0);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
        glPixelStorei(GL_PACK_ROW_LENGTH, 3);
        glGenBuffers(2, buffers);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers[0]);
        glBindBuffer(GL_DRAW_INDIRECT_BUFFER, buffers[1]);
        glBufferData(GL_DRAW_INDIRECT_BUFFER, 20, (GLuint[]){99, 6, 2, 0, 0}, GL_STATIC_DRAW);
    }
    glClearColor(0, 0, 1, 1);
    for (int frame = 0; frame < 2; frame++) {
        glClear(GL_COLOR_BUFFER_BIT);
        quad(4, 8, 10, 20, 1);
        quad(4, 8, 10, 20, 1);
        glEnable(GL_BLEND);
        glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        quad(40, 60, 30, 30, 0.2F);
        glDisable(GL_BLEND);
        if (is_old) {
            draw_conditionally();
            print_a_pixel();
        } else if (!is_es) {
            draw_off_screen(targets);
        }
        print_state(is_es);
        eglSwapBuffers(app.display, app.surface);
    }
    return 0;
}
