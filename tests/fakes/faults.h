/* Makes the test layer's own allocations, and the mock driver's calls, fail on cue. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

struct faults {
    _Atomic long countdown;   /* The call that brings this to 0 fails. */
    _Atomic long allocations; /* That the layer has made and not freed. */
    _Atomic long total;       /* That it has ever made. */
};

/* Defined by the test program, which exports it. */
extern struct faults faults;

static inline bool fault_is_due(void)
{
    return faults.countdown > 0 && --faults.countdown == 0;
}
