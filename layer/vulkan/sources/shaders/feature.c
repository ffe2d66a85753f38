/* Counts the work that shaders execute, and records where the draws of inspected frames shade. */
#include "base/log.h"
#include "layer/vulkan/sources/shaders/alternation.h"
#include "layer/vulkan/sources/shaders/draws.h"
#include "layer/vulkan/sources/shaders/features.h"
#include "layer/vulkan/sources/shaders/footprints.h"
#include "layer/vulkan/sources/shaders/placeholder.h"
#include "layer/vulkan/sources/shaders/source.h"
#include "layer/vulkan/sources/shaders/tickets.h"
#include "layer/vulkan/submit/deltas.h"

static bool counts(const struct dm_instance *instance)
{
    return dm_setting_number(&instance->settings, DM_SETTING_SHADERS);
}

static bool joins(struct dm_instance *instance)
{
    bool is_on = counts(instance) || dm_inspect_is_set(&instance->settings);
    if (is_on)
        dm_instance_need(instance, VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME);
    return is_on;
}

static VkResult probe(struct dm_gpu *gpu)
{
    return counts(gpu->instance) ? dm_shader_source_probe(gpu) : VK_SUCCESS;
}

static VkResult request_features(struct dm_device_request *request)
{
    const struct dm_instance *instance = request->gpu->instance;
    if (!dm_inspect_is_set(&instance->settings) || !dm_gpu_has_addresses(request->gpu))
        return VK_SUCCESS;
    dm_alternation_request(request);
    /* The source asks for itself, when there is one. */
    if (!counts(instance))
        dm_shader_features_request(request);
    return VK_SUCCESS;
}

static VkShaderStageFlags storing_stages(const struct dm_gpu *gpu)
{
    const VkShaderStageFlags early = (VK_SHADER_STAGE_ALL_GRAPHICS & ~VK_SHADER_STAGE_FRAGMENT_BIT) |
                                     VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
    return VK_SHADER_STAGE_COMPUTE_BIT | (gpu->features.vertexPipelineStoresAndAtomics ? early : 0) |
           (gpu->features.fragmentStoresAndAtomics ? VK_SHADER_STAGE_FRAGMENT_BIT : 0);
}

static VkShaderStageFlags subgroup_stages(const struct dm_gpu *gpu)
{
    const VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &subgroups};
    if (DM_MIN(gpu->instance->api_version, gpu->properties.apiVersion) >= VK_API_VERSION_1_1)
        gpu->get_properties2(gpu->handle, &properties);
    return (subgroups.supportedOperations & needed) == needed ? subgroups.supportedStages : 0;
}

static void load_functions(struct dm_counting *counting)
{
#define LOAD(name) \
    counting->below.name = (__typeof__(counting->below.name))dm_function_below( \
        counting->device, &dm_shaders_feature, "vk" #name);
    DM_EXTRA_FUNCTIONS(LOAD)
    DM_NOTED_COMMANDS(LOAD)
#undef LOAD
    counting->begin_condition = (PFN_vkCmdBeginConditionalRenderingEXT)dm_function_below(
        counting->device, NULL, "vkCmdBeginConditionalRenderingEXT");
    counting->end_condition = (PFN_vkCmdEndConditionalRenderingEXT)dm_function_below(
        counting->device, NULL, "vkCmdEndConditionalRenderingEXT");
}

static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    struct dm_counting *counting = dm_counting_of(device);
    struct dm_error error;
    bool inspects = dm_inspect_is_set(&device->instance->settings);
    bool has_addresses = dm_gpu_has_addresses(device->gpu);
    if (!has_addresses || !dm_shader_features_check(&request->info, device->gpu, &error)) {
        if (has_addresses && counts(device->instance))
            dm_warn("shader counts are flagged invalid: %s", error.message);
        if (inspects)
            dm_warn("draws will have no footprints: %s",
                    has_addresses ? error.message : "the driver lacks bufferDeviceAddress");
        return DM_START_OFF;
    }
    counting->purpose = !inspects                  ? DM_SPIRV_COUNTS
                        : counts(device->instance) ? DM_SPIRV_COUNTS_AND_FOOTPRINTS
                                                   : DM_SPIRV_FOOTPRINTS;
    dm_objects_of(device)->hashes_shaders = dm_objects_of(device)->keeps_code = true;
    counting->device = counting->tallies.device = counting->easel.device = device;
    counting->slots = (struct dm_slabs){.device = device, .use = DM_BUFFER_ADDRESSED};
    counting->storing_stages = storing_stages(device->gpu);
    counting->subgroup_stages = subgroup_stages(device->gpu);
    load_functions(counting);
    counting->alternates = inspects && dm_alternation_is_enabled(&request->info);
    dm_tickets_init(counting);
    bool is_ready = dm_layouts_init(counting) == VK_SUCCESS && dm_placeholders_create(counting) == VK_SUCCESS;
    return is_ready ? DM_START_ON : DM_START_OUT_OF_MEMORY;
}

static void write_all(struct dm_device *device)
{
    dm_easel_drain(&dm_counting_of(device)->easel);
    dm_tally_store_write(&dm_counting_of(device)->tallies);
}

static bool work_submitted(struct dm_device *device, struct dm_execution *execution, const void *chain)
{
    struct dm_counting *counting = dm_counting_of(device);
    if (counting->purpose != DM_SPIRV_FOOTPRINTS)
        dm_tally_store_submitted(&counting->tallies, execution);
    return counting->purpose == DM_SPIRV_COUNTS || dm_footprints_submitted(&counting->easel, execution);
}

static void epilogue_recorded(struct dm_device *device, const struct dm_execution *execution)
{
    dm_tally_store_copy(&dm_counting_of(device)->tallies, execution);
    dm_footprints_epilogue_recorded(device, execution);
}

static void work_harvested(struct dm_reading *reading)
{
    dm_tally_store_harvested(&dm_counting_of(reading->device)->tallies, reading->execution);
}

static void finish(struct dm_device *device)
{
    struct dm_counting *counting = dm_counting_of(device);
    if (!counting->layout)
        return;
    dm_tally_store_finish(&counting->tallies);
    if (counting->mailbox.address)
        dm_buffer_finish(&counting->mailbox, device);
    dm_easel_finish(&counting->easel);
    dm_slabs_finish(&counting->slots);
    dm_slabs_finish(&counting->tickets);
    dm_map_finish(&counting->template_points, NULL);
    dm_map_finish(&counting->written_gaps, NULL);
    dm_placeholders_destroy(counting);
    dm_layouts_finish(counting);
}

struct dm_feature dm_shaders_feature = {
    .joins = joins,
    .probe = probe,
    .request = request_features,
    .device_size = sizeof(struct dm_counting),
    .buffer_size = sizeof(struct dm_bindings),
    .start = start,
    .stop = write_all,
    .finish = finish,
    .hooks = (const struct dm_hook *const[]){dm_layout_hooks, dm_twin_object_hooks, dm_push_hooks,
                                             dm_set_hooks, dm_condition_hooks, dm_draw_hooks, NULL},
    .object_made = dm_twin_object_made,
    .recording_begun = dm_bindings_recording_begun,
    .secondary_coming = dm_bindings_secondary_coming,
    .pipeline_bound = dm_bindings_pipeline_bound,
    .shader_bound = dm_bindings_shader_bound,
    .command_coming = dm_draws_command_coming,
    .work_submitted = work_submitted,
    .prologue_recorded = dm_footprints_prologue_recorded,
    .epilogue_recorded = epilogue_recorded,
    .action_harvested = dm_footprints_action_harvested,
    .inspection_harvested = dm_footprints_inspection_harvested,
    .work_harvested = work_harvested,
    .exiting = write_all,
};
