#include "layer/vulkan/inspect/bound_images.h"

#include "layer/vulkan/inspect/descriptor_sets.h"

/* The start of VkBindDescriptorSetsInfo */
struct bind_info {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t firstSet, descriptorSetCount;
    const VkDescriptorSet *pDescriptorSets;
};

static bool is_followed(const struct dm_recorder *recorder, VkPipelineBindPoint point, uint32_t set)
{
    return recorder->notes && point <= VK_PIPELINE_BIND_POINT_COMPUTE && set < DM_BOUND_SET_LIMIT;
}

/* Forgets what was pushed to a set: one descriptor, or all when `replaced` is NULL. */
static void drop_pushed(struct dm_notes *notes, VkPipelineBindPoint point, uint32_t set,
                        const struct dm_bound_image *replaced)
{
    uint32_t kept = 0;
    DM_EACH (image, &notes->pushed[point]) {
        if (image->set != set ||
            (replaced && (image->binding != replaced->binding || image->element != replaced->element)))
            notes->pushed[point].items[kept++] = *image;
    }
    notes->pushed[point].count = kept;
}

/* Without `handles`, the sets become unknown. */
static void bind(struct dm_recorder *recorder, VkPipelineBindPoint point, uint32_t first, uint32_t count,
                 const VkDescriptorSet *handles)
{
    for (uint32_t i = 0; i < count && is_followed(recorder, point, first + i); i++) {
        recorder->sets[point][first + i] = handles ? handles[i] : VK_NULL_HANDLE;
        drop_pushed(recorder->notes, point, first + i, NULL);
    }
}

static void bind_sets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                      uint32_t first, uint32_t count, const VkDescriptorSet *sets, uint32_t offset_count,
                      const uint32_t *offsets)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    bind(dm_recorder_of(buffer), point, first, count, sets);
    dm_inspect_of(buffer->device)
        ->below.CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
}

static void bind_sets2(VkCommandBuffer handle, const struct bind_info *info)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_recorder *recorder = dm_recorder_of(buffer);
    if (info->stageFlags &
        (VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT))
        bind(recorder, VK_PIPELINE_BIND_POINT_GRAPHICS, info->firstSet, info->descriptorSetCount,
             info->pDescriptorSets);
    if (info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT)
        bind(recorder, VK_PIPELINE_BIND_POINT_COMPUTE, info->firstSet, info->descriptorSetCount,
             info->pDescriptorSets);
    ((void (*)(VkCommandBuffer, const struct bind_info *))dm_inspect_of(buffer->device)
         ->below.CmdBindDescriptorSets2)(handle, info);
}

static void bind_buffers(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                         uint32_t first, uint32_t count, const uint32_t *indices, const VkDeviceSize *offsets)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    bind(dm_recorder_of(buffer), point, first, count, NULL);
    dm_inspect_of(buffer->device)
        ->below.CmdSetDescriptorBufferOffsetsEXT(handle, point, layout, first, count, indices, offsets);
}

static void push_with_template(VkCommandBuffer handle, VkDescriptorUpdateTemplate template,
                               VkPipelineLayout layout, uint32_t set, const void *data)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    bind(dm_recorder_of(buffer), VK_PIPELINE_BIND_POINT_GRAPHICS, set, 1, NULL);
    bind(dm_recorder_of(buffer), VK_PIPELINE_BIND_POINT_COMPUTE, set, 1, NULL);
    dm_inspect_of(buffer->device)
        ->below.CmdPushDescriptorSetWithTemplate(handle, template, layout, set, data);
}

static void push_set(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t set,
                     uint32_t count, const VkWriteDescriptorSet *writes)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_recorder *recorder = dm_recorder_of(buffer);
    for (uint32_t i = 0; i < count && is_followed(recorder, point, set); i++) {
        recorder->sets[point][set] = VK_NULL_HANDLE;
        for (uint32_t j = 0; j < writes[i].descriptorCount; j++) {
            struct dm_bound_image image = {set,
                                           writes[i].dstBinding,
                                           writes[i].dstArrayElement + j,
                                           writes[i].dstArrayElement + writes[i].descriptorCount,
                                           {.mips = 0}};
            drop_pushed(recorder->notes, point, set, &image);
            if (dm_descriptor_is_image(writes[i].descriptorType))
                image.facts = dm_image_facts_of(buffer->device, writes[i].pImageInfo[j].imageView);
            if (image.facts.mips)
                DM_PUSH(&recorder->notes->pushed[point], image);
        }
    }
    dm_inspect_of(buffer->device)->below.CmdPushDescriptorSet(handle, point, layout, set, count, writes);
}

static void note_binding(struct dm_recorder *recorder, VkPipelineBindPoint point,
                         const struct dm_declared_binding *declared)
{
    struct dm_notes *notes = recorder->notes;
    DM_EACH (image, &notes->pushed[point]) {
        if (image->set == declared->set && image->binding == declared->binding)
            DM_PUSH(&notes->images, *image);
    }
    const struct dm_descriptor_set *set = dm_object_find(notes->device, VK_OBJECT_TYPE_DESCRIPTOR_SET,
                                                         DM_KEY(recorder->sets[point][declared->set]));
    const struct dm_set_binding *binding = set ? dm_set_find_binding(set, declared->binding) : NULL;
    if (!binding || !binding->holds_images)
        return;
    struct dm_bound_image image = {
        .set = declared->set, .binding = binding->number, .array_size = binding->count};
    if (binding->count > DM_LISTED_ELEMENTS) {
        DM_PUSH(&notes->images, image);
        return;
    }
    for (; image.element < binding->count; image.element++) {
        image.facts = set->images[binding->first_image + image.element];
        if (image.facts.mips)
            DM_PUSH(&notes->images, image);
    }
}

static bool is_noted(const struct dm_notes *notes, uint32_t first, const struct dm_declared_binding *declared)
{
    for (uint32_t i = first; i < notes->images.count; i++) {
        if (notes->images.items[i].set == declared->set &&
            notes->images.items[i].binding == declared->binding)
            return true;
    }
    return false;
}

void dm_bound_images_note(struct dm_recorder *recorder, struct dm_action *action)
{
    action->first_image = recorder->notes->images.count;
    for (unsigned stage = 0; stage < DM_STAGE_COUNT; stage++) {
        if (!action->shaders[stage])
            continue;
        DM_EACH (declared, &action->shaders[stage]->bindings) {
            if (declared->set < DM_BOUND_SET_LIMIT &&
                !is_noted(recorder->notes, action->first_image, declared))
                note_binding(recorder,
                             stage == DM_COMPUTE_STAGE ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                       : VK_PIPELINE_BIND_POINT_GRAPHICS,
                             declared);
        }
    }
    action->end_image = recorder->notes->images.count;
}

const struct dm_hook dm_bound_image_hooks[] = {
    DM_HOOK(CmdBindDescriptorSets, bind_sets),
    DM_NEWER_HOOK(CmdBindDescriptorSets2, bind_sets2),
    DM_HOOK(CmdSetDescriptorBufferOffsetsEXT, bind_buffers),
    DM_NEWER_HOOK(CmdPushDescriptorSet, push_set),
    DM_NEWER_HOOK(CmdPushDescriptorSetWithTemplate, push_with_template),
    {0},
};
