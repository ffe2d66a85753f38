/* A module's code is kept, since only a pipeline says which entry point to instrument, and how. */
#include <string.h>

#include "layer/vulkan/chain.h"
#include "layer/vulkan/sources/shaders/twin.h"

struct module {
    size_t size;
    uint32_t words[];
};

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice owner, const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *handle)
{
    struct dm_interposer *interposer = dm_interposer_of(owner);
    VkResult result = interposer->next.CreateShaderModule(owner, info, allocator, handle);
    struct module *module = result == VK_SUCCESS ? malloc(sizeof(*module) + info->codeSize) : NULL;
    if (module) {
        module->size = info->codeSize;
        memcpy(module->words, info->pCode, info->codeSize);
        if (!dm_map_insert(&interposer->modules, DM_KEY(*handle), (uintptr_t)module))
            free(module);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_module(VkDevice owner, VkShaderModule handle,
                                                 const VkAllocationCallbacks *allocator)
{
    struct dm_interposer *interposer = dm_interposer_of(owner);
    free((void *)dm_map_remove(&interposer->modules, DM_KEY(handle)));
    interposer->next.DestroyShaderModule(owner, handle, allocator);
}

struct dm_shader_code dm_stage_code(const struct dm_interposer *interposer,
                                    const VkPipelineShaderStageCreateInfo *stage)
{
    struct dm_shader_code code = {.entry_point = stage->pName, .stage = stage->stage};
    const struct module *module = dm_map_pointer(&interposer->modules, DM_KEY(stage->module));
    const VkShaderModuleCreateInfo *chained =
        dm_chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (module) {
        code.words = module->words;
        code.size = module->size;
    } else if (chained && !stage->module) {
        code.words = chained->pCode;
        code.size = chained->codeSize;
    }
    return code;
}

const struct dm_hook dm_module_hooks[] = {
    DM_HOOK(CreateShaderModule, create_module),
    DM_HOOK(DestroyShaderModule, destroy_module),
    {0},
};
