#include "layer/vulkan/compiler/statistics.h"

#include <string.h>

#include "layer/vulkan/compiler/names.h"

/* One compiled program. A driver may merge stages into one, or make several for a stage. */
struct executable {
    const VkPipelineExecutablePropertiesKHR *properties;
    bool stands_for_stage;
    struct dm_capture_statistic place;
};

static uint32_t name_stages(struct dm_writer *writer, VkShaderStageFlags stages)
{
    char text[DM_STAGE_COUNT * sizeof("mesh")] = "";
    for (size_t i = 0, length = 0; i < DM_STAGE_COUNT; i++) {
        if (stages >> i & 1)
            length += (size_t)snprintf(text + length, sizeof(text) - length, "%s%s", length ? "+" : "",
                                       dm_stage_prefix(i));
    }
    return dm_writer_string(writer, text);
}

/* The first of the widest. The others are narrower variants, or helpers such as a binning shader. */
static bool stands_for_stage(const VkPipelineExecutablePropertiesKHR *all, uint32_t count, uint32_t index)
{
    for (uint32_t i = 0; i < count; i++) {
        bool is_better = all[i].subgroupSize != all[index].subgroupSize
                             ? all[i].subgroupSize > all[index].subgroupSize
                             : i < index;
        if (all[i].stages == all[index].stages && is_better)
            return false;
    }
    return true;
}

static bool add(const struct dm_device *device, const struct executable *executable, const char *name,
                const char *common_name, const char *description, double value,
                struct dm_statistics *statistics)
{
    char qualified[2 * VK_MAX_DESCRIPTION_SIZE + 2];
    snprintf(qualified, sizeof(qualified), "%s: %s", executable->properties->name, name);
    struct dm_capture_statistic statistic = executable->place;
    statistic.name = dm_writer_string(device->writer, executable->stands_for_stage ? name : qualified);
    statistic.common_name =
        dm_writer_string(device->writer, executable->stands_for_stage ? common_name : NULL);
    statistic.description = dm_writer_string(device->writer, description);
    statistic.value = value;
    return DM_PUSH(&statistics->list, statistic);
}

static double value_of(const VkPipelineExecutableStatisticKHR *statistic)
{
    switch (statistic->format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
        return statistic->value.b32;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
        return (double)statistic->value.i64;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
        return (double)statistic->value.u64;
    default:
        return statistic->value.f64;
    }
}

static bool read_executable(const struct dm_device *device, const struct dm_compiler_functions *functions,
                            const VkPipelineExecutableInfoKHR *info, const struct executable *executable,
                            struct dm_statistics *statistics)
{
    uint32_t count = 0;
    if (functions->list_statistics(device->handle, info, &count, NULL) != VK_SUCCESS)
        return false;
    VkPipelineExecutableStatisticKHR *all = calloc(count + 1, sizeof(*all));
    for (uint32_t i = 0; all && i < count; i++)
        all[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    bool is_read = all && functions->list_statistics(device->handle, info, &count, all) >= 0;
    for (uint32_t i = 0; is_read && i < count; i++) {
        /* A hash measures nothing, and a double could not hold it. */
        if (!strcasestr(all[i].name, "hash"))
            is_read =
                add(device, executable, all[i].name, dm_common_statistic(device->gpu->driver_id, all[i].name),
                    all[i].description, value_of(&all[i]), statistics);
    }
    free(all);
    uint32_t width = executable->properties->subgroupSize;
    return is_read && (!width || add(device, executable, "Subgroup size", "simd_width",
                                     "Invocations that run in lockstep", width, statistics));
}

bool dm_statistics_read(const struct dm_device *device, const struct dm_compiler_functions *functions,
                        const struct dm_pipeline *pipeline, struct dm_statistics *statistics)
{
    VkPipelineInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, (VkPipeline)pipeline->object.handle};
    uint32_t count = 0;
    if (functions->list_executables(device->handle, &info, &count, NULL) != VK_SUCCESS)
        return false;
    VkPipelineExecutablePropertiesKHR *all = calloc(count + 1, sizeof(*all));
    for (uint32_t i = 0; all && i < count; i++)
        all[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR;
    bool is_read = all && functions->list_executables(device->handle, &info, &count, all) >= 0;
    uint32_t shaders = dm_writer_string(device->writer, dm_name_shaders(pipeline->hashes, ~0U).text);
    for (uint32_t i = 0; is_read && i < count; i++) {
        VkPipelineExecutableInfoKHR which = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL,
                                             info.pipeline, i};
        struct executable executable = {
            &all[i],
            stands_for_stage(all, count, i),
            {.shaders = shaders, .stage = name_stages(device->writer, all[i].stages)}};
        /* One without a stage is the driver's own, such as a fragment shader that does nothing. */
        is_read = !all[i].stages || read_executable(device, functions, &which, &executable, statistics);
    }
    free(all);
    return is_read;
}
