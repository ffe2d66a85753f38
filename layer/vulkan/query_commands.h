/* The query commands: a performance query becomes a range, and other queries get right of way. */
#pragma once

#include "layer/vulkan/dispatch.h"

extern const struct dm_hook dm_query_command_hooks[];
