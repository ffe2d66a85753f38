#include "layer/vulkan/objects/shader.h"

#include <string.h>

#include "base/hash.h"
#include "layer/vulkan/core/chain.h"

static struct dm_shader_code identify(const struct dm_device *device, const void *bytes, size_t size,
                                      bool is_spirv)
{
    return (struct dm_shader_code){dm_objects_of(device)->hashes_shaders ? dm_hash(bytes, size, 0) : 0,
                                   is_spirv ? bytes : NULL, size};
}

static void *describe(const struct dm_device *device, VkObjectType type, struct dm_shader_code code)
{
    bool keeps = code.words && dm_objects_of(device)->keeps_code;
    struct dm_shader *shader = dm_object_create(type, sizeof(*shader) + (keeps ? code.size : 0));
    if (shader)
        shader->code = (struct dm_shader_code){
            code.hash, keeps ? memcpy(shader->words, code.words, code.size) : NULL, code.size};
    return shader;
}

static void *describe_module(const struct dm_device *device, const VkShaderModuleCreateInfo *info)
{
    return describe(device, VK_OBJECT_TYPE_SHADER_MODULE,
                    identify(device, info->pCode, info->codeSize, true));
}

struct dm_shader_code dm_stage_code(const struct dm_device *device,
                                    const VkPipelineShaderStageCreateInfo *stage)
{
    const struct dm_shader *module =
        dm_object_find(device, VK_OBJECT_TYPE_SHADER_MODULE, DM_KEY(stage->module));
    if (stage->module)
        return module ? module->code : (struct dm_shader_code){0};
    const VkShaderModuleCreateInfo *code =
        dm_chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier = dm_chain_find(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    if (code)
        return identify(device, code->pCode, code->codeSize, true);
    return identifier ? identify(device, identifier->pIdentifier, identifier->identifierSize, false)
                      : (struct dm_shader_code){0};
}

static VkResult create_shaders(VkDevice owner, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *handles)
{
    struct dm_device *device = dm_device_of(owner);
    memset(handles, 0, count * sizeof(VkShaderEXT));
    VkResult result = device->next.CreateShadersEXT(owner, count, infos, allocator, handles);
    for (uint32_t i = 0; i < count; i++) {
        struct dm_shader_code code = identify(device, infos[i].pCode, infos[i].codeSize,
                                              infos[i].codeType == DM_SHADER_CODE_TYPE_SPIRV);
        if (handles[i] && !dm_object_add(device, describe(device, DM_OBJECT_TYPE_SHADER, code),
                                         DM_KEY(handles[i]), &infos[i])) {
            device->next.DestroyShaderEXT(owner, handles[i], allocator);
            handles[i] = VK_NULL_HANDLE;
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return result;
}

DM_TRACK(ShaderModule, VK_OBJECT_TYPE_SHADER_MODULE, describe_module)
DM_DESTROY_HOOK(ShaderEXT, DM_OBJECT_TYPE_SHADER)

const struct dm_hook dm_shader_hooks[] = {
    DM_TRACKING_HOOKS(ShaderModule),
    DM_HOOK(CreateShadersEXT, create_shaders),
    DM_HOOK(DestroyShaderEXT, destroy_ShaderEXT),
    {0},
};
