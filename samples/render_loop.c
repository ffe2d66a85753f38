/*
 * Scopes in a render loop with two frames in flight. Run it with DRAWMETER=1; without, it only draws.
 * cc render_loop.c scene.c window.c $(pkg-config --cflags drawmeter) -lvulkan -lxcb
 */
#include <drawmeter/scopes.h>

#include "window.h"

enum {
    FRAMES_IN_FLIGHT = 2,
    FRAMES = 120,
    FRAMES_PER_PRINT = 60
};

static const struct draw world[] = {
    {{-1, -1, 1, 1}, 1, 1, "sky"},
    {{-1, 0, 1, 1}, 32, 1, "terrain"},
    {{-1, -0.5F, 1, 0.5F}, 1, 20, "water"},
};
static const struct draw icon = {{-1, -1, -0.75F, -0.75F}, 1, 1, "icon"};

struct frame {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkSemaphore acquired;
    VkFence finished;
};

static drawmeter_options options = {.get_instance_proc_addr = vkGetInstanceProcAddr,
                                    .counters = "gpu.time, cmd.draws, samples.passed",
                                    .frames_in_flight = FRAMES_IN_FLIGHT};
static drawmeter_scopes *scopes;
static struct window window;
static struct scene scene;

static void create_device(void)
{
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = options.queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &(const char *){VK_KHR_SWAPCHAIN_EXTENSION_NAME}};
    drawmeter_device_additions additions;
    if (!drawmeter_enable(&options, &info, &additions))
        printf("This device has no counters. Set DRAWMETER=1 to get them.\n");
    CHECK(vkCreateDevice(options.gpu, &info, NULL, &options.device));
    vkGetDeviceQueue(options.device, options.queue_family, 0, &options.queue);
}

static void record(VkCommandBuffer commands, const struct target *target)
{
    DRAWMETER_SCOPE(scopes, commands, "frame");
    scene_begin(&scene, target, commands);
    drawmeter_begin(scopes, commands, "world");
    for (uint32_t i = 0; i < COUNT(world); i++) {
        DRAWMETER_SCOPE(scopes, commands, world[i].name);
        scene_draw(&scene, commands, &world[i]);
    }
    drawmeter_end(scopes, commands);
    drawmeter_begin(scopes, commands, "interface");
    scene_draw(&scene, commands, &icon);
    drawmeter_end(scopes, commands);
    vkCmdEndRenderPass(commands);
}

static void print_finished_frames(void)
{
    for (const drawmeter_frame *frame; (frame = drawmeter_read(scopes));) {
        if ((frame->number + 1) % FRAMES_PER_PRINT)
            continue;
        printf("frame-%-10u", (unsigned)frame->number);
        for (uint32_t c = 0; c < frame->counter_count; c++)
            printf("%16s", frame->counters[c].id);
        for (const drawmeter_result *scope = frame->scopes; scope < frame->scopes + frame->scope_count;
             scope++) {
            printf("\n%*s%-*s", 2 * (int)scope->depth, "", 16 - 2 * (int)scope->depth, scope->name);
            for (uint32_t c = 0; c < frame->counter_count; c++)
                printf("%16.10g", scope->values[c]);
        }
        printf("\n\n");
    }
}

/* False when the window has changed. */
static bool draw_frame(const struct frame *frame)
{
    uint32_t image;
    CHECK(vkWaitForFences(options.device, 1, &frame->finished, VK_TRUE, UINT64_MAX));
    if (vkAcquireNextImageKHR(options.device, window.swapchain, UINT64_MAX, frame->acquired, VK_NULL_HANDLE,
                              &image) < 0)
        return false;
    CHECK(vkResetFences(options.device, 1, &frame->finished));
    CHECK(vkResetCommandPool(options.device, frame->pool, 0));
    CHECK(vkBeginCommandBuffer(
        frame->commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    record(frame->commands, &window.targets[image]);
    CHECK(vkEndCommandBuffer(frame->commands));

    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .waitSemaphoreCount = 1,
                           .pWaitSemaphores = &frame->acquired,
                           .pWaitDstStageMask =
                               &(VkPipelineStageFlags){VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT},
                           .commandBufferCount = 1,
                           .pCommandBuffers = &frame->commands,
                           .signalSemaphoreCount = 1,
                           .pSignalSemaphores = &window.drawn[image]};
    CHECK(vkQueueSubmit(options.queue, 1, &submit, frame->finished));
    drawmeter_end_frame(scopes);
    VkPresentInfoKHR present = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                .waitSemaphoreCount = 1,
                                .pWaitSemaphores = &window.drawn[image],
                                .swapchainCount = 1,
                                .pSwapchains = &window.swapchain,
                                .pImageIndices = &image};
    return vkQueuePresentKHR(options.queue, &present) == VK_SUCCESS;
}

static struct frame create_frame(void)
{
    struct frame frame;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = options.queue_family};
    CHECK(vkCreateCommandPool(options.device, &pool, NULL, &frame.pool));
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = frame.pool,
                                          .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(options.device, &buffer, &frame.commands));
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    CHECK(vkCreateSemaphore(options.device, &semaphore, NULL, &frame.acquired));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                               .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    CHECK(vkCreateFence(options.device, &fence, NULL, &frame.finished));
    return frame;
}

int main(void)
{
    options.instance = window_open(&window);
    options.gpu = choose_gpu(options.instance, &options.queue_family);
    create_device();
    scopes = drawmeter_create(&options);

    window_choose_format(&window, options.gpu);
    scene_init(&scene, options.device, window.format.format, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    window_create_swapchain(&window, options.gpu, &scene);
    struct frame frames[FRAMES_IN_FLIGHT] = {create_frame(), create_frame()};
    for (uint32_t number = 0; number < FRAMES; number++) {
        if (!draw_frame(&frames[number % FRAMES_IN_FLIGHT])) {
            window_destroy_swapchain(&window, &scene);
            window_create_swapchain(&window, options.gpu, &scene);
        }
        print_finished_frames();
    }
    window_destroy_swapchain(&window, &scene);
    print_finished_frames();

    for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
        vkDestroyCommandPool(options.device, frames[i].pool, NULL);
        vkDestroySemaphore(options.device, frames[i].acquired, NULL);
        vkDestroyFence(options.device, frames[i].finished, NULL);
    }
    drawmeter_destroy(scopes);
    scene_finish(&scene);
    vkDestroyDevice(options.device, NULL);
    window_close(&window, options.instance);
    return 0;
}
