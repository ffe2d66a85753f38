#include "layer/vulkan/sources/shaders/twin.h"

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

struct kept_twin {
    struct dm_addon addon;
    struct dm_counting *counting;
    VkObjectType type;
    struct dm_twin twin;
};

static const struct dm_twin unknown = {.stages = DM_ALL_SHADER_STAGES};

struct placement {
    struct dm_tally_store *store;
    uint64_t key;
    struct dm_shader_names shader;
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
    placement->tallies = dm_tallies_get(placement->store, placement->key, placement->shader.text, count);
    return placement->tallies ? placement->tallies->address : 0;
}

static bool rewrite(const struct dm_counting *counting, const struct dm_stage_source *code,
                    const struct dm_layout *spare, VkDeviceAddress mailbox, struct placement *placement,
                    struct dm_spirv_result *result, struct dm_error *error)
{
    if (code->obstacle && !mailbox)
        return DM_FAIL(error, "%s", code->obstacle);
    if (!(counting->storing_stages & code->stage))
        return DM_FAIL(error, "this GPU cannot write memory from that stage");
    struct dm_spirv_options options = {
        .entry_point = code->entry_point,
        .stage = dm_spirv_stage_of(code->stage),
        .push_offset = dm_address_offset(counting),
        .purpose = code->stage == VK_SHADER_STAGE_COMPUTE_BIT ? DM_SPIRV_COUNTS : counting->purpose,
        .mailbox = mailbox,
        .uses_set = spare,
        .set = spare ? spare->set_count : 0,
        .subgroups = counting->subgroup_stages & code->stage,
        .early_tests = code->early_tests,
        .place_tallies = counting->device->writer ? place_tallies : NULL,
        .context = placement,
    };
    return dm_spirv_instrument(code->spirv.words, code->spirv.size / sizeof(uint32_t), &options, result,
                               error);
}

static uint32_t *decline(const struct dm_counting *counting, struct dm_twin *twin, enum dm_spirv_stage stage,
                         const char *shader, const char *reason)
{
    dm_warn("%s %s: %s", *shader ? shader : "a shader",
            counting->purpose == DM_SPIRV_FOOTPRINTS ? "leaves no footprint" : "runs uncounted", reason);
    twin->reasons[stage] = dm_reason(counting, reason);
    return NULL;
}

uint32_t *dm_twin_add_stage(struct dm_counting *counting, struct dm_twin *twin,
                            const struct dm_stage_source *code, size_t *size)
{
    enum dm_spirv_stage stage = dm_spirv_stage_of(code->stage);
    if (stage == DM_SPIRV_STAGE_COUNT)
        return NULL;
    twin->stages |= 1U << stage;
    uint64_t hash = code->spirv.hash, hashes[DM_STAGE_COUNT] = {0};
    twin->hashes[stage] = hashes[stage] = hash;
    if (counting->purpose == DM_SPIRV_FOOTPRINTS && stage != DM_SPIRV_FRAGMENT)
        return NULL;
    if (!code->spirv.words)
        return decline(counting, twin, stage, "", "it came as a binary or an identifier, not as SPIR-V");
    struct placement placement = {
        .store = &counting->tallies,
        .key = dm_hash(code->entry_point, strlen(code->entry_point),
                       hash + 2 * (uint64_t)stage + code->early_tests),
        .shader = dm_name_shaders(hashes, ~0U),
    };
    struct dm_spirv_result result;
    struct dm_error error;
    VkDeviceAddress mailbox = 0;
    bool is_rewritten = rewrite(counting, code, twin->spare, mailbox, &placement, &result, &error);
    if (!is_rewritten && !twin->spare && stage == DM_SPIRV_COMPUTE &&
        (mailbox = dm_mailbox_address(counting)))
        is_rewritten = rewrite(counting, code, twin->spare, mailbox, &placement, &result, &error);
    if (!is_rewritten)
        return decline(counting, twin, stage, placement.shader.text, error.message);
    dm_inform("%s is instrumented", placement.shader.text);

    twin->counted_stages |= 1U << stage;
    twin->reads_mailbox = mailbox;
    twin->has_late_tests |= result.extra_fragments;
    twin->tallies[stage] = placement.tallies;
    if (placement.tallies)
        dm_tallies_describe(&counting->tallies, placement.tallies, &result);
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
        if (!(library->stages >> stage & 1))
            continue;
        twin->tallies[stage] = library->tallies[stage];
        twin->hashes[stage] = library->hashes[stage];
        twin->reasons[stage] = library->reasons[stage];
    }
}

uint32_t dm_twin_reason(const struct dm_counting *counting, const struct dm_twin *twin,
                        enum dm_spirv_stage stage)
{
    return twin->reasons[stage] ? twin->reasons[stage] : dm_reason(counting, "memory ran out for its twin");
}

void dm_twin_note_time(const struct dm_counting *counting, const struct dm_twin *twin, uint64_t began)
{
    const struct dm_device *device = counting->device;
    uint64_t hashes[DM_STAGE_COUNT] = {0};
    if (!device->session || !twin->instrumented)
        return;
    memcpy(hashes, twin->hashes, sizeof(twin->hashes));
    dm_session_note_call(
        device->session,
        (struct dm_call){.kind = DM_EVENT_OWN,
                         .name = "twin",
                         .begin = began,
                         .shaders = dm_writer_string(device->writer, dm_name_shaders(hashes, ~0U).text)});
}

void dm_twin_give_up(const struct dm_counting *counting, struct dm_twin *twin, VkResult result)
{
    dm_warn("some shaders run uncounted: the driver did not build their instrumented form (VkResult %d)",
            result);
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        twin->tallies[stage] = NULL;
        if (twin->counted_stages >> stage & 1)
            twin->reasons[stage] = dm_reason(counting, "the driver did not build its instrumented form");
    }
    twin->instrumented = twin->counted_stages = 0;
    twin->has_late_tests = twin->reads_mailbox = false;
}

static void destroy_twin(void *addon)
{
    struct kept_twin *kept = addon;
    const struct dm_device *device = kept->counting->device;
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        if (kept->twin.tallies[stage])
            dm_tallies_write(&kept->counting->tallies, kept->twin.tallies[stage]);
    }
    if (kept->twin.instrumented && kept->type == VK_OBJECT_TYPE_PIPELINE)
        device->next.DestroyPipeline(device->handle, (VkPipeline)kept->twin.instrumented, NULL);
    else if (kept->twin.instrumented)
        device->next.DestroyShaderEXT(device->handle, (VkShaderEXT)kept->twin.instrumented, NULL);
    dm_layout_release(kept->twin.spare);
    kept->twin = unknown;
}

static const struct dm_addon_type twin_type = {.size = sizeof(struct kept_twin), .finish = destroy_twin};

bool dm_twin_keep(struct dm_counting *counting, struct dm_object *original, const struct dm_twin *twin)
{
    struct kept_twin *kept = dm_addon_get(&original->addons, &twin_type),
                     spare = {.counting = counting, .type = original->type, .twin = *twin};
    if (kept) {
        spare.addon = kept->addon;
        *kept = spare;
    } else {
        dm_warn("some shaders run uncounted: out of memory");
        destroy_twin(&spare);
    }
    return kept;
}

const struct dm_twin *dm_twin_of(const struct dm_object *original)
{
    const struct kept_twin *kept = original ? dm_addon_find(&original->addons, &twin_type) : NULL;
    return kept ? &kept->twin : original ? &unknown : NULL;
}

void dm_twin_discard(const struct dm_object *original)
{
    void *kept = dm_addon_find(&original->addons, &twin_type);
    if (kept)
        destroy_twin(kept);
}
