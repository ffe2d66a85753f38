/*
 * Measures each draw of a small scene through VK_KHR_performance_query. Run it with DRAWMETER=1.
 * cc per_draw_counters.c scene.c -lvulkan
 */
#include <inttypes.h>
#include <string.h>

#include "scene.h"

#define LOAD(name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))

static const struct draw draws[] = {
    {{-1, -1, 1, 1}, 1, 1, "sky"},           {{-1, 0, 1, 1}, 128, 1, "terrain"},
    {{-1, -0.5F, 1, 0.5F}, 1, 400, "water"}, {{-1, -1, -0.75F, -0.75F}, 1, 1, "icon"},
    {{2, 2, 3, 3}, 16, 1, "off-screen"},
};
static const char *const wanted[] = {"gpu.time",       "ia.vertices",    "clip.primitives_out",
                                     "fs.invocations", "samples.passed", "fs.overdraw",
                                     "status"};

static VkInstance instance;
static VkPhysicalDevice gpu;
static uint32_t family;
static VkDevice device;
static struct scene scene;
static struct target target;

static const char *names[COUNT(wanted)];
static uint32_t indices[COUNT(wanted)];
static VkPerformanceCounterStorageKHR storages[COUNT(wanted)];
static uint32_t chosen;

static void create_instance(void)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&info, NULL, &instance));
    gpu = choose_gpu(instance, &family);
}

static void create_device(void)
{
    const char *extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
    VkPhysicalDevicePerformanceQueryFeaturesKHR feature = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
        .performanceCounterQueryPools = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &feature,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension};
    VkResult result = vkCreateDevice(gpu, &info, NULL, &device);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT)
        fprintf(stderr, "%s is missing. Set DRAWMETER=1; \"drawmeter doctor\" checks the rest.\n", extension);
    check(result, "vkCreateDevice");
}

/* Indices differ between devices, so look counters up by name. Only command scope is allowed in a render
 * pass. */
static void choose_counters(void)
{
    uint32_t count;
    CHECK(LOAD(vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(gpu, family, &count, NULL,
                                                                                NULL));
    VkPerformanceCounterKHR *counters = calloc(count, sizeof(*counters));
    VkPerformanceCounterDescriptionKHR *texts = calloc(count, sizeof(*texts));
    for (uint32_t i = 0; i < count; i++) {
        counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        texts[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    CHECK(LOAD(vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(gpu, family, &count, counters,
                                                                                texts));
    for (uint32_t w = 0; w < COUNT(wanted); w++) {
        for (uint32_t i = 0; i < count; i++) {
            if (!strcmp(texts[i].name, wanted[w]) &&
                counters[i].scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR) {
                names[chosen] = wanted[w];
                storages[chosen] = counters[i].storage;
                indices[chosen++] = i;
            }
        }
    }
    free(counters);
    free(texts);
}

static void record(VkCommandBuffer reset, VkCommandBuffer frame, VkQueryPool pool)
{
    /* A query's reset may not share a command buffer with its begin. */
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(reset, &begin));
    vkCmdResetQueryPool(reset, pool, 0, COUNT(draws));
    CHECK(vkEndCommandBuffer(reset));

    CHECK(vkBeginCommandBuffer(frame, &begin));
    scene_begin(&scene, &target, frame);
    for (uint32_t i = 0; i < COUNT(draws); i++) {
        vkCmdBeginQuery(frame, pool, i, 0);
        scene_draw(&scene, frame, &draws[i]);
        vkCmdEndQuery(frame, pool, i);
    }
    vkCmdEndRenderPass(frame);
    CHECK(vkEndCommandBuffer(frame));
}

static void submit(VkCommandBuffer commands, uint32_t pass)
{
    VkQueue queue;
    vkGetDeviceQueue(device, family, 0, &queue);
    VkPerformanceQuerySubmitInfoKHR which = {.sType = VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
                                             .counterPassIndex = pass};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &which,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}

static void render(VkQueryPool pool, uint32_t passes)
{
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = family};
    VkCommandBufferAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandBufferCount = 2};
    VkCommandBuffer commands[2];
    CHECK(vkCreateCommandPool(device, &pool_info, NULL, &allocation.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &allocation, commands));

    /* The lock is held from before recording until the command buffers are gone. */
    VkAcquireProfilingLockInfoKHR lock = {.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
                                          .timeout = UINT64_MAX};
    CHECK(LOAD(vkAcquireProfilingLockKHR)(device, &lock));
    record(commands[0], commands[1], pool);
    /* The first frame also pays for compiling shaders, so keep the second. */
    for (int frame = 0; frame < 2; frame++) {
        submit(commands[0], 0);
        for (uint32_t pass = 0; pass < passes; pass++)
            submit(commands[1], pass);
    }
    vkDestroyCommandPool(device, allocation.commandPool, NULL);
    LOAD(vkReleaseProfilingLockKHR)(device);
}

static void print_results(VkQueryPool pool)
{
    VkPerformanceCounterResultKHR results[COUNT(draws)][COUNT(wanted)];
    CHECK(vkGetQueryPoolResults(device, pool, 0, COUNT(draws), sizeof(results), results, sizeof(results[0]),
                                VK_QUERY_RESULT_WAIT_BIT));
    printf("%-10s", "draw");
    for (uint32_t c = 0; c < chosen; c++)
        printf("  %10s", names[c]);
    for (uint32_t i = 0; i < COUNT(draws); i++) {
        printf("\n%-10s", draws[i].name);
        for (uint32_t c = 0; c < chosen; c++) {
            int width = strlen(names[c]) > 10 ? (int)strlen(names[c]) : 10;
            if (storages[c] == VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR)
                printf("  %*.3f", width, results[i][c].float64);
            else
                printf("  %*" PRIu64, width, results[i][c].uint64);
        }
    }
    printf("\n");
}

int main(void)
{
    create_instance();
    create_device();
    choose_counters();

    VkQueryPoolPerformanceCreateInfoKHR selection = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
        .queueFamilyIndex = family,
        .counterIndexCount = chosen,
        .pCounterIndices = indices};
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .pNext = &selection,
                                  .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                  .queryCount = COUNT(draws)};
    uint32_t passes;
    VkQueryPool pool;
    LOAD(vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)(gpu, &selection, &passes);
    CHECK(vkCreateQueryPool(device, &info, NULL, &pool));

    scene_init(&scene, device, VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    target = scene_create_target(&scene, VK_NULL_HANDLE, (VkExtent2D){512, 512});
    render(pool, passes);
    print_results(pool);

    scene_destroy_target(&scene, &target);
    scene_finish(&scene);
    vkDestroyQueryPool(device, pool, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return 0;
}
