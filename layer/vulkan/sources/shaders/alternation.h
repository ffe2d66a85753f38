/*
 * Keeps a draw clean in the frames that are not inspected. It is recorded twice under conditional rendering,
 * with its ticket's number as the condition: the twin runs when there is one, and the original when not.
 */
#pragma once

#include "layer/vulkan/sources/shaders/bindings.h"

void dm_alternation_request(struct dm_device_request *request);
bool dm_alternation_is_enabled(const VkDeviceCreateInfo *info);

/* Whether the next draw may be recorded so. */
bool dm_can_alternate(const struct dm_command_buffer *buffer);
void dm_condition_begin(const struct dm_bindings *bindings, struct dm_ticket ticket, bool is_for_twin);
void dm_condition_end(const struct dm_bindings *bindings);
