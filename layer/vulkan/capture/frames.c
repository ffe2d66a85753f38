#include "layer/vulkan/capture/frames.h"

#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "layer/vulkan/capture/records.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/semaphores.h"

enum {
    /* Command buffers are recorded up to this many frames before they are submitted. */
    LEAD_FRAMES = 4,
    /* A program that could present but has made no swapchain after this many submits probably never will. */
    SUBMITS_BEFORE_DECIDING = 100,
};

#define TRIGGER_PERIOD (50 * DM_MILLISECOND)

static void set_source(struct dm_capture *capture, enum dm_frame_source source)
{
    static const char *const names[] = {"submit", "submit", "present", "frame_boundary"};
    if (source > capture->frame_source || !source) {
        capture->frame_source = source;
        dm_writer_fact(capture->device->writer, "frames_from", names[source]);
    }
}

static bool is_triggered(struct dm_capture *capture, uint64_t now)
{
    if (capture->trigger && now - capture->trigger_checked_at >= TRIGGER_PERIOD) {
        capture->trigger_exists = !access(capture->trigger, F_OK);
        capture->trigger_checked_at = now;
    }
    return !capture->trigger || capture->trigger_exists;
}

static void begin_frame(struct dm_capture *capture, uint32_t number, uint64_t now)
{
    capture->frame = (struct dm_pending_frame){.stored = {.frame = number, .begin = now}};
    capture->triggered_frames = is_triggered(capture, now) ? capture->triggered_frames + 1 : 0;
    bool is_chosen_soon = false;
    for (uint32_t ahead = 0; ahead <= LEAD_FRAMES; ahead++)
        is_chosen_soon |= dm_frames_contain(&capture->chosen_frames, number + ahead);
    capture->is_armed = is_chosen_soon && capture->triggered_frames;
    capture->is_over = dm_frames_are_past(&capture->chosen_frames, number);
    capture->frame_is_chosen = dm_frames_contain(&capture->chosen_frames, number) &&
                               capture->triggered_frames > DM_MIN(number, LEAD_FRAMES);
}

void dm_frames_start(struct dm_capture *capture, const VkDeviceCreateInfo *info)
{
    bool could_present = dm_names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                          VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    bool could_mark = dm_names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                       DM_FRAME_BOUNDARY_EXTENSION_NAME);
    set_source(capture, could_present || could_mark ? DM_FRAMES_UNDECIDED : DM_FRAMES_FROM_SUBMITS);
    begin_frame(capture, 0, dm_now());
}

static void write_frames(struct dm_capture *capture, bool even_unfinished)
{
    uint32_t written = 0;
    DM_EACH (frame, &capture->ended_frames) {
        if (frame->executions && !even_unfinished)
            break;
        DM_EACH (queue, &capture->device->queues)
            dm_records_end_frame(capture->device, queue, frame->stored.frame);
        dm_writer_frame(capture->device->writer, &frame->stored);
        written++;
    }
    capture->ended_frames.count -= written;
    if (written)
        memmove(capture->ended_frames.items, capture->ended_frames.items + written,
                capture->ended_frames.count * sizeof(struct dm_pending_frame));
}

static void end_frame(struct dm_capture *capture)
{
    struct dm_capture_frame *stored = &capture->frame.stored;
    stored->end = dm_now();
    stored->submit_time = atomic_exchange(&capture->submit_time, 0);
    stored->present_time = atomic_exchange(&capture->present_time, 0);
    stored->wait_time = atomic_exchange(&capture->wait_time, 0);
    /* Without memory the frame goes on, and takes in the next. */
    if (!capture->frame_is_chosen || DM_PUSH(&capture->ended_frames, capture->frame))
        begin_frame(capture, stored->frame + 1, stored->end);
    write_frames(capture, false);
}

void dm_frames_finish(struct dm_capture *capture)
{
    if (capture->frame.stored.submits)
        end_frame(capture);
    write_frames(capture, true);
    capture->frame_is_chosen = false;
}

static struct dm_pending_frame *find_frame(struct dm_capture *capture, uint32_t number)
{
    DM_EACH (frame, &capture->ended_frames) {
        if (frame->stored.frame == number)
            return frame;
    }
    return capture->frame.stored.frame == number ? &capture->frame : NULL;
}

void dm_frames_join(struct dm_capture *capture, struct dm_execution *execution)
{
    pthread_mutex_lock(&capture->device->mutex);
    execution->frame = capture->frame.stored.frame;
    execution->is_captured = capture->frame_is_chosen;
    capture->frame.executions += execution->is_captured;
    pthread_mutex_unlock(&capture->device->mutex);
}

bool dm_frames_is_capturing(struct dm_capture *capture)
{
    pthread_mutex_lock(&capture->device->mutex);
    bool is_chosen = capture->frame_is_chosen;
    pthread_mutex_unlock(&capture->device->mutex);
    return is_chosen;
}

void dm_frames_add_gpu_time(struct dm_capture *capture, uint32_t number, uint64_t queue_time)
{
    struct dm_pending_frame *frame = find_frame(capture, number);
    if (frame)
        frame->stored.gpu_time = DM_MAX(frame->stored.gpu_time, queue_time);
}

void dm_frames_leave(struct dm_capture *capture, struct dm_execution *execution)
{
    struct dm_pending_frame *frame = execution->is_captured ? find_frame(capture, execution->frame) : NULL;
    execution->is_captured = false;
    if (frame && !--frame->executions)
        write_frames(capture, false);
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
    capture->submit_time += dm_now() - began;
    pthread_mutex_lock(&capture->device->mutex);
    capture->frame.stored.submits += has_work;
    if (is_boundary)
        set_source(capture, DM_FRAMES_FROM_BOUNDARIES);
    else if (capture->frame.stored.submits >= SUBMITS_BEFORE_DECIDING)
        set_source(capture, DM_FRAMES_FROM_SUBMITS);
    if (is_boundary || (has_work && capture->frame_source == DM_FRAMES_FROM_SUBMITS))
        end_frame(capture);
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
    capture->present_time += dm_now() - began;

    pthread_mutex_lock(&device->mutex);
    if (capture->frame_source != DM_FRAMES_FROM_BOUNDARIES || ends_frame(info->pNext))
        end_frame(capture);
    pthread_mutex_unlock(&device->mutex);
    return result;
}

#define TIMED(hook, name, total, parameters, arguments) \
    static VKAPI_ATTR VkResult VKAPI_CALL hook parameters \
    { \
        struct dm_device *device = dm_device_of(handle); \
        uint64_t began = dm_now(); \
        VkResult result = device->next.name arguments; \
        device->capture->total += dm_now() - began; \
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
