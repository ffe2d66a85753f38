/* One way of recording the same draws, on a device of its own. */
#pragma once

#include <time.h>

#include "tests/vulkan/scene.h"

enum {
    RESULT_SIZE = 32 * sizeof(VkPerformanceCounterResultKHR)
};

enum style {
    BARE,
    PERFORMANCE_QUERY,
    BY_HAND,
    BY_HAND_WITH_SPARES, /* Each timestamp twice, without which lavapipe's are wrong. */
};

struct side {
    /* Set before side_start. */
    const char *name;
    const char *peer_layer;
    const char *counters; /* Of its queries. The portable ones by default. */
    const char *captured_per, *inspected_frames;
    enum style style;
    bool uses_drawmeter, uses_extension;
    struct scene scene;

    struct app app;
    char capture[64];
};

/* What one thread records into. */
struct recorder {
    struct side *side;
    VkCommandBuffer commands;
    uint32_t draws;
    VkQueryPool pools[3];
};

void side_start(struct side *side);
void side_stop(struct side *side);

struct recorder recorder_create(struct side *side, uint32_t draws);
/* Records a render pass, and returns the thread's CPU time per draw in nanoseconds. */
double record(const struct recorder *recorder);

/* On the host. */
void reset_queries(const struct recorder *recorder);
/* `results` has room for RESULT_SIZE bytes a draw. */
void read_queries(const struct recorder *recorder, void *results);

double nanoseconds(clockid_t clock);
/* The thread's CPU time since `*last`, which becomes the present. */
double lap(double *last);
/* Runs `measure` in a new process, and brings back the `size` bytes that it writes. */
void measure_in_child(void (*measure)(size_t side, void *result), size_t side, void *result, size_t size);
