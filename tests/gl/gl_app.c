#include "tests/gl/gl_app.h"

#include <unistd.h>

GLuint gl_compile(GLenum type, const char *source)
{
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    return shader;
}

static GLuint set_up_scene(enum profile profile)
{
    static const float corners[] = {0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1};
    GLuint program = glCreateProgram(), buffer, array;
    glAttachShader(
        program,
        gl_compile(GL_VERTEX_SHADER,
                   "#version 100\nattribute vec2 corner; uniform float width;\n"
                   "void main() { gl_Position = vec4(corner * vec2(width, 2.0) - 1.0, 0.5, 1.0); }"));
    glAttachShader(
        program,
        gl_compile(
            GL_FRAGMENT_SHADER,
            "#version 100\nprecision highp float; uniform int iterations;\n"
            "void main() { float v = gl_FragCoord.x;\n"
            "for (int i = 0; i < iterations; i++) v = sin(v) + 1.5; gl_FragColor = vec4(fract(v)); }"));
    glBindAttribLocation(program, 0, "corner");
    glLinkProgram(program);
    glUseProgram(program);
    if (profile == CORE) {
        glGenVertexArrays(1, &array);
        glBindVertexArray(array);
    }
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof(corners), corners, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    assert_error(GL_NO_ERROR);
    return program;
}

struct gl_app gl_start(enum profile profile)
{
    const EGLint wanted[] = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RED_SIZE,
                             8,
                             EGL_ALPHA_SIZE,
                             8,
                             EGL_RENDERABLE_TYPE,
                             profile >= ES2 ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT,
                             EGL_NONE};
    const EGLint versions[][5] = {
        [COMPATIBILITY] = {EGL_NONE},
        [CORE] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE},
        [ES2] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE},
        [ES3] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE},
    };
    alarm(120);
    struct gl_app app = {eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL)};
    EGLint count;
    assert_true(eglInitialize(app.display, NULL, NULL) &&
                eglBindAPI(profile >= ES2 ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
    assert_true(eglChooseConfig(app.display, wanted, &app.config, 1, &count) && count);
    app.surface = eglCreatePbufferSurface(app.display, app.config,
                                          (EGLint[]){EGL_WIDTH, GL_SIZE, EGL_HEIGHT, GL_SIZE, EGL_NONE});
    app.context = eglCreateContext(app.display, app.config, NULL, versions[profile]);
    gl_make_current(&app);
    app.program = set_up_scene(profile);
    return app;
}

void gl_make_current(const struct gl_app *app)
{
    assert_true(app->context && eglMakeCurrent(app->display, app->surface, app->surface, app->context));
}

void gl_stop(const struct gl_app *app)
{
    gl_make_current(app);
    assert_error(GL_NO_ERROR);
    assert_true(eglMakeCurrent(app->display, NULL, NULL, NULL) &&
                eglDestroyContext(app->display, app->context));
    eglDestroySurface(app->display, app->surface);
}

static GLint uniform(const char *name)
{
    GLint program;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    return glGetUniformLocation((GLuint)program, name);
}

void gl_draw(uint32_t columns)
{
    glUniform1f(uniform("width"), 2 * (float)columns / GL_SIZE);
    glDrawArrays(GL_TRIANGLES, 0, 6);
}

void gl_draw_slowly(int iterations)
{
    glUniform1i(uniform("iterations"), iterations);
    gl_draw(GL_SIZE);
}

/* -1 when the type lacks the counter. */
static int offset_in(GLuint type, const char *id)
{
    GLuint count, offset;
    glGetPerfQueryInfoINTEL(type, 0, NULL, NULL, &count, NULL, NULL);
    for (GLuint counter = 1; counter <= count; counter++) {
        char name[256];
        glGetPerfCounterInfoINTEL(type, counter, sizeof(name), name, 0, NULL, &offset, NULL, NULL, NULL,
                                  NULL);
        if (!strcmp(name, id))
            return (int)offset;
    }
    return -1;
}

static GLuint type_with(const char *id)
{
    GLuint type;
    for (glGetFirstPerfQueryIdINTEL(&type); type && offset_in(type, id) < 0;)
        glGetNextPerfQueryIdINTEL(type, &type);
    return type;
}

bool gl_lists(const char *id)
{
    return type_with(id);
}

struct gl_query gl_query_create(const char *id)
{
    struct gl_query query = {type_with(id)};
    assert_true(query.type);
    glCreatePerfQueryINTEL(query.type, &query.handle);
    return query;
}

uint64_t gl_count(struct gl_query query, const char *id)
{
    uint64_t values[1024];
    GLuint written = 0;
    glGetPerfQueryDataINTEL(query.handle, GL_PERFQUERY_WAIT_INTEL, sizeof(values), values, &written);
    int offset = offset_in(query.type, id);
    assert_true(offset >= 0 && (GLuint)offset < written);
    return values[offset / 8];
}

double gl_ratio(struct gl_query query, const char *id)
{
    double ratio;
    memcpy(&ratio, &(uint64_t){gl_count(query, id)}, sizeof(ratio));
    return ratio;
}
