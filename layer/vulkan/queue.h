#pragma once

#include <pthread.h>

#include "layer/vulkan/dispatch.h"

struct dm_device;

struct dm_queue {
    VkQueue _Atomic handle; /* NULL until the application asks for the queue. */
    VkDeviceQueueCreateFlags flags;
    uint32_t family, index;

    /* Held through a measured submit. It guards the pool, and keeps our extra submits beside theirs. */
    pthread_mutex_t submitting;
    VkCommandPool command_pool;
    VkSemaphore gate;

    /* Guarded by the device's mutex. */
    struct dm_submission *oldest, *newest, *idle_submissions;
    _Atomic uint32_t backlog; /* The length of that list. */
    struct dm_execution *idle_executions;
    struct dm_records *records; /* NULL without capture. */
};

extern const struct dm_hook dm_queue_hooks[];

/* False when memory ran out. */
bool dm_queues_add(struct dm_device *device, const VkDeviceQueueCreateInfo *info);
struct dm_queue *dm_queue_of(const struct dm_device *device, VkQueue handle);
