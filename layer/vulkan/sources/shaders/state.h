/*
 * Shader counting on one device. It gives each pipeline and shader object an instrumented twin, and binds
 * that for the draws of a measured range, or of a frame that may be inspected.
 */
#pragma once

#include "capture_file/writer.h"
#include "layer/vulkan/sources/shaders/easel.h"
#include "layer/vulkan/sources/shaders/slabs.h"
#include "layer/vulkan/sources/shaders/tallies.h"

/* clang-format off */
#define DM_EXTRA_FUNCTIONS(X) \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreateDescriptorPool) \
    X(DestroyDescriptorPool) X(AllocateDescriptorSets) X(UpdateDescriptorSets) X(CmdBindDescriptorSets) \
    X(CreateDescriptorUpdateTemplate) X(DestroyDescriptorUpdateTemplate) \
    X(CmdBeginConditionalRenderingEXT) X(CmdEndConditionalRenderingEXT)

/* Commands that are only noted and passed on. The oldest headers lack most. */
#define DM_NOTED_COMMANDS(X) \
    X(CmdBindDescriptorSets2) X(CmdPushDescriptorSet) X(CmdPushDescriptorSet2) \
    X(CmdPushDescriptorSetWithTemplate) X(CmdPushDescriptorSetWithTemplate2) \
    X(CmdSetDescriptorBufferOffsetsEXT) X(CmdSetDescriptorBufferOffsets2EXT) \
    X(CmdBindDescriptorBufferEmbeddedSamplersEXT) X(CmdBindDescriptorBufferEmbeddedSamplers2EXT) \
    X(CmdBindSamplerHeapEXT) X(CmdBindResourceHeapEXT) X(CmdPushDataEXT) \
    X(CmdBeginConditionalRendering2EXT)
/* clang-format on */
#define DM_NOTED_FIELD(name) PFN_vkVoidFunction name;

struct dm_extra_functions {
    DM_EXTRA_FUNCTIONS(DM_FUNCTION_FIELD)
    DM_NOTED_COMMANDS(DM_NOTED_FIELD)
};

struct dm_counting {
    struct dm_device *device;
    enum dm_spirv_purpose purpose;
    struct dm_extra_functions below; /* Those that the device's tables lack. */
    VkShaderStageFlags storing_stages, subgroup_stages;
    /*
     * The one push range of every layout that has room, with the slot's address in its last 8 bytes.
     * Since they all agree, `layout`, which has nothing else, can push for any of them.
     */
    VkPushConstantRange range;
    VkPipelineLayout layout;
    /* For layouts without room: see layouts.h. */
    VkDescriptorSetLayout spare_set_layout;
    struct dm_map layouts, set_layouts, template_points; /* The application's, by handle. */
    struct dm_map written_gaps;
    struct dm_slabs slots, tickets;
    struct dm_easel easel;
    bool alternates; /* See alternation.h. It then uses these two of the next layer's. */
    PFN_vkCmdBeginConditionalRenderingEXT begin_condition;
    PFN_vkCmdEndConditionalRenderingEXT end_condition;
    VkPipeline placeholders[2]; /* By bind point. See placeholder.h. */
    struct dm_buffer mailbox;   /* See mailbox.h. Made under the tallies' lock. */
    struct dm_tally_store tallies;
};

/* The push range ends here at the latest, since some drivers copy all of it for each draw. */
enum {
    DM_PUSH_LIMIT = 256
};

extern struct dm_feature dm_shaders_feature;
extern const struct dm_hook dm_layout_hooks[], dm_twin_object_hooks[], dm_push_hooks[], dm_set_hooks[],
    dm_condition_hooks[], dm_draw_hooks[];

/* NULL for a device whose shaders cannot be counted. */
static inline struct dm_counting *dm_counting_of(const struct dm_device *device)
{
    return device->states[dm_shaders_feature.place];
}

static inline const struct dm_device_functions *dm_below_counting(const struct dm_counting *counting)
{
    return dm_below(counting->device, &dm_shaders_feature);
}

/* A string of the capture, or 0 without one. */
static inline uint32_t dm_reason(const struct dm_counting *counting, const char *text)
{
    return counting->device->writer ? dm_writer_string(counting->device->writer, text) : 0;
}

static inline uint32_t dm_address_offset(const struct dm_counting *counting)
{
    return counting->range.size - (uint32_t)sizeof(VkDeviceAddress);
}
