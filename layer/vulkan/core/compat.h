/* Vulkan, with what the layer needs from registries newer than the oldest headers that it builds with. */
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include <stdint.h>

#define DM_STRUCTURE_TYPE_LAYER_SETTINGS ((VkStructureType)1000496000)
#define DM_RENDERING_CONTENTS_INLINE_BIT 0x10
#define DM_OBJECT_TYPE_SHADER ((VkObjectType)1000482000)

#define DM_FRAME_BOUNDARY_EXTENSION_NAME "VK_EXT_frame_boundary"
#define DM_STRUCTURE_TYPE_FRAME_BOUNDARY_FEATURES ((VkStructureType)1000375000)
#define DM_STRUCTURE_TYPE_FRAME_BOUNDARY ((VkStructureType)1000375001)
#define DM_FRAME_BOUNDARY_FRAME_END_BIT 1

/* How both of that extension's structures begin: with `frameBoundary`, or with `flags`. */
struct dm_frame_boundary {
    VkStructureType sType;
    void *pNext;
    VkFlags flags;
};

#ifndef VK_EXT_layer_settings
typedef enum {
    VK_LAYER_SETTING_TYPE_BOOL32_EXT,
    VK_LAYER_SETTING_TYPE_INT32_EXT,
    VK_LAYER_SETTING_TYPE_INT64_EXT,
    VK_LAYER_SETTING_TYPE_UINT32_EXT,
    VK_LAYER_SETTING_TYPE_UINT64_EXT,
    VK_LAYER_SETTING_TYPE_FLOAT32_EXT,
    VK_LAYER_SETTING_TYPE_FLOAT64_EXT,
    VK_LAYER_SETTING_TYPE_STRING_EXT,
} VkLayerSettingTypeEXT;

typedef struct {
    const char *pLayerName, *pSettingName;
    VkLayerSettingTypeEXT type;
    uint32_t valueCount;
    const void *pValues;
} VkLayerSettingEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t settingCount;
    const VkLayerSettingEXT *pSettings;
} VkLayerSettingsCreateInfoEXT;
#endif

#ifndef VK_EXT_shader_object
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)
typedef struct VkShaderCreateInfoEXT {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    uint32_t codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
} VkShaderCreateInfoEXT;
typedef VkResult(VKAPI_PTR *PFN_vkCreateShadersEXT)(VkDevice, uint32_t, const VkShaderCreateInfoEXT *,
                                                    const VkAllocationCallbacks *, VkShaderEXT *);
typedef void(VKAPI_PTR *PFN_vkDestroyShaderEXT)(VkDevice, VkShaderEXT, const VkAllocationCallbacks *);
typedef void(VKAPI_PTR *PFN_vkCmdBindShadersEXT)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *,
                                                 const VkShaderEXT *);
#endif

#ifndef VK_KHR_device_address_commands
typedef struct VkStridedDeviceAddressRangeKHR VkStridedDeviceAddressRangeKHR;
typedef void(VKAPI_PTR *PFN_vkCmdCopyQueryPoolResultsToMemoryKHR)(VkCommandBuffer, VkQueryPool, uint32_t,
                                                                  uint32_t,
                                                                  const VkStridedDeviceAddressRangeKHR *,
                                                                  VkFlags, VkQueryResultFlags);
#endif

/* A handle as a map key. A non-dispatchable one is a pointer or an integer, depending on the ABI. */
#define DM_KEY(handle) ((uint64_t)(handle))
#define DM_POINTER_KEY(pointer) ((uint64_t)(uintptr_t)(pointer))
/* The loader's dispatch pointer, which an instance or a device shares with its children. */
#define DM_DISPATCH_KEY(handle) DM_POINTER_KEY(*(void *const *)(handle))
