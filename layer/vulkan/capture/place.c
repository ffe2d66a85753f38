#include "layer/vulkan/capture/place.h"

#include "base/log.h"

void dm_place_leave(struct dm_place *place, uint64_t gpu_time)
{
    if (!place->capture)
        return;
    struct dm_session *session = &place->capture->session;
    dm_lock(&session->lock, DM_LOCK_SESSION);
    dm_session_note_gpu_time(session, place->frame, gpu_time);
    dm_session_leave(session, place->frame);
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    place->capture = NULL;
}

/* An execution that goes unharvested on a sound device was never submitted. */
static void clear_place(void *addon)
{
    struct dm_place *place = addon;
    if (place->capture && place->capture->device->is_lost)
        dm_session_note_gap(&place->capture->session, place->frame,
                            (struct dm_gap){.reason = "the device was lost"});
    dm_place_leave(place, 0);
}

static void finish_place(void *place)
{
    free(((struct dm_place *)place)->queue_labels.items);
    free(((struct dm_place *)place)->skipped_labels.opened.items);
}

static const struct dm_addon_type place_type = {sizeof(struct dm_place), clear_place, finish_place};

struct dm_place *dm_place_of(const struct dm_execution *execution)
{
    return dm_addon_find(&execution->addons, &place_type);
}

bool dm_place_take(struct dm_capture *capture, struct dm_execution *execution,
                   const struct dm_label_stack *labels)
{
    struct dm_place *place = dm_addon_get(&execution->addons, &place_type);
    size_t size = strlen(labels->path) + 1;
    if (!place || !DM_RESERVE(&place->queue_labels, size))
        return false;
    memcpy(place->queue_labels.items, labels->path, size);
    place->innermost_queue_label = (uint32_t)(dm_label_innermost(labels) - labels->path);
    place->queue_label_changes = labels->changes;

    struct dm_session *session = &capture->session;
    if (dm_schedule_of(capture->device)->is_exiting) {
        if (session->frame_is_chosen)
            dm_warn("some work is missing from the capture: it was submitted while the process was exiting");
        dm_session_note_gap(session, DM_PRESENT_FRAME,
                            (struct dm_gap){.reason = "it was submitted while the process was exiting"});
        return true;
    }
    dm_lock(&session->lock, DM_LOCK_SESSION);
    execution->is_captured = dm_session_join(session, &place->frame);
    execution->is_inspected = session->frame_is_inspected;
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    execution->frame = place->frame;
    place->capture = execution->is_captured ? capture : NULL;
    return true;
}
