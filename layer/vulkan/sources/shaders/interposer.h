/*
 * Shader counting on one device. It sits between the rest of the layer and the driver, gives each pipeline
 * and shader object an instrumented twin, and binds that for the draws of a measured range.
 */
#pragma once

#include "layer/vulkan/device.h"
#include "layer/vulkan/sources/shaders/hot_spots.h"
#include "layer/vulkan/sources/shaders/newer.h"

/* clang-format off */
#define DM_INTERPOSED_FUNCTIONS(X) \
    X(DestroyDevice) X(CreatePipelineLayout) X(DestroyPipelineLayout) \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreateShadersEXT) X(DestroyShaderEXT) \
    X(CreateGraphicsPipelines) X(CreateComputePipelines) X(DestroyPipeline) \
    X(CreateRenderPass) X(DestroyRenderPass) \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdExecuteCommands) \
    X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdPushConstants) \
    X(CmdCopyBuffer) X(CmdUpdateBuffer) \
    X(CmdBeginTransformFeedbackEXT) X(CmdEndTransformFeedbackEXT)
/* clang-format on */

struct dm_interposer {
    VkDevice handle;
    struct dm_device *device;
    struct {
        PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
        DM_INTERPOSED_FUNCTIONS(DM_FUNCTION_FIELD)
        PFN_vkGetBufferDeviceAddress GetBufferDeviceAddress;
        dm_push2_function CmdPushConstants2;
        dm_execute_generated_function CmdExecuteGeneratedCommandsEXT;
        dm_preprocess_function CmdPreprocessGeneratedCommandsEXT;
        dm_feedback2_function CmdBeginTransformFeedback2EXT, CmdEndTransformFeedback2EXT;
    } next;
    PFN_vkVoidFunction next_commands[DM_COMMAND_COUNT];

    VkShaderStageFlags storing_stages, subgroup_stages;
    /*
     * The one push range of every layout that has room, with the slot's address in its last 8 bytes.
     * Since they all agree, `layout`, which has nothing else, can push for any of them.
     */
    VkPushConstantRange range;
    VkPipelineLayout layout;
    VkPipeline placeholders[2]; /* By bind point. See placeholder.h. */
    pthread_mutex_t mailbox_mutex;
    struct dm_addressed_buffer mailbox; /* See mailbox.h. */

    /* The application's objects, by handle. Command buffers are here while they are being recorded. */
    struct dm_map roomy_layouts, modules, pipelines, objects, recorders;
    struct dm_hot_spots hot_spots;
};

/* The push range ends here at the latest, since some drivers copy all of it for each draw. */
enum {
    DM_PUSH_LIMIT = 256
};

extern struct dm_map dm_interposers;
extern const struct dm_hook dm_layout_hooks[], dm_module_hooks[], dm_twin_pipeline_hooks[],
    dm_twin_object_hooks[], dm_push_hooks[], dm_recorder_hooks[], dm_draw_hooks[];

/* By a VkDevice or a VkCommandBuffer. NULL for a device whose shaders cannot be counted. */
static inline struct dm_interposer *dm_interposer_of(const void *handle)
{
    return dm_map_pointer(&dm_interposers, DM_DISPATCH_KEY(handle));
}

static inline uint32_t dm_address_offset(const struct dm_interposer *interposer)
{
    return interposer->range.size - (uint32_t)sizeof(VkDeviceAddress);
}

/* It lasts until vkDestroyDevice. False when memory ran out. */
bool dm_interposer_install(struct dm_device *device);

/* Replaces the ranges by the common one, unless they leave no room for the address. */
bool dm_widen_ranges(const struct dm_interposer *interposer, uint32_t *count,
                     const VkPushConstantRange **ranges);
