/* Fails each of the OpenGL library's allocations in turn, under capture and both extensions. */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/gl/gl_app.h"
#include "tests/stress/model.h"
#include "tests/stress/sweep.h"

enum {
    FRAMES = 3,
    QUADS = 3,
    FRAME_SAMPLES = (1 + 2 + 3) * GL_SIZE,
};

static struct faults *faults_at_exit;

/* An error that the fault explains ends this use of an extension, and the program goes on. */
static bool has_failed(void)
{
    GLenum error = glGetError();
    assert_true(!error || (error == GL_OUT_OF_MEMORY && fault_has_come()));
    return error;
}

static void draw_quads(void)
{
    for (uint32_t columns = 1; columns <= QUADS; columns++)
        gl_draw(columns);
}

/* A context that the library had no memory for is the driver's alone. */
static bool has_our_extensions(void)
{
    GLint count = 0;
    glGetIntegerv(GL_NUM_EXTENSIONS, &count);
    return !strcmp((const char *)glGetStringi(GL_EXTENSIONS, (GLuint)count - 1),
                   "GL_AMD_performance_monitor");
}

static bool begin_intel(struct gl_query *query)
{
    if (!has_our_extensions())
        return false;
    glGetPerfQueryIdByNameINTEL((char[]){"Drawmeter"}, &query->type);
    if (has_failed() || !query->type)
        return false;
    glCreatePerfQueryINTEL(query->type, &query->handle);
    if (has_failed())
        return false;
    glBeginPerfQueryINTEL(query->handle);
    return !has_failed();
}

static void measure_with_intel(void)
{
    struct gl_query query = {0};
    bool has_begun = begin_intel(&query);
    draw_quads();
    assert_true(has_begun || fault_has_come());
    if (!has_begun)
        return;
    glEndPerfQueryINTEL(query.handle);
    if (!(gl_count(query, "status") && fault_has_come()))
        assert_int_equal(gl_count(query, "samples.passed"), FRAME_SAMPLES);
}

static GLuint amd_counter(const char *id)
{
    for (GLuint counter = 0;; counter++) {
        char name[64] = "";
        glGetPerfMonitorCounterStringAMD(0, counter, sizeof(name) - 1, NULL, name);
        assert_error(GL_NO_ERROR);
        if (!strcmp(name, id))
            return counter;
    }
}

static bool begin_amd(GLuint *monitor)
{
    if (!has_our_extensions())
        return false;
    glGenPerfMonitorsAMD(1, monitor);
    if (has_failed() || !*monitor)
        return false;
    glSelectPerfMonitorCountersAMD(*monitor, GL_TRUE, 0, 2,
                                   (GLuint[]){amd_counter("status"), amd_counter("samples.passed")});
    glBeginPerfMonitorAMD(*monitor);
    return !has_failed();
}

static void measure_with_amd(void)
{
    GLuint monitor = 0, words[8] = {0};
    bool has_begun = begin_amd(&monitor);
    draw_quads();
    assert_true(has_begun || fault_has_come());
    if (!has_begun)
        return;
    glEndPerfMonitorAMD(monitor);
    for (glFlush(); !words[0];)
        glGetPerfMonitorCounterDataAMD(monitor, GL_PERFMON_RESULT_AVAILABLE_AMD, sizeof(words), words, NULL);
    glGetPerfMonitorCounterDataAMD(monitor, GL_PERFMON_RESULT_AMD, sizeof(words), words, NULL);
    /* Each result is a group, a counter and two words. */
    int status = words[1] == amd_counter("status") ? 2 : 6;
    if (!(words[status] && fault_has_come()))
        assert_int_equal(words[8 - status], FRAME_SAMPLES);
}

static void measure_with_own_query(void)
{
    GLuint query = 0, result = 0;
    glGenQueries(1, &query);
    if (has_failed())
        glGenQueries(1, &query);
    glBeginQuery(GL_PRIMITIVES_GENERATED, query);
    draw_quads();
    glEndQuery(GL_PRIMITIVES_GENERATED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &result);
    assert_int_equal(result, 2 * QUADS);
}

static void report_faults(int status, void *unused)
{
    if (faults_at_exit)
        memcpy(faults_at_exit, &faults, sizeof(faults));
}

static void plan_report(void)
{
    on_exit(report_faults, NULL);
}

/* So early that it runs after the library's destructors. Until then, what its writer holds depends on timing.
 */
__attribute__((section(".preinit_array"), used)) static void (*const before_main)(void) = plan_report;

static void run_program(void)
{
    static void (*const frames[FRAMES])(void) = {measure_with_intel, measure_with_amd,
                                                 measure_with_own_query};
    struct gl_app app = gl_start(CORE);
    for (int frame = 0; frame < FRAMES; frame++) {
        frames[frame]();
        assert_true(eglSwapBuffers(app.display, app.surface));
    }
    gl_stop(&app);
    exit(0);
}

/* Each frame that the file has is whole, or has a record that says otherwise. */
static bool check_frames(void)
{
    bool has_shown = false;
    DM_EACH (frame, &captured.frames) {
        uint64_t samples = 0, status = 0;
        for (uint32_t row = 0; row < captured.rows.count; row++) {
            if (captured.rows.items[row].record.frame == frame->frame) {
                samples += cell(row, "samples.passed");
                status |= cell(row, "status");
            }
        }
        has_shown |= status;
        if (!status && (samples || !fault_has_come()))
            assert_int_equal(samples, FRAME_SAMPLES);
    }
    assert_true(captured.frames.count == FRAMES || fault_has_come());
    return has_shown;
}

/* An OpenGL capture ends only with its process. */
static bool run(void *argument)
{
    faults_at_exit = mmap(NULL, sizeof(faults), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    remove(capture_path("c.dmc"));
    pid_t child = fork();
    if (!child)
        run_program();
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    memcpy(&faults, faults_at_exit, sizeof(faults));
    munmap(faults_at_exit, sizeof(faults));
    faults_at_exit = NULL;
    return capture_read_remains(0) && check_frames();
}

static void no_failed_allocation_crashes_hangs_leaks_or_lies(void **state)
{
    setenv("DRAWMETER_COUNTERS", "gpu.time,samples.passed", 1);
    sweep(__func__, run, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CAPTURE_TEST(no_failed_allocation_crashes_hangs_leaks_or_lies)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
