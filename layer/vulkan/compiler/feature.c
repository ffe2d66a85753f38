/* Stores what the driver's compiler says of each graphics and compute pipeline. */
#include <string.h>

#include "base/log.h"
#include "base/thread.h"
#include "layer/session/session.h"
#include "layer/vulkan/compiler/statistics.h"
#include "layer/vulkan/core/chain.h"

#define EXTENSION VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME
#define FEATURES VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR
#define CAPTURE_FLAG VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR
#define PIPELINE_BINARY_INFO ((VkStructureType)1000483002)

/* Beside a pipeline. A program names one after creating it, so these wait for its first bind, or its end. */
struct unwritten {
    struct dm_addon addon;
    struct dm_device *device;
    const struct dm_object *pipeline;
    struct unwritten *next, **link;
    _Atomic bool is_waiting;
    struct dm_statistics statistics;
};

struct compiler {
    struct dm_compiler_functions functions;
    struct dm_lock lock;
    struct unwritten *waiting;
};

extern struct dm_feature dm_compiler_feature;

static struct compiler *compiler_of(const struct dm_device *device)
{
    return device->states[dm_compiler_feature.place];
}

static void write_locked(struct unwritten *unwritten)
{
    if (!unwritten->is_waiting)
        return;
    DM_EACH (statistic, &unwritten->statistics.list) {
        statistic->pipeline = unwritten->pipeline->name;
        dm_writer_statistic(unwritten->device->writer, statistic);
    }
    free(unwritten->statistics.list.items);
    if ((*unwritten->link = unwritten->next))
        unwritten->next->link = unwritten->link;
    unwritten->is_waiting = false;
}

static void write_if_waiting(void *addon)
{
    struct unwritten *unwritten = addon;
    if (!unwritten || !unwritten->is_waiting)
        return;
    dm_lock(&compiler_of(unwritten->device)->lock, DM_LOCK_FILES);
    write_locked(unwritten);
    dm_unlock(&compiler_of(unwritten->device)->lock, DM_LOCK_FILES);
}

static const struct dm_addon_type unwritten_type = {.size = sizeof(struct unwritten),
                                                    .finish = write_if_waiting};

/* At exit this thread may hold the lock itself, if it came from a signal handler. */
static void write_all(struct dm_device *device)
{
    struct compiler *compiler = compiler_of(device);
    if (!dm_try_lock(&compiler->lock, DM_LOCK_FILES, DM_SECOND))
        return;
    while (compiler->waiting)
        write_locked(compiler->waiting);
    dm_unlock(&compiler->lock, DM_LOCK_FILES);
}

static void read_pipeline(struct dm_device *device, VkPipeline handle)
{
    struct compiler *compiler = compiler_of(device);
    struct dm_pipeline *pipeline = dm_object_find(device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(handle));
    if (!pipeline)
        return;
    struct unwritten *unwritten = dm_addon_get(&pipeline->object.addons, &unwritten_type);
    if (!unwritten || !dm_statistics_read(device, &compiler->functions, pipeline, &unwritten->statistics))
        dm_warn("some compiler statistics are missing: they could not be read");
    if (!unwritten)
        return;
    unwritten->device = device;
    unwritten->pipeline = &pipeline->object;
    dm_lock(&compiler->lock, DM_LOCK_FILES);
    unwritten->link = &compiler->waiting;
    if ((unwritten->next = compiler->waiting))
        unwritten->next->link = &unwritten->next;
    compiler->waiting = unwritten;
    unwritten->is_waiting = true;
    dm_unlock(&compiler->lock, DM_LOCK_FILES);
}

/* A pipeline that is made of binaries must keep the flags that they were made with. */
static void add_flag(struct dm_arena *arena, const void **chain, VkPipelineCreateFlags *flags)
{
    if (dm_chain_find(*chain, PIPELINE_BINARY_INFO))
        return;
    *flags |= CAPTURE_FLAG;
    struct dm_pipeline_flags2 *wide = dm_chain_edit(arena, chain, DM_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2);
    if (wide)
        wide->flags |= CAPTURE_FLAG;
}

/* A library's stages are read from the pipelines that link them. */
static bool has_statistics(const void *chain, VkPipelineCreateFlags flags)
{
    return (dm_pipeline_flags(chain, flags) & (CAPTURE_FLAG | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)) ==
           CAPTURE_FLAG;
}

#define CREATE_HOOK(Kind) \
    static VkResult create_##Kind(VkDevice owner, VkPipelineCache cache, uint32_t count, \
                                  const Vk##Kind##PipelineCreateInfo *infos, \
                                  const VkAllocationCallbacks *allocator, VkPipeline *handles) \
    { \
        struct dm_device *device = dm_device_of(owner); \
        struct dm_arena arena = {0}; \
        Vk##Kind##PipelineCreateInfo *copies = \
            device->writer ? dm_arena_copy(&arena, infos, count * sizeof(*infos)) : NULL; \
        for (uint32_t i = 0; copies && i < count; i++) \
            add_flag(&arena, &copies[i].pNext, &copies[i].flags); \
        VkResult result = \
            dm_below(device, &dm_compiler_feature) \
                ->Create##Kind##Pipelines(owner, cache, count, copies ? copies : infos, allocator, handles); \
        for (uint32_t i = 0; copies && i < count; i++) { \
            if (has_statistics(copies[i].pNext, copies[i].flags)) \
                read_pipeline(device, handles[i]); \
        } \
        dm_arena_finish(&arena); \
        return result; \
    }

CREATE_HOOK(Graphics)
CREATE_HOOK(Compute)

static void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline handle)
{
    struct dm_device *device = dm_command_buffer_of(commands)->device;
    const struct dm_object *pipeline = dm_object_find(device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(handle));
    write_if_waiting(pipeline ? dm_addon_find(&pipeline->addons, &unwritten_type) : NULL);
    dm_below(device, &dm_compiler_feature)->CmdBindPipeline(commands, point, handle);
}

static bool is_offered(const struct dm_gpu *gpu)
{
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features = {.sType = FEATURES};
    dm_gpu_read_feature(gpu, EXTENSION, &features);
    return features.pipelineExecutableInfo;
}

static bool is_wanted(const struct dm_gpu *gpu)
{
    return dm_capture_is_set(gpu->probe.settings) &&
           dm_setting_number(gpu->probe.settings, DM_SETTING_COMPILER);
}

static VkResult probe(struct dm_gpu *gpu)
{
    bool works = is_offered(gpu);
    dm_probe_note(&gpu->probe, "compiler statistics", works,
                  works ? "\"drawmeter run --compiler\" stores them" : "the driver lacks " EXTENSION, NULL);
    return VK_SUCCESS;
}

static VkResult request_device(struct dm_device_request *request)
{
    if (!is_wanted(request->gpu) || !is_offered(request->gpu))
        return VK_SUCCESS;
    dm_chain_remove(&request->arena, &request->info.pNext, FEATURES);
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features = {FEATURES, (void *)request->info.pNext,
                                                                        VK_TRUE};
    const void *kept = dm_arena_copy(&request->arena, &features, sizeof(features));
    if (kept && !dm_chain_find(request->info.pNext, FEATURES))
        request->info.pNext = kept;
    dm_device_request_add_extension(request, EXTENSION);
    return VK_SUCCESS;
}

static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    if (!is_wanted(device->gpu))
        return DM_START_OFF;
    if (!is_offered(device->gpu) ||
        !dm_feature_is_on(
            request->info.pNext, FEATURES,
            offsetof(VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR, pipelineExecutableInfo))) {
        dm_warn("there will be no compiler statistics: %s does not give " EXTENSION,
                device->gpu->properties.deviceName);
        return DM_START_OFF;
    }
    compiler_of(device)->functions = (struct dm_compiler_functions){
        (PFN_vkGetPipelineExecutablePropertiesKHR)dm_function_below(device, NULL,
                                                                    "vkGetPipelineExecutableProperties"),
        (PFN_vkGetPipelineExecutableStatisticsKHR)dm_function_below(device, NULL,
                                                                    "vkGetPipelineExecutableStatistics"),
    };
    return DM_START_ON;
}

static const struct dm_hook hooks[] = {
    DM_HOOK(CreateGraphicsPipelines, create_Graphics),
    DM_HOOK(CreateComputePipelines, create_Compute),
    DM_HOOK(CmdBindPipeline, bind_pipeline),
    {0},
};

struct dm_feature dm_compiler_feature = {
    .probe = probe,
    .request = request_device,
    .device_size = sizeof(struct compiler),
    .start = start,
    .stop = write_all,
    .hooks = (const struct dm_hook *const[]){hooks, NULL},
    .exiting = write_all,
};
