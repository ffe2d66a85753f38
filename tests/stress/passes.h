/* A dispatch on the mock driver, measured in several passes: by the test layer's trio, or the driver's own.
 */
#pragma once

#include "tests/vulkan/scene.h"

/* Fails the test on a wrong number that has no status. Returns the status. */
uint64_t measure_in_passes(const struct scene *scene, bool stalls_gpu);
