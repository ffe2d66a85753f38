/*
 * An idle draw call through our hook, beside the same call straight to the GL library. Both sides take
 * turns in one process, and each reports the least thread CPU time of its rounds.
 */
#include <dlfcn.h>
#include <time.h>
#include <unistd.h>

#include "tests/gl/gl_app.h"

enum {
    DRAWS = 2000,
    ROUNDS = 400
};

static double time_draws(__typeof__(&glDrawArrays) draw)
{
    struct timespec before, after;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
    for (int i = 0; i < DRAWS; i++)
        draw(GL_TRIANGLES, 0, 3);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &after);
    glFinish();
    return ((double)(after.tv_sec - before.tv_sec) * 1e9 + (double)(after.tv_nsec - before.tv_nsec)) / DRAWS;
}

int main(int argc, char **argv)
{
    if (!dlsym(RTLD_DEFAULT, "drawmeter_gl_inspect")) {
        setenv("LD_PRELOAD", BUILD_DIRECTORY "/lib/libdrawmeter_gl.so", 1);
        return argc > 1 || execl("/proc/self/exe", argv[0], "preloaded", NULL);
    }
    struct gl_app app = gl_start(CORE);
    /* GLVND's own look-up, which we do not hook, gives what eglGetProcAddress would without us. */
    void *(*dispatch_stub)(const char *) =
        (void *(*)(const char *))dlsym(dlopen("libGLdispatch.so.0", RTLD_LAZY), "__glDispatchGetProcAddress");
    assert_non_null(dispatch_stub);
    void *sides[] = {dispatch_stub("glDrawArrays"), (void *)eglGetProcAddress("glDrawArrays")};
    double least[] = {INFINITY, INFINITY};
    assert_ptr_not_equal(sides[0], sides[1]);
    for (int turn = 0; turn < 2 * ROUNDS; turn++)
        least[turn % 2] = fmin(least[turn % 2], time_draws((__typeof__(&glDrawArrays))sides[turn % 2]));
    printf(
        "A GL draw while nothing is measured, on %s\n  %.1f ns, %.3f times the %.1f ns without the library\n",
        glGetString(GL_RENDERER), least[1], least[1] / least[0], least[0]);
    gl_stop(&app);
    return 0;
}
