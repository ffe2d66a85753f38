/* Runs a scenario once for each fault that it can meet, each time in a process of its own. */
#pragma once

#include "tests/check.h"
#include "tests/fakes/faults.h"

/*
 * The scenario destroys all that it makes, and returns whether a fault showed in `status`. The sweep fails if
 * a run crashes, hangs, fails an assertion, or keeps more than the run without a fault did.
 * DM_TEST_FAULT_STEP tries only every so many faults. DM_TEST_FAULT, such as "0:57", runs only that one, in
 * this process.
 */
void sweep(const char *name, bool (*scenario)(void *argument), void *argument);
