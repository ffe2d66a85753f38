/* Structures and commands that the oldest headers lack, under names of our own that newer ones cannot meet.
 */
#pragma once

#include "layer/vulkan/core/compat.h"

#define DM_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2 ((VkStructureType)1000470005)
#define DM_STRUCTURE_TYPE_PIPELINE_BINARY_INFO ((VkStructureType)1000483002)
#define DM_DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP ((VkDynamicState)1000524000)
#define DM_PIPELINE_CREATE_CAPTURE_DATA_BIT UINT64_C(0x80000000)
#define DM_SHADER_CREATE_LINK_STAGE_BIT 1U
#define DM_SHADER_CODE_TYPE_SPIRV 1U

/* VkPipelineCreateFlags2CreateInfo */
struct dm_pipeline_flags2 {
    VkStructureType sType;
    const void *pNext;
    uint64_t flags;
};

/* The start of VkPipelineBinaryInfoKHR */
struct dm_pipeline_binaries {
    VkStructureType sType;
    const void *pNext;
    uint32_t binaryCount;
};

/* The start of VkGeneratedCommandsInfoEXT */
struct dm_generated_info {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags shaderStages;
};

/* VkPushConstantsInfo */
struct dm_push_info {
    VkStructureType sType;
    const void *pNext;
    VkPipelineLayout layout;
    VkShaderStageFlags stageFlags;
    uint32_t offset, size;
    const void *pValues;
};

typedef void(VKAPI_PTR *dm_push2_function)(VkCommandBuffer, const struct dm_push_info *);
/* vkCmdBeginTransformFeedback2EXT and vkCmdEndTransformFeedback2EXT */
typedef void(VKAPI_PTR *dm_feedback2_function)(VkCommandBuffer, uint32_t, uint32_t, const void *);

typedef void(VKAPI_PTR *dm_preprocess_function)(VkCommandBuffer, const struct dm_generated_info *,
                                                VkCommandBuffer);
typedef void(VKAPI_PTR *dm_execute_generated_function)(VkCommandBuffer, VkBool32,
                                                       const struct dm_generated_info *);

/* For a command that the headers may lack. */
#define DM_NEWER_HOOK(name, function) \
    { \
        "vk" #name, (PFN_vkVoidFunction)(function), false \
    }
