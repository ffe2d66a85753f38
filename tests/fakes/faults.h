/* Makes the layer's own allocations, and its calls to the driver, fail on cue. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

/* Each is counted apart, so that polls, whose number varies, do not shift the others between runs. */
enum fault_kind {
    FAULT_ALLOCATION, /* Of memory or a thread. */
    FAULT_DRIVER_CALL,
    FAULT_POLL,
    FAULT_KIND_COUNT
};

struct faults {
    bool is_planned;
    bool spares_probe; /* Nothing fails until the layer has listed its counters. */
    enum fault_kind kind;
    _Atomic long countdown;   /* The call of that kind that brings this to 0 fails. */
    _Atomic long allocations; /* That the layer has made and not freed. */
    _Atomic long total;       /* That it has ever made. */
    _Atomic long objects;     /* That were created through the failing layer and not destroyed. */
};

/* Defined by the test program, which exports it. */
extern struct faults faults;

static inline bool fault_is_due(enum fault_kind kind)
{
    return kind == faults.kind && !faults.spares_probe && faults.countdown > 0 && --faults.countdown == 0;
}

static inline bool fault_has_come(void)
{
    return faults.is_planned && faults.countdown <= 0;
}

/* Relaxed, or ThreadSanitizer would take each count for synchronisation and miss races. */
#define ADD_RELAXED(counter, change) atomic_fetch_add_explicit(&(counter), change, memory_order_relaxed)
