/*
 * lavapipe 22.3 crashes when a query begins after a push to a stage, unless a pipeline of that kind has
 * been bound. Widened pushes reach every stage, so there each command buffer starts with one of each kind.
 */
#pragma once

#include "layer/vulkan/sources/shaders/state.h"

/* Sets counting->placeholders, on a driver that needs them. Destroy them also after a failure. */
VkResult dm_placeholders_create(struct dm_counting *counting);
void dm_placeholders_bind(const struct dm_counting *counting, VkCommandBuffer commands);
void dm_placeholders_destroy(const struct dm_counting *counting);
