/* The GPU time of a command buffer with all that the layer adds, from timestamps in buffers around it. */
#pragma once

#include "tests/vulkan/queries.h"

struct stopwatch {
    struct app *app;
    VkQueryPool times;
    VkCommandBuffer ends[2];
};

struct stopwatch stopwatch_create(struct app *app);
/* Submits the commands and waits for them. */
double stopwatch_nanoseconds(const struct stopwatch *stopwatch, VkCommandBuffer commands);
