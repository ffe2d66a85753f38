#include "layer/vulkan/sources/shaders/bindings.h"

#include <string.h>

#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/sources/shaders/placeholder.h"

#define INHERITED_HEAPS ((VkStructureType)1000135010) /* VkCommandBufferInheritanceDescriptorHeapInfoEXT */

void dm_bindings_recording_begun(struct dm_command_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
    struct dm_bindings *bindings = dm_bindings_in(buffer);
    bindings->counting = dm_counting_of(buffer->device);
    bindings->handle = buffer->handle;
    buffer->watchers |= dm_watcher(&dm_shaders_feature);
    buffer->bind_watchers |= dm_watcher(&dm_shaders_feature);
    if (!buffer->is_secondary) {
        dm_placeholders_bind(bindings->counting, buffer->handle);
        return;
    }
    const void *inherited = info->pInheritanceInfo->pNext;
    const VkCommandBufferInheritanceConditionalRenderingInfoEXT *condition =
        dm_chain_find(inherited, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
    bindings->is_conditional = condition && condition->conditionalRenderingEnable;
    bindings->uses_heaps = dm_chain_find(inherited, INHERITED_HEAPS);
}

void dm_bindings_secondary_coming(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary)
{
    struct dm_bindings *bindings = dm_bindings_in(buffer);
    memset(bindings->pipelines, 0, sizeof(bindings->pipelines));
    memset(bindings->objects, 0, sizeof(bindings->objects));
    dm_pushes_clear(&bindings->pushes);
    dm_sets_clear(&bindings->sets[DM_POINT_GRAPHICS]);
    dm_sets_clear(&bindings->sets[DM_POINT_COMPUTE]);
}

void dm_bindings_pipeline_bound(struct dm_command_buffer *buffer, VkPipelineBindPoint point,
                                const struct dm_pipeline *pipeline)
{
    struct dm_bindings *bindings = dm_bindings_in(buffer);
    if (point > VK_PIPELINE_BIND_POINT_COMPUTE)
        return;
    bindings->pipelines[point] =
        (struct dm_bound_twin){dm_twin_of((const struct dm_object *)pipeline), false};
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        if (dm_point_of(stage) == (enum dm_bind_point)point)
            bindings->objects[stage] = (struct dm_bound_twin){0};
    }
    /* Under multiview each subpass starts with no push constants, and with a bind. */
    bindings->pushes.address = 0;
}

void dm_bindings_shader_bound(struct dm_command_buffer *buffer, uint32_t count,
                              const VkShaderStageFlagBits *stages, const VkShaderEXT *objects)
{
    struct dm_bindings *bindings = dm_bindings_in(buffer);
    for (uint32_t i = 0; i < count; i++) {
        enum dm_spirv_stage stage = dm_spirv_stage_of(stages[i]);
        if (stage == DM_SPIRV_STAGE_COUNT)
            continue;
        bindings->objects[stage] =
            (struct dm_bound_twin){dm_twin_of(dm_object_find(buffer->device, DM_OBJECT_TYPE_SHADER,
                                                             objects ? DM_KEY(objects[i]) : 0)),
                                   false};
        bindings->pipelines[dm_point_of(stage)] = (struct dm_bound_twin){0};
    }
    bindings->pushes.address = 0;
}
