#include "cli/report/inspected.h"

#include <inttypes.h>
#include <string.h>

#include "cli/command.h"

enum {
    NOTE_LIMIT = 256,
    FRAMES_SHOWN = 20,
};

/* Blobs with the same note borrow a work key: the note is its name, and `count` is 1 if they were left out.
 */
void dm_inspected_add(struct dm_inspected *inspected, const struct dm_profile *profile,
                      const struct dm_capture_blob *blob)
{
    /* OpenGL's footprints all bear this note, also those of draws that changed nothing. */
    bool is_left_out =
        !blob->size && strncmp(dm_profile_text(profile, blob->note), "changed pixels", 14) != 0;
    struct dm_work_key key = {
        .kind = DM_MIN(blob->kind, DM_BLOB_SPIRV), .name = blob->note, .count = is_left_out};
    if (!blob->note || !dm_frame_list_has(&profile->frames.chosen, blob->frame) ||
        (inspected->notes.all.count == NOTE_LIMIT && !dm_work_set_find(&inspected->notes, &key)))
        return;
    struct dm_work *note = dm_work_set_get(&inspected->notes, &key);
    if (!note->records++)
        note->example = (struct dm_place){blob->frame, blob->position};
}

static uint32_t list_frames(const struct dm_frame_times *frames, char *text)
{
    uint32_t count = 0;
    DM_EACH (frame, &frames->marked) {
        if (!(dm_frame_times_status(frames, *frame) & DM_STATUS_PERTURBED))
            continue;
        if (count < FRAMES_SHOWN)
            text += sprintf(text, "%s%" PRIu32, count ? ", " : "", *frame);
        else if (count == FRAMES_SHOWN)
            text = stpcpy(text, ", ...");
        count++;
    }
    return count;
}

static void say_unreached(struct dm_report *report, const struct dm_frame_list *asked)
{
    const struct dm_profile *profile = &report->profile;
    for (uint32_t i = 0; i < asked->count; i++) {
        uint32_t first = asked->ranges[i].first, last = asked->ranges[i].last;
        /* "300-" asks for no particular end. */
        if (last == UINT32_MAX)
            last = first;
        if (last > profile->last_frame)
            dm_line(report->document, "The capture never reached %s: it ends in frame %" PRIu32 ".",
                    dm_frames_words(DM_MAX(first, profile->last_frame + 1), last).text, profile->last_frame);
        else if (dm_frame_list_has(&profile->frames.chosen, first) &&
                 !(dm_frame_times_status(&profile->frames, first) & DM_STATUS_PERTURBED))
            dm_line(report->document, "Frame %" PRIu32 " was asked for, but not inspected.", first);
    }
}

void dm_inspected_report(const struct dm_inspected *inspected, struct dm_report *report)
{
    static const char *const kinds[] = {"pictures", "footprints", "shaders"};
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    struct dm_frame_list asked = {0};
    dm_frame_list_parse(&asked, dm_reader_fact(profile->reader, "inspect"), &(struct dm_error){""});
    char frames[16 * (FRAMES_SHOWN + 1)];
    uint32_t count = list_frames(&profile->frames, frames);
    if (!count && !asked.count && !inspected->notes.all.count)
        return;
    dm_section(document, "Inspected frames");
    dm_section_id(document, "inspected");
    if (count)
        dm_line(document, "Frame%s %s. %s%s", count > 1 ? "s" : "", frames,
                profile->frames.keeps_inspected
                    ? "There are no others, so the times below are those of inspection, and too long."
                    : "Inspection slows a frame, so the figures come from the others.",
                profile->frames.skips_followers
                    ? dm_words(" Frame times also leave out the next %d, which may wait for it.",
                               DM_FRAMES_IN_FLIGHT)
                          .text
                    : "");
    say_unreached(report, &asked);
    if (inspected->notes.all.count)
        dm_heading(document, "count|first|of|note");
    DM_EACH (each, &inspected->notes.all) {
        const struct dm_work *note = *each;
        dm_row(document);
        dm_quantity_cell(document, (double)note->records, DM_UNIT_COUNT);
        dm_cell(document, "%" PRIu32 ":%" PRIu32, note->example.frame, note->example.position);
        dm_cell(document, "%s", kinds[note->key.kind]);
        dm_cell(document, "%s%s", note->key.count ? "left out: " : "",
                dm_profile_text(profile, note->key.name));
        dm_link_row(document, dm_place_link(note->example));
    }
}

void dm_inspected_finish(struct dm_inspected *inspected)
{
    dm_work_set_finish(&inspected->notes);
}
