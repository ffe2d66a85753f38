/* The next layer's functions, and how a file offers the loader its hooks. */
#pragma once

#include <stdbool.h>

#include "layer/vulkan/core/newer.h"

/* clang-format off */
#define DM_INSTANCE_FUNCTIONS(X) \
    X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceFeatures) \
    X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceFeatures2KHR) X(GetPhysicalDeviceProperties) \
    X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceProperties2KHR) X(GetPhysicalDeviceMemoryProperties) \
    X(GetPhysicalDeviceImageFormatProperties) X(GetPhysicalDeviceSurfaceCapabilitiesKHR) \
    X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceCalibrateableTimeDomainsEXT) \
    X(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR) \
    X(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR) X(SetDebugUtilsObjectNameEXT) \
    X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(QueueBeginDebugUtilsLabelEXT) \
    X(QueueEndDebugUtilsLabelEXT)

/* They have one shape, and each is declared only by its window system's header. */
#define DM_SURFACE_FUNCTIONS(X) \
    X(CreateDirectFBSurfaceEXT) X(CreateDisplayPlaneSurfaceKHR) X(CreateHeadlessSurfaceEXT) \
    X(CreateWaylandSurfaceKHR) X(CreateXcbSurfaceKHR) X(CreateXlibSurfaceKHR)

/* A core name also stands for its KHR or EXT alias, whichever the device has. */
#define DM_DEVICE_FUNCTIONS(X) \
    X(DestroyDevice) X(DeviceWaitIdle) X(GetDeviceQueue) X(GetDeviceQueue2) \
    X(QueueSubmit) X(QueueSubmit2) X(QueuePresentKHR) X(QueueBindSparse) \
    X(CreateFence) X(DestroyFence) X(ResetFences) X(GetFenceStatus) \
    X(CreateSemaphore) X(DestroySemaphore) X(SignalSemaphore) \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) X(GetMemoryHostPointerPropertiesEXT) \
    X(CreateImage) X(DestroyImage) X(CreateImageView) X(DestroyImageView) \
    X(CreateRenderPass) X(CreateRenderPass2) X(DestroyRenderPass) \
    X(CreateGraphicsPipelines) X(CreateComputePipelines) X(CreateRayTracingPipelinesKHR) X(DestroyPipeline) \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreateShadersEXT) X(DestroyShaderEXT) \
    X(CreateFramebuffer) X(DestroyFramebuffer) \
    X(CreateSwapchainKHR) X(DestroySwapchainKHR) X(GetSwapchainImagesKHR) \
    X(AcquireNextImageKHR) X(AcquireNextImage2KHR) \
    X(WaitForFences) X(WaitSemaphores) X(GetSemaphoreCounterValue) X(QueueWaitIdle) \
    X(CreateQueryPool) X(DestroyQueryPool) X(ResetQueryPool) X(GetQueryPoolResults) \
    X(AcquireProfilingLockKHR) X(ReleaseProfilingLockKHR) X(GetCalibratedTimestampsEXT) \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers) \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdExecuteCommands) \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdNextSubpass) X(CmdNextSubpass2) X(CmdBeginRendering) \
    X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdSetRasterizerDiscardEnable) \
    X(CmdBeginQuery) X(CmdEndQuery) X(CmdBeginQueryIndexedEXT) X(CmdEndQueryIndexedEXT) \
    X(CmdResetQueryPool) X(CmdCopyQueryPoolResults) X(CmdCopyQueryPoolResultsToMemoryKHR) \
    X(CmdWriteTimestamp) X(CmdPipelineBarrier) X(CmdFillBuffer) \
    X(CmdDebugMarkerBeginEXT) X(CmdDebugMarkerEndEXT) X(DebugMarkerSetObjectNameEXT) \
    X(CreatePipelineLayout) X(DestroyPipelineLayout) X(GetBufferDeviceAddress) X(CmdPushConstants) \
    X(CmdCopyBuffer) X(CmdUpdateBuffer) X(CmdBeginTransformFeedbackEXT) X(CmdEndTransformFeedbackEXT)

/* Those that the oldest headers lack, with their types from newer.h. */
#define DM_NEWER_DEVICE_FUNCTIONS(X) \
    X(CmdPushConstants2, dm_push2_function) \
    X(CmdExecuteGeneratedCommandsEXT, dm_execute_generated_function) \
    X(CmdPreprocessGeneratedCommandsEXT, dm_preprocess_function) \
    X(CmdBeginTransformFeedback2EXT, dm_feedback2_function) \
    X(CmdEndTransformFeedback2EXT, dm_feedback2_function)
/* clang-format on */

#define DM_FUNCTION_FIELD(name) PFN_vk##name name;
#define DM_NEWER_FUNCTION_FIELD(name, type) type name;
#define DM_SURFACE_FIELD(name) \
    VkResult(VKAPI_PTR *name)(VkInstance, const void *, const VkAllocationCallbacks *, VkSurfaceKHR *);
struct dm_instance_functions {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    DM_INSTANCE_FUNCTIONS(DM_FUNCTION_FIELD)
    DM_SURFACE_FUNCTIONS(DM_SURFACE_FIELD)
};

struct dm_device_functions {
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    DM_DEVICE_FUNCTIONS(DM_FUNCTION_FIELD)
    DM_NEWER_DEVICE_FUNCTIONS(DM_NEWER_FUNCTION_FIELD)
};

/* It also serves the KHR or EXT alias of its name. */
struct dm_hook {
    const char *name;
    PFN_vkVoidFunction function;
    bool is_own; /* The layer supplies it even where the driver has no such command. */
};

/* The dead branch makes the compiler check the signature. */
#define DM_CHECKED_HOOK(name, function) (PFN_vkVoidFunction)(1 ? (function) : (PFN_vk##name)0)
#define DM_HOOK(name, function) \
    { \
        "vk" #name, DM_CHECKED_HOOK(name, function), false \
    }
#define DM_OWN_HOOK(name, function) \
    { \
        "vk" #name, DM_CHECKED_HOOK(name, function), true \
    }

/* `tables` may be NULL. */
const struct dm_hook *dm_hook_find(const struct dm_hook *const *tables, const char *name);
