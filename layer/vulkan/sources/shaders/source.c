#include "layer/vulkan/sources/shaders/source.h"

#include "base/log.h"
#include "layer/vulkan/measure/snapshot.h"
#include "layer/vulkan/sources/shaders/chunks.h"
#include "layer/vulkan/sources/shaders/features.h"
#include "layer/vulkan/sources/shaders/twin.h"
#include "metrics/builtin.h"

/* json/tables/shaders.json has a bank for each dm_spirv_counter, indexed by stage, and then this. */
enum {
    INPUT_LATE_TEST_DRAWS = DM_SPIRV_COUNTER_COUNT * DM_SPIRV_STAGE_COUNT
};

struct shader_source {
    struct dm_snapshot_source snapshot;
    const struct dm_gpu *gpu;
};

static union dm_value listed_stages(const void *context, const char *name)
{
    const struct dm_gpu *gpu = context;
    bool has_mesh = dm_gpu_has_extension(gpu, VK_EXT_MESH_SHADER_EXTENSION_NAME);
    uint32_t absent =
        (gpu->features.tessellationShader ? 0 : 1 << DM_SPIRV_TESS_CONTROL | 1 << DM_SPIRV_TESS_EVALUATION) |
        (gpu->features.geometryShader ? 0 : 1 << DM_SPIRV_GEOMETRY) |
        (has_mesh ? 0 : 1 << DM_SPIRV_TASK | 1 << DM_SPIRV_MESH);
    return (union dm_value){.integer = DM_ALL_SHADER_STAGES & ~absent};
}

static bool list(struct dm_source *source, struct dm_catalog *catalog)
{
    const struct dm_gpu *gpu = ((struct shader_source *)source)->gpu;
    return dm_catalog_add_table(
        catalog, source,
        dm_binding_create(&catalog->arena, dm_builtin_table("shaders"), 0, listed_stages, gpu));
}

static void destroy(struct dm_source *source)
{
    free(source);
}

static struct dm_slot_kind *open_slots(struct dm_snapshot_source *snapshot, struct dm_device *device)
{
    /* Its counters were listed before anyone could know that this device cannot count. */
    struct dm_slot_kind *kind = calloc(1, sizeof(*kind));
    if (kind)
        *kind = (struct dm_slot_kind){.ops = dm_counting_of(device) ? &dm_shader_slot_ops : NULL,
                                      .device = device,
                                      .words = sizeof(struct dm_shader_slot) / sizeof(uint64_t)};
    return kind;
}

static void accumulate(const struct dm_slot_kind *kind, const struct dm_config *config, const uint64_t *words,
                       struct dm_deltas *deltas)
{
    const struct dm_shader_slot *slot = (const void *)words;
    for (uint32_t i = 0; i < config->input_count; i++) {
        uint32_t input = config->inputs[i], stage = input % DM_SPIRV_STAGE_COUNT;
        if (input == INPUT_LATE_TEST_DRAWS) {
            deltas->values[input] += slot->notes.late_test_draws;
        } else {
            deltas->values[input] += dm_spirv_slot_count(&slot->counts, stage, input / DM_SPIRV_STAGE_COUNT);
            deltas->status[input] |= slot->notes.missed_stages >> stage & 1 ? DM_STATUS_PARTIAL : 0;
        }
    }
}

VkResult dm_shader_source_probe(struct dm_gpu *gpu)
{
    static const struct dm_source_ops ops = {.destroy = destroy, .list = list};

    if (!dm_gpu_has_addresses(gpu)) {
        dm_warn("%s has no shader counters: its driver, or a layer below, lacks bufferDeviceAddress",
                gpu->properties.deviceName);
        dm_probe_note(&gpu->probe, "shaders", false, "the driver lacks bufferDeviceAddress", NULL);
        return VK_SUCCESS;
    }
    struct shader_source *source = malloc(sizeof(*source));
    if (source) {
        source->gpu = gpu;
        source->snapshot = (struct dm_snapshot_source){
            .source = {.ops = &ops,
                       .name = "shaders",
                       .input_count = INPUT_LATE_TEST_DRAWS + 1,
                       .counter_flags = DM_COUNTER_PERTURBING,
                       .status = DM_STATUS_PERTURBED},
            .queue_flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
            .request = dm_shader_features_request,
            .open = open_slots,
            .accumulate = accumulate,
        };
    }
    dm_probe_add(&gpu->probe, source ? &source->snapshot.source : NULL);
    return VK_SUCCESS;
}
