#include "layer/vulkan/core/instance.h"

#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/core/inspection.h"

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

static void free_instance(struct dm_instance *instance)
{
    dm_settings_finish(&instance->settings);
    free(instance);
}

void dm_instance_need(struct dm_instance *instance, const char *extension)
{
    const char *const wanted[] = {extension, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME};
    VkInstanceCreateInfo *info = instance->request;
    const char **names =
        instance->api_version < VK_API_VERSION_1_1
            ? dm_arena_alloc(&instance->settings.arena, (info->enabledExtensionCount + 2) * sizeof(*names))
            : NULL;
    if (!names)
        return;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        names[i] = info->ppEnabledExtensionNames[i];
    info->ppEnabledExtensionNames = names;
    for (size_t i = 0; i < DM_COUNT_OF(wanted); i++) {
        if (!dm_names_include(names, info->enabledExtensionCount, wanted[i]))
            names[info->enabledExtensionCount++] = wanted[i];
    }
}

static void gather_features(struct dm_instance *instance, VkInstanceCreateInfo *request)
{
    instance->request = request;
    if (instance->has_memory_guard_below)
        dm_instance_need(instance, VK_KHR_EXTERNAL_MEMORY_CAPABILITIES_EXTENSION_NAME);
    for (struct dm_feature *const *feature = dm_features; *feature; feature++) {
        if (!(*feature)->joins || (*feature)->joins(instance))
            instance->features.items[instance->features.count++] = *feature;
    }
    instance->request = NULL;
}

VkResult dm_instance_create(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                            VkInstance *handle, PFN_vkGetInstanceProcAddr resolve,
                            bool has_memory_guard_below)
{
    struct dm_instance *instance = calloc(1, sizeof(*instance));
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    read_settings(&instance->settings, info);
    instance->has_memory_guard_below = has_memory_guard_below;
    instance->api_version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0;

    VkInstanceCreateInfo below = *info;
    gather_features(instance, &below);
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
#define X(name) instance->next.name = (__typeof__(instance->next.name))resolve(*handle, "vk" #name);
    DM_INSTANCE_FUNCTIONS(X)
    DM_SURFACE_FUNCTIONS(X)
#undef X
    dm_map_rekey(&instances, DM_POINTER_KEY(instance), DM_DISPATCH_KEY(*handle));
    return VK_SUCCESS;
}

void dm_instance_destroy(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct dm_instance *instance = (void *)dm_map_remove(&instances, DM_DISPATCH_KEY(handle));
    PFN_vkDestroyInstance destroy = instance->next.DestroyInstance;
    free_instance(instance);
    destroy(handle, allocator);
}
