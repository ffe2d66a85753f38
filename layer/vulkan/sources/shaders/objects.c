/* Shader objects (VK_EXT_shader_object), which carry their own push ranges. */
#include <string.h>

#include "layer/vulkan/sources/shaders/twin.h"

struct batch {
    struct dm_interposer *interposer;
    uint32_t count;
    VkShaderCreateInfoEXT infos[DM_SPIRV_STAGE_COUNT];
    struct dm_twin twins[DM_SPIRV_STAGE_COUNT];
    uint32_t *words[DM_SPIRV_STAGE_COUNT];
    bool is_worthwhile;
};

static void add_object(struct batch *batch, const VkShaderCreateInfoEXT *original, VkShaderEXT handle)
{
    uint32_t i = batch->count++;
    VkShaderCreateInfoEXT *info = &batch->infos[i];
    struct dm_shader_code code = {
        .words = original->codeType == DM_SHADER_CODE_TYPE_SPIRV ? original->pCode : NULL,
        .size = original->codeSize,
        .entry_point = original->pName,
        .stage = original->stage,
        .has_room = original->pPushConstantRanges == &batch->interposer->range,
    };
    *info = *original;
    batch->twins[i].original = DM_KEY(handle);
    batch->words[i] = dm_twin_add_stage(batch->interposer, &batch->twins[i], &code, &info->codeSize);
    if (batch->words[i]) {
        info->pCode = batch->words[i];
        batch->is_worthwhile = true;
    }
}

/* Linked objects can only be bound together, so they all get a twin or none does. */
static void build(struct batch *batch)
{
    struct dm_interposer *interposer = batch->interposer;
    VkShaderEXT handles[DM_SPIRV_STAGE_COUNT] = {0};
    VkResult result = VK_SUCCESS;
    if (batch->is_worthwhile)
        result =
            interposer->next.CreateShadersEXT(interposer->handle, batch->count, batch->infos, NULL, handles);

    bool is_whole = result == VK_SUCCESS;
    for (uint32_t i = 0; i < batch->count; i++) {
        batch->twins[i].instrumented = DM_KEY(handles[i]);
        if (result != VK_SUCCESS)
            dm_twin_give_up(&batch->twins[i], result);
        is_whole &= dm_twin_keep(&interposer->objects, &batch->twins[i]);
        free(batch->words[i]);
    }
    for (uint32_t i = 0; !is_whole && i < batch->count; i++) {
        if (!handles[i])
            continue;
        dm_twin_forget(interposer, &interposer->objects, batch->twins[i].original);
        interposer->next.DestroyShaderEXT(interposer->handle, handles[i], NULL);
    }
}

static void make_twins(struct dm_interposer *interposer, uint32_t count, const VkShaderCreateInfoEXT *infos,
                       const VkShaderEXT *handles)
{
    struct batch linked = {.interposer = interposer};
    for (uint32_t i = 0; i < count; i++) {
        if (!handles[i])
            continue;
        if (!(infos[i].flags & DM_SHADER_CREATE_LINK_STAGE_BIT)) {
            struct batch single = {.interposer = interposer};
            add_object(&single, &infos[i], handles[i]);
            build(&single);
        } else if (linked.count < DM_SPIRV_STAGE_COUNT) {
            add_object(&linked, &infos[i], handles[i]);
        }
    }
    build(&linked);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_objects(VkDevice owner, uint32_t count,
                                                     const VkShaderCreateInfoEXT *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkShaderEXT *handles)
{
    struct dm_interposer *interposer = dm_interposer_of(owner);
    VkShaderCreateInfoEXT *widened = calloc(count, sizeof(*widened));
    memset(handles, 0, count * sizeof(VkShaderEXT));
    if (!widened)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        widened[i] = infos[i];
        dm_widen_ranges(interposer, &widened[i].pushConstantRangeCount, &widened[i].pPushConstantRanges);
    }
    VkResult result = interposer->next.CreateShadersEXT(owner, count, widened, allocator, handles);
    make_twins(interposer, count, widened, handles);
    free(widened);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_object(VkDevice owner, VkShaderEXT handle,
                                                 const VkAllocationCallbacks *allocator)
{
    struct dm_interposer *interposer = dm_interposer_of(owner);
    uint64_t instrumented = dm_twin_forget(interposer, &interposer->objects, DM_KEY(handle));
    if (instrumented)
        interposer->next.DestroyShaderEXT(owner, (VkShaderEXT)instrumented, NULL);
    interposer->next.DestroyShaderEXT(owner, handle, allocator);
}

const struct dm_hook dm_twin_object_hooks[] = {
    DM_HOOK(CreateShadersEXT, create_objects),
    DM_HOOK(DestroyShaderEXT, destroy_object),
    {0},
};
