/* The memory that a segment's draws count into. */
#pragma once

#include "layer/spirv/instrument.h"
#include "layer/vulkan/measure/slots.h"

/* What was already known when the segment was recorded. */
struct dm_shader_notes {
    uint32_t missed_stages; /* A bit for each dm_spirv_stage that ran uncounted. */
    uint32_t late_test_draws;
};

struct dm_shader_slot {
    struct dm_spirv_slot counts;
    struct dm_shader_notes notes;
    uint8_t alignment[64 - sizeof(struct dm_shader_notes)];
};

extern const struct dm_slot_ops dm_shader_slot_ops;
