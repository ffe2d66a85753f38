#include "layer/vulkan/sources/shaders/interposer.h"

#include <string.h>

#include "layer/vulkan/sources/shaders/draws.h"
#include "layer/vulkan/sources/shaders/placeholder.h"

struct dm_map dm_interposers;

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct dm_interposer *interposer = (void *)dm_map_remove(&dm_interposers, DM_DISPATCH_KEY(handle));
    dm_hot_spots_finish(&interposer->hot_spots);
    if (interposer->mailbox.address)
        dm_addressed_buffer_finish(&interposer->mailbox, interposer->device);
    dm_map_finish(&interposer->roomy_layouts, NULL);
    dm_map_finish(&interposer->modules, free);
    dm_map_finish(&interposer->pipelines, free);
    dm_map_finish(&interposer->objects, free);
    dm_map_finish(&interposer->recorders, free);
    dm_placeholders_destroy(interposer);
    interposer->next.DestroyPipelineLayout(handle, interposer->layout, NULL);
    interposer->next.DestroyDevice(handle, allocator);
    free(interposer);
}

static PFN_vkVoidFunction find_hook(const char *name)
{
    static const struct dm_hook own_hooks[] = {DM_HOOK(DestroyDevice, destroy_device), {0}};
    static const struct dm_hook *const tables[] = {
        own_hooks,     dm_layout_hooks,   dm_module_hooks, dm_twin_pipeline_hooks, dm_twin_object_hooks,
        dm_push_hooks, dm_recorder_hooks, dm_draw_hooks,
    };
    for (size_t i = 0; i < DM_COUNT_OF(tables); i++) {
        for (const struct dm_hook *hook = tables[i]; hook->name; hook++) {
            if (!strcmp(hook->name, name))
                return hook->function;
        }
    }
    return dm_shading_command_hook(name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle, const char *name)
{
    PFN_vkVoidFunction next = dm_interposer_of(handle)->next.GetDeviceProcAddr(handle, name);
    PFN_vkVoidFunction hook = next ? find_hook(name) : NULL;
    return hook ? hook : next;
}

static void load_functions(struct dm_interposer *interposer, PFN_vkGetDeviceProcAddr get)
{
    interposer->next.GetDeviceProcAddr = get;
#define LOAD(name, suffix) \
    if (!interposer->next.name) \
        interposer->next.name = \
            (__typeof__(interposer->next.name))get(interposer->handle, "v" \
                                                                       "k" #name suffix);
#define X(name) interposer->next.name = (PFN_vk##name)get(interposer->handle, "vk" #name);
    DM_INTERPOSED_FUNCTIONS(X)
    LOAD(GetBufferDeviceAddress, "KHR")
    LOAD(GetBufferDeviceAddress, "")
    LOAD(CmdPushConstants2, "KHR")
    LOAD(CmdPushConstants2, "")
    LOAD(CmdExecuteGeneratedCommandsEXT, "")
    LOAD(CmdPreprocessGeneratedCommandsEXT, "")
    LOAD(CmdBeginTransformFeedback2EXT, "")
    LOAD(CmdEndTransformFeedback2EXT, "")
#undef X
#undef LOAD
    dm_shading_commands_load(interposer);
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

bool dm_interposer_install(struct dm_device *device)
{
    struct dm_interposer *interposer = calloc(1, sizeof(*interposer));
    if (!interposer)
        return false;
    interposer->handle = device->handle;
    interposer->device = interposer->hot_spots.device = device;
    interposer->storing_stages = storing_stages(device->gpu);
    interposer->subgroup_stages = subgroup_stages(device->gpu);
    interposer->range = (VkPushConstantRange){
        VK_SHADER_STAGE_ALL, 0,
        DM_MIN(device->gpu->properties.limits.maxPushConstantsSize, DM_PUSH_LIMIT) & ~7U};
    load_functions(interposer, device->next.GetDeviceProcAddr);

    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &interposer->range};
    if (interposer->next.CreatePipelineLayout(device->handle, &info, NULL, &interposer->layout) ==
        VK_SUCCESS) {
        if (dm_placeholders_create(interposer) == VK_SUCCESS &&
            dm_map_insert(&dm_interposers, DM_DISPATCH_KEY(device->handle), (uintptr_t)interposer)) {
            device->next.GetDeviceProcAddr = get_device_proc_addr;
            return true;
        }
        dm_placeholders_destroy(interposer);
        interposer->next.DestroyPipelineLayout(device->handle, interposer->layout, NULL);
    }
    free(interposer);
    return false;
}
