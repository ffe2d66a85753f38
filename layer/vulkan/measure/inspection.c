/* Tells the drawmeter command what a GPU can count, and why not more. */
#include <string.h>

#include "layer/vulkan/core/inspection.h"
#include "layer/vulkan/measure/counters.h"

static void report_portable(const struct dm_gpu *gpu, const struct dm_inspection *inspection)
{
    uint32_t supplied = 0;
    for (uint32_t i = 0; i < gpu->family_count; i++)
        supplied |= gpu->families[i].portable.supplied;
    const struct {
        const char *subject;
        bool works;
        const char *gives, *obstacle;
    } checks[] = {
        {"timestamps", supplied & DM_INPUT(DM_IN_TIME), "gpu.time", "no queue of this device has timestamps"},
        {"pipeline statistics", supplied & DM_STATISTICS_INPUTS,
         "vertices, primitives and shader invocations", "the driver lacks pipelineStatisticsQuery"},
        {"occlusion", supplied & DM_OCCLUSION_INPUTS, "samples.passed",
         "the driver lacks occlusionQueryPrecise"},
        {"mesh statistics", supplied & DM_INPUT(DM_IN_MESH_INVOCATIONS), "task and mesh invocations",
         "the driver lacks meshShaderQueries"},
        {"clock correlation", gpu->can_calibrate && !gpu->lacks_timestamps,
         "sampled counters can be placed on the GPU's timeline",
         gpu->lacks_timestamps
             ? "without timestamps, sampled counters cover whole submissions"
             : "sampled counters need VK_EXT_calibrated_timestamps, which the driver lacks"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(checks); i++) {
        struct dm_finding finding = {checks[i].subject, checks[i].works,
                                     checks[i].works ? checks[i].gives : checks[i].obstacle, NULL};
        inspection->on_finding(inspection->context, &finding);
    }
}

static void inspect(VkPhysicalDevice handle, void *structure)
{
    struct dm_inspection *inspection = structure;
    inspection->layer_version = DRAWMETER_VERSION;
    if (strcmp(inspection->caller_version, DRAWMETER_VERSION) != 0)
        return;
    struct dm_gpu *gpu;
    inspection->result = dm_gpu_get(handle, &gpu);
    if (inspection->result != VK_SUCCESS)
        return;

    report_portable(gpu, inspection);
    DM_EACH (finding, &gpu->probe.findings)
        inspection->on_finding(inspection->context, finding);
    for (uint32_t i = 0; i < gpu->family_count; i++) {
        DM_EACH (counter, &gpu->families[i].counters)
            inspection->on_counter(inspection->context, &(*counter)->info, (*counter)->source->name);
    }
}

const struct dm_answer dm_inspection_answers[] = {{DM_STRUCTURE_TYPE_INSPECTION, inspect}, {0}};
