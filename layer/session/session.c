#include "layer/session/session.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/thread.h"

static bool add_column(struct dm_session *session, const struct dm_counter *counter)
{
    DM_EACH (column, &session->columns) {
        if (*column == counter)
            return true;
    }
    return DM_PUSH(&session->columns, counter);
}

static bool add_matches(struct dm_session *session, const struct dm_catalog *catalog,
                        const struct dm_source *excluded, const char *glob)
{
    const struct dm_counter *exact = dm_catalog_find(catalog, glob);
    if (exact && exact->source != excluded)
        return add_column(session, exact);

    bool matched = false, added = true;
    DM_EACH (counter, &catalog->listed) {
        if ((*counter)->source != excluded && !fnmatch(glob, (*counter)->info.id, 0)) {
            matched = true;
            added &= add_column(session, *counter);
        }
    }
    if (!matched)
        dm_warn("this device has no counter \"%s\" to capture", glob);
    return added;
}

static bool choose_columns(struct dm_session *session, const struct dm_catalog *catalog,
                           const struct dm_source *excluded, const char *globs)
{
    /* A source that perturbs is listed only when it was asked for, so it joins the default. */
    const struct dm_counter *status = dm_catalog_find(catalog, "status");
    bool added = true;
    DM_EACH (counter, &catalog->listed) {
        if (!*globs &&
            ((*counter)->source == status->source || (*counter)->info.flags & DM_COUNTER_PERTURBING))
            added &= add_column(session, *counter);
    }
    while (*(globs += strspn(globs, ", "))) {
        char glob[DM_TEXT_LIMIT + 1];
        size_t length = dm_catalog_glob_length(catalog, globs);
        snprintf(glob, sizeof(glob), "%.*s", (int)DM_MIN(length, DM_TEXT_LIMIT), globs);
        added &= add_matches(session, catalog, excluded, glob);
        globs += length;
    }
    /* No number goes without its status. */
    return added && (!status || add_column(session, status));
}

static bool choose_inspected(struct dm_session *session, const char *frames, struct dm_error *error)
{
    if (!*frames)
        return true;
    session->inspecting = strcmp(frames, "trigger") ? DM_INSPECT_LISTED : DM_INSPECT_ON_TRIGGER;
    if (session->per != DM_PER_DRAW)
        dm_warn("inspecting needs a record per draw, so the setting \"per\" is ignored");
    session->per = DM_PER_DRAW;
    if (session->inspecting == DM_INSPECT_LISTED)
        return dm_frame_list_parse(&session->inspected_frames, frames, error);
    return session->trigger || DM_FAIL(error, "no trigger file is set");
}

bool dm_session_choose(struct dm_session *session, const struct dm_settings *settings,
                       const struct dm_catalog *catalog, const struct dm_source *excluded,
                       struct dm_error *error)
{
    const char *trigger = dm_setting_text(settings, DM_SETTING_TRIGGER);
    session->per = (enum dm_granularity)dm_setting_number(settings, DM_SETTING_PER);
    session->trigger = *trigger ? trigger : NULL;
    if (!dm_frame_list_parse(&session->chosen_frames, dm_setting_text(settings, DM_SETTING_FRAMES), error))
        return DM_FAIL_IN(error, "setting \"frames\"");
    if (!choose_inspected(session, dm_setting_text(settings, DM_SETTING_INSPECT), error))
        return DM_FAIL_IN(error, "setting \"inspect\"");
    if (!choose_columns(session, catalog, excluded, dm_setting_text(settings, DM_SETTING_COUNTERS)))
        return DM_FAIL_MEMORY(error);
    return session->columns.count <= DM_CAPTURE_COLUMN_LIMIT ||
           DM_FAIL(error, "setting \"counters\": a capture holds at most %d", DM_CAPTURE_COLUMN_LIMIT);
}

bool dm_step_rotates(const struct dm_selection *selection, const struct dm_step *step)
{
    DM_EACH (other, &selection->steps) {
        if ((*other)->source == step->source && *other != step)
            return true;
    }
    return false;
}

bool dm_step_runs_in(const struct dm_selection *selection, const struct dm_step *step, uint32_t frame)
{
    return step->pass == frame % selection->pass_count || !dm_step_rotates(selection, step);
}

static void write_facts(const struct dm_session *session, const struct dm_selection *selection,
                        struct dm_session_device device)
{
    char pid[16], passes[16];
    snprintf(pid, sizeof(pid), "%d", (int)getpid());
    snprintf(passes, sizeof(passes), "%u", selection->pass_count);
    const char *const granularities[] = {"draw", "pass", "label", "frame"};
    const char *const facts[][2] = {
        {"drawmeter", DRAWMETER_VERSION},
        {"program", program_invocation_short_name},
        {"pid", pid},
        {"api", device.api},
        {"device", device.name},
        {"driver", device.driver},
        {"per", granularities[session->per]},
        {"passes", passes},
        {"clock", device.has_host_clock ? "host" : "gpu"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(facts); i++)
        dm_writer_fact(session->writer, facts[i][0], facts[i][1]);
}

bool dm_session_open(struct dm_session *session, const struct dm_settings *settings,
                     const struct dm_selection *selection, struct dm_session_device device,
                     struct dm_error *error)
{
    uint32_t *passes = malloc((session->columns.count + 1) * sizeof(*passes));
    /* Noting that memory ran out should need none. */
    if (!passes || !DM_RESERVE(&session->gaps, 1)) {
        free(passes);
        return DM_FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < session->columns.count; i++)
        passes[i] = DM_EVERY_PASS;
    DM_EACH (step, &selection->steps) {
        DM_EACH (output, &(*step)->outputs)
            passes[output->position] = dm_step_rotates(selection, *step) ? (*step)->pass : DM_EVERY_PASS;
    }
    session->writer = dm_writer_create(dm_setting_text(settings, DM_SETTING_CAPTURE), error);
    if (session->writer) {
        write_facts(session, selection, device);
        if (session->inspecting)
            dm_writer_fact(session->writer, "inspect", dm_setting_text(settings, DM_SETTING_INSPECT));
        dm_writer_columns(session->writer, session->columns.items, passes, session->columns.count);
        if (session->gpu && dm_setting_number(settings, DM_SETTING_SENSORS))
            session->sensors = dm_sensor_watch_start(session->gpu);
        dm_session_begin_frame(session, 0, dm_now());
        dm_inform("capturing into %s", dm_writer_path(session->writer));
    }
    if (session->writer && selection->pass_count > 1)
        dm_warn("these counters need %u passes, which rotate across frames", selection->pass_count);
    free(passes);
    return session->writer;
}

void dm_session_spoil(struct dm_session *session)
{
    dm_warn("the rest of the capture is flagged invalid: memory ran out");
    session->is_spoiled = true;
}

static void write_record(struct dm_session *session, const struct dm_selection *selection,
                         struct dm_capture_record *record, union dm_value *values)
{
    record->status |= session->is_spoiled ? DM_STATUS_INVALID : 0;
    dm_selection_set_status(selection, values, record->status);
    if (record->frame >= session->first_unwritten_frame)
        dm_writer_record(session->writer, record, values);
}

uint32_t dm_session_write_record(struct dm_session *session, const struct dm_selection *selection,
                                 struct dm_capture_record *record, union dm_value *values)
{
    uint32_t position = 0;
    if (!session->inspecting) {
        write_record(session, selection, record, values);
        return position;
    }
    dm_lock(&session->lock, DM_LOCK_SESSION);
    struct dm_pending_frame *frame = dm_session_find_frame(session, record->frame);
    if (frame && frame->stored.status & DM_STATUS_PERTURBED) {
        record->status |= DM_STATUS_PERTURBED;
        position = frame->records++;
    }
    write_record(session, selection, record, values);
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    return position;
}

void dm_session_finish(struct dm_session *session)
{
    dm_thread_clocks_finish(&session->clocks);
    dm_sensor_watch_stop(session->sensors);
    if (session->writer) {
        dm_writer_close(session->writer);
        dm_writer_destroy(session->writer);
    }
    free(session->columns.items);
    free(session->ended_frames.items);
    free(session->gaps.items);
}
