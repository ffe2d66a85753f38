#include "layer/vulkan/capture/capture.h"

#include <unistd.h>

#include "base/log.h"
#include "layer/vulkan/capture/frames.h"
#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/capture/records.h"
#include "layer/vulkan/scheduler.h"

/* Command buffers are recorded up to this many frames before they are submitted. */
enum {
    LEAD_FRAMES = 4
};

static pthread_mutex_t captures_mutex;
static struct dm_capture *captures;

/* Every queue's records have the same columns: those of the family that can count the most. */
static const struct dm_family *richest_family(const struct dm_device *device)
{
    const struct dm_family *richest = &device->gpu->families[device->families.items[0]];
    DM_EACH (index, &device->families) {
        if (device->gpu->families[*index].counters.count > richest->counters.count)
            richest = &device->gpu->families[*index];
    }
    return richest;
}

uint32_t dm_capture_family_needs(const struct dm_device *device, uint32_t index)
{
    const struct dm_family *family = &device->gpu->families[index];
    uint32_t possible =
        family->portable.supplied | (DM_ALL_CHANNELS & ~dm_family_lacking_channels(device, index));
    if (device->resets_on_host && family->properties.timestampValidBits)
        possible |= DM_INPUT(DM_IN_TIME);
    return device->capture->needs & possible;
}

static void flush_frame(struct dm_session *session, uint32_t frame)
{
    struct dm_device *device = ((struct dm_capture *)session)->device;
    DM_EACH (queue, &device->queues)
        dm_records_end_frame(device, queue, frame);
}

static bool set_up(struct dm_device *device, struct dm_error *error)
{
    struct dm_capture *capture = device->capture;
    const struct dm_settings *settings = &device->instance->settings;
    const struct dm_family *family = richest_family(device);
    capture->device = device;
    capture->process = getpid();
    capture->session.lead_frames = LEAD_FRAMES;
    capture->session.flush_frame = flush_frame;
    /* The driver's own counters exist only in its query pools, which need the application's help with passes.
     */
    if (!dm_session_choose(&capture->session, settings, &family->catalog, &family->driver.source, error))
        return false;
    DM_EACH (queue, &device->queues) {
        if (!dm_records_create(device, queue))
            return DM_FAIL_MEMORY(error);
    }
    const struct dm_gpu *gpu = device->gpu;
    const struct dm_selection *selection = dm_records_selection(device->queues.items);
    struct dm_session_device described = {"Vulkan", gpu->properties.deviceName, gpu->driver_description,
                                          gpu->can_calibrate};
    capture->needs = dm_selection_needs(device, selection, NULL);
    bool is_open = dm_session_open(&capture->session, settings, selection, described, error);
    device->writer = capture->session.writer;
    return is_open;
}

static void flush_sources(const struct dm_device *device)
{
    for (uint32_t i = 0; i < device->channel_count; i++) {
        const struct dm_channel *channel = &device->channels[i];
        if (channel->slots && channel->snapshot->flush)
            channel->snapshot->flush(channel->slots);
    }
}

/* Many programs exit without destroying their device. The driver may be half gone, so this waits for nothing.
 */
static void stop_all(void)
{
    if (pthread_mutex_trylock(&captures_mutex))
        return;
    for (struct dm_capture *capture = captures; capture; capture = capture->next) {
        if (capture->process == getpid() && dm_scheduler_halt(capture->device)) {
            dm_session_end_all_frames(&capture->session);
            pthread_mutex_unlock(&capture->device->mutex);
            flush_sources(capture->device);
            dm_writer_close(capture->device->writer);
        }
    }
    pthread_mutex_unlock(&captures_mutex);
}

static void register_exit_handler(void)
{
    atexit(stop_all);
}

void dm_capture_start(struct dm_device *device, const VkDeviceCreateInfo *info)
{
    struct dm_error error;
    device->capture = calloc(1, sizeof(*device->capture));
    if (!(device->capture ? set_up(device, &error) : DM_FAIL_MEMORY(&error))) {
        dm_warn("nothing will be captured: %s", error.message);
        dm_capture_destroy(device);
        return;
    }
    dm_frames_start(device->capture, info);

    /* After the writer's handler, so that it runs before it. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_exit_handler);
    pthread_mutex_lock(&captures_mutex);
    device->capture->next = captures;
    captures = device->capture;
    pthread_mutex_unlock(&captures_mutex);
}

void dm_capture_stop(struct dm_device *device)
{
    pthread_mutex_lock(&captures_mutex);
    struct dm_capture **link = &captures;
    while (*link && *link != device->capture)
        link = &(*link)->next;
    if (*link)
        *link = device->capture->next;
    pthread_mutex_unlock(&captures_mutex);
    dm_session_end_all_frames(&device->capture->session);
}

void dm_capture_destroy(struct dm_device *device)
{
    struct dm_capture *capture = device->capture;
    if (!capture)
        return;
    dm_session_finish(&capture->session);
    DM_EACH (queue, &device->queues)
        dm_records_destroy(queue);
    dm_identity_finish(capture);

    free(capture);
    device->capture = NULL;
    device->writer = NULL;
}
