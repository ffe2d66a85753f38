/* The log must not harm the program that it speaks from. Each case is a child, whose stderr is a pipe. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "tests/check.h"

/* Closes the pipe's writing end, and requires that the child exits with 0. */
static void run_child(int output, bool (*program)(void))
{
    pid_t child = fork();
    if (!child) {
        alarm(60);
        signal(SIGPIPE, SIG_DFL);
        dup2(output, STDERR_FILENO);
        _exit(!program());
    }
    close(output);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool warn_and_leave_no_trace(void)
{
    errno = ERANGE;
    dm_warn("unheard");
    bool keeps_errno = errno == ERANGE;
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    return keeps_errno && !ferror(stderr) && !sigismember(&blocked, SIGPIPE);
}

static bool keep_a_pending_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    raise(SIGPIPE);
    dm_warn("unheard");
    sigpending(&signals);
    return sigismember(&signals, SIGPIPE);
}

static void a_pipe_without_a_reader_raises_nothing(void **state)
{
    for (int i = 0, ends[2]; i < 2; i++) {
        assert_int_equal(pipe(ends), 0);
        close(ends[0]);
        run_child(ends[1], i ? keep_a_pending_signal : warn_and_leave_no_trace);
    }
}

static void a_full_pipe_does_not_hold_the_program_up(void **state)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    for (char page[4096] = ""; write(ends[1], page, sizeof(page)) > 0;)
        continue;
    fcntl(ends[1], F_SETFL, 0);
    run_child(ends[1], warn_and_leave_no_trace);
    close(ends[0]);
}

static bool flood(void)
{
    for (int i = 0; i < 600; i++)
        dm_warn("line %d", i / 2);
    return true;
}

static void the_log_says_when_it_falls_silent(void **state)
{
    int ends[2], lines = 0;
    char text[16384] = "";
    assert_int_equal(pipe(ends), 0);
    run_child(ends[1], flood);
    assert_true(read(ends[0], text, sizeof(text) - 1) > 0);
    close(ends[0]);
    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    assert_int_equal(lines, 256 + 1);
    assert_contains(text, "line 255\ndrawmeter: there are too many different messages");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipe_without_a_reader_raises_nothing),
        cmocka_unit_test(a_full_pipe_does_not_hold_the_program_up),
        cmocka_unit_test(the_log_says_when_it_falls_silent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
