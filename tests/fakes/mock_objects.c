/* The mock driver's objects and command recording. */
#include <sys/mman.h>

#include "tests/fakes/mock_internal.h"

struct object *mock_object(void)
{
    struct object *object = calloc(1, sizeof(*object));
    set_loader_magic_value(object);
    ADD_RELAXED(mock.objects, 1);
    return object;
}

void mock_free(struct object *object)
{
    if (!object)
        return;
    DM_EACH (child, &object->children)
        mock_free(*child);
    free(object->children.items);
    free(object->commands.items);
    free(object->query);
    free(object);
    ADD_RELAXED(mock.objects, -1);
}

static VkResult create(VkDevice device, const void *info, const VkAllocationCallbacks *allocator,
                       struct object **handle)
{
    *handle = mock_object();
    return VK_SUCCESS;
}

static void destroy(VkDevice device, struct object *object, const VkAllocationCallbacks *allocator)
{
    mock_free(object);
}

static VkResult create_pipeline(VkDevice device, VkPipelineCache cache, uint32_t count, const void *infos,
                                const VkAllocationCallbacks *allocator, struct object **handle)
{
    return create(device, infos, allocator, handle);
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, struct object **handle)
{
    VkResult result = create(device, info, allocator, handle);
    (*handle)->value = info->size;
    return result;
}

static void requirements(VkDevice device, struct object *object, VkMemoryRequirements *out)
{
    *out = (VkMemoryRequirements){DM_MAX(object->value, 1), 1, 3};
}

static VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *allocator, struct object **handle)
{
    VkResult result = create(device, info, allocator, handle);
    (*handle)->bytes = memset(malloc(info->allocationSize), 0x5a, info->allocationSize);
    return result;
}

static void free_memory(VkDevice device, struct object *memory, const VkAllocationCallbacks *allocator)
{
    free(memory ? memory->bytes : NULL);
    mock_free(memory);
}

static VkResult bind_memory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    OBJECT(buffer)->bytes = OBJECT(memory)->bytes + offset;
    return VK_SUCCESS;
}

static VkResult map_memory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                           VkMemoryMapFlags flags, void **bytes)
{
    *bytes = mock.maps_nothing ? MAP_FAILED : OBJECT(memory)->bytes + offset;
    return VK_SUCCESS;
}

static VkResult create_semaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, struct object **handle)
{
    VkResult result = create(device, info, allocator, handle);
    mock.timeline_semaphores += (*handle)->is_timeline =
        mock_find(info, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    return result;
}

static VkResult create_query_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, struct object **handle)
{
    VkResult result = create(device, info, allocator, handle);
    struct object *pool = *handle;
    const VkQueryPoolPerformanceCreateInfoKHR *native =
        mock_find(info, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
    pool->queries = *info;
    pool->query = calloc(info->queryCount, sizeof(*pool->query));
    for (uint32_t i = 0; native && i < native->counterIndexCount; i++)
        pool->counters[pool->counter_count++] = native->pCounterIndices[i];
    return result;
}

static VkResult add_children(struct object *pool, uint32_t count, struct object **handles)
{
    if (!DM_RESERVE(&pool->children, count))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        pool->children.items[pool->children.count++] = handles[i] = mock_object();
    return VK_SUCCESS;
}

static VkResult allocate_commands(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                  struct object **handles)
{
    return add_children(OBJECT(info->commandPool), info->commandBufferCount, handles);
}

static VkResult allocate_sets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                              struct object **handles)
{
    return add_children(OBJECT(info->descriptorPool), info->descriptorSetCount, handles);
}

static void free_commands(VkDevice device, VkCommandPool pool, uint32_t count, const VkCommandBuffer *handles)
{
    for (uint32_t i = 0; i < count; i++) {
        DM_EACH (child, &OBJECT(pool)->children) {
            if (*child == OBJECT(handles[i]))
                *child = NULL;
        }
        mock_free(OBJECT(handles[i]));
    }
}

static VkResult begin_commands(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    OBJECT(handle)->commands.count = 0;
    return VK_SUCCESS;
}

#define RECORD(...) (void)DM_PUSH(&OBJECT(handle)->commands, (struct command){.operation = __VA_ARGS__})

static void draw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances, uint32_t first,
                 uint32_t first_instance)
{
    RECORD(DRAW, .count = vertices * instances);
}

static void dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    RECORD(DISPATCH, .count = x * y * z);
}

static void execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    for (uint32_t i = 0; i < count; i++)
        RECORD(EXECUTE, OBJECT(secondaries[i]));
}

static void begin_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags)
{
    RECORD(BEGIN, OBJECT(pool), query);
}

static void end_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    RECORD(END, OBJECT(pool), query);
}

static void timestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage, VkQueryPool pool, uint32_t query)
{
    RECORD(TIMESTAMP, OBJECT(pool), query);
}

static void reset_queries(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
    RECORD(RESET, OBJECT(pool), first, count);
}

static void copy_queries(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                         VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags)
{
    RECORD(COPY_QUERIES, OBJECT(pool), first, count, stride, OBJECT(buffer)->bytes + offset);
}

static void copy(VkCommandBuffer handle, VkBuffer from, VkBuffer to, uint32_t count,
                 const VkBufferCopy *region)
{
    RECORD(COPY, .value = region->size, .to = OBJECT(to)->bytes + region->dstOffset,
           .from = OBJECT(from)->bytes + region->srcOffset);
}

static void fill(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                 uint32_t word)
{
    RECORD(FILL, .count = (uint32_t)size / 4, .value = word, .to = OBJECT(buffer)->bytes + offset);
}

static void barrier(VkCommandBuffer handle, VkPipelineStageFlags before, VkPipelineStageFlags after)
{
    ADD_RELAXED(mock.barriers, after == VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

#define LOOSE(name, function) \
    { \
        "vk" #name, (PFN_vkVoidFunction)(function), false \
    }
#define PLAIN(type) LOOSE(Create##type, create), LOOSE(Destroy##type, destroy)

const struct dm_hook mock_object_functions[] = {
    PLAIN(Fence),
    PLAIN(Image),
    PLAIN(ImageView),
    PLAIN(RenderPass),
    PLAIN(Framebuffer),
    PLAIN(ShaderModule),
    PLAIN(PipelineLayout),
    PLAIN(DescriptorSetLayout),
    PLAIN(DescriptorPool),
    PLAIN(CommandPool),
    LOOSE(CreateGraphicsPipelines, create_pipeline),
    LOOSE(CreateComputePipelines, create_pipeline),
    LOOSE(DestroyPipeline, destroy),
    LOOSE(CreateBuffer, create_buffer),
    LOOSE(DestroyBuffer, destroy),
    LOOSE(CreateSemaphore, create_semaphore),
    LOOSE(DestroySemaphore, destroy),
    LOOSE(CreateQueryPool, create_query_pool),
    LOOSE(DestroyQueryPool, destroy),
    LOOSE(GetBufferMemoryRequirements, requirements),
    LOOSE(GetImageMemoryRequirements, requirements),
    LOOSE(AllocateMemory, allocate_memory),
    LOOSE(FreeMemory, free_memory),
    LOOSE(AllocateCommandBuffers, allocate_commands),
    LOOSE(AllocateDescriptorSets, allocate_sets),
    LOOSE(CmdPipelineBarrier, barrier),
    DM_HOOK(BindBufferMemory, bind_memory),
    DM_HOOK(MapMemory, map_memory),
    DM_HOOK(FreeCommandBuffers, free_commands),
    DM_HOOK(BeginCommandBuffer, begin_commands),
    DM_HOOK(CmdDraw, draw),
    DM_HOOK(CmdDispatch, dispatch),
    DM_HOOK(CmdExecuteCommands, execute),
    DM_HOOK(CmdBeginQuery, begin_query),
    DM_HOOK(CmdEndQuery, end_query),
    DM_HOOK(CmdWriteTimestamp, timestamp),
    DM_HOOK(CmdResetQueryPool, reset_queries),
    DM_HOOK(CmdCopyQueryPoolResults, copy_queries),
    DM_HOOK(CmdCopyBuffer, copy),
    DM_HOOK(CmdFillBuffer, fill),
    {0},
};
