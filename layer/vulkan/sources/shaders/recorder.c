#include "layer/vulkan/sources/shaders/recorder.h"

#include <string.h>

#include "layer/vulkan/command_buffer.h"
#include "layer/vulkan/sources/shaders/placeholder.h"

static const struct dm_twin unknown = {.stages = DM_ALL_SHADER_STAGES};

static const struct dm_twin *twin_of(const struct dm_map *map, uint64_t handle)
{
    const struct dm_twin *twin = dm_map_pointer(map, handle);
    return twin || !handle ? twin : &unknown;
}

static void forget_bindings(struct dm_recorder *recorder)
{
    memset(recorder->pipelines, 0, sizeof(recorder->pipelines));
    memset(recorder->objects, 0, sizeof(recorder->objects));
    dm_pushes_clear(&recorder->pushes);
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer handle,
                                                   const VkCommandBufferBeginInfo *info)
{
    struct dm_interposer *interposer = dm_interposer_of(handle);
    /* One that was reset or freed without being ended has left its state behind. */
    struct dm_recorder *recorder = dm_map_pointer(&interposer->recorders, DM_POINTER_KEY(handle));
    if (!recorder) {
        recorder = malloc(sizeof(*recorder));
        if (!recorder ||
            !dm_map_insert(&interposer->recorders, DM_POINTER_KEY(handle), (uintptr_t)recorder)) {
            free(recorder);
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    recorder->interposer = interposer;
    recorder->handle = handle;
    recorder->notes = NULL;
    recorder->discard_address = 0;
    recorder->feeds_back = false;
    forget_bindings(recorder);
    VkResult result = interposer->next.BeginCommandBuffer(handle, info);
    const struct dm_command_buffer *buffer = dm_command_buffer_find(handle);
    if (result == VK_SUCCESS && buffer && !buffer->is_secondary)
        dm_placeholders_bind(interposer, handle);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer handle)
{
    struct dm_interposer *interposer = dm_interposer_of(handle);
    free((void *)dm_map_remove(&interposer->recorders, DM_POINTER_KEY(handle)));
    return interposer->next.EndCommandBuffer(handle);
}

static VKAPI_ATTR void VKAPI_CALL execute_commands(VkCommandBuffer handle, uint32_t count,
                                                   const VkCommandBuffer *secondaries)
{
    struct dm_recorder *recorder = dm_recorder_of(handle);
    forget_bindings(recorder);
    recorder->interposer->next.CmdExecuteCommands(handle, count, secondaries);
}

static VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                VkPipeline pipeline)
{
    struct dm_recorder *recorder = dm_recorder_of(handle);
    recorder->interposer->next.CmdBindPipeline(handle, point, pipeline);
    if (point > VK_PIPELINE_BIND_POINT_COMPUTE)
        return;
    recorder->pipelines[point] =
        (struct dm_bound_twin){twin_of(&recorder->interposer->pipelines, DM_KEY(pipeline)), false};
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        if (dm_point_of(stage) == (enum dm_bind_point)point)
            recorder->objects[stage] = (struct dm_bound_twin){0};
    }
    /* Under multiview each subpass starts with no push constants, and with a bind. */
    recorder->pushes.address = 0;
}

static VKAPI_ATTR void VKAPI_CALL bind_objects(VkCommandBuffer handle, uint32_t count,
                                               const VkShaderStageFlagBits *stages,
                                               const VkShaderEXT *objects)
{
    struct dm_recorder *recorder = dm_recorder_of(handle);
    recorder->interposer->next.CmdBindShadersEXT(handle, count, stages, objects);
    for (uint32_t i = 0; i < count; i++) {
        enum dm_spirv_stage stage = dm_spirv_stage_of(stages[i]);
        if (stage == DM_SPIRV_STAGE_COUNT)
            continue;
        recorder->objects[stage] = (struct dm_bound_twin){
            twin_of(&recorder->interposer->objects, objects ? DM_KEY(objects[i]) : 0), false};
        recorder->pipelines[dm_point_of(stage)] = (struct dm_bound_twin){0};
    }
    recorder->pushes.address = 0;
}

const struct dm_hook dm_recorder_hooks[] = {
    DM_HOOK(BeginCommandBuffer, begin_buffer),     DM_HOOK(EndCommandBuffer, end_buffer),
    DM_HOOK(CmdExecuteCommands, execute_commands), DM_HOOK(CmdBindPipeline, bind_pipeline),
    DM_HOOK(CmdBindShadersEXT, bind_objects),      {0},
};
