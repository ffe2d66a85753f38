/* What the driver's counters need of a device: its features, its profiling lock, and a first query. */
#pragma once

#include "layer/vulkan/sources/driver/counters.h"

struct dm_driver_device {
    const struct dm_driver *driver;
    _Atomic bool is_locked;
    _Atomic bool awaits_priming;
    VkQueryPool primer;
};

extern struct dm_feature dm_driver_feature;

/* NULL where the driver's counters are not used. */
const struct dm_driver *dm_driver_of(const struct dm_gpu *gpu);

VkResult dm_driver_request(struct dm_device_request *request);
enum dm_start dm_driver_start(struct dm_device *device, const struct dm_device_request *request);
void dm_driver_finish(struct dm_device *device);
void dm_driver_prime(struct dm_device *device, const struct dm_execution *execution);

/* Never waits. */
VkResult dm_driver_try_lock(struct dm_device *device, const VkAcquireProfilingLockInfoKHR *info);
void dm_driver_unlock(struct dm_device *device);
