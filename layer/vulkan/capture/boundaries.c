#include "layer/vulkan/capture/boundaries.h"

#include "base/thread.h"

#include "base/log.h"
#include "layer/vulkan/capture/marks.h"
#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/submit/batch.h"
#include "layer/vulkan/submit/scheduler.h"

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

void dm_boundaries_start(struct dm_capture *capture, const VkDeviceCreateInfo *info)
{
    bool could_tell = dm_enables_extension(info, VK_KHR_SWAPCHAIN_EXTENSION_NAME) ||
                      dm_enables_extension(info, DM_FRAME_BOUNDARY_EXTENSION_NAME);
    set_source(capture, could_tell ? DM_FRAMES_UNDECIDED : DM_FRAMES_FROM_SUBMITS);
}

void dm_boundaries_write_frames(struct dm_device *device)
{
    struct dm_session *session = &dm_capture_of(device)->session;
    dm_lock(&session->lock, DM_LOCK_SESSION);
    dm_session_write_frames(session);
    dm_unlock(&session->lock, DM_LOCK_SESSION);
}

void dm_boundaries_end_all(struct dm_capture *capture)
{
    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    dm_session_end_all_frames(&capture->session);
    dm_unlock(&capture->session.lock, DM_LOCK_SESSION);
}

/* Lets go of the session's lock. A frame whose work is all harvested would otherwise wait to be written. */
static void end_frame_and_unlock(struct dm_capture *capture, bool ends)
{
    bool is_ready = ends && capture->session.frame_is_chosen && !capture->session.frame.unfinished;
    if (ends)
        dm_session_end_frame(&capture->session);
    dm_unlock(&capture->session.lock, DM_LOCK_SESSION);
    if (is_ready)
        dm_scheduler_nudge(dm_schedule_of(capture->device));
}

static bool ends_frame(const void *chain)
{
    const struct dm_frame_boundary *boundary = dm_chain_find(chain, DM_STRUCTURE_TYPE_FRAME_BOUNDARY);
    return boundary && boundary->flags & DM_FRAME_BOUNDARY_FRAME_END_BIT;
}

static VkResult submit(VkQueue queue, struct dm_batches batches, VkFence fence)
{
    uint64_t began = dm_now();
    struct dm_capture *capture = dm_capture_of(dm_device_of(queue));
    bool is_boundary = false, has_work = false;
    for (uint32_t i = 0; i < batches.count; i++) {
        struct dm_batch batch = dm_batch_at(&batches, i);
        is_boundary |= ends_frame(*dm_batch_chain(batch));
        has_work |= dm_batch_size(batch) > 0;
        for (uint32_t j = 0; j < dm_batch_size(batch); j++) {
            if (!dm_marker_of(dm_command_buffer_of(dm_batch_command_buffer(batch, j)))->marks &&
                capture->session.frame_is_chosen)
                dm_warn("some work is missing from the capture: it is protected, on a queue that cannot be "
                        "measured, or was recorded before capture began");
        }
    }
    VkResult result = dm_batches_submit(dm_below(capture->device, &dm_capture_feature), queue, &batches, 0,
                                        batches.count, fence);
    if (result != VK_SUCCESS)
        return result;
    capture->session.submit_time += dm_now() - began;
    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    capture->session.frame.stored.submits += has_work;
    if (is_boundary)
        set_source(capture, DM_FRAMES_FROM_BOUNDARIES);
    else if (capture->session.frame.stored.submits >= SUBMITS_BEFORE_DECIDING)
        set_source(capture, DM_FRAMES_FROM_SUBMITS);
    end_frame_and_unlock(capture,
                         is_boundary || (has_work && capture->frame_source == DM_FRAMES_FROM_SUBMITS));
    return VK_SUCCESS;
}

static VkResult queue_submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    return submit(queue, (struct dm_batches){false, count, infos}, fence);
}

static VkResult queue_submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    return submit(queue, (struct dm_batches){true, count, infos}, fence);
}

static VkResult create_swapchain(VkDevice owner, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *handle)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_capture *capture = dm_capture_of(device);
    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    set_source(capture, DM_FRAMES_FROM_PRESENTS);
    dm_unlock(&capture->session.lock, DM_LOCK_SESSION);
    return dm_below(device, &dm_capture_feature)->CreateSwapchainKHR(owner, info, allocator, handle);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct dm_device *device = dm_device_of(queue);
    struct dm_capture *capture = dm_capture_of(device);
    uint64_t began = dm_now();
    struct dm_arena arena = {0};
    VkPresentInfoKHR below = *info;
    if (!capture->driver_marks_frames)
        dm_chain_remove(&arena, &below.pNext, DM_STRUCTURE_TYPE_FRAME_BOUNDARY);
    VkResult result = dm_below(device, &dm_capture_feature)->QueuePresentKHR(queue, &below);
    dm_arena_finish(&arena);
    capture->session.present_time += dm_now() - began;

    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    end_frame_and_unlock(capture,
                         capture->frame_source != DM_FRAMES_FROM_BOUNDARIES || ends_frame(info->pNext));
    return result;
}

#define TIMED(hook, name, total, parameters, arguments) \
    static VkResult hook parameters \
    { \
        struct dm_device *device = dm_device_of(handle); \
        uint64_t began = dm_now(); \
        VkResult result = dm_below(device, &dm_capture_feature)->name arguments; \
        dm_capture_of(device)->session.total += dm_now() - began; \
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

const struct dm_hook dm_boundary_hooks[] = {
    DM_HOOK(QueueSubmit, queue_submit),
    DM_HOOK(QueueSubmit2, queue_submit2),
    DM_HOOK(CreateSwapchainKHR, create_swapchain),
    DM_HOOK(QueuePresentKHR, present),
    DM_HOOK(AcquireNextImageKHR, acquire),
    DM_HOOK(AcquireNextImage2KHR, acquire2),
    DM_HOOK(WaitForFences, wait_for_fences),
    DM_HOOK(WaitSemaphores, wait_for_semaphores),
    DM_HOOK(QueueWaitIdle, wait_for_queue),
    DM_HOOK(DeviceWaitIdle, wait_for_device),
    {0},
};
