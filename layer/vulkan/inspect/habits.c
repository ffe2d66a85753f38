#include "layer/vulkan/inspect/habits.h"

#include "layer/session/session.h"
#include "layer/vulkan/inspect/state.h"
#include "layer/vulkan/measure/meter.h"

enum {
    MEMORY_FRAMES = 16
};

/* Beside a recording. */
struct use {
    struct dm_addon addon;
    uint32_t begun_in; /* A frame. */
    _Atomic uint32_t runs;
    bool is_followed, is_reusable, is_secondary, renders;
};

/* Beside a command buffer. */
struct history {
    struct dm_addon addon;
    uint32_t runs; /* Of its last reusable recording that ran. */
};

static void clear_use(void *addon)
{
    struct use *use = addon;
    use->runs = 0;
    use->is_followed = use->renders = false;
}

static const struct dm_addon_type use_type = {sizeof(struct use), clear_use, NULL},
                                  history_type = {.size = sizeof(struct history)};

static struct use *use_of(const struct dm_recording *recording)
{
    struct use *use = recording ? dm_addon_find(&recording->addons, &use_type) : NULL;
    return use && use->is_followed ? use : NULL;
}

/* Many programs leave out VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, and still record every frame anew. */
static bool expects_resubmission(const struct dm_command_buffer *buffer)
{
    const struct dm_inspect *inspect = dm_inspect_of(buffer->device);
    const struct history *history = dm_addon_find(&buffer->object.addons, &history_type);
    return history ? history->runs > 1
                   : inspect->has_resubmitted[buffer->is_secondary] ||
                         !inspect->has_rerecorded[buffer->is_secondary];
}

bool dm_habits_expect_inspection(struct dm_command_buffer *buffer, struct dm_recording *recording,
                                 bool is_reusable)
{
    const struct dm_inspect *inspect = dm_inspect_of(buffer->device);
    struct dm_session *session = buffer->device->session;
    dm_lock(&session->lock, DM_LOCK_SESSION);
    uint32_t frame = session->frame.stored.frame;
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    struct use *use = dm_addon_get(&recording->addons, &use_type);
    if (use) {
        use->begun_in = frame;
        use->is_reusable = is_reusable;
        use->is_secondary = buffer->is_secondary;
        use->is_followed = true;
    }
    bool may_lag = !inspect->has_submitted || frame < inspect->lags_until;
    return session->frame_is_inspected || (session->inspects_soon && may_lag) ||
           (is_reusable && expects_resubmission(buffer));
}

void dm_habits_recording_ending(struct dm_command_buffer *buffer)
{
    struct use *use = use_of(dm_meter_of(buffer)->recording);
    if (use)
        use->renders = buffer->counts[DM_COUNT_RENDER_PASSES] || buffer->counts[DM_COUNT_DRAWS];
}

void dm_habits_recording_dropped(struct dm_command_buffer *buffer)
{
    const struct use *use = use_of(dm_meter_of(buffer)->recording);
    if (!use || !use->is_reusable || !use->renders || !use->runs)
        return;
    struct history *history = dm_addon_get(&buffer->object.addons, &history_type);
    if (history)
        history->runs = use->runs;
    if (use->runs == 1)
        dm_inspect_of(buffer->device)->has_rerecorded[use->is_secondary] = true;
}

void dm_habits_work_submitted(struct dm_device *device, const struct dm_execution *execution)
{
    struct dm_inspect *inspect = dm_inspect_of(device);
    DM_EACH (part, &execution->parts) {
        struct use *use = use_of(part->recording);
        if (!use || !use->renders)
            continue;
        inspect->has_submitted = true;
        if (use->runs++)
            inspect->has_resubmitted[use->is_secondary] = true;
        else if (use->begun_in != execution->frame)
            inspect->lags_until = execution->frame + MEMORY_FRAMES;
    }
}
