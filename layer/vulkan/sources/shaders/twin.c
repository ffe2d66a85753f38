#include "layer/vulkan/sources/shaders/twin.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "layer/vulkan/sources/shaders/mailbox.h"

const VkShaderStageFlagBits dm_vulkan_stages[DM_SPIRV_STAGE_COUNT] = {
    [DM_SPIRV_VERTEX] = VK_SHADER_STAGE_VERTEX_BIT,
    [DM_SPIRV_TESS_CONTROL] = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
    [DM_SPIRV_TESS_EVALUATION] = VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
    [DM_SPIRV_GEOMETRY] = VK_SHADER_STAGE_GEOMETRY_BIT,
    [DM_SPIRV_FRAGMENT] = VK_SHADER_STAGE_FRAGMENT_BIT,
    [DM_SPIRV_COMPUTE] = VK_SHADER_STAGE_COMPUTE_BIT,
    [DM_SPIRV_TASK] = VK_SHADER_STAGE_TASK_BIT_EXT,
    [DM_SPIRV_MESH] = VK_SHADER_STAGE_MESH_BIT_EXT,
};

static const char *const prefixes[DM_SPIRV_STAGE_COUNT] = {"vs", "tcs", "tes",  "gs",
                                                           "fs", "cs",  "task", "mesh"};

struct placement {
    struct dm_hot_spots *spots;
    uint64_t key;
    char shader[DM_SHADER_NAME_SIZE];
    struct dm_tallies *tallies;
};

enum dm_spirv_stage dm_spirv_stage_of(VkShaderStageFlagBits stage)
{
    enum dm_spirv_stage index = 0;
    while (index < DM_SPIRV_STAGE_COUNT && dm_vulkan_stages[index] != stage)
        index++;
    return index;
}

static uint64_t place_tallies(void *context, uint32_t count)
{
    struct placement *placement = context;
    placement->tallies = dm_tallies_get(placement->spots, placement->key, placement->shader, count);
    return placement->tallies ? placement->tallies->address : 0;
}

static bool rewrite(const struct dm_interposer *interposer, const struct dm_shader_code *code,
                    VkDeviceAddress mailbox, struct placement *placement, struct dm_spirv_result *result,
                    struct dm_error *error)
{
    if (!code->has_room && !mailbox)
        return DM_FAIL(
            error, "its layout leaves no room for counting, which needs the push constants from byte %u on",
            dm_address_offset(interposer));
    if (!(interposer->storing_stages & code->stage))
        return DM_FAIL(error, "this GPU cannot write memory from that stage");
    struct dm_spirv_options options = {
        .entry_point = code->entry_point,
        .stage = dm_spirv_stage_of(code->stage),
        .push_offset = dm_address_offset(interposer),
        .mailbox = mailbox,
        .subgroups = interposer->subgroup_stages & code->stage,
        .early_tests = code->early_tests,
        .place_tallies = interposer->device->writer ? place_tallies : NULL,
        .context = placement,
    };
    return dm_spirv_instrument(code->words, code->size / sizeof(uint32_t), &options, result, error);
}

uint32_t *dm_twin_add_stage(struct dm_interposer *interposer, struct dm_twin *twin,
                            const struct dm_shader_code *code, size_t *size)
{
    enum dm_spirv_stage stage = dm_spirv_stage_of(code->stage);
    if (stage == DM_SPIRV_STAGE_COUNT)
        return NULL;
    twin->stages |= 1U << stage;
    if (!code->words) {
        dm_warn("shaders that come as binaries or identifiers run uncounted");
        return NULL;
    }
    uint64_t hash = dm_hash(code->words, code->size, 0);
    struct placement placement = {
        .spots = &interposer->hot_spots,
        .key = dm_hash(code->entry_point, strlen(code->entry_point),
                       hash + 2 * (uint64_t)stage + code->early_tests),
    };
    snprintf(placement.shader, sizeof(placement.shader), "%s=%016" PRIx64, prefixes[stage], hash);
    struct dm_spirv_result result;
    struct dm_error error;
    VkDeviceAddress mailbox = 0;
    bool is_rewritten = rewrite(interposer, code, mailbox, &placement, &result, &error);
    if (!is_rewritten && stage == DM_SPIRV_COMPUTE && (mailbox = dm_mailbox_address(interposer)))
        is_rewritten = rewrite(interposer, code, mailbox, &placement, &result, &error);
    if (!is_rewritten) {
        dm_warn("%s runs uncounted: %s", placement.shader, error.message);
        return NULL;
    }
    dm_inform("%s is instrumented", placement.shader);

    twin->counted_stages |= 1U << stage;
    twin->reads_mailbox = mailbox;
    twin->has_late_tests |= result.extra_fragments;
    twin->tallies[stage] = placement.tallies;
    if (placement.tallies)
        dm_tallies_describe(&interposer->hot_spots, placement.tallies, &result);
    uint32_t *words = result.words;
    *size = result.word_count * sizeof(*words);
    result.words = NULL;
    dm_spirv_result_finish(&result);
    return words;
}

void dm_twin_add_library(struct dm_twin *twin, const struct dm_twin *library)
{
    twin->stages |= library->stages;
    twin->counted_stages |= library->counted_stages;
    twin->has_late_tests |= library->has_late_tests;
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        if (library->tallies[stage])
            twin->tallies[stage] = library->tallies[stage];
    }
}

void dm_twin_give_up(struct dm_twin *twin, VkResult result)
{
    dm_warn("some shaders run uncounted: the driver did not build their instrumented form (VkResult %d)",
            result);
    *twin = (struct dm_twin){.original = twin->original, .stages = twin->stages};
}

bool dm_twin_keep(struct dm_map *map, const struct dm_twin *twin)
{
    struct dm_twin *copy = malloc(sizeof(*copy));
    if (copy) {
        *copy = *twin;
        if (dm_map_insert(map, twin->original, (uintptr_t)copy))
            return true;
    }
    free(copy);
    dm_warn("some shaders run uncounted: out of memory");
    return false;
}

uint64_t dm_twin_forget(struct dm_interposer *interposer, struct dm_map *map, uint64_t original)
{
    struct dm_twin *twin = (void *)dm_map_remove(map, original);
    if (!twin)
        return 0;
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        if (twin->tallies[stage])
            dm_tallies_write(&interposer->hot_spots, twin->tallies[stage]);
    }
    uint64_t instrumented = twin->instrumented;
    free(twin);
    return instrumented;
}
