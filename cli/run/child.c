#include "cli/run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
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

static int await(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (!waitpid(child, &status, WNOHANG)) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        /* A key pressed at the terminal has reached the program already. */
        bool is_key = (number == SIGINT || number == SIGQUIT) && info.si_code == SI_KERNEL;
        if (number > 0 && number != SIGCHLD && !is_key && info.si_pid != child)
            kill(child, number);
    }
    return status;
}

bool dm_child_run(char **argv, int *status, struct dm_error *error)
{
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, previous;
    sigemptyset(&signals);
    for (size_t i = 0; i < DM_COUNT_OF(watched); i++)
        sigaddset(&signals, watched[i]);
    /* They stay blocked afterwards, so that a late one cannot interrupt putting the files in order. */
    sigprocmask(SIG_BLOCK, &signals, &previous);
    signal(SIGCHLD, SIG_DFL);

    pid_t child = -1;
    if (!start(argv, &previous, &child, error))
        return false;
    int ending = await(child, &signals);
    if (WIFSIGNALED(ending))
        dm_cli_warn("%s was ended by signal %d (%s)", argv[0], WTERMSIG(ending), strsignal(WTERMSIG(ending)));
    *status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
    return true;
}
