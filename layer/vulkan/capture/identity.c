#include "layer/vulkan/capture/identity.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "layer/vulkan/chain.h"

/* By the bits of VkShaderStageFlags. All ray-tracing stages share the last. */
static const char *const stage_names[DM_STAGE_COUNT] = {"vs", "tcs",  "tes",  "gs", "fs",
                                                        "cs", "task", "mesh", "rt"};

enum {
    COMPUTE_STAGE = 5
};

/* A pipeline's shaders. A module or a shader object has only the first hash. */
struct program {
    uint64_t hashes[DM_STAGE_COUNT];
    uint32_t text;
};

static uint64_t key_of(VkObjectType type, uint64_t handle)
{
    return handle ^ (uint64_t)(uint8_t)type << 56;
}

uint32_t dm_name_of(const struct dm_capture *capture, VkObjectType type, uint64_t handle)
{
    uint32_t name = 0;
    for (const uint64_t *key = &(uint64_t){key_of(type, handle)}; key && !name;
         key = dm_map_pointer(&capture->parents, *key))
        name = (uint32_t)dm_map_get(&capture->names, *key);
    return name;
}

void dm_identity_name(struct dm_device *device, VkObjectType type, uint64_t handle, const char *name)
{
    bool is_shown = type == VK_OBJECT_TYPE_PIPELINE || type == VK_OBJECT_TYPE_RENDER_PASS ||
                    type == VK_OBJECT_TYPE_FRAMEBUFFER || type == VK_OBJECT_TYPE_IMAGE_VIEW ||
                    type == VK_OBJECT_TYPE_IMAGE || type == VK_OBJECT_TYPE_COMMAND_BUFFER;
    if (!device->capture || !is_shown)
        return;
    uint32_t string = dm_writer_string(device->writer, name);
    dm_map_remove(&device->capture->names, key_of(type, handle));
    if (string)
        dm_map_insert(&device->capture->names, key_of(type, handle), string);

    struct dm_command_buffer *buffer =
        type == VK_OBJECT_TYPE_COMMAND_BUFFER ? dm_command_buffer_find((void *)(uintptr_t)handle) : NULL;
    if (buffer && buffer->recording)
        buffer->recording->name = string;
}

static void keep(struct dm_map *map, uint64_t key, const void *value, size_t size)
{
    void *copy = malloc(size);
    if (copy && !dm_map_insert(map, key, (uintptr_t)memcpy(copy, value, size)))
        free(copy);
}

static void add_parent(struct dm_capture *capture, uint64_t child, uint64_t parent)
{
    keep(&capture->parents, child, &parent, sizeof(parent));
}

void dm_identity_add_view(struct dm_device *device, VkImageView view, VkImage image)
{
    if (device->capture)
        add_parent(device->capture, key_of(VK_OBJECT_TYPE_IMAGE_VIEW, DM_KEY(view)),
                   key_of(VK_OBJECT_TYPE_IMAGE, DM_KEY(image)));
}

void dm_identity_forget(struct dm_device *device, VkObjectType type, uint64_t handle)
{
    if (!device->capture)
        return;
    dm_map_remove(&device->capture->names, key_of(type, handle));
    free((void *)dm_map_remove(&device->capture->parents, key_of(type, handle)));
    free((void *)dm_map_remove(&device->capture->programs, key_of(type, handle)));
}

static const struct program *program_of(const struct dm_device *device, VkObjectType type, uint64_t handle)
{
    static const struct program unknown;
    const struct program *program = dm_map_pointer(&device->capture->programs, key_of(type, handle));
    return program ? program : &unknown;
}

static unsigned stage_index(VkShaderStageFlagBits stage)
{
    return DM_MIN((unsigned)__builtin_ctz(stage), DM_STAGE_COUNT - 1);
}

static uint32_t describe(const struct dm_device *device, const uint64_t *hashes, uint32_t stages)
{
    char text[DM_STAGE_COUNT * 24] = "";
    size_t length = 0;
    for (unsigned i = 0; i < DM_STAGE_COUNT; i++) {
        if (hashes[i] && stages >> i & 1)
            length += (size_t)snprintf(text + length, sizeof(text) - length, "%s%s=%016" PRIx64,
                                       length ? " " : "", stage_names[i], hashes[i]);
    }
    return dm_writer_string(device->writer, text);
}

static void add_hash(uint64_t *total, uint64_t hash)
{
    if (hash)
        *total = *total ? dm_hash(&hash, sizeof(hash), *total) : hash;
}

static uint64_t hash_of_stage(const struct dm_device *device, const VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *code =
        dm_chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier = dm_chain_find(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    if (stage->module)
        return program_of(device, VK_OBJECT_TYPE_SHADER_MODULE, DM_KEY(stage->module))->hashes[0];
    if (code)
        return dm_hash(code->pCode, code->codeSize, 0);
    return identifier ? dm_hash(identifier->pIdentifier, identifier->identifierSize, 0) : 0;
}

void dm_identity_add_pipeline(struct dm_device *device, VkPipeline pipeline,
                              const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
                              const VkPipelineLibraryCreateInfoKHR *libraries)
{
    if (!device->capture || !pipeline)
        return;
    struct program program = {0};
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        for (unsigned stage = 0; stage < DM_STAGE_COUNT; stage++)
            add_hash(
                &program.hashes[stage],
                program_of(device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(libraries->pLibraries[i]))->hashes[stage]);
    }
    for (uint32_t i = 0; i < count; i++)
        add_hash(&program.hashes[stage_index(stages[i].stage)], hash_of_stage(device, &stages[i]));
    program.text = describe(device, program.hashes, ~0U);
    keep(&device->capture->programs, key_of(VK_OBJECT_TYPE_PIPELINE, DM_KEY(pipeline)), &program,
         sizeof(program));
}

void dm_identity_bind_pipeline(struct dm_command_buffer *buffer, VkPipelineBindPoint point,
                               VkPipeline pipeline)
{
    enum dm_record_kind kind = point == VK_PIPELINE_BIND_POINT_GRAPHICS  ? DM_RECORD_DRAW
                               : point == VK_PIPELINE_BIND_POINT_COMPUTE ? DM_RECORD_DISPATCH
                                                                         : DM_RECORD_TRACE_RAYS;
    buffer->bound[kind].name = dm_name_of(buffer->device->capture, VK_OBJECT_TYPE_PIPELINE, DM_KEY(pipeline));
    buffer->bound[kind].shaders = program_of(buffer->device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(pipeline))->text;
}

void dm_identity_bind_shaders(struct dm_command_buffer *buffer, uint32_t count,
                              const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    const uint32_t compute = 1U << COMPUTE_STAGE;
    uint32_t changed = 0;
    for (uint32_t i = 0; i < count; i++) {
        buffer->shader_hashes[stage_index(stages[i])] =
            shaders ? program_of(buffer->device, DM_OBJECT_TYPE_SHADER, DM_KEY(shaders[i]))->hashes[0] : 0;
        changed |= stages[i];
    }
    if (changed & ~compute)
        buffer->bound[DM_RECORD_DRAW] =
            (struct dm_bound){.shaders = describe(buffer->device, buffer->shader_hashes, ~compute)};
    if (changed & compute)
        buffer->bound[DM_RECORD_DISPATCH] =
            (struct dm_bound){.shaders = describe(buffer->device, buffer->shader_hashes, compute)};
}

void dm_identity_finish(struct dm_capture *capture)
{
    dm_map_finish(&capture->names, NULL);
    dm_map_finish(&capture->parents, free);
    dm_map_finish(&capture->programs, free);
}

static void add_code(struct dm_device *device, VkObjectType type, uint64_t handle, const void *code,
                     size_t size)
{
    struct program program = {.hashes = {dm_hash(code, size, 0)}};
    keep(&device->capture->programs, key_of(type, handle), &program, sizeof(program));
}

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice owner, const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *handle)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.CreateShaderModule(owner, info, allocator, handle);
    if (result == VK_SUCCESS)
        add_code(device, VK_OBJECT_TYPE_SHADER_MODULE, DM_KEY(*handle), info->pCode, info->codeSize);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice owner, uint32_t count,
                                                     const VkShaderCreateInfoEXT *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkShaderEXT *handles)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.CreateShadersEXT(owner, count, infos, allocator, handles);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        add_code(device, DM_OBJECT_TYPE_SHADER, DM_KEY(handles[i]), infos[i].pCode, infos[i].codeSize);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_compute(VkDevice owner, VkPipelineCache cache, uint32_t count,
                                                     const VkComputePipelineCreateInfo *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkPipeline *handles)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.CreateComputePipelines(owner, cache, count, infos, allocator, handles);
    for (uint32_t i = 0; i < count; i++)
        dm_identity_add_pipeline(device, handles[i], &infos[i].stage, 1, NULL);
    return result;
}

/* The handles of a deferred operation come later, so those pipelines go without hashes. */
static VKAPI_ATTR VkResult VKAPI_CALL create_ray_tracing(VkDevice owner, VkDeferredOperationKHR deferred,
                                                         VkPipelineCache cache, uint32_t count,
                                                         const VkRayTracingPipelineCreateInfoKHR *infos,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkPipeline *handles)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result =
        device->next.CreateRayTracingPipelinesKHR(owner, deferred, cache, count, infos, allocator, handles);
    for (uint32_t i = 0; result != VK_OPERATION_DEFERRED_KHR && i < count; i++)
        dm_identity_add_pipeline(device, handles[i], infos[i].pStages, infos[i].stageCount,
                                 infos[i].pLibraryInfo);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_framebuffer(VkDevice owner, const VkFramebufferCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkFramebuffer *handle)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.CreateFramebuffer(owner, info, allocator, handle);
    if (result == VK_SUCCESS && info->attachmentCount && !(info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT))
        add_parent(device->capture, key_of(VK_OBJECT_TYPE_FRAMEBUFFER, DM_KEY(*handle)),
                   key_of(VK_OBJECT_TYPE_IMAGE_VIEW, DM_KEY(info->pAttachments[0])));
    return result;
}

#define DESTROY(hook, name, Handle, type) \
    static VKAPI_ATTR void VKAPI_CALL hook(VkDevice owner, Handle handle, \
                                           const VkAllocationCallbacks *allocator) \
    { \
        struct dm_device *device = dm_device_of(owner); \
        dm_identity_forget(device, type, DM_KEY(handle)); \
        device->next.name(owner, handle, allocator); \
    }

DESTROY(destroy_module, DestroyShaderModule, VkShaderModule, VK_OBJECT_TYPE_SHADER_MODULE)
DESTROY(destroy_shader, DestroyShaderEXT, VkShaderEXT, DM_OBJECT_TYPE_SHADER)
DESTROY(destroy_framebuffer, DestroyFramebuffer, VkFramebuffer, VK_OBJECT_TYPE_FRAMEBUFFER)

const struct dm_hook dm_identity_hooks[] = {
    DM_HOOK(CreateShaderModule, create_module),
    DM_HOOK(DestroyShaderModule, destroy_module),
    DM_HOOK(CreateShadersEXT, create_shaders),
    DM_HOOK(DestroyShaderEXT, destroy_shader),
    DM_HOOK(CreateComputePipelines, create_compute),
    DM_HOOK(CreateRayTracingPipelinesKHR, create_ray_tracing),
    DM_HOOK(CreateFramebuffer, create_framebuffer),
    DM_HOOK(DestroyFramebuffer, destroy_framebuffer),
    {0},
};
