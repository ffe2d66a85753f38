/* Every entry point and error of both extensions. With DM_TEST_NATIVE, over tests/gl/fake_driver.c. */
#include "tests/gl/gl_app.h"

static void intel_types_and_counters_are_described(void **state)
{
    struct gl_app app = gl_start(CORE);
    GLuint id = 7, size, count, instances, caps, offset, bytes, kind, type;
    GLuint64 maximum = 7;
    GLint longest;
    char name[8], description[512];
    assert_raises(GL_INVALID_VALUE, glGetFirstPerfQueryIdINTEL(NULL));
    assert_raises(GL_INVALID_VALUE, glGetNextPerfQueryIdINTEL(1, NULL));
    assert_raises(GL_INVALID_VALUE, glGetNextPerfQueryIdINTEL(999, &id));
    assert_int_equal(id, 0);
    assert_raises(GL_INVALID_VALUE, glGetPerfQueryIdByNameINTEL((char[]){"none"}, &id));
    assert_raises(GL_INVALID_VALUE, glGetPerfQueryInfoINTEL(0, 0, NULL, NULL, NULL, NULL, NULL));
    glGetPerfQueryIdByNameINTEL((char[]){"Drawmeter"}, &id);
    gl_query_create("gpu.time");
    glGetPerfQueryInfoINTEL(id, sizeof(name), name, &size, &count, &instances, &caps);
    assert_string_equal(name, "Drawmet");
    assert_true(id < count && size == 8 * count && instances == 1 &&
                caps == GL_PERFQUERY_SINGLE_CONTEXT_INTEL);

    glGetPerfCounterInfoINTEL(id, 1, 0, NULL, sizeof(description), description, &offset, &bytes, &kind, &type,
                              &maximum);
    assert_contains(description, "Unit: ns.");
    assert_true(!offset && bytes == 8 && kind == GL_PERFQUERY_COUNTER_DURATION_RAW_INTEL && !maximum);
    assert_int_equal(type, GL_PERFQUERY_COUNTER_DATA_UINT64_INTEL);
    assert_raises(GL_INVALID_VALUE,
                  glGetPerfCounterInfoINTEL(id, 0, 0, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL));
    assert_raises(GL_INVALID_VALUE,
                  glGetPerfCounterInfoINTEL(id, count + 1, 0, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL));
    glGetIntegerv(GL_PERFQUERY_COUNTER_DESC_LENGTH_MAX_INTEL, &longest);
    assert_true((size_t)longest > strlen(description));
    gl_stop(&app);
}

static void intel_instances_follow_their_rules(void **state)
{
    struct gl_app app = gl_start(CORE);
    uint64_t values[64];
    GLuint handle, written = 7;
    assert_raises(GL_INVALID_VALUE, glCreatePerfQueryINTEL(999, &handle));
    assert_raises(GL_INVALID_VALUE, glCreatePerfQueryINTEL(1, NULL));
    assert_raises(GL_INVALID_VALUE, glDeletePerfQueryINTEL(5));
    assert_raises(GL_INVALID_VALUE, glBeginPerfQueryINTEL(5));
    assert_raises(GL_INVALID_VALUE, glEndPerfQueryINTEL(5));
    struct gl_query query = gl_query_create("cmd.draws");
    assert_raises(GL_INVALID_OPERATION, glEndPerfQueryINTEL(query.handle));
    assert_raises(GL_INVALID_OPERATION,
                  glGetPerfQueryDataINTEL(query.handle, 0, sizeof(values), values, &written));
    glBeginPerfQueryINTEL(query.handle);
    gl_draw(2);
    assert_raises(GL_INVALID_OPERATION, glBeginPerfQueryINTEL(query.handle));
    assert_raises(GL_INVALID_OPERATION, glGetPerfQueryDataINTEL(query.handle, GL_PERFQUERY_WAIT_INTEL,
                                                                sizeof(values), values, &written));
    glEndPerfQueryINTEL(query.handle);
    assert_raises(GL_INVALID_VALUE, glGetPerfQueryDataINTEL(query.handle, 0, sizeof(values), NULL, &written));
    assert_raises(GL_INVALID_VALUE, glGetPerfQueryDataINTEL(query.handle, 0, sizeof(values), values, NULL));
    assert_raises(GL_INVALID_VALUE, glGetPerfQueryDataINTEL(query.handle, 0, 8, values, &written));
    for (written = 0; !written;)
        glGetPerfQueryDataINTEL(query.handle, GL_PERFQUERY_FLUSH_INTEL, sizeof(values), values, &written);
    assert_int_equal(gl_count(query, "samples.passed"), 2 * GL_SIZE);

    for (uint32_t columns = 3; columns < 5; columns++) {
        glBeginPerfQueryINTEL(query.handle);
        gl_draw(columns);
        glEndPerfQueryINTEL(query.handle);
    }
    assert_int_equal(gl_count(query, "samples.passed"), 4 * GL_SIZE);
    glBeginPerfQueryINTEL(query.handle);
    gl_draw(1);
    glDeletePerfQueryINTEL(query.handle);
    assert_raises(GL_INVALID_VALUE, glEndPerfQueryINTEL(query.handle));
    gl_stop(&app);
}

/* As apitrace does: into a buffer of exactly the reported length. */
static void select_counter(GLuint monitor, const char *id, GLuint found[2])
{
    GLuint groups[16], counters[256];
    GLint group_count, count;
    glGetPerfMonitorGroupsAMD(&group_count, DM_COUNT_OF(groups), groups);
    for (GLint g = 0; g < group_count; g++) {
        glGetPerfMonitorCountersAMD(groups[g], &count, NULL, DM_COUNT_OF(counters), counters);
        for (GLint c = 0; c < DM_MIN(count, 256); c++) {
            char name[256] = "";
            GLsizei length;
            glGetPerfMonitorCounterStringAMD(groups[g], counters[c], 0, &length, NULL);
            glGetPerfMonitorCounterStringAMD(groups[g], counters[c], length, NULL, name);
            if (strcmp(name, id) != 0)
                continue;
            memcpy(found, (GLuint[]){groups[g], counters[c]}, 2 * sizeof(GLuint));
            glSelectPerfMonitorCountersAMD(monitor, GL_TRUE, groups[g], 1, &counters[c]);
            return;
        }
    }
    fail_msg("%s is not listed", id);
}

static GLuint monitor_fact(GLuint monitor, GLenum name)
{
    GLuint value = 7;
    glGetPerfMonitorCounterDataAMD(monitor, name, sizeof(value), &value, NULL);
    return value;
}

static GLint read_monitor(GLuint monitor, GLsizei size, GLuint *words)
{
    GLint written;
    glFlush();
    while (!monitor_fact(monitor, GL_PERFMON_RESULT_AVAILABLE_AMD))
        continue;
    glGetPerfMonitorCounterDataAMD(monitor, GL_PERFMON_RESULT_AMD, size, words, &written);
    return written;
}

static void amd_monitors_give_results_in_their_layout(void **state)
{
    struct gl_app app = gl_start(CORE);
    GLuint monitor, samples[2] = {0}, reuse[2] = {0}, words[8] = {0};
    GLenum type;
    glGenPerfMonitorsAMD(1, &monitor);
    select_counter(monitor, "vs.reuse", reuse);
    select_counter(monitor, "samples.passed", samples);
    glGetPerfMonitorCounterInfoAMD(reuse[0], reuse[1], GL_COUNTER_TYPE_AMD, &type);
    assert_int_equal(type, GL_FLOAT);
    assert_int_equal(monitor_fact(monitor, GL_PERFMON_RESULT_SIZE_AMD), 0);
    glBeginPerfMonitorAMD(monitor);
    gl_draw(3);
    glEndPerfMonitorAMD(monitor);
    assert_int_equal(monitor_fact(monitor, GL_PERFMON_RESULT_SIZE_AMD), 28);
    assert_int_equal(read_monitor(monitor, 20, words), 16);
    assert_int_equal(words[4], 0);
    assert_int_equal(read_monitor(monitor, sizeof(words), words), 28);
    const GLuint one_as_a_float = 0x3f800000;
    assert_memory_equal(
        words, ((GLuint[]){samples[0], samples[1], 3 * GL_SIZE, 0, reuse[0], reuse[1], one_as_a_float, 0}),
        sizeof(words));

    glSelectPerfMonitorCountersAMD(monitor, GL_FALSE, reuse[0], 1, &reuse[1]);
    assert_int_equal(monitor_fact(monitor, GL_PERFMON_RESULT_AVAILABLE_AMD) +
                         monitor_fact(monitor, GL_PERFMON_RESULT_SIZE_AMD),
                     0);
    gl_stop(&app);
}

static void amd_errors_change_nothing(void **state)
{
    struct gl_app app = gl_start(CORE);
    GLuint monitor, word, bad = 9999;
    GLsizei length;
    char name[4];
    glGenPerfMonitorsAMD(1, &monitor);
    glGetPerfMonitorGroupStringAMD(0, sizeof(name), &length, name);
    assert_true(length == 4 && !memcmp(name, "port", 4));
    assert_raises(GL_INVALID_VALUE, glGetPerfMonitorCountersAMD(bad, NULL, NULL, 0, NULL));
    assert_raises(GL_INVALID_VALUE, glGetPerfMonitorGroupStringAMD(bad, 0, &length, NULL));
    assert_raises(GL_INVALID_VALUE, glGetPerfMonitorCounterStringAMD(0, bad, 0, &length, NULL));
    assert_raises(GL_INVALID_VALUE, glGetPerfMonitorCounterInfoAMD(0, bad, GL_COUNTER_TYPE_AMD, &word));
    assert_raises(GL_INVALID_ENUM, glGetPerfMonitorCounterInfoAMD(0, 0, GL_TEXTURE_2D, &word));
    assert_raises(GL_INVALID_VALUE, glGenPerfMonitorsAMD(-1, &word));
    assert_raises(GL_INVALID_VALUE, glDeletePerfMonitorsAMD(2, (GLuint[]){monitor, bad}));
    assert_raises(GL_INVALID_VALUE, glSelectPerfMonitorCountersAMD(bad, GL_TRUE, 0, 0, NULL));
    assert_raises(GL_INVALID_VALUE, glSelectPerfMonitorCountersAMD(monitor, GL_TRUE, bad, 0, NULL));
    assert_raises(GL_INVALID_VALUE, glSelectPerfMonitorCountersAMD(monitor, GL_TRUE, 0, -1, NULL));
    assert_raises(GL_INVALID_VALUE,
                  glSelectPerfMonitorCountersAMD(monitor, GL_TRUE, 0, 2, (GLuint[]){0, bad}));
    assert_raises(GL_INVALID_VALUE, glBeginPerfMonitorAMD(bad));
    assert_raises(GL_INVALID_OPERATION, glEndPerfMonitorAMD(monitor));
    assert_raises(GL_NO_ERROR, glBeginPerfMonitorAMD(monitor));
    assert_raises(GL_INVALID_OPERATION, glBeginPerfMonitorAMD(monitor));
    glEndPerfMonitorAMD(monitor);
    assert_int_equal(monitor_fact(monitor, GL_PERFMON_RESULT_SIZE_AMD), 0);
    assert_raises(GL_INVALID_OPERATION,
                  glGetPerfMonitorCounterDataAMD(monitor, GL_PERFMON_RESULT_AMD, 4, NULL, NULL));
    assert_raises(GL_INVALID_ENUM, glGetPerfMonitorCounterDataAMD(monitor, GL_TEXTURE_2D, 4, &word, NULL));
    glDeletePerfMonitorsAMD(1, &monitor);
    assert_raises(GL_INVALID_VALUE, glEndPerfMonitorAMD(monitor));
    gl_stop(&app);
}

static void the_drivers_own_counters_stay_available(void **state)
{
    struct gl_app app = gl_start(CORE);
    assert_int_equal(gl_lists("Native"), !!getenv("DM_TEST_NATIVE"));
    if (getenv("DM_TEST_NATIVE")) {
        struct gl_query query = gl_query_create("Native");
        GLuint monitor, draws[2] = {0}, native[2] = {0}, words[7];
        glGenPerfMonitorsAMD(1, &monitor);
        select_counter(monitor, "Native", native);
        select_counter(monitor, "cmd.draws", draws);
        glBeginPerfQueryINTEL(query.handle);
        glBeginPerfMonitorAMD(monitor);
        gl_draw(1);
        gl_draw(1);
        glEndPerfMonitorAMD(monitor);
        glEndPerfQueryINTEL(query.handle);
        assert_int_equal(gl_count(query, "Native"), 200);
        assert_int_equal(monitor_fact(monitor, GL_PERFMON_RESULT_SIZE_AMD), sizeof(words));
        assert_int_equal(read_monitor(monitor, sizeof(words), words), sizeof(words));
        assert_memory_equal(words, ((GLuint[]){draws[0], draws[1], 2, 0, native[0], native[1], 200}),
                            sizeof(words));
    }
    gl_stop(&app);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intel_types_and_counters_are_described),
        cmocka_unit_test(intel_instances_follow_their_rules),
        cmocka_unit_test(amd_monitors_give_results_in_their_layout),
        cmocka_unit_test(amd_errors_change_nothing),
        cmocka_unit_test(the_drivers_own_counters_stay_available),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
