#include "layer/vulkan/sources/shaders/alternation.h"

#include "layer/vulkan/core/chain.h"

#define FEATURES VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT

/* Every driver with the extension has its main feature. */
void dm_alternation_request(struct dm_device_request *request)
{
    const void **chain = &request->info.pNext;
    VkPhysicalDeviceConditionalRenderingFeaturesEXT *features;
    if (!dm_gpu_has_extension(request->gpu, VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME))
        return;
    if (dm_chain_find(*chain, FEATURES)) {
        features = dm_chain_edit(&request->arena, chain, FEATURES);
    } else if ((features = dm_arena_alloc(&request->arena, sizeof(*features)))) {
        *features =
            (VkPhysicalDeviceConditionalRenderingFeaturesEXT){.sType = FEATURES, .pNext = (void *)*chain};
        *chain = features;
    }
    if (features) {
        features->conditionalRendering = VK_TRUE;
        dm_device_request_add_extension(request, VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME);
    }
}

bool dm_alternation_is_enabled(const VkDeviceCreateInfo *info)
{
    return dm_enables_extension(info, VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME) &&
           dm_feature_is_on(info->pNext, FEATURES,
                            offsetof(VkPhysicalDeviceConditionalRenderingFeaturesEXT, conditionalRendering));
}

/* A run on another queue could see the number change between the two draws, and do both or neither. */
static bool may_run_twice_at_once(const struct dm_command_buffer *buffer)
{
    uint32_t queues = 0;
    DM_EACH (queue, &buffer->device->queues)
        queues += queue->family == buffer->family;
    return buffer->is_simultaneous && queues > 1;
}

/* Conditions do not nest, and no pipeline may be bound during transform feedback. */
bool dm_can_alternate(const struct dm_command_buffer *buffer)
{
    const struct dm_bindings *bindings = dm_bindings_in(buffer);
    return bindings->counting->alternates && !bindings->is_conditional && !bindings->feeds_back &&
           !may_run_twice_at_once(buffer);
}

void dm_condition_begin(const struct dm_bindings *bindings, struct dm_ticket ticket, bool is_for_twin)
{
    VkConditionalRenderingBeginInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
        .buffer = ticket.slab->buffer.buffer,
        .offset = ticket.offset + offsetof(struct dm_spirv_ticket, draw),
        .flags = is_for_twin ? 0 : VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT,
    };
    bindings->counting->begin_condition(bindings->handle, &info);
}

void dm_condition_end(const struct dm_bindings *bindings)
{
    bindings->counting->end_condition(bindings->handle);
}

static const struct dm_extra_functions *note_condition(VkCommandBuffer handle, bool is_active)
{
    struct dm_bindings *bindings = dm_bindings_of(handle);
    bindings->is_conditional = is_active;
    return &bindings->counting->below;
}

static void begin_condition(VkCommandBuffer handle, const VkConditionalRenderingBeginInfoEXT *info)
{
    note_condition(handle, true)->CmdBeginConditionalRenderingEXT(handle, info);
}

static void begin_condition2(VkCommandBuffer handle, const void *info)
{
    ((__typeof__(&begin_condition2))note_condition(handle, true)->CmdBeginConditionalRendering2EXT)(handle,
                                                                                                    info);
}

static void end_condition(VkCommandBuffer handle)
{
    note_condition(handle, false)->CmdEndConditionalRenderingEXT(handle);
}

const struct dm_hook dm_condition_hooks[] = {
    DM_HOOK(CmdBeginConditionalRenderingEXT, begin_condition),
    DM_NEWER_HOOK(CmdBeginConditionalRendering2EXT, begin_condition2),
    DM_HOOK(CmdEndConditionalRenderingEXT, end_condition),
    {0},
};
