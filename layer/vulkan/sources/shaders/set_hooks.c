/* Every command that changes which descriptors are bound. */
#include "layer/vulkan/sources/shaders/bindings.h"

/* How the structures of the second forms of these commands begin. */
struct set_info {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t firstSet;
};

/* VkPushDescriptorSetWithTemplateInfo */
struct template_info {
    VkStructureType sType;
    const void *pNext;
    VkDescriptorUpdateTemplate descriptorUpdateTemplate;
    VkPipelineLayout layout;
    uint32_t set;
};

/* Calls the command below that has the hook's own type. */
#define PASS_ON(bindings, name, hook) ((__typeof__(&(hook)))(bindings)->counting->below.name)

static uint32_t only(VkPipelineBindPoint point)
{
    return point <= VK_PIPELINE_BIND_POINT_COMPUTE ? 1U << point : 0;
}

static void bind_sets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                      uint32_t first, uint32_t count, const VkDescriptorSet *sets, uint32_t offset_count,
                      const uint32_t *offsets)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    struct dm_bind_sets_info bind = {.layout = layout,
                                     .firstSet = first,
                                     .descriptorSetCount = count,
                                     .pDescriptorSets = sets,
                                     .dynamicOffsetCount = offset_count,
                                     .pDynamicOffsets = offsets};
    dm_sets_note_bind(bindings, only(point), &bind);
    bindings->counting->below.CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count,
                                                    offsets);
}

static void bind_sets2(VkCommandBuffer handle, const struct dm_bind_sets_info *info)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    dm_sets_note_bind(bindings, dm_bind_points_of(info->stageFlags), info);
    PASS_ON(bindings, CmdBindDescriptorSets2, bind_sets2)(handle, info);
}

static void push_set(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t set,
                     uint32_t count, const VkWriteDescriptorSet *writes)
{
    struct dm_bindings *bindings = dm_sets_note_push(handle, only(point), layout, set);
    PASS_ON(bindings, CmdPushDescriptorSet, push_set)(handle, point, layout, set, count, writes);
}

static void push_set2(VkCommandBuffer handle, const struct set_info *info)
{
    struct dm_bindings *bindings =
        dm_sets_note_push(handle, dm_bind_points_of(info->stageFlags), info->layout, info->firstSet);
    PASS_ON(bindings, CmdPushDescriptorSet2, push_set2)(handle, info);
}

/* Only the template says which bind point its pushes are for. */
static VkResult create_template(VkDevice owner, const VkDescriptorUpdateTemplateCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkDescriptorUpdateTemplate *handle)
{
    struct dm_counting *counting = dm_counting_of(dm_device_of(owner));
    VkResult result = counting->below.CreateDescriptorUpdateTemplate(owner, info, allocator, handle);
    uint32_t points = info->templateType == VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
                          ? only(info->pipelineBindPoint)
                          : 0;
    if (result != VK_SUCCESS || dm_map_insert(&counting->template_points, DM_KEY(*handle), points))
        return result;
    counting->below.DestroyDescriptorUpdateTemplate(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_template(VkDevice owner, VkDescriptorUpdateTemplate handle,
                             const VkAllocationCallbacks *allocator)
{
    struct dm_counting *counting = dm_counting_of(dm_device_of(owner));
    dm_map_remove(&counting->template_points, DM_KEY(handle));
    counting->below.DestroyDescriptorUpdateTemplate(owner, handle, allocator);
}

static struct dm_bindings *note_template(VkCommandBuffer handle, VkDescriptorUpdateTemplate template,
                                         VkPipelineLayout layout, uint32_t index)
{
    const struct dm_map *points = &dm_bindings_of(handle)->counting->template_points;
    return dm_sets_note_push(handle, (uint32_t)dm_map_get(points, DM_KEY(template)), layout, index);
}

static void push_template(VkCommandBuffer handle, VkDescriptorUpdateTemplate template,
                          VkPipelineLayout layout, uint32_t set, const void *data)
{
    struct dm_bindings *bindings = note_template(handle, template, layout, set);
    PASS_ON(bindings, CmdPushDescriptorSetWithTemplate, push_template)(handle, template, layout, set, data);
}

static void push_template2(VkCommandBuffer handle, const struct template_info *info)
{
    struct dm_bindings *bindings =
        note_template(handle, info->descriptorUpdateTemplate, info->layout, info->set);
    PASS_ON(bindings, CmdPushDescriptorSetWithTemplate2, push_template2)(handle, info);
}

static void set_offsets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                        uint32_t first, uint32_t count, const uint32_t *buffers, const VkDeviceSize *offsets)
{
    struct dm_bindings *bindings = dm_sets_note_buffers(handle, only(point));
    PASS_ON(bindings, CmdSetDescriptorBufferOffsetsEXT, set_offsets)
    (handle, point, layout, first, count, buffers, offsets);
}

static void set_offsets2(VkCommandBuffer handle, const struct set_info *info)
{
    struct dm_bindings *bindings = dm_sets_note_buffers(handle, dm_bind_points_of(info->stageFlags));
    PASS_ON(bindings, CmdSetDescriptorBufferOffsets2EXT, set_offsets2)(handle, info);
}

static void bind_samplers(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                          uint32_t set)
{
    struct dm_bindings *bindings = dm_sets_note_buffers(handle, only(point));
    PASS_ON(bindings, CmdBindDescriptorBufferEmbeddedSamplersEXT, bind_samplers)(handle, point, layout, set);
}

static void bind_samplers2(VkCommandBuffer handle, const struct set_info *info)
{
    struct dm_bindings *bindings = dm_sets_note_buffers(handle, dm_bind_points_of(info->stageFlags));
    PASS_ON(bindings, CmdBindDescriptorBufferEmbeddedSamplers2EXT, bind_samplers2)(handle, info);
}

static void bind_sampler_heap(VkCommandBuffer handle, const void *info)
{
    PASS_ON(dm_sets_note_heap(handle), CmdBindSamplerHeapEXT, bind_sampler_heap)(handle, info);
}

static void bind_resource_heap(VkCommandBuffer handle, const void *info)
{
    PASS_ON(dm_sets_note_heap(handle), CmdBindResourceHeapEXT, bind_resource_heap)(handle, info);
}

static void push_data(VkCommandBuffer handle, const void *info)
{
    PASS_ON(dm_sets_note_heap(handle), CmdPushDataEXT, push_data)(handle, info);
}

const struct dm_hook dm_set_hooks[] = {
    DM_HOOK(CreateDescriptorUpdateTemplate, create_template),
    DM_HOOK(DestroyDescriptorUpdateTemplate, destroy_template),
    DM_HOOK(CmdBindDescriptorSets, bind_sets),
    DM_NEWER_HOOK(CmdBindDescriptorSets2, bind_sets2),
    DM_NEWER_HOOK(CmdPushDescriptorSet, push_set),
    DM_NEWER_HOOK(CmdPushDescriptorSet2, push_set2),
    DM_NEWER_HOOK(CmdPushDescriptorSetWithTemplate, push_template),
    DM_NEWER_HOOK(CmdPushDescriptorSetWithTemplate2, push_template2),
    DM_NEWER_HOOK(CmdSetDescriptorBufferOffsetsEXT, set_offsets),
    DM_NEWER_HOOK(CmdSetDescriptorBufferOffsets2EXT, set_offsets2),
    DM_NEWER_HOOK(CmdBindDescriptorBufferEmbeddedSamplersEXT, bind_samplers),
    DM_NEWER_HOOK(CmdBindDescriptorBufferEmbeddedSamplers2EXT, bind_samplers2),
    DM_NEWER_HOOK(CmdBindSamplerHeapEXT, bind_sampler_heap),
    DM_NEWER_HOOK(CmdBindResourceHeapEXT, bind_resource_heap),
    DM_NEWER_HOOK(CmdPushDataEXT, push_data),
    {0},
};
