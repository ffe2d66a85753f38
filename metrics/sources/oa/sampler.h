/* A running OA stream: turns the kernel's periodic reports into deltas on CLOCK_MONOTONIC. */
#pragma once

#include "metrics/sources/oa/unit.h"

/* NULL on failure. */
struct dm_sampler *dm_oa_sampler_start(const struct dm_oa_unit *unit, const struct dm_config *config,
                                       struct dm_error *error);
