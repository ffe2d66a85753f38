#include "cli/run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "cli/command.h"

static bool fail_to_start(const char *program, int cause, struct dm_error *error)
{
    if (cause != ENOENT)
        return DM_FAIL(error, "cannot run %s: %s", program, strerror(cause));
    if (access(program, F_OK))
        return DM_FAIL(error, "cannot run %s: no such program was found", program);
    if (!strchr(program, '/'))
        return DM_FAIL(error, "cannot run %s: it is not on the PATH; did you mean ./%s?", program, program);
    return DM_FAIL(error, "cannot run %s: its interpreter was not found", program);
}

/* Not posix_spawn, which refuses scripts without a #! line. */
static bool start(char **argv, const sigset_t *mask, pid_t *child, struct dm_error *error)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC))
        return fail_to_start(argv[0], errno, error);
    *child = fork();
    int cause = *child < 0 ? errno : 0;
    if (!*child) {
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(argv[0], argv);
        cause = errno;
        _exit(write(failure[1], &cause, sizeof(cause)) < 0 ? 126 : 127);
    }
    close(failure[1]);
    if (read(failure[0], &cause, sizeof(cause)) > 0)
        waitpid(*child, NULL, 0);
    close(failure[0]);
    return !cause || fail_to_start(argv[0], cause, error);
}

static sigset_t watched_signals(void)
{
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < DM_COUNT_OF(watched); i++)
        sigaddset(&signals, watched[i]);
    return signals;
}

/* A key pressed at the terminal has reached the program already. */
static bool should_pass_on(int number, const siginfo_t *info, pid_t child)
{
    bool is_key = (number == SIGINT || number == SIGQUIT) && info->si_code == SI_KERNEL;
    return number > 0 && number != SIGCHLD && !is_key && info->si_pid != child;
}

static int await(pid_t child, const sigset_t *signals)
{
    int status = 0;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) != child && ended >= 0;) {
        siginfo_t info;
        int number = ended ? 0 : sigwaitinfo(signals, &info);
        if (should_pass_on(number, &info, child))
            kill(child, number);
    }
    return status;
}

bool dm_child_run(char **argv, struct dm_ending *ending, struct dm_error *error)
{
    sigset_t signals = watched_signals(), previous;
    sigprocmask(SIG_BLOCK, &signals, &previous);
    signal(SIGCHLD, SIG_DFL);
    /* What a launcher leaves running becomes our child. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t child = -1;
    if (!start(argv, &previous, &child, error))
        return false;
    int status = await(child, &signals);
    ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending->status = ending->signal ? 128 + ending->signal : WEXITSTATUS(status);
    if (ending->signal)
        dm_cli_warn("%s was ended by signal %d (%s)", argv[0], ending->signal, strsignal(ending->signal));
    return true;
}

static void signal_children(int number)
{
    FILE *list = fopen("/proc/thread-self/children", "re");
    for (char word[16]; list && fscanf(list, "%15s", word) == 1;)
        kill((pid_t)strtol(word, NULL, 10), number);
    if (list)
        fclose(list);
}

static bool has_children(void)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return !ended;
}

enum dm_leftovers dm_child_await_leftovers(void)
{
    if (!has_children())
        return DM_LEFTOVERS_GONE;
    sigset_t signals = watched_signals();
    siginfo_t info;
    int number = sigtimedwait(&signals, &info, &(struct timespec){.tv_nsec = 100000000});
    if (should_pass_on(number, &info, -1))
        signal_children(number);
    if (!has_children())
        return DM_LEFTOVERS_GONE;
    bool asks_to_end = number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
    return asks_to_end ? DM_LEFTOVERS_SIGNALLED : DM_LEFTOVERS_RUNNING;
}
