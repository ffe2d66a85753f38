#include "layer/vulkan/instance.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#include "base/log.h"
#include "layer/vulkan/capture/capture.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/entry.h"
#include "layer/vulkan/gpu.h"
#include "layer/vulkan/host_memory.h"
#include "layer/vulkan/inspection.h"

static struct dm_map instances;

struct dm_instance *dm_instance_of(const void *handle)
{
    return dm_map_pointer(&instances, DM_DISPATCH_KEY(handle));
}

bool dm_names_include(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!strcmp(names[i], name))
            return true;
    }
    return false;
}

static const char *value_text(struct dm_arena *arena, const VkLayerSettingEXT *setting, uint32_t i)
{
    const void *values = setting->pValues;
    switch (setting->type) {
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        return dm_arena_printf(arena, "%" PRIu32, ((const uint32_t *)values)[i]);
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
        return dm_arena_printf(arena, "%" PRId32, ((const int32_t *)values)[i]);
    case VK_LAYER_SETTING_TYPE_INT64_EXT:
        return dm_arena_printf(arena, "%" PRId64, ((const int64_t *)values)[i]);
    case VK_LAYER_SETTING_TYPE_UINT64_EXT:
        return dm_arena_printf(arena, "%" PRIu64, ((const uint64_t *)values)[i]);
    case VK_LAYER_SETTING_TYPE_STRING_EXT:
        return ((const char *const *)values)[i];
    default:
        return "(a float)";
    }
}

static void apply_setting(struct dm_settings *settings, const VkLayerSettingEXT *setting)
{
    if (strcmp(setting->pLayerName, DM_EXPLICIT_LAYER_NAME) != 0 &&
        strcmp(setting->pLayerName, DM_IMPLICIT_LAYER_NAME) != 0)
        return;
    const char *text = "";
    for (uint32_t i = 0; text && i < setting->valueCount; i++) {
        const char *value = value_text(&settings->arena, setting, i);
        text = value ? dm_arena_printf(&settings->arena, "%s%s%s", text, i ? "," : "", value) : NULL;
    }
    if (text)
        dm_settings_set(settings, setting->pSettingName, text, "VkLayerSettingsCreateInfoEXT");
}

static void warn(const char *message)
{
    dm_warn("%s", message);
}

static void read_settings(struct dm_settings *settings, const VkInstanceCreateInfo *info)
{
    dm_settings_init(settings, warn);
    for (const VkLayerSettingsCreateInfoEXT *node =
             dm_chain_find(info->pNext, DM_STRUCTURE_TYPE_LAYER_SETTINGS);
         node; node = dm_chain_find(node->pNext, DM_STRUCTURE_TYPE_LAYER_SETTINGS)) {
        for (uint32_t i = 0; i < node->settingCount; i++)
            apply_setting(settings, &node->pSettings[i]);
    }
    dm_settings_load(settings);
    dm_log_set_level((enum dm_log_level)dm_setting_number(settings, DM_SETTING_LOG));
}

/* Takes our link from the loader's chain, and unlinks the copy of us that the other manifest loaded. */
static PFN_vkGetInstanceProcAddr take_link(const VkInstanceCreateInfo *info, bool *has_memory_guard_below)
{
    VkLayerInstanceCreateInfo *node = (void *)info->pNext;
    while (node && (node->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
                    node->function != VK_LAYER_LINK_INFO))
        node = (void *)node->pNext;
    if (!node)
        return NULL;

    VkLayerInstanceLink *ours = node->u.pLayerInfo;
    for (VkLayerInstanceLink *link = ours; link->pNext; link = link->pNext) {
        if (link->pfnNextGetInstanceProcAddr == dm_get_instance_proc_addr) {
            *link = *link->pNext;
            break;
        }
    }
    for (const VkLayerInstanceLink *link = ours; link->pNext; link = link->pNext)
        *has_memory_guard_below |= dm_layer_guards_memory(link->pfnNextGetInstanceProcAddr);
    node->u.pLayerInfo = ours->pNext;
    return ours->pfnNextGetInstanceProcAddr;
}

/* Capture, shader counters and imported memory need what a Vulkan 1.0 program may not have enabled. */
static void add_extensions(struct dm_instance *instance, VkInstanceCreateInfo *info)
{
    const char *wanted[3];
    size_t wanted_count = 0;
    if (dm_setting_number(&instance->settings, DM_SETTING_SHADERS))
        wanted[wanted_count++] = VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME;
    if (instance->has_memory_guard_below)
        wanted[wanted_count++] = VK_KHR_EXTERNAL_MEMORY_CAPABILITIES_EXTENSION_NAME;
    if (wanted_count || dm_capture_is_requested(instance))
        wanted[wanted_count++] = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    if (!wanted_count || instance->api_version >= VK_API_VERSION_1_1)
        return;
    const char **names = dm_arena_alloc(&instance->settings.arena,
                                        (info->enabledExtensionCount + wanted_count) * sizeof(*names));
    if (!names)
        return;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        names[i] = info->ppEnabledExtensionNames[i];
    info->ppEnabledExtensionNames = names;
    for (size_t i = 0; i < wanted_count; i++) {
        if (!dm_names_include(names, info->enabledExtensionCount, wanted[i]))
            names[info->enabledExtensionCount++] = wanted[i];
    }
}

static void destroy_gpu(void *gpu)
{
    dm_gpu_destroy(gpu);
}

static void free_instance(struct dm_instance *instance)
{
    dm_map_finish(&instance->gpus, destroy_gpu);
    dm_settings_finish(&instance->settings);
    free(instance);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *handle)
{
    bool has_memory_guard_below = false;
    PFN_vkGetInstanceProcAddr resolve = take_link(info, &has_memory_guard_below);
    if (!resolve)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct dm_instance *instance = calloc(1, sizeof(*instance));
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    read_settings(&instance->settings, info);
    instance->has_memory_guard_below = has_memory_guard_below;
    instance->api_version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0;
    const char *engine = info->pApplicationInfo ? info->pApplicationInfo->pEngineName : NULL;
    instance->serves_captured_gl =
        engine && !strcmp(engine, "mesa zink") && dlsym(RTLD_DEFAULT, "drawmeter_gl_inspect");
    VkInstanceCreateInfo below = *info;
    add_extensions(instance, &below);
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    /* Nothing may fail afterwards: the loader frees twice if a layer destroys what it has just created. */
    if (!instance->settings.arena.failed &&
        dm_map_insert(&instances, DM_POINTER_KEY(instance), (uintptr_t)instance))
        result = ((PFN_vkCreateInstance)resolve(NULL, "vkCreateInstance"))(&below, allocator, handle);
    if (result != VK_SUCCESS) {
        dm_map_remove(&instances, DM_POINTER_KEY(instance));
        free_instance(instance);
        return result;
    }

    instance->handle = *handle;
    instance->has_properties2_extension =
        dm_names_include(below.ppEnabledExtensionNames, below.enabledExtensionCount,
                         VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
    instance->next.GetInstanceProcAddr = resolve;
#define X(name) instance->next.name = (PFN_vk##name)resolve(*handle, "vk" #name);
    DM_INSTANCE_FUNCTIONS(X)
#undef X
    dm_map_rekey(&instances, DM_POINTER_KEY(instance), DM_DISPATCH_KEY(*handle));
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct dm_instance *instance = (void *)dm_map_remove(&instances, DM_DISPATCH_KEY(handle));
    PFN_vkDestroyInstance destroy = instance->next.DestroyInstance;
    free_instance(instance);
    destroy(handle, allocator);
}

const struct dm_hook dm_instance_hooks[] = {
    DM_OWN_HOOK(CreateInstance, create_instance),
    DM_HOOK(DestroyInstance, destroy_instance),
    {0},
};
