/*
 * Inspection on one device: the state and shaders of each action, and a picture of each pass.
 *
 * A recording that may run in an inspected frame gets notes (notes.h). What they need from the GPU's memory
 * is copied as late as it can be (reads.h), and the harvest writes it all out (properties.h, pictures.h).
 */
#pragma once

#include "layer/vulkan/objects/command_buffer.h"

/* clang-format off */
/* The commands that it hooks and that core/dispatch.h does not list. */
#define DM_INSPECT_HOOKED(X) \
    X(BindImageMemory) X(BindImageMemory2) X(GetDeviceImageMemoryRequirements) X(GetDeviceBufferMemoryRequirements) \
    X(CmdPipelineBarrier2) X(CmdSetEvent2) X(CmdWaitEvents) X(CmdWaitEvents2) \
    X(CmdDraw) X(CmdDrawIndexed) X(CmdDrawIndirect) X(CmdDrawIndexedIndirect) X(CmdDrawIndirectCount) \
    X(CmdDrawIndirectCountKHR) X(CmdDrawIndexedIndirectCount) X(CmdDrawIndexedIndirectCountKHR) \
    X(CmdDrawMultiEXT) X(CmdDrawMultiIndexedEXT) X(CmdDrawMeshTasksEXT) X(CmdDrawMeshTasksIndirectEXT) \
    X(CmdDrawMeshTasksIndirectCountEXT) X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchBaseKHR) \
    X(CmdDispatchIndirect) \
    X(CmdSetViewport) X(CmdSetViewportWithCount) X(CmdSetScissor) X(CmdSetScissorWithCount) \
    X(CmdSetPrimitiveTopology) X(CmdSetCullMode) X(CmdSetFrontFace) X(CmdSetDepthTestEnable) \
    X(CmdSetDepthWriteEnable) X(CmdSetDepthCompareOp) X(CmdSetStencilTestEnable) X(CmdSetRasterizerDiscardEnable) \
    X(CmdSetRasterizationSamplesEXT) X(CmdSetColorBlendEnableEXT) X(CmdSetColorBlendEquationEXT) \
    X(CmdSetColorWriteMaskEXT) \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreateDescriptorPool) X(ResetDescriptorPool) \
    X(DestroyDescriptorPool) X(AllocateDescriptorSets) X(FreeDescriptorSets) X(UpdateDescriptorSets) \
    X(CreateDescriptorUpdateTemplate) X(DestroyDescriptorUpdateTemplate) X(UpdateDescriptorSetWithTemplate) \
    X(CmdBindDescriptorSets) X(CmdSetDescriptorBufferOffsetsEXT)
#define DM_INSPECT_NEWER_HOOKED(X) \
    X(CmdBindDescriptorSets2, PFN_vkVoidFunction) X(CmdPushDescriptorSet, PFN_vkCmdPushDescriptorSetKHR) \
    X(CmdPushDescriptorSetWithTemplate, PFN_vkCmdPushDescriptorSetWithTemplateKHR)
/* Those that it only calls. */
#define DM_INSPECT_CALLED(X) X(GetImageMemoryRequirements) X(BindImageMemory) X(CmdCopyImageToBuffer) X(CmdResolveImage) \
    X(CmdEndRenderPass)
/* clang-format on */

struct dm_inspect {
    struct {
        DM_INSPECT_HOOKED(DM_FUNCTION_FIELD)
        DM_INSPECT_NEWER_HOOKED(DM_NEWER_FUNCTION_FIELD)
    } below;
    struct {
        DM_INSPECT_CALLED(DM_FUNCTION_FIELD)
    } next;
    bool can_resolve_depth, has_separate_stencil_layouts, has_imageless_framebuffers;
    _Atomic bool has_unreadable_arguments; /* Some indirect buffer cannot be copied from. */
    uint64_t memory_limit;
    _Atomic uint64_t memory_used; /* By pictures on their way to the host. */
    /* How the program has used its command buffers so far: see habits.h. */
    _Atomic uint32_t lags_until; /* A frame. */
    _Atomic bool has_submitted;
    _Atomic bool has_resubmitted[2], has_rerecorded[2]; /* Primaries, then secondaries. */
    struct dm_map shaders;                              /* By hash. */
};

extern struct dm_feature dm_inspect_feature;

static inline struct dm_inspect *dm_inspect_of(const struct dm_device *device)
{
    return device->states[dm_inspect_feature.place];
}

static inline const struct dm_device_functions *dm_below_inspect(const struct dm_device *device)
{
    return dm_below(device, &dm_inspect_feature);
}

/* NULL when either the object or its addon is absent. */
static inline void *dm_inspect_find(const struct dm_device *device, VkObjectType type, uint64_t handle,
                                    const struct dm_addon_type *addon)
{
    const struct dm_object *object = dm_object_find(device, type, handle);
    return object ? dm_addon_find(&object->addons, addon) : NULL;
}

/* NULL when the object is absent, or memory ran out. */
static inline void *dm_inspect_attach(const struct dm_device *device, VkObjectType type, uint64_t handle,
                                      const struct dm_addon_type *addon)
{
    struct dm_object *object = dm_object_find(device, type, handle);
    return object ? dm_addon_get(&object->addons, addon) : NULL;
}
