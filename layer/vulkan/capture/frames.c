#include "layer/vulkan/capture/frames.h"

#include "base/thread.h"

#include "layer/vulkan/chain.h"
#include "layer/vulkan/semaphores.h"

enum {

    /* A program that could present but has made no swapchain after this many submits probably never will. */
    SUBMITS_BEFORE_DECIDING = 100,
};

static void set_source(struct dm_capture *capture, enum dm_frame_source source)
{
    static const char *const names[] = {"submit", "submit", "present", "frame_boundary"};
    if (source > capture->frame_source || !source) {
        capture->frame_source = source;
        dm_writer_fact(capture->device->writer, "frames_from", names[source]);
    }
}

void dm_frames_start(struct dm_capture *capture, const VkDeviceCreateInfo *info)
{
    bool could_present = dm_names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                          VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    bool could_mark = dm_names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                       DM_FRAME_BOUNDARY_EXTENSION_NAME);
    set_source(capture, could_present || could_mark ? DM_FRAMES_UNDECIDED : DM_FRAMES_FROM_SUBMITS);
}

void dm_frames_join(struct dm_capture *capture, struct dm_execution *execution)
{
    pthread_mutex_lock(&capture->device->mutex);
    execution->is_captured = dm_session_join(&capture->session, &execution->frame);
    pthread_mutex_unlock(&capture->device->mutex);
}

void dm_frames_leave(struct dm_capture *capture, struct dm_execution *execution)
{
    execution->is_captured = false;
    dm_session_leave(&capture->session, execution->frame);
}

static bool ends_frame(const void *chain)
{
    const struct dm_frame_boundary *boundary = dm_chain_find(chain, DM_STRUCTURE_TYPE_FRAME_BOUNDARY);
    return boundary && boundary->flags & DM_FRAME_BOUNDARY_FRAME_END_BIT;
}

void dm_frames_submitted(struct dm_capture *capture, const struct dm_batches *batches, uint64_t began)
{
    bool is_boundary = false, has_work = false;
    for (uint32_t i = 0; i < batches->count; i++) {
        is_boundary |= ends_frame(*dm_batch_chain(dm_batch_at(batches, i)));
        has_work |= dm_batch_size(dm_batch_at(batches, i)) > 0;
    }
    capture->session.submit_time += dm_now() - began;
    pthread_mutex_lock(&capture->device->mutex);
    capture->session.frame.stored.submits += has_work;
    if (is_boundary)
        set_source(capture, DM_FRAMES_FROM_BOUNDARIES);
    else if (capture->session.frame.stored.submits >= SUBMITS_BEFORE_DECIDING)
        set_source(capture, DM_FRAMES_FROM_SUBMITS);
    if (is_boundary || (has_work && capture->frame_source == DM_FRAMES_FROM_SUBMITS))
        dm_session_end_frame(&capture->session);
    pthread_mutex_unlock(&capture->device->mutex);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice owner, const VkSwapchainCreateInfoKHR *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkSwapchainKHR *handle)
{
    struct dm_device *device = dm_device_of(owner);
    pthread_mutex_lock(&device->mutex);
    set_source(device->capture, DM_FRAMES_FROM_PRESENTS);
    pthread_mutex_unlock(&device->mutex);
    return device->next.CreateSwapchainKHR(owner, info, allocator, handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct dm_device *device = dm_device_of(queue);
    struct dm_capture *capture = device->capture;
    uint64_t began = dm_now();
    struct dm_arena arena = {0};
    VkPresentInfoKHR below = *info;
    if (!device->driver_marks_frames)
        dm_chain_remove(&arena, &below.pNext, DM_STRUCTURE_TYPE_FRAME_BOUNDARY);
    VkResult result = dm_present(queue, &below);
    dm_arena_finish(&arena);
    capture->session.present_time += dm_now() - began;

    pthread_mutex_lock(&device->mutex);
    if (capture->frame_source != DM_FRAMES_FROM_BOUNDARIES || ends_frame(info->pNext))
        dm_session_end_frame(&capture->session);
    pthread_mutex_unlock(&device->mutex);
    return result;
}

#define TIMED(hook, name, total, parameters, arguments) \
    static VKAPI_ATTR VkResult VKAPI_CALL hook parameters \
    { \
        struct dm_device *device = dm_device_of(handle); \
        uint64_t began = dm_now(); \
        VkResult result = device->next.name arguments; \
        device->capture->session.total += dm_now() - began; \
        return result; \
    }

TIMED(acquire, AcquireNextImageKHR, present_time,
      (VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore, VkFence fence,
       uint32_t *index),
      (handle, swapchain, timeout, semaphore, fence, index))
TIMED(acquire2, AcquireNextImage2KHR, present_time,
      (VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index), (handle, info, index))
TIMED(wait_for_fences, WaitForFences, wait_time,
      (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout),
      (handle, count, fences, all, timeout))
TIMED(wait_for_semaphores, WaitSemaphores, wait_time,
      (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout), (handle, info, timeout))
TIMED(wait_for_queue, QueueWaitIdle, wait_time, (VkQueue handle), (handle))
TIMED(wait_for_device, DeviceWaitIdle, wait_time, (VkDevice handle), (handle))

const struct dm_hook dm_frame_hooks[] = {
    DM_HOOK(CreateSwapchainKHR, create_swapchain),   DM_HOOK(QueuePresentKHR, present),
    DM_HOOK(AcquireNextImageKHR, acquire),           DM_HOOK(AcquireNextImage2KHR, acquire2),
    DM_HOOK(WaitForFences, wait_for_fences),         DM_HOOK(WaitSemaphores, wait_for_semaphores),
    DM_HOOK(WaitSemaphoresKHR, wait_for_semaphores), DM_HOOK(QueueWaitIdle, wait_for_queue),
    DM_HOOK(DeviceWaitIdle, wait_for_device),        {0},
};
