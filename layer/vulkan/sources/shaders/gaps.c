#include "layer/vulkan/sources/shaders/gaps.h"

#include <string.h>

#include "base/hash.h"

/* Not "fs.*", which would take in the driver's own fs.invocations. */
static uint32_t counters_of(struct dm_writer *writer, uint32_t stages)
{
    static const char *const prefixes[DM_SPIRV_STAGE_COUNT] = {"vs", "tcs", "tes",  "gs",
                                                               "fs", "cs",  "task", "mesh"};
    static const char *const names[] = {"alu_*",   "texture_*",      "branches",
                                        "atomics", "buffer_bytes_*", "counted_invocations"};
    char text[DM_SPIRV_STAGE_COUNT * DM_COUNT_OF(names) * sizeof("mesh.counted_invocations,")] =
        "*.ops_share";
    size_t length = strlen(text);
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        for (size_t i = 0; stages >> stage & 1 && i < DM_COUNT_OF(names); i++)
            length +=
                (size_t)snprintf(text + length, sizeof(text) - length, ",%s.%s", prefixes[stage], names[i]);
    }
    if (stages >> DM_SPIRV_FRAGMENT & 1)
        snprintf(text + length, sizeof(text) - length, ",fs.discards");
    return dm_writer_string(writer, text);
}

static void write_once(struct dm_counting *counting, const uint64_t hashes[DM_STAGE_COUNT], uint32_t stages,
                       uint32_t reason)
{
    struct dm_writer *writer = counting->device->writer;
    uint64_t key = dm_hash(hashes, DM_STAGE_COUNT * sizeof(*hashes), (uint64_t)reason << 32 | stages) | 1;
    if (!writer || dm_map_get(&counting->written_gaps, key) ||
        !dm_map_insert(&counting->written_gaps, key, true))
        return;
    struct dm_capture_gap gap = {
        .frame = DM_EVERY_FRAME,
        .count = 1,
        .reason = reason,
        .counters = counters_of(writer, stages),
        .subject = dm_writer_string(writer, dm_name_shaders(hashes, ~0U).text),
    };
    dm_writer_gap(writer, &gap);
}

void dm_note_uncounted(const struct dm_bindings *bindings, enum dm_bind_point point, uint32_t stages,
                       uint32_t reason)
{
    uint64_t hashes[DM_STAGE_COUNT] = {0};
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        const struct dm_twin *twin = dm_point_of(stage) == point ? dm_bound_for(bindings, stage)->twin : NULL;
        hashes[stage] = twin ? twin->hashes[stage] : 0;
    }
    write_once(bindings->counting, hashes, stages, reason);
}

void dm_note_all_uncounted(struct dm_counting *counting, const char *reason)
{
    static const uint64_t none[DM_STAGE_COUNT];
    write_once(counting, none, DM_ALL_SHADER_STAGES, dm_reason(counting, reason));
}
