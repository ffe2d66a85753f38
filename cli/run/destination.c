#include "cli/run/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture_file/files.h"
#include "capture_file/frame_list.h"
#include "capture_file/paths.h"
#include "capture_file/reader.h"
#include "cli/command.h"
#include "cli/inspection/inspection.h"
#include "cli/progress.h"
#include "cli/text.h"

static bool create(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file >= 0 && !close(file);
}

static bool create_free_name(struct dm_destination *destination, const char *program, struct dm_error *error)
{
    const char *stem = basename(program);
    stem += strspn(stem, ".-");
    snprintf(destination->name, PATH_MAX, "%.100s.dmc", stem);
    for (unsigned number = 2; !create(destination->name); number++) {
        if (errno != EEXIST)
            return DM_FAIL(error, "cannot write %s here: %m; choose another place with -o",
                           destination->name);
        snprintf(destination->name, PATH_MAX, "%.100s-%u.dmc", stem, number);
    }
    return destination->was_created = true;
}

static bool set_earlier_aside(struct dm_destination *destination, struct dm_error *error)
{
    const char *name = destination->name;
    if (!dm_file_is_capture(name))
        return DM_FAIL(error, "%s exists and is not a capture, so it was not replaced", name);
    if (dm_file_is_being_written(name))
        return DM_FAIL(error, "%s is being written by another program", name);

    char aside[PATH_MAX + 16];
    snprintf(aside, sizeof(aside), "%s.earlier-XXXXXX", destination->absolute);
    int file = mkstemp(aside);
    if (file < 0)
        return DM_FAIL(error, "cannot replace %s: %m", name);
    close(file);
    if (rename(destination->absolute, aside)) {
        dm_error_set(error, "cannot replace %s: %m", name);
        unlink(aside);
        return false;
    }
    memcpy(destination->earlier, aside, PATH_MAX - 1);
    return create(destination->absolute) || DM_FAIL(error, "cannot write %s: %m", name);
}

static bool create_chosen_name(struct dm_destination *destination, const char *path, struct dm_error *error)
{
    if (snprintf(destination->name, PATH_MAX, "%s", path) >= PATH_MAX)
        return DM_FAIL(error, "the capture's path is too long");
    destination->was_created = create(path);
    struct stat status;
    if (!destination->was_created && (errno != EEXIST || stat(path, &status) || access(path, W_OK)))
        return DM_FAIL(error, "cannot write %s: %m", path);
    if (!destination->was_created && !S_ISREG(status.st_mode))
        return DM_FAIL(error, "cannot write %s: it is %s", path,
                       S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    return true;
}

bool dm_destination_prepare(struct dm_destination *destination, const char *path, const char *program,
                            struct dm_error *error)
{
    if (!(path ? create_chosen_name(destination, path, error)
               : create_free_name(destination, program, error)))
        return false;
    if (!realpath(destination->name, destination->absolute))
        return DM_FAIL(error, "cannot write %s: %m", destination->name);
    /* Further files appear beside a link's target. */
    struct stat status;
    if (!lstat(destination->name, &status) && S_ISLNK(status.st_mode))
        memcpy(destination->name, destination->absolute, PATH_MAX);

    char further[PATH_MAX];
    for (unsigned number = 2, misses = 0; misses < 64 && dm_capture_name(further, destination->name, number);
         number++) {
        bool is_taken = dm_file_has_bytes(further);
        misses = is_taken ? 0 : misses + 1;
        dm_cli_need_memory(DM_PUSH(&destination->was_taken, is_taken));
    }
    if (dm_file_has_bytes(destination->name) && !set_earlier_aside(destination, error))
        return false;
    dm_capture_await_visit(destination->absolute);
    return true;
}

bool dm_destination_is_growing(const struct dm_destination *destination)
{
    char name[PATH_MAX];
    for (unsigned number = 1; dm_capture_name(name, destination->name, number) && !access(name, F_OK);
         number++) {
        bool is_older = number >= 2 && number - 2 < destination->was_taken.count &&
                        destination->was_taken.items[number - 2];
        if (!is_older && dm_file_is_being_written(name))
            return true;
    }
    return false;
}

struct written {
    char name[PATH_MAX];
    char origin[256];
    uint64_t records, frames;
};

/* What was asked for, and is not in the file. */
static void warn_of_unmet(const struct dm_reader *reader, uint64_t frame_count)
{
    struct dm_frame_list asked = {0};
    dm_frame_list_parse(&asked, dm_reader_fact(reader, "inspect"), &(struct dm_error){""});
    uint64_t unreached = UINT64_MAX;
    for (uint32_t i = 0; i < asked.count; i++) {
        const uint32_t first = asked.ranges[i].first, last = asked.ranges[i].last;
        /* "300-" asks for no particular end. */
        if ((last == UINT32_MAX ? first : last) >= frame_count)
            unreached = DM_MIN(unreached, DM_MAX(first, frame_count));
    }
    if (unreached != UINT64_MAX)
        dm_cli_warn("frame %" PRIu64 " was not inspected: the work in %s ends in frame %" PRIu64, unreached,
                    dm_reader_path(reader), frame_count - 1);
    const char *shaders = getenv("DRAWMETER_SHADERS");
    if (shaders && !strcmp(shaders, "1") && dm_is_opengl(reader))
        dm_cli_warn("%s has no shader counters: --shaders needs Vulkan, and this is OpenGL",
                    dm_reader_path(reader));
}

static void examine(struct written *file)
{
    struct dm_error unused;
    struct dm_reader *reader = dm_reader_open(file->name, &unused);
    if (!reader)
        return;
    uint64_t next_frame = 0;
    for (struct dm_entries entries; dm_reader_next(reader, &entries);) {
        for (uint32_t i = 0; entries.type == DM_BLOCK_RECORDS && i < entries.count; i++) {
            const struct dm_capture_record *record = dm_entry_at(&entries, i);
            file->records++;
            file->frames += record->frame >= next_frame;
            next_frame = DM_MAX(next_frame, record->frame + UINT64_C(1));
        }
        dm_progress_show("Checking the capture", dm_reader_progress(reader));
    }
    dm_progress_clear();
    if (file->records) {
        dm_reader_warn(reader);
        warn_of_unmet(reader, next_frame);
    }
    snprintf(file->origin, sizeof(file->origin), "%s on %s", dm_reader_fact(reader, "program"),
             dm_reader_fact(reader, "device"));
    dm_reader_close(reader);
}

static void announce(const struct written *file)
{
    char origin[DM_TEXT_SIZE];
    fprintf(stderr, "drawmeter: wrote %s: %" PRIu64 " record%s in %" PRIu64 " frame%s of %s\n", file->name,
            file->records, file->records == 1 ? "" : "s", file->frames, file->frames == 1 ? "" : "s",
            dm_text_terminal(origin, file->origin));
}

/* Launchers and programs that probe devices leave captures without records, which only get in the way. */
static bool review_further(const struct dm_destination *destination, struct written *file, bool has_useful)
{
    examine(file);
    bool is_useful = file->records;
    if (!is_useful && dm_file_is_being_written(file->name))
        fprintf(stderr, "drawmeter: a process that is still running is writing %s\n", file->name);
    else if (!is_useful && dm_file_is_capture(file->name))
        unlink(file->name);
    if (is_useful && !has_useful && !dm_file_is_being_written(destination->name) &&
        !rename(file->name, destination->name))
        memcpy(file->name, destination->name, PATH_MAX);
    if (is_useful)
        announce(file);
    return is_useful && !strcmp(file->name, destination->name);
}

void dm_destination_review(struct dm_destination *destination, const struct dm_outcome *outcome)
{
    struct written file = {0};
    memcpy(file.name, destination->name, PATH_MAX);
    enum dm_reach reach = dm_file_has_bytes(file.name)        ? DM_REACHED_DEVICE
                          : dm_capture_was_visited(file.name) ? DM_REACHED_INSTANCE
                                                              : DM_REACHED_NOTHING;
    examine(&file);
    bool has_useful = file.records;
    if (has_useful)
        announce(&file);

    for (unsigned i = 0;; i++) {
        file = (struct written){0};
        if (!dm_capture_name(file.name, destination->name, i + 2) || access(file.name, F_OK))
            break;
        if (i >= destination->was_taken.count || !destination->was_taken.items[i])
            has_useful |= review_further(destination, &file, has_useful);
    }

    bool is_growing = dm_file_is_being_written(destination->name);
    if (has_useful)
        fprintf(stderr, "drawmeter: see it with: drawmeter report %s\n", destination->name);
    else if (is_growing)
        fprintf(stderr, "drawmeter: a process that is still running is writing %s\n", destination->name);
    else
        dm_explain_empty_run(outcome, reach);

    if (!*destination->earlier)
        return;
    if (has_useful)
        unlink(destination->earlier);
    else
        fprintf(stderr, "drawmeter: the earlier capture is kept as %s\n",
                is_growing ? destination->earlier : destination->name);
    if (has_useful || is_growing)
        *destination->earlier = '\0';
}

void dm_destination_finish(struct dm_destination *destination)
{
    if (*destination->earlier && rename(destination->earlier, destination->absolute))
        dm_cli_warn("the earlier capture is now %s: %s", destination->earlier, strerror(errno));
    if (destination->was_created && !dm_file_has_bytes(destination->name))
        unlink(destination->name);
    free(destination->was_taken.items);
}
