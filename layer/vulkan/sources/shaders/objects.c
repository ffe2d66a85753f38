/* Shader objects (VK_EXT_shader_object), which carry their own push ranges. */
#include <string.h>

#include "base/thread.h"
#include "layer/vulkan/sources/shaders/twin.h"

enum {
    DESCRIPTOR_HEAP_BIT = 0x400 /* Of VkShaderCreateFlagsEXT. Such an object may have no push range. */
};

struct batch {
    struct dm_counting *counting;
    uint32_t count;
    VkShaderCreateInfoEXT infos[DM_SPIRV_STAGE_COUNT];
    struct dm_twin twins[DM_SPIRV_STAGE_COUNT];
    uint32_t *words[DM_SPIRV_STAGE_COUNT];
    struct dm_shader *originals[DM_SPIRV_STAGE_COUNT];
    bool is_worthwhile;
    uint64_t began;
};

static void add_object(struct batch *batch, const VkShaderCreateInfoEXT *original, VkShaderEXT handle)
{
    uint32_t i = batch->count++;
    batch->began = i ? batch->began : dm_now();
    VkShaderCreateInfoEXT *info = &batch->infos[i];
    batch->originals[i] = dm_object_find(batch->counting->device, DM_OBJECT_TYPE_SHADER, DM_KEY(handle));
    struct dm_stage_source code = {
        .spirv = batch->originals[i]->code,
        .entry_point = original->pName,
        .stage = original->stage,
        .obstacle = original->flags & DESCRIPTOR_HEAP_BIT ? DM_HEAP_OBSTACLE
                    : original->pPushConstantRanges != &batch->counting->range
                        ? "it is a shader object that fills the push constants"
                        : NULL,
    };
    *info = *original;
    batch->twins[i].original = DM_KEY(handle);
    batch->words[i] = dm_twin_add_stage(batch->counting, &batch->twins[i], &code, &info->codeSize);
    if (batch->words[i]) {
        info->pCode = batch->words[i];
        batch->is_worthwhile = true;
    }
}

/* Linked objects can only be bound together, so they all get a twin or none does. */
static void build(struct batch *batch)
{
    struct dm_counting *counting = batch->counting;
    VkShaderEXT handles[DM_SPIRV_STAGE_COUNT] = {0};
    VkResult result = VK_SUCCESS;
    if (batch->is_worthwhile)
        result = counting->device->next.CreateShadersEXT(counting->device->handle, batch->count, batch->infos,
                                                         NULL, handles);

    bool is_whole = result == VK_SUCCESS;
    for (uint32_t i = 0; i < batch->count; i++) {
        batch->twins[i].instrumented = DM_KEY(handles[i]);
        if (result != VK_SUCCESS)
            dm_twin_give_up(counting, &batch->twins[i], result);
        if (!i)
            dm_twin_note_time(counting, &batch->twins[i], batch->began);
        is_whole &= dm_twin_keep(counting, &batch->originals[i]->object, &batch->twins[i]);
        free(batch->words[i]);
    }
    for (uint32_t i = 0; !is_whole && i < batch->count; i++) {
        if (handles[i])
            dm_twin_discard(&batch->originals[i]->object);
    }
}

static void make_twins(struct dm_counting *counting, uint32_t count, const VkShaderCreateInfoEXT *infos,
                       const VkShaderEXT *handles)
{
    struct batch linked = {.counting = counting};
    for (uint32_t i = 0; i < count; i++) {
        if (!handles[i])
            continue;
        if (!(infos[i].flags & DM_SHADER_CREATE_LINK_STAGE_BIT)) {
            struct batch single = {.counting = counting};
            add_object(&single, &infos[i], handles[i]);
            build(&single);
        } else if (linked.count < DM_SPIRV_STAGE_COUNT) {
            add_object(&linked, &infos[i], handles[i]);
        }
    }
    build(&linked);
}

static VkResult create_objects(VkDevice owner, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *handles)
{
    struct dm_counting *counting = dm_counting_of(dm_device_of(owner));
    VkShaderCreateInfoEXT *widened = calloc(count, sizeof(*widened));
    memset(handles, 0, count * sizeof(VkShaderEXT));
    if (!widened)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        widened[i] = infos[i];
        if (!(infos[i].flags & DESCRIPTOR_HEAP_BIT))
            dm_widen_ranges(counting, &widened[i].pushConstantRangeCount, &widened[i].pPushConstantRanges);
    }
    VkResult result =
        dm_below_counting(counting)->CreateShadersEXT(owner, count, widened, allocator, handles);
    make_twins(counting, count, widened, handles);
    free(widened);
    return result;
}

const struct dm_hook dm_twin_object_hooks[] = {
    DM_HOOK(CreateShadersEXT, create_objects),
    {0},
};
