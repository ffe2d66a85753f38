#include "layer/vulkan/capture/ending.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/thread.h"
#include "layer/vulkan/capture/boundaries.h"
#include "layer/vulkan/submit/scheduler.h"

/* What a program may do and still count as short. */
enum {
    SHORT_WAITS = 1000,
    SHORT_RECORDS = 20000,
};

#define SAVING_TIME_LIMIT DM_SECOND
#define RARE_IDLING DM_SECOND
#define LATE_PATIENCE (50 * DM_MILLISECOND)

static struct dm_capture *captures; /* Under dm_process_lock. */

static bool is_short(const struct dm_capture *capture, uint64_t writes)
{
    return writes < SHORT_WAITS && capture->records_written < SHORT_RECORDS;
}

/*
 * Nothing of ours runs at _exit. So while a program is short, work that it has waited for is written before
 * the wait returns, and later whenever it idles the device after a long while, as it does before it ends.
 */
static VkResult save_finished(struct dm_device *device, VkResult result, bool is_idle)
{
    struct dm_capture *capture = dm_capture_of(device);
    struct dm_schedule *schedule = dm_schedule_of(device);
    if (result != VK_SUCCESS || schedule->is_exiting || (!is_idle && capture->has_presented) ||
        !capture->has_unsaved_work)
        return result;
    bool is_early = is_short(capture, capture->save_count);
    uint64_t began = dm_now(), spent = capture->save_time;
    bool is_rare = is_idle && began - atomic_exchange(&capture->last_idle_time, began) > RARE_IDLING;
    uint64_t patience = is_early && spent < SAVING_TIME_LIMIT ? SAVING_TIME_LIMIT - spent
                        : is_rare                             ? LATE_PATIENCE
                                                              : 0;
    if (!patience)
        return result;
    capture->has_unsaved_work = false;
    if (dm_scheduler_settle(schedule) && !is_idle)
        capture->has_unsaved_work = true;
    dm_writer_flush(device->writer, patience);
    capture->save_count++;
    capture->save_time += dm_now() - began;
    dm_session_note_call(&capture->session,
                         (struct dm_call){.kind = DM_EVENT_OWN, .name = "saving", .begin = began});
    return result;
}

#define SAVING(hook, name, is_idle, parameters, arguments) \
    static VkResult hook parameters \
    { \
        struct dm_device *device = dm_device_of(handle); \
        return save_finished(device, dm_below(device, &dm_capture_feature)->name arguments, is_idle); \
    }

SAVING(wait_for_fences, WaitForFences, false,
       (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout),
       (handle, count, fences, all, timeout))
SAVING(poll_fence, GetFenceStatus, false, (VkDevice handle, VkFence fence), (handle, fence))
SAVING(wait_for_semaphores, WaitSemaphores, false,
       (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout), (handle, info, timeout))
SAVING(wait_for_queue, QueueWaitIdle, true, (VkQueue handle), (handle))
SAVING(wait_for_device, DeviceWaitIdle, true, (VkDevice handle), (handle))

/* Only a value that has changed can tell of finished work, and a program may poll without pause. */
static VkResult poll_semaphore(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
    struct dm_device *device = dm_device_of(handle);
    struct dm_capture *capture = dm_capture_of(device);
    VkResult result =
        dm_below(device, &dm_capture_feature)->GetSemaphoreCounterValue(handle, semaphore, value);
    if (result != VK_SUCCESS)
        return result;
    uint64_t key = dm_hash(&semaphore, sizeof(uint64_t), 0), seen = key + *value;
    bool is_new = atomic_exchange(&capture->polled[key % DM_COUNT_OF(capture->polled)], seen) != seen;
    return is_new ? save_finished(device, result, false) : result;
}

const struct dm_hook dm_ending_hooks[] = {
    DM_HOOK(GetSemaphoreCounterValue, poll_semaphore),
    DM_HOOK(WaitForFences, wait_for_fences),
    DM_HOOK(GetFenceStatus, poll_fence),
    DM_HOOK(WaitSemaphores, wait_for_semaphores),
    DM_HOOK(QueueWaitIdle, wait_for_queue),
    DM_HOOK(DeviceWaitIdle, wait_for_device),
    {0},
};

/* A signal handler may call exit() with any lock held, so each is only tried. */
static void each_capture(void (*visit)(struct dm_capture *capture))
{
    if (!dm_try_lock(&dm_process_lock, DM_LOCK_PROCESS, DM_SECOND))
        return;
    for (struct dm_capture *capture = captures; capture; capture = capture->next) {
        if (capture->process != getpid() || capture->is_stuck)
            continue;
        capture->is_stuck = dm_lock_is_stuck(&capture->session.lock, DM_LOCK_SESSION, DM_SECOND) ||
                            dm_lock_is_stuck(&capture->device->spares_lock, DM_LOCK_SPARES, DM_SECOND) ||
                            dm_writer_is_stuck(capture->device->writer, DM_SECOND);
        if (!capture->is_stuck)
            visit(capture);
    }
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}

static void drain(struct dm_capture *capture)
{
    if (!capture->is_drained)
        dm_scheduler_drain(dm_schedule_of(capture->device));
    capture->is_drained = true;
}

/*
 * The capture stays armed. The program's exit handlers and other threads may yet draw, and without our
 * queries a driver would compile new variants of their shaders, with a compiler that is already destroyed.
 */
static void halt(struct dm_capture *capture)
{
    struct dm_device *device = capture->device;
    capture->stays_armed = capture->session.is_armed;
    drain(capture);
    if (!dm_scheduler_halt(dm_schedule_of(device)))
        return;
    dm_unlock(&dm_schedule_of(device)->results_lock, DM_LOCK_RESULTS);
    DM_TELL(UP, device, exiting, device);
    dm_writer_flush(device->writer, DM_SECOND);
}

static void end_frames(struct dm_capture *capture)
{
    struct dm_lock *lock = &dm_schedule_of(capture->device)->results_lock;
    if (!dm_try_lock(lock, DM_LOCK_RESULTS, DM_SECOND))
        return;
    dm_boundaries_end_all(capture);
    dm_unlock(lock, DM_LOCK_RESULTS);
}

static void drain_all(void)
{
    each_capture(drain);
}

static void drain_with_thread(void *unused)
{
    drain_all();
}

static void halt_all(void)
{
    each_capture(halt);
}

/* After every exit handler, and before the writer closes. */
__attribute__((destructor)) static void end_all(void)
{
    each_capture(end_frames);
}

/* quick_exit runs no destructor, so the driver is still whole. */
static void end_quickly(void)
{
    halt_all();
    end_all();
    dm_writers_close_all();
}

/*
 * exit() runs its thread's destructors before any handler. Only then is a driver that runs on the CPU still
 * whole, so that is when work in flight is best awaited. It keeps this library loaded.
 */
static void register_handlers(void)
{
    if (syscall(SYS_gettid) == getpid())
        dm_at_thread_end(drain_with_thread);
    atexit(halt_all);
    at_quick_exit(end_quickly);
}

/*
 * Any other thread's exit() gets to us through a handler. A compiler makes static objects when it first runs,
 * so only a handler that is newer than some finished draws runs while those still exist.
 */
static void renew_handler(struct dm_capture *capture)
{
    uint32_t written = capture->session.first_unwritten_frame, first = capture->first_shaded_frame;
    if (first && written >= first && written / 2 >= capture->renewed_at) {
        capture->renewed_at = written;
        atexit(drain_all);
    }
}

void dm_ending_harvest_ended(struct dm_device *device)
{
    struct dm_capture *capture = dm_capture_of(device);
    if (!dm_boundaries_write_frames(device))
        return;
    renew_handler(capture);
    /* A program may learn that its work has finished in ways that we cannot see, or never ask. */
    if (is_short(capture, capture->prompt_writes++))
        dm_writer_flush(device->writer, 0);
}

void dm_ending_watch(struct dm_capture *capture)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_handlers);
    capture->process = getpid();
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    capture->next = captures;
    captures = capture;
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}

void dm_ending_forget(struct dm_capture *capture)
{
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    struct dm_capture **link = &captures;
    while (*link != capture)
        link = &(*link)->next;
    *link = (*link)->next;
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}
