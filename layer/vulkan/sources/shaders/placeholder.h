/*
 * lavapipe 22.3 crashes when a query begins after a push to a graphics stage, unless a graphics pipeline
 * has been bound. Widened pushes reach every stage, so there each command buffer starts with this pipeline.
 */
#pragma once

#include "layer/vulkan/sources/shaders/interposer.h"

/* Sets interposer->placeholder, on a driver that needs one. */
VkResult dm_placeholder_create(struct dm_interposer *interposer);
