#include "layer/vulkan/events/compiles.h"

#include "base/thread.h"
#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/objects/pipeline.h"

/* One call that makes several things. Their events follow each other, and share its time. */
struct compiling {
    struct dm_device *device;
    const char *name;
    uint64_t begin, end;
};

static struct compiling begin(VkDevice handle, const char *name)
{
    return (struct compiling){dm_device_of(handle), name, dm_now(), 0};
}

static const struct dm_device_functions *below(const struct compiling *call)
{
    return dm_below(call->device, &dm_events_feature);
}

static bool is_captured(struct compiling *call)
{
    call->end = dm_now();
    return call->device->session && call->device->session->frame_is_chosen;
}

/* It gets `weight` of the `left` that remain of the call. */
static void note(struct compiling *call, const uint64_t *hashes, uint16_t flags, uint64_t weight,
                 uint64_t left)
{
    uint64_t rest = call->end - call->begin;
    uint64_t time =
        weight == left ? rest : DM_MIN(rest, (uint64_t)((double)rest * (double)weight / (double)left));
    uint32_t shaders = hashes ? dm_writer_string(call->device->writer, dm_name_shaders(hashes, ~0U).text) : 0;
    dm_session_note_call(call->device->session, (struct dm_call){.kind = DM_EVENT_COMPILE,
                                                                 .name = call->name,
                                                                 .begin = call->begin,
                                                                 .end = call->begin + time,
                                                                 .shaders = shaders,
                                                                 .flags = flags});
    call->begin += time;
}

/* What the driver said of a pipeline, if the application asked. */
static VkPipelineCreationFeedback feedback_at(const void *infos, size_t stride, uint32_t index)
{
    const VkBaseInStructure *info = (const void *)((const char *)infos + index * stride);
    const VkPipelineCreationFeedbackCreateInfo *asked =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
    return asked && asked->pPipelineCreationFeedback->flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT
               ? *asked->pPipelineCreationFeedback
               : (VkPipelineCreationFeedback){0};
}

/* A call that made nothing, as when the application only probes its cache, compiled nothing. */
static VkResult note_pipelines(struct compiling *call, VkResult result, uint32_t count, const void *infos,
                               size_t stride, const VkPipeline *handles)
{
    if (!is_captured(call) || result == VK_OPERATION_DEFERRED_KHR)
        return result;
    uint64_t left = 0;
    for (uint32_t i = 0; i < count; i++)
        left += handles[i] ? feedback_at(infos, stride, i).duration + 1 : 0;
    if (!left)
        dm_session_note_call(
            call->device->session,
            (struct dm_call){.kind = DM_EVENT_OTHER, .name = call->name, .begin = call->begin});
    for (uint32_t i = 0; i < count; i++) {
        if (!handles[i])
            continue;
        VkPipelineCreationFeedback feedback = feedback_at(infos, stride, i);
        const struct dm_pipeline *pipeline =
            dm_object_find(call->device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(handles[i]));
        bool is_hit = feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
        note(call, pipeline ? pipeline->hashes : NULL, is_hit ? DM_EVENT_CACHE_HIT : 0, feedback.duration + 1,
             left);
        left -= feedback.duration + 1;
    }
    return result;
}

static VkResult create_graphics(VkDevice owner, VkPipelineCache cache, uint32_t count,
                                const VkGraphicsPipelineCreateInfo *infos,
                                const VkAllocationCallbacks *allocator, VkPipeline *handles)
{
    struct compiling call = begin(owner, "vkCreateGraphicsPipelines");
    VkResult result = below(&call)->CreateGraphicsPipelines(owner, cache, count, infos, allocator, handles);
    return note_pipelines(&call, result, count, infos, sizeof(*infos), handles);
}

static VkResult create_compute(VkDevice owner, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *infos,
                               const VkAllocationCallbacks *allocator, VkPipeline *handles)
{
    struct compiling call = begin(owner, "vkCreateComputePipelines");
    VkResult result = below(&call)->CreateComputePipelines(owner, cache, count, infos, allocator, handles);
    return note_pipelines(&call, result, count, infos, sizeof(*infos), handles);
}

static VkResult create_ray_tracing(VkDevice owner, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                                   uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                                   const VkAllocationCallbacks *allocator, VkPipeline *handles)
{
    struct compiling call = begin(owner, "vkCreateRayTracingPipelinesKHR");
    VkResult result =
        below(&call)->CreateRayTracingPipelinesKHR(owner, deferred, cache, count, infos, allocator, handles);
    return note_pipelines(&call, result, count, infos, sizeof(*infos), handles);
}

static VkResult create_shaders(VkDevice owner, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *handles)
{
    struct compiling call = begin(owner, "vkCreateShadersEXT");
    VkResult result = below(&call)->CreateShadersEXT(owner, count, infos, allocator, handles);
    uint32_t left = 0;
    for (uint32_t i = 0, wanted = is_captured(&call) ? count : 0; i < wanted; i++)
        left += handles[i] != VK_NULL_HANDLE;
    for (uint32_t i = 0; left; i++) {
        if (!handles[i])
            continue;
        const struct dm_shader *shader =
            dm_object_find(call.device, DM_OBJECT_TYPE_SHADER, DM_KEY(handles[i]));
        uint64_t hashes[DM_STAGE_COUNT] = {0};
        hashes[dm_stage_index(infos[i].stage)] = shader ? shader->code.hash : 0;
        note(&call, hashes, 0, 1, left--);
    }
    return result;
}

const struct dm_hook dm_compile_hooks[] = {
    DM_HOOK(CreateGraphicsPipelines, create_graphics),
    DM_HOOK(CreateComputePipelines, create_compute),
    DM_HOOK(CreateRayTracingPipelinesKHR, create_ray_tracing),
    DM_HOOK(CreateShadersEXT, create_shaders),
    {0},
};
