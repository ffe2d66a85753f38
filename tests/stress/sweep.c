#include "tests/stress/sweep.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct outcome {
    bool was_reached, has_shown;
    long allocations, objects;
};

struct run {
    const char *name;
    bool (*scenario)(void *argument);
    void *argument;
    enum fault_kind kind;
    long number; /* 0 for no fault. */
};

static struct outcome run_here(struct run run)
{
    faults.is_planned = run.number;
    faults.kind = run.kind;
    faults.countdown = run.number;
    bool has_shown = run.scenario(run.argument);
    return (struct outcome){fault_has_come(), has_shown, faults.allocations, faults.objects};
}

/* What the library sets up once in a process can fail only in a new one. */
static struct outcome run_apart(struct run run)
{
    struct outcome *shared =
        mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    FILE *messages = tmpfile();
    assert_true(shared != MAP_FAILED && messages);
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        dup2(fileno(messages), STDOUT_FILENO);
        dup2(fileno(messages), STDERR_FILENO);
        setvbuf(stdout, NULL, _IONBF, 0);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        alarm(60);
        *shared = run_here(run);
        _exit(0);
    }
    int status;
    alarm(120);
    assert_int_equal(waitpid(child, &status, 0), child);
    rewind(messages);
    for (char line[1024]; status && fgets(line, sizeof(line), messages);)
        fputs(line, stderr);
    fclose(messages);
    struct outcome outcome = *shared;
    munmap(shared, sizeof(*shared));
    if (status)
        fail_msg("%s: DM_TEST_FAULT=%d:%ld ended with wait status %#x", run.name, run.kind, run.number,
                 status);
    return outcome;
}

void sweep(const char *name, bool (*scenario)(void *argument), void *argument)
{
    struct run run = {name, scenario, argument};
    const char *chosen = getenv("DM_TEST_FAULT");
    if (chosen) {
        run.kind = (enum fault_kind)strtol(chosen, (char **)&chosen, 10);
        run.number = strtol(chosen + !!*chosen, NULL, 10);
        run_here(run);
        return;
    }

    long step = (long)number_in("DM_TEST_FAULT_STEP", 1);
    struct outcome clean = run_apart(run), outcome;
    assert_false(clean.has_shown || clean.objects);
    long counts[FAULT_KIND_COUNT] = {0};
    unsigned shown = 0;
    for (run.kind = 0; run.kind < FAULT_KIND_COUNT; run.kind++) {
        for (run.number = 1; (outcome = run_apart(run)).was_reached; run.number += step) {
            if (outcome.allocations > clean.allocations || outcome.objects)
                fail_msg("%s: DM_TEST_FAULT=%d:%ld leaks %ld allocations and %ld objects", name, run.kind,
                         run.number, outcome.allocations - clean.allocations, outcome.objects);
            shown += outcome.has_shown;
            counts[run.kind]++;
        }
    }
    print_message("%s: %ld allocations, %ld driver calls and %ld polls failed; %u showed in status\n", name,
                  counts[FAULT_ALLOCATION], counts[FAULT_DRIVER_CALL], counts[FAULT_POLL], shown);
    /* A sample may miss the few faults that show. */
    assert_true(counts[FAULT_ALLOCATION] && (shown || step > 1));
}
