#include "layer/vulkan/capture/boundaries.h"

#include <fnmatch.h>

#include "base/thread.h"
#include "layer/vulkan/capture/gaps.h"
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
    capture->enables_boundaries = dm_enables_extension(info, DM_FRAME_BOUNDARY_EXTENSION_NAME);
    bool could_tell =
        capture->enables_boundaries || dm_enables_extension(info, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    set_source(capture, could_tell ? DM_FRAMES_UNDECIDED : DM_FRAMES_FROM_SUBMITS);
}

bool dm_boundaries_write_frames(struct dm_device *device)
{
    struct dm_session *session = &dm_capture_of(device)->session;
    dm_lock(&session->lock, DM_LOCK_SESSION);
    uint32_t first = session->first_unwritten_frame;
    dm_session_write_frames(session);
    bool wrote = session->first_unwritten_frame != first;
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    return wrote;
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

void dm_boundaries_note_instance(struct dm_instance *instance)
{
    const VkInstanceCreateInfo *info = instance->request;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        instance->may_make_surface |= !fnmatch("VK_*_*_surface", info->ppEnabledExtensionNames[i], 0);
}

/*
 * Many headless programs enable the swapchain extension. Only a surface shows that one means to present, and
 * a program that may yet make one often uploads first.
 */
static bool submit_ends_frame(const struct dm_capture *capture, bool runs_shaders)
{
    const struct dm_instance *instance = capture->device->instance;
    return capture->frame_source == DM_FRAMES_FROM_SUBMITS ||
           (capture->frame_source == DM_FRAMES_UNDECIDED && !capture->enables_boundaries &&
            !instance->has_made_surface && (runs_shaders || !instance->may_make_surface));
}

static bool draws_or_dispatches(struct dm_batch batch)
{
    for (uint32_t i = 0; i < dm_batch_size(batch); i++) {
        const struct dm_command_buffer *buffer = dm_command_buffer_of(dm_batch_command_buffer(batch, i));
        if (buffer->counts[DM_COUNT_DRAWS] || buffer->counts[DM_COUNT_DISPATCHES] || buffer->has_opaque_work)
            return true;
    }
    return false;
}

static void note_uncaptured(const struct dm_capture *capture, struct dm_batch batch)
{
    for (uint32_t i = 0; capture->session.frame_is_chosen && i < dm_batch_size(batch); i++) {
        const struct dm_command_buffer *buffer = dm_command_buffer_of(dm_batch_command_buffer(batch, i));
        if (!dm_marker_of(buffer)->marks)
            dm_gap_note(capture->device, DM_PRESENT_FRAME,
                        dm_can_be_captured(buffer)
                            ? DM_RECORDED_EARLY
                            : "it is protected, or on a queue that cannot be measured");
    }
}

/* Only the last of these batches may end a frame. */
static VkResult submit_in_frame(struct dm_capture *capture, VkQueue queue, const struct dm_batches *batches,
                                uint32_t first, uint32_t end, VkFence fence)
{
    uint64_t began = dm_now();
    VkResult result = dm_batches_submit(dm_below(capture->device, &dm_capture_feature), queue, batches, first,
                                        end - first, fence);
    if (result != VK_SUCCESS)
        return result;
    capture->session.submit_time += dm_now() - began;
    bool has_work = false, runs_shaders = false,
         is_boundary = end > first && ends_frame(*dm_batch_chain(dm_batch_at(batches, end - 1)));
    for (uint32_t i = first; i < end; i++) {
        has_work |= dm_batch_size(dm_batch_at(batches, i)) > 0;
        runs_shaders = runs_shaders || draws_or_dispatches(dm_batch_at(batches, i));
        note_uncaptured(capture, dm_batch_at(batches, i));
    }
    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    capture->session.frame.stored.submits += has_work;
    if (capture->session.frame_is_chosen)
        capture->has_unsaved_work = true;
    if (runs_shaders && !capture->first_shaded_frame)
        capture->first_shaded_frame = capture->session.frame.stored.frame + 1;
    if (is_boundary)
        set_source(capture, DM_FRAMES_FROM_BOUNDARIES);
    else if (capture->session.frame.stored.submits >= SUBMITS_BEFORE_DECIDING)
        set_source(capture, DM_FRAMES_FROM_SUBMITS);
    end_frame_and_unlock(capture, is_boundary || (has_work && submit_ends_frame(capture, runs_shaders)));
    return VK_SUCCESS;
}

/* A call that spans frames is split. The fence, on the last part, still covers the earlier ones. */
static VkResult submit(VkQueue queue, struct dm_batches batches, VkFence fence)
{
    struct dm_capture *capture = dm_capture_of(dm_device_of(queue));
    uint32_t first = 0;
    VkResult result = VK_SUCCESS;
    for (uint32_t end = 1; result == VK_SUCCESS && end < batches.count; end++) {
        if (ends_frame(*dm_batch_chain(dm_batch_at(&batches, end - 1))) &&
            (result = submit_in_frame(capture, queue, &batches, first, end, VK_NULL_HANDLE)) == VK_SUCCESS)
            first = end;
    }
    if (result == VK_SUCCESS)
        result = submit_in_frame(capture, queue, &batches, first, batches.count, fence);
    /* After any other error the application may assume that nothing was submitted. */
    return result != VK_SUCCESS && first ? dm_device_check(capture->device, VK_ERROR_DEVICE_LOST) : result;
}

static VkResult queue_submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    return submit(queue, (struct dm_batches){false, count, infos}, fence);
}

static VkResult queue_submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    return submit(queue, (struct dm_batches){true, count, infos}, fence);
}

static VkResult bind_sparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos, VkFence fence)
{
    struct dm_device *device = dm_device_of(queue);
    struct dm_capture *capture = dm_capture_of(device);
    struct dm_arena arena = {0};
    VkBindSparseInfo *copies = capture->enables_boundaries && !capture->driver_marks_frames && count
                                   ? dm_arena_copy(&arena, infos, count * sizeof(*infos))
                                   : NULL;
    for (uint32_t i = 0; copies && i < count; i++)
        dm_chain_remove(&arena, &copies[i].pNext, DM_STRUCTURE_TYPE_FRAME_BOUNDARY);
    VkResult result =
        dm_below(device, &dm_capture_feature)->QueueBindSparse(queue, count, copies ? copies : infos, fence);
    dm_arena_finish(&arena);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        if (!ends_frame(infos[i].pNext))
            continue;
        dm_lock(&capture->session.lock, DM_LOCK_SESSION);
        set_source(capture, DM_FRAMES_FROM_BOUNDARIES);
        end_frame_and_unlock(capture, true);
    }
    return result;
}

/* Windows tend to be presented in the order in which they were made, so the last one's present ends a frame.
 */
static VkResult create_swapchain(VkDevice owner, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *handle)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_capture *capture = dm_capture_of(device);
    VkResult result =
        dm_below(device, &dm_capture_feature)->CreateSwapchainKHR(owner, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    set_source(capture, DM_FRAMES_FROM_PRESENTS);
    if (!capture->has_presented || capture->leader == info->oldSwapchain || !capture->leader)
        capture->leader = *handle;
    dm_unlock(&capture->session.lock, DM_LOCK_SESSION);
    return result;
}

static void destroy_swapchain(VkDevice owner, VkSwapchainKHR handle, const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_capture *capture = dm_capture_of(device);
    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    if (capture->leader == handle)
        capture->leader = VK_NULL_HANDLE;
    dm_unlock(&capture->session.lock, DM_LOCK_SESSION);
    dm_below(device, &dm_capture_feature)->DestroySwapchainKHR(owner, handle, allocator);
}

/* A swapchain that is presented twice while the leader rests takes its place. */
static bool leads(struct dm_capture *capture, VkSwapchainKHR swapchain)
{
    bool takes_over = !capture->leader || capture->follower_count == DM_COUNT_OF(capture->followers);
    for (uint32_t i = 0; i < capture->follower_count; i++)
        takes_over |= capture->followers[i] == swapchain;
    if (takes_over)
        capture->leader = swapchain;
    if (capture->leader != swapchain)
        capture->followers[capture->follower_count++] = swapchain;
    return capture->leader == swapchain;
}

static bool present_ends_frame(struct dm_capture *capture, const VkPresentInfoKHR *info)
{
    if (ends_frame(info->pNext))
        set_source(capture, DM_FRAMES_FROM_BOUNDARIES);
    if (capture->frame_source == DM_FRAMES_FROM_BOUNDARIES)
        return ends_frame(info->pNext);
    bool ends = false;
    for (uint32_t i = 0; !ends && i < info->swapchainCount; i++)
        ends = leads(capture, info->pSwapchains[i]);
    capture->has_presented = true;
    capture->follower_count = ends ? 0 : capture->follower_count;
    return ends;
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
    dm_session_note_presenting(&capture->session, began);

    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    end_frame_and_unlock(capture, present_ends_frame(capture, info));
    return result;
}

const struct dm_hook dm_boundary_hooks[] = {
    DM_HOOK(QueueSubmit, queue_submit),
    DM_HOOK(QueueSubmit2, queue_submit2),
    DM_HOOK(QueueBindSparse, bind_sparse),
    DM_HOOK(CreateSwapchainKHR, create_swapchain),
    DM_HOOK(DestroySwapchainKHR, destroy_swapchain),
    DM_HOOK(QueuePresentKHR, present),
    {0},
};

#define DEFINE(name) \
    static VkResult hook_##name(VkInstance handle, const void *info, const VkAllocationCallbacks *allocator, \
                                VkSurfaceKHR *surface) \
    { \
        struct dm_instance *instance = dm_instance_of(handle); \
        instance->has_made_surface = true; \
        return instance->next.name(handle, info, allocator, surface); \
    }
#define LIST(name) DM_NEWER_HOOK(name, hook_##name),
DM_SURFACE_FUNCTIONS(DEFINE)
const struct dm_hook dm_surface_hooks[] = {DM_SURFACE_FUNCTIONS(LIST){0}};
