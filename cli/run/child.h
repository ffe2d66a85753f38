/* The program under capture. */
#pragma once

#include "base/error.h"

/*
 * Runs it to its end, passing signals on. `status` is what a shell would report: 128 plus the number of a
 * fatal signal. False when it could not be started.
 */
bool dm_child_run(char **argv, int *status, struct dm_error *error);
