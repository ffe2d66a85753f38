#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/lock.h"
#include "tests/check.h"

/* The signal that ends a process which takes these two in turn, or 0. */
static int signal_after(enum dm_rank first, enum dm_rank second)
{
    pid_t child = fork();
    if (!child) {
        struct dm_lock locks[2] = {0};
        signal(SIGABRT, SIG_DFL);
        dm_lock(&locks[0], first);
        dm_lock(&locks[1], second);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void only_the_stated_order_is_allowed(void **state)
{
    assert_int_equal(signal_after(DM_LOCK_RESULTS, DM_LOCK_SCHEDULE), 0);
    assert_int_equal(signal_after(DM_LOCK_SCHEDULE, DM_LOCK_RESULTS), SIGABRT);
    assert_int_equal(signal_after(DM_LOCK_QUEUE, DM_LOCK_QUEUE), SIGABRT);
}

static void a_lock_may_be_tried_out_of_order(void **state)
{
    struct dm_lock outer = {0}, inner = {0};
    dm_lock(&inner, DM_LOCK_SCHEDULE);
    assert_true(dm_try_lock(&outer, DM_LOCK_RESULTS, 0));
    assert_false(dm_try_lock(&outer, DM_LOCK_RESULTS, 1000));
    dm_unlock(&outer, DM_LOCK_RESULTS);
    dm_unlock(&inner, DM_LOCK_SCHEDULE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_stated_order_is_allowed),
                                       cmocka_unit_test(a_lock_may_be_tried_out_of_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
