#include "layer/vulkan/capture/gaps.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"

void dm_gap_note(const struct dm_device *device, uint32_t frame, const char *reason)
{
    dm_warn("some work is missing from the capture: %s", reason);
    dm_session_note_gap(device->session, frame, (struct dm_gap){.reason = reason});
}

/* A list that is too long becomes a glob of everything. */
static void append(char *list, const char *id)
{
    size_t length = strlen(list), room = DM_CAPTURE_TEXT_LIMIT + 1 - length;
    if (*list != '*' && (size_t)snprintf(list + length, room, "%s%s", length ? "," : "", id) >= room)
        memcpy(list, "*", sizeof("*"));
}

static void list_step(struct dm_capture *capture, struct dm_step *step, uint32_t needs)
{
    int channel = dm_channel_index(capture->device, step->source);
    if (channel < 0) {
        uint8_t status[DM_PORTABLE_INPUT_COUNT];
        for (int input = 0; input < DM_PORTABLE_INPUT_COUNT; input++)
            status[input] = dm_status_of_inputs(DM_INPUT(input), needs, 0);
        dm_program_spread_status(&step->program, status);
    } else if (!(needs &
                 (dm_measure_of(capture->device)->channels[channel].snapshot ? DM_CHANNEL(channel)
                                                                             : DM_INPUT(DM_IN_TIME)))) {
        return;
    }
    DM_EACH (output, &step->outputs) {
        if (channel >= 0 || step->program.status.items[output->value])
            append(capture->lacking_counters, capture->session.columns.items[output->position]->info.id);
    }
}

static const char *reason_of(const struct dm_device *device, const struct dm_recording *recording,
                             const struct dm_range *piece)
{
    if (recording->is_contended)
        return DM_CONTENDED_REASON;
    if (piece->cause)
        return piece->cause;
    if (piece->partial && device->has_unknown_commands)
        return "the program uses a command that is newer than this layer";
    return "a source could not count it";
}

void dm_gap_note_piece(const struct dm_device *device, const struct dm_selection *selection, uint32_t frame,
                       const struct dm_recording *recording, const struct dm_range *piece)
{
    struct dm_capture *capture = dm_capture_of(device);
    uint32_t needs = (recording->is_contended ? ~0U : piece->partial | piece->invalid) & capture->needs;
    if (!needs)
        return;
    if (needs != capture->lacking_needs) {
        capture->lacking_needs = needs;
        *capture->lacking_counters = '\0';
        DM_EACH (step, &selection->steps)
            list_step(capture, *step, needs);
    }
    if (*capture->lacking_counters)
        dm_session_note_gap(
            &capture->session, frame,
            (struct dm_gap){reason_of(device, recording, piece), capture->lacking_counters, 0});
}
