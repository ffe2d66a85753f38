#include "layer/vulkan/capture/capture.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "layer/vulkan/capture/frames.h"
#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/capture/records.h"
#include "layer/vulkan/scheduler.h"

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

static bool add_column(struct dm_capture *capture, const struct dm_counter *counter)
{
    DM_EACH (column, &capture->columns) {
        if (*column == counter)
            return true;
    }
    return DM_PUSH(&capture->columns, counter);
}

/* The driver's own counters exist only in its query pools, which need the application's help with passes. */
static bool add_matches(struct dm_capture *capture, const struct dm_family *family, const char *glob)
{
    const struct dm_counter *exact = dm_catalog_find(&family->catalog, glob);
    if (exact && exact->source != &family->driver.source)
        return add_column(capture, exact);

    bool matched = false, added = true;
    DM_EACH (counter, &family->catalog.listed) {
        if ((*counter)->source != &family->driver.source && !fnmatch(glob, (*counter)->info.id, 0)) {
            matched = true;
            added &= add_column(capture, *counter);
        }
    }
    if (!matched)
        dm_warn("%s has no counter \"%s\" to capture", capture->device->gpu->properties.deviceName, glob);
    return added;
}

static bool choose_columns(struct dm_capture *capture, const char *globs)
{
    const struct dm_family *family = richest_family(capture->device);
    bool added = true;
    /* A source that perturbs is listed only when it was asked for, so it joins the default. */
    DM_EACH (entry, &family->catalog.listed) {
        const struct dm_counter *counter = *entry;
        if (!*globs &&
            (counter->source == &family->portable.source || counter->info.flags & DM_COUNTER_PERTURBING))
            added &= add_column(capture, counter);
    }
    while (*(globs += strspn(globs, ", "))) {
        char glob[DM_TEXT_LIMIT + 1];
        size_t length = strcspn(globs, ", ");
        snprintf(glob, sizeof(glob), "%.*s", (int)DM_MIN(length, DM_TEXT_LIMIT), globs);
        added &= add_matches(capture, family, glob);
        globs += length;
    }
    /* No number goes without its status. */
    const struct dm_counter *status = dm_catalog_find(&family->catalog, "status");
    return added && (!status || add_column(capture, status));
}

uint32_t dm_capture_family_needs(const struct dm_device *device, uint32_t index)
{
    const struct dm_family *family = &device->gpu->families[index];
    uint32_t possible = family->portable.supplied;
    if (device->resets_on_host && family->properties.timestampValidBits)
        possible |= DM_INPUT(DM_IN_TIME);
    for (uint32_t i = 0; i < device->channel_count; i++) {
        if (device->channels[i].snapshot &&
            device->channels[i].snapshot->queue_flags & family->properties.queueFlags)
            possible |= DM_CHANNEL(i);
    }
    return device->capture->needs & possible;
}

static void write_facts(const struct dm_device *device, const struct dm_selection *selection)
{
    const struct dm_gpu *gpu = device->gpu;
    char pid[16], passes[16];
    snprintf(pid, sizeof(pid), "%d", (int)getpid());
    snprintf(passes, sizeof(passes), "%u", selection->pass_count);
    const char *const granularities[] = {"draw", "pass", "label", "frame"};
    const char *const facts[][2] = {
        {"drawmeter", DRAWMETER_VERSION},
        {"program", program_invocation_short_name},
        {"pid", pid},
        {"api", "Vulkan"},
        {"device", gpu->properties.deviceName},
        {"driver", gpu->driver_description},
        {"per", granularities[device->capture->per]},
        {"passes", passes},
        {"clock", gpu->can_calibrate ? "host" : "gpu"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(facts); i++)
        dm_writer_fact(device->writer, facts[i][0], facts[i][1]);
}

static bool open_file(struct dm_device *device, const struct dm_selection *selection, struct dm_error *error)
{
    const struct dm_capture *capture = device->capture;
    uint32_t *passes = malloc((capture->columns.count + 1) * sizeof(*passes));
    if (!passes)
        return DM_FAIL_MEMORY(error);
    for (uint32_t i = 0; i < capture->columns.count; i++)
        passes[i] = DM_EVERY_PASS;
    DM_EACH (step, &selection->steps) {
        DM_EACH (output, &(*step)->outputs)
            passes[output->position] = dm_step_rotates(selection, *step) ? (*step)->pass : DM_EVERY_PASS;
    }
    device->writer =
        dm_writer_create(dm_setting_text(&device->instance->settings, DM_SETTING_CAPTURE), error);
    if (device->writer) {
        write_facts(device, selection);
        dm_writer_columns(device->writer, capture->columns.items, passes, capture->columns.count);
        dm_inform("capturing into %s", dm_writer_path(device->writer));
    }
    if (device->writer && selection->pass_count > 1)
        dm_warn("these counters need %u passes, which rotate across frames", selection->pass_count);
    free(passes);
    return device->writer;
}

static bool set_up(struct dm_device *device, struct dm_error *error)
{
    struct dm_capture *capture = device->capture;
    const struct dm_settings *settings = &device->instance->settings;
    const char *trigger = dm_setting_text(settings, DM_SETTING_TRIGGER);
    capture->device = device;
    capture->process = getpid();
    capture->per = (enum dm_granularity)dm_setting_number(settings, DM_SETTING_PER);
    capture->trigger = *trigger ? trigger : NULL;
    if (!dm_frames_parse(&capture->chosen_frames, dm_setting_text(settings, DM_SETTING_FRAMES), error))
        return DM_FAIL_IN(error, "setting \"frames\"");
    if (!choose_columns(capture, dm_setting_text(settings, DM_SETTING_COUNTERS)))
        return DM_FAIL_MEMORY(error);
    DM_EACH (queue, &device->queues) {
        if (!dm_records_create(device, queue))
            return DM_FAIL_MEMORY(error);
    }
    const struct dm_selection *selection = dm_records_selection(device->queues.items);
    capture->needs = dm_selection_needs(device, selection, NULL);
    return open_file(device, selection, error);
}

/* Many programs exit without destroying their device. The driver may be half gone, so this waits for nothing.
 */
static void stop_all(void)
{
    if (pthread_mutex_trylock(&captures_mutex))
        return;
    for (struct dm_capture *capture = captures; capture; capture = capture->next) {
        if (capture->process == getpid() && dm_scheduler_halt(capture->device)) {
            dm_frames_finish(capture);
            pthread_mutex_unlock(&capture->device->mutex);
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
    dm_frames_finish(device->capture);
}

void dm_capture_destroy(struct dm_device *device)
{
    struct dm_capture *capture = device->capture;
    if (!capture)
        return;
    if (device->writer) {
        dm_writer_close(device->writer);
        dm_writer_destroy(device->writer);
    }
    DM_EACH (queue, &device->queues)
        dm_records_destroy(queue);
    dm_identity_finish(capture);
    free(capture->columns.items);
    free(capture->ended_frames.items);
    free(capture);
    device->capture = NULL;
    device->writer = NULL;
}
