/* Programs to capture, chosen by the argument. Each draws quads whose widths tell them apart. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/gl/gl_app.h"

static struct gl_app app;

static void frames(int count)
{
    for (int frame = 0; frame < count; frame++) {
        gl_draw(1);
        eglSwapBuffers(app.display, app.surface);
    }
}

static void finishes_before_swapping(void)
{
    for (int frame = 0; frame < 3; frame++) {
        gl_draw(1);
        glFinish();
        eglSwapBuffers(app.display, app.surface);
    }
}

static void old_commands(void)
{
    static const float patch[] = {-1, -1, 0, 0, -1, 0, -1, 1, 0, 0, 1, 0};
    gl_draw(2);
    PFNGLMULTIMODEDRAWARRAYSIBMPROC draw =
        (PFNGLMULTIMODEDRAWARRAYSIBMPROC)eglGetProcAddress("glMultiModeDrawArraysIBM");
    draw((GLenum[]){GL_TRIANGLES, GL_TRIANGLES}, (GLint[]){0, 0}, (GLsizei[]){6, 6}, 2, sizeof(GLenum));
    glNewList(1, GL_COMPILE_AND_EXECUTE);
    gl_draw(3);
    gl_draw(4);
    glEndList();
    glUseProgram(0);
    glMap2f(GL_MAP2_VERTEX_3, 0, 1, 3, 2, 0, 1, 6, 2, patch);
    glEnable(GL_MAP2_VERTEX_3);
    glMapGrid2f(4, 0, 1, 4, 0, 1);
    glEvalMesh2(GL_FILL, 0, 4, 0, 4);
}

/* GLVND has a stub for any name, which does nothing. */
static void unknown_command(void)
{
    ((void (*)(GLint, GLfloat))eglGetProcAddress("glDrawNovelties"))(1, 2);
    gl_draw(1);
}

/* One triangle over the whole target. */
static void mesh_draw(void)
{
    enum {
        MESH_SHADER = 0x9559
    };
    GLuint program = glCreateProgram();
    glAttachShader(
        program,
        gl_compile(
            MESH_SHADER,
            "#version 450\n#extension GL_EXT_mesh_shader : require\n"
            "layout(local_size_x = 3) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;\n"
            "void main() {\n"
            "    uint i = gl_LocalInvocationIndex;\n"
            "    SetMeshOutputsEXT(3, 1);\n"
            "    gl_MeshVerticesEXT[i].gl_Position = vec4(vec2(i & 1u, i >> 1) * 4 - 1, 0, 1);\n"
            "    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);\n"
            "}\n"));
    glAttachShader(program, gl_compile(GL_FRAGMENT_SHADER,
                                       "#version 450\nout vec4 color; void main() { color = vec4(1); }"));
    glLinkProgram(program);
    glUseProgram(program);
    ((void (*)(GLuint, GLuint, GLuint))eglGetProcAddress("glDrawMeshTasksEXT"))(1, 1, 1);
}

static sem_t has_drawn;

static void *draw_and_sleep(void *draws)
{
    gl_start(CORE);
    for (uintptr_t i = 0; i < (uintptr_t)draws; i++)
        gl_draw(5);
    sem_post(&has_drawn);
    pause();
    return NULL;
}

static void with_sleeping_thread(uintptr_t draws)
{
    pthread_t thread;
    frames(2);
    sem_init(&has_drawn, 0, 0);
    pthread_create(&thread, NULL, draw_and_sleep, (void *)draws);
    sem_wait(&has_drawn);
    frames(1);
    usleep(300000);
    glFinish();
    frames(1);
    glFinish();
    frames(1);
}

static void sleeping_thread(void)
{
    with_sleeping_thread(1);
}

static void busy_sleeping_thread(void)
{
    with_sleeping_thread(20);
}

static void forks(void)
{
    frames(1);
    pid_t child = fork();
    if (!child) {
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "child");
        exit(0);
    }
    int status = -1;
    assert_true(waitpid(child, &status, 0) == child && !status);
    frames(1);
}

static void skips_exit_handlers(void)
{
    for (uint32_t columns = 1; columns <= 3; columns++) {
        gl_draw(columns);
        glFinish();
    }
    _exit(0);
}

static void exits_after_a_fence(void)
{
    gl_draw(1);
    glClientWaitSync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX);
    _exit(0);
}

static void exits_after_an_egl_fence(void)
{
    gl_draw(1);
    eglClientWaitSync(app.display, eglCreateSync(app.display, EGL_SYNC_FENCE, NULL),
                      EGL_SYNC_FLUSH_COMMANDS_BIT, EGL_FOREVER);
    _exit(0);
}

static void exits_after_a_query(void)
{
    GLuint query, result;
    gl_draw(1);
    glGenQueries(1, &query);
    glQueryCounter(query, GL_TIMESTAMP);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &result);
    _exit(0);
}

static void waits_for_the_display(void)
{
    unsigned count = 0;
    gl_draw(1);
    ((int (*)(int, int, unsigned *))dlsym(RTLD_DEFAULT, "glXWaitVideoSyncSGI"))(2, 1, &count);
    assert_int_equal(count, 3);
    eglSwapBuffers(app.display, app.surface);
}

static void destroys_its_surface(void)
{
    eglDestroySurface(app.display, app.surface);
    gl_draw(1);
    assert_int_equal(eglGetError(), EGL_SUCCESS);
}

static void waits_through_egl(void)
{
    for (uint32_t columns = 1; columns <= 2; columns++) {
        gl_draw(columns);
        columns == 1 ? eglWaitClient() : eglWaitGL();
    }
    gl_draw(3);
}

static void *draw_and_end(void *unused)
{
    gl_start(CORE);
    for (int i = 0; i < 20; i++)
        gl_draw(5);
    return NULL;
}

static void thread_ends_with_its_context(void)
{
    pthread_t thread;
    frames(2);
    pthread_create(&thread, NULL, draw_and_end, NULL);
    pthread_join(thread, NULL);
    frames(1);
}

static void draw_at_exit(void)
{
    gl_draw(7);
}

static void slow_calls(void)
{
    GLubyte pixels[8 * 8 * 4] = {0};
    frames(2);
    glLinkProgram(app.program);
    frames(1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 8, 4, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    frames(1);
    glReadPixels(0, 0, 4, 4, GL_RED, GL_FLOAT, pixels);
    glClientWaitSync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), GL_SYNC_FLUSH_COMMANDS_BIT, 1000);
    frames(1);
}

static void geometry(void)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, 6, (GLubyte[]){0, 1, 2, 3, 4, 5}, GL_STATIC_DRAW);
    for (int frame = 0; frame < 2; frame++) {
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glDrawArrays(GL_TRIANGLES, 3, 3);
        glDrawElementsInstanced(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, NULL, 5);
        eglSwapBuffers(app.display, app.surface);
    }
}

/* The heavy draw covers only some of llvmpipe's tiles, and not the last. */
static void small_heavy_draw(void)
{
    const EGLint size[] = {EGL_WIDTH, 512, EGL_HEIGHT, 512, EGL_NONE};
    app.surface = eglCreatePbufferSurface(app.display, app.config, size);
    gl_make_current(&app);
    for (int frame = 0; frame < 4; frame++) {
        for (int i = 0; i < 3; i++) {
            glViewport(i == 1 ? 192 : 0, i == 1 ? 192 : 0, i ? 64 : 512, i ? 64 : 512);
            gl_draw_slowly(i == 1 ? 2000 : 0);
        }
        eglSwapBuffers(app.display, app.surface);
    }
}

/* Small viewports in a target of 64 by 64, without depth and then with it. */
static void atlas(void)
{
    GLuint framebuffer, buffers[2];
    glCreateFramebuffers(1, &framebuffer);
    glCreateRenderbuffers(2, buffers);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, GL_SIZE / 2, GL_SIZE / 2);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_NEVER);
    for (int i = 0; i < 2; i++) {
        glNamedRenderbufferStorage(buffers[i], i ? GL_DEPTH_COMPONENT16 : GL_RGBA8, GL_SIZE, GL_SIZE);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, buffers[i]);
        gl_draw(GL_SIZE);
    }
}

/* Each draw covers 32 by 32 pixels of another target, and no glBindFramebuffer comes between them. */
static void changing_targets(void)
{
    GLuint framebuffer, buffers[3];
    glCreateFramebuffers(1, &framebuffer);
    glCreateRenderbuffers(3, buffers);
    for (int i = 0; i < 3; i++)
        glNamedRenderbufferStorage(buffers[i], GL_RGBA8, 32, 32 << i);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, 32, 32);
    for (int i = 0; i < 2; i++) {
        glNamedFramebufferRenderbuffer(framebuffer, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffers[i]);
        gl_draw(GL_SIZE);
    }
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_RENDERBUFFER, buffers[0]);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffers[2]);
    for (GLenum i = 0; i < 3; i++) {
        glDrawBuffer(GL_COLOR_ATTACHMENT0 + !!i);
        gl_draw(GL_SIZE);
    }
    glDeleteFramebuffers(1, &framebuffer);
    gl_draw(GL_SIZE);
    app.surface = eglCreatePbufferSurface(app.display, app.config,
                                          (EGLint[]){EGL_WIDTH, 128, EGL_HEIGHT, 128, EGL_NONE});
    gl_make_current(&app);
    gl_draw(GL_SIZE);
}

static void program_in_a_list(void)
{
    glNewList(1, GL_COMPILE);
    glUseProgram(0);
    glEndList();
    gl_draw(1);
    glCallList(1);
    glRectf(0, 0, 1, 1);
}

static void program_pipeline(void)
{
    static const char *const sources[] = {
        "#version 410\nout gl_PerVertex { vec4 gl_Position; }; void main() { gl_Position = vec4(0); }",
        "#version 410\nout vec4 color; void main() { color = vec4(0); }",
        "#version 410\nout vec4 color; void main() { color = vec4(1); }"};
    GLuint pipeline;
    glUseProgram(0);
    glGenProgramPipelines(1, &pipeline);
    glBindProgramPipeline(pipeline);
    for (int i = 0; i < 3; i++) {
        GLuint program = glCreateShaderProgramv(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER, 1, &sources[i]);
        glUseProgramStages(pipeline, i ? GL_FRAGMENT_SHADER_BIT : GL_VERTEX_SHADER_BIT, program);
        if (i)
            glDrawArrays(GL_POINTS, 0, 1);
    }
}

static void three_frames(void)
{
    frames(3);
}

int main(int argc, char **argv)
{
#define SITUATION(name) \
    { \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } situations[] = {
        SITUATION(finishes_before_swapping),
        SITUATION(old_commands),
        SITUATION(unknown_command),
        SITUATION(mesh_draw),
        SITUATION(sleeping_thread),
        SITUATION(busy_sleeping_thread),
        SITUATION(forks),
        SITUATION(slow_calls),
        SITUATION(geometry),
        SITUATION(small_heavy_draw),
        SITUATION(atlas),
        SITUATION(three_frames),
        SITUATION(skips_exit_handlers),
        SITUATION(program_pipeline),
        SITUATION(exits_after_a_fence),
        SITUATION(exits_after_an_egl_fence),
        SITUATION(exits_after_a_query),
        SITUATION(waits_for_the_display),
        SITUATION(destroys_its_surface),
        SITUATION(waits_through_egl),
        SITUATION(thread_ends_with_its_context),
        SITUATION(changing_targets),
        SITUATION(program_in_a_list),
    };
    /* Before any of ours, so it runs after them. */
    if (argc > 2)
        atexit(draw_at_exit);
    app = gl_start(COMPATIBILITY);
    for (size_t i = 0; argc > 1 && i < DM_COUNT_OF(situations); i++) {
        if (!strcmp(argv[1], situations[i].name)) {
            situations[i].run();
            return (int)glGetError();
        }
    }
    return 2;
}
