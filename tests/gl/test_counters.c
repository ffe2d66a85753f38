/* Counters in GL, and the state that must stay the application's. */
#include <pthread.h>

#include "tests/gl/gl_app.h"

static struct gl_query measure(uint32_t columns)
{
    struct gl_query query = gl_query_create("cmd.draws");
    glBeginPerfQueryINTEL(query.handle);
    gl_draw(columns);
    glEndPerfQueryINTEL(query.handle);
    return query;
}

/* The same figures that tests/vulkan/scene.c expects of the same quad. */
static void desktop_gl_counts_what_vulkan_does(void **state)
{
    for (enum profile profile = COMPATIBILITY; profile <= CORE; profile++) {
        struct gl_app app = gl_start(profile);
        struct gl_query query = measure(10);
        assert_int_equal(gl_count(query, "status"), 0);
        assert_int_equal(gl_count(query, "ia.vertices"), 6);
        assert_int_equal(gl_count(query, "ia.primitives"), 2);
        assert_int_equal(gl_count(query, "samples.passed"), 10 * GL_SIZE);
        assert_int_equal(gl_count(query, "color.bytes_written_estimate"), 4 * 10 * GL_SIZE);
        assert_int_equal(gl_count(query, "cmd.draws"), 1);
        assert_near(gl_ratio(query, "fs.overdraw"), 10.0 / GL_SIZE, 0);
        assert_near(gl_ratio(query, "fs.per_primitive"), 10.0 * GL_SIZE / 2, 0);
        assert_int_equal(gl_count(query, "clip.culled_estimate"), 0);
        assert_int_equal(gl_count(query, "depth.rejected_estimate"), 0);
        assert_true(gl_count(query, "gpu.time") > 0);
        gl_stop(&app);
    }
}

static void es_counts_commands_and_time(void **state)
{
    for (enum profile profile = ES2; profile <= ES3; profile++) {
        struct gl_app app = gl_start(profile);
        bool has_timers = strstr((const char *)glGetString(GL_EXTENSIONS), "GL_EXT_disjoint_timer_query");
        assert_int_equal(gl_lists("gpu.time"), has_timers);
        assert_false(gl_lists("ia.vertices") || gl_lists("samples.passed"));
        struct gl_query query = measure(10);
        assert_int_equal(gl_count(query, "cmd.draws"), 1);
        assert_int_equal(gl_count(query, "status"), 0);
        assert_true(!has_timers || gl_count(query, "gpu.time") > 0);
        gl_stop(&app);
    }
}

/* This asserts whom time is charged to, not how fast anything is. */
static void each_draw_is_charged_its_own_time(void **state)
{
    struct gl_app app = gl_start(CORE);
    struct gl_query queries[] = {gl_query_create("gpu.time"), gl_query_create("gpu.time"),
                                 gl_query_create("gpu.time")};
    uint64_t least[] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 3; i++) {
            glBeginPerfQueryINTEL(queries[i].handle);
            gl_draw_slowly(i == 1 ? 20000 : 1);
            glEndPerfQueryINTEL(queries[i].handle);
        }
        for (int i = 0; i < 3; i++)
            least[i] = DM_MIN(least[i], gl_count(queries[i], "gpu.time"));
    }
    assert_true(least[1] > 2 * DM_MAX(least[0], least[2]));
    gl_stop(&app);
}

static void ranges_overlap_and_streams_join_in(void **state)
{
    struct gl_app app = gl_start(CORE);
    struct gl_query first = gl_query_create("cmd.draws"), second = gl_query_create("cmd.draws"),
                    cpu = gl_query_create("cpu.time");
    glBeginPerfQueryINTEL(cpu.handle);
    glBeginPerfQueryINTEL(first.handle);
    gl_draw(1);
    glBeginPerfQueryINTEL(second.handle);
    gl_draw(2);
    glEndPerfQueryINTEL(first.handle);
    glUseProgram(app.program);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glClear(GL_COLOR_BUFFER_BIT);
    gl_draw(4);
    glEndPerfQueryINTEL(second.handle);
    glEndPerfQueryINTEL(cpu.handle);
    assert_int_equal(gl_count(second, "samples.passed"), 6 * GL_SIZE);
    assert_int_equal(gl_count(first, "samples.passed"), 3 * GL_SIZE);
    assert_int_equal(gl_count(second, "cmd.barriers") + gl_count(second, "cmd.pipeline_binds"), 2);
    assert_true(gl_count(cpu, "cpu.time") > 0 && !(gl_count(cpu, "status") & (1 | 4 | 32)));
    gl_stop(&app);
}

static void the_applications_queries_and_names_are_its_own(void **state)
{
    struct gl_app app = gl_start(COMPATIBILITY);
    struct gl_query query = gl_query_create("cmd.draws");
    GLuint names[2], samples;
    GLint current = 99;
    glBeginPerfQueryINTEL(query.handle);
    gl_draw(1);
    glGetQueryiv(GL_SAMPLES_PASSED, GL_CURRENT_QUERY, &current);
    assert_int_equal(current, 0);
    assert_false(glIsQuery(1));
    assert_raises(GL_INVALID_OPERATION, glGetQueryObjectuiv(1, GL_QUERY_RESULT, &samples));
    assert_raises(GL_INVALID_OPERATION, glEndQuery(GL_SAMPLES_PASSED));
    glGenQueries(2, names);
    assert_true(names[0] == 1 && names[1] == 2);
    gl_draw(2);

    /* A name that was never generated. */
    glBeginQuery(GL_SAMPLES_PASSED, 3);
    gl_draw(4);
    glGetQueryiv(GL_SAMPLES_PASSED, GL_CURRENT_QUERY, &current);
    glEndQuery(GL_SAMPLES_PASSED);
    glBeginConditionalRender(3, GL_QUERY_WAIT);
    gl_draw(8);
    glEndConditionalRender();
    glEndPerfQueryINTEL(query.handle);
    glGetQueryObjectuiv(3, GL_QUERY_RESULT, &samples);
    assert_true(current == 3 && samples == 4 * GL_SIZE && glIsQuery(3));
    assert_int_equal(gl_count(query, "samples.passed"), 11 * GL_SIZE);
    assert_int_equal(gl_count(query, "ia.vertices"), 24);
    assert_int_equal(gl_count(query, "status"), 1);
    glDeleteQueries(3, (GLuint[]){3, 4, 5});
    assert_false(glIsQuery(3));
    assert_int_equal(gl_count(measure(5), "samples.passed"), 5 * GL_SIZE);
    gl_stop(&app);
}

static void bindings_and_errors_are_left_as_they_were(void **state)
{
    struct gl_app app = gl_start(CORE);
    GLuint buffer, contents[4] = {1, 2, 3, 4};
    GLint bound;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_QUERY_BUFFER, buffer);
    glBufferData(GL_QUERY_BUFFER, sizeof(contents), contents, GL_STATIC_READ);
    glEnable(0xdead);
    assert_int_equal(gl_count(measure(3), "samples.passed"), 3 * GL_SIZE);
    glBeginPerfQueryINTEL(99);
    assert_error(GL_INVALID_ENUM);
    assert_error(GL_NO_ERROR);
    glGetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
    glGetBufferSubData(GL_QUERY_BUFFER, 0, sizeof(contents), contents);
    assert_true((GLuint)bound == buffer && contents[0] == 1);
    assert_raises(GL_INVALID_OPERATION, glBeginQuery(GL_SAMPLES_PASSED, 1));
    gl_stop(&app);
}

static void immediate_mode_and_display_lists_are_counted(void **state)
{
    struct gl_app app = gl_start(COMPATIBILITY);
    struct gl_query query = gl_query_create("cmd.draws");
    glBeginPerfQueryINTEL(query.handle);
    glNewList(1, GL_COMPILE);
    gl_draw(2);
    glEndList();
    glCallList(1);
    glCallList(1);
    glBegin(GL_TRIANGLES);
    for (int i = 0; i < 3; i++)
        glVertex2f(0, 0);
    glEnd();
    glEndPerfQueryINTEL(query.handle);
    assert_int_equal(gl_count(query, "cmd.draws"), 3);
    assert_int_equal(gl_count(query, "ia.vertices"), 15);
    assert_int_equal(gl_count(query, "samples.passed"), 4 * GL_SIZE);
    gl_stop(&app);
}

static void every_command_takes_the_applications_query_names(void **state)
{
    struct gl_app app = gl_start(COMPATIBILITY);
    /* Ours now have the driver's first names. */
    assert_int_equal(gl_count(measure(1), "cmd.draws"), 1);
    for (int round = 0; round < 40; round++) {
        GLuint name;
        char label[8] = "";
        glCreateQueries(GL_TIME_ELAPSED, 1, &name);
        assert_raises(GL_NO_ERROR, glObjectLabel(GL_QUERY, name, -1, "timer"));
        glGetObjectLabel(GL_QUERY, name, sizeof(label), NULL, label);
        assert_string_equal(label, "timer");
        glDeleteQueries(1, &name);
        assert_raises(GL_INVALID_VALUE, glObjectLabel(GL_QUERY, name, -1, "gone"));
    }
    assert_raises(GL_NO_ERROR, glObjectLabel(GL_PROGRAM, app.program, -1, "no query"));
    gl_stop(&app);
}

static void our_limits_can_be_read_as_any_type(void **state)
{
    struct gl_app app = gl_start(CORE);
    GLint integer;
    GLboolean boolean = 7;
    GLfloat single;
    GLdouble wide;
    glGetBooleanv(GL_PERFQUERY_GPA_EXTENDED_COUNTERS_INTEL, &boolean);
    assert_int_equal(boolean, GL_FALSE);
    const GLenum names[] = {GL_NUM_EXTENSIONS, GL_PERFQUERY_COUNTER_NAME_LENGTH_MAX_INTEL};
    for (size_t i = 0; i < DM_COUNT_OF(names); i++) {
        glGetIntegerv(names[i], &integer);
        glGetBooleanv(names[i], &boolean);
        glGetFloatv(names[i], &single);
        glGetDoublev(names[i], &wide);
        assert_true(boolean == GL_TRUE && (GLint)single == integer && (GLint)wide == integer);
    }
    gl_stop(&app);
}

static void lists_may_begin_and_end_primitives(void **state)
{
    struct gl_app app = gl_start(COMPATIBILITY);
    glUseProgram(0);
    glNewList(11, GL_COMPILE);
    glBegin(GL_TRIANGLES);
    glEndList();
    glNewList(12, GL_COMPILE);
    glCallList(11);
    glEndList();
    glNewList(13, GL_COMPILE);
    glEnd();
    glEndList();
    glListBase(10);
    for (int way = 0; way < 3; way++) {
        struct gl_query query = gl_query_create("cmd.draws");
        glBeginPerfQueryINTEL(query.handle);
        if (way == 2)
            glCallLists(1, GL_2_BYTES, (GLubyte[]){0, 2});
        else
            glCallList(11 + (GLuint)way);
        glVertex2f(-1, -1);
        glVertex2f(3, -1);
        glVertex2f(-1, 3);
        if (way)
            glCallList(13);
        else
            glEnd();
        glEndPerfQueryINTEL(query.handle);
        assert_int_equal(gl_count(query, "samples.passed"), GL_SIZE * GL_SIZE);
        assert_error(GL_NO_ERROR);
    }
    gl_stop(&app);
}

static void an_executed_list_may_hold_the_applications_query(void **state)
{
    struct gl_app app = gl_start(COMPATIBILITY);
    struct gl_query query = gl_query_create("cmd.draws");
    GLuint name, samples;
    glGenQueries(1, &name);
    glBeginPerfQueryINTEL(query.handle);
    glNewList(1, GL_COMPILE_AND_EXECUTE);
    glBeginQuery(GL_SAMPLES_PASSED, name);
    gl_draw(3);
    glEndQuery(GL_SAMPLES_PASSED);
    glEndList();
    glEndPerfQueryINTEL(query.handle);
    assert_int_equal(gl_count(query, "cmd.draws"), 1);
    assert_int_equal(gl_count(query, "status"), 1);
    for (int round = 0; round < 2; round++) {
        glGetQueryObjectuiv(name, GL_QUERY_RESULT, &samples);
        assert_int_equal(samples, 3 * GL_SIZE);
        assert_raises(GL_NO_ERROR, glCallList(1));
    }
    assert_int_equal(gl_count(measure(5), "samples.passed"), 5 * GL_SIZE);
    gl_stop(&app);
}

static void both_lists_have_both_extensions_once(void **state)
{
    struct gl_app app = gl_start(COMPATIBILITY);
    const char *names[] = {"GL_INTEL_performance_query", "GL_AMD_performance_monitor"};
    GLint count;
    glGetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (size_t i = 0; i < DM_COUNT_OF(names); i++) {
        int found = 0;
        for (GLint j = 0; j < count; j++)
            found += !strcmp((const char *)glGetStringi(GL_EXTENSIONS, (GLuint)j), names[i]);
        const char *in_string = strstr((const char *)glGetString(GL_EXTENSIONS), names[i]);
        assert_true(found == 1 && in_string && in_string[-1] == ' ' && !strstr(in_string + 1, names[i]));
    }
    assert_raises(GL_INVALID_VALUE, glGetStringi(GL_EXTENSIONS, (GLuint)count));
    gl_stop(&app);
}

static void *measure_and_abandon(void *columns)
{
    for (int round = 0; round < 3; round++) {
        struct gl_app app = gl_start(CORE);
        struct gl_query done = measure((uint32_t)(uintptr_t)columns), open = gl_query_create("cpu.time");
        assert_int_equal(gl_count(done, "samples.passed"), (uintptr_t)columns * GL_SIZE);
        measure(1);
        glBeginPerfQueryINTEL(open.handle);
        /* A context that is current lives on until it is released. */
        assert_true(eglDestroyContext(app.display, app.context));
        gl_draw(1);
        assert_true(eglReleaseThread());
    }
    return NULL;
}

static void threads_destroy_contexts_at_any_moment(void **state)
{
    pthread_t threads[3];
    for (uintptr_t i = 0; i < DM_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, measure_and_abandon, (void *)(i + 1)), 0);
    for (size_t i = 0; i < DM_COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static void a_range_survives_a_switch_of_context(void **state)
{
    struct gl_app first = gl_start(CORE);
    struct gl_query query = gl_query_create("cmd.draws");
    glBeginPerfQueryINTEL(query.handle);
    gl_draw(1);
    struct gl_app second = gl_start(CORE);
    gl_draw(2);
    assert_raises(GL_INVALID_VALUE, glEndPerfQueryINTEL(query.handle));
    gl_make_current(&first);
    gl_draw(4);
    glEndPerfQueryINTEL(query.handle);
    assert_int_equal(gl_count(query, "samples.passed"), 5 * GL_SIZE);
    gl_stop(&second);
    gl_stop(&first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(desktop_gl_counts_what_vulkan_does),
        cmocka_unit_test(es_counts_commands_and_time),
        cmocka_unit_test(each_draw_is_charged_its_own_time),
        cmocka_unit_test(ranges_overlap_and_streams_join_in),
        cmocka_unit_test(the_applications_queries_and_names_are_its_own),
        cmocka_unit_test(bindings_and_errors_are_left_as_they_were),
        cmocka_unit_test(immediate_mode_and_display_lists_are_counted),
        cmocka_unit_test(every_command_takes_the_applications_query_names),
        cmocka_unit_test(our_limits_can_be_read_as_any_type),
        cmocka_unit_test(lists_may_begin_and_end_primitives),
        cmocka_unit_test(an_executed_list_may_hold_the_applications_query),
        cmocka_unit_test(both_lists_have_both_extensions_once),
        cmocka_unit_test(threads_destroy_contexts_at_any_moment),
        cmocka_unit_test(a_range_survives_a_switch_of_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
