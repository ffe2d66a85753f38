/* The device features that hidden queries need. */
#pragma once

#include "layer/vulkan/measure/state.h"

VkResult dm_query_features_request(struct dm_device_request *request);
/* Notes what the request got. */
void dm_query_features_read(struct dm_measure *measure, const struct dm_device_request *request);
/* For timestamps on a transfer-only queue, which can write them but not reset them. */
void dm_host_query_reset_request(struct dm_device_request *request);
