#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "layer/vulkan/core/dispatch.h"
#include "tests/fakes/faults.h"
#include "tests/fakes/mock_driver.h"

#include <vulkan/vk_icd.h>

/* Units of work. */
struct work {
    uint64_t drawn, dispatched;
};

struct query {
    unsigned done; /* A bit per pass. */
    struct work start, values[2];
    uint64_t ticks;
};

struct command {
    enum {
        DRAW,
        DISPATCH,
        EXECUTE,
        BEGIN,
        END,
        TIMESTAMP,
        RESET,
        COPY_QUERIES,
        COPY,
        FILL
    } operation;
    struct object *pool; /* Or a secondary. */
    uint32_t first, count;
    uint64_t value;
    char *to;
    const char *from;
};

/* Every handle is one of these. */
struct object {
    VK_LOADER_DATA loader;
    char *bytes;    /* Memory; a buffer's view of it. */
    uint64_t value; /* A buffer's size, a fence's or a semaphore's state. */
    bool is_timeline;
    struct queue *queue;
    VkQueryPoolCreateInfo queries;
    struct query *query;
    uint32_t counters[3], counter_count;
    DM_ARRAY(struct command) commands;
    DM_ARRAY(struct object *) children;
};

#define OBJECT(handle) ((struct object *)(uintptr_t)(handle))

struct object *mock_object(void);
void mock_free(struct object *object);
const void *mock_find(const void *chain, VkStructureType type);
void mock_start_queues(struct object *device);
void mock_stop_queues(struct object *device);

extern const struct dm_hook mock_object_functions[], mock_gpu_functions[];
