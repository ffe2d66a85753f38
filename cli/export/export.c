#include "cli/export/export.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "capture_file/files.h"
#include "cli/analysis/gap_words.h"
#include "cli/analysis/options.h"
#include "cli/progress.h"

enum format {
    CSV,
    JSONL,
    PERFETTO,
    PNG,
    NO_FORMAT
};
static const char *const format_names[] = {"csv", "jsonl", "perfetto", "png", NULL};

static const char *const row_names[] = {"records",  "frames",  "hot-spots", "inspected", "events",
                                        "compiler", "sensors", "gaps",      NULL};
/* In the order of their names. */
static const struct rows {
    enum dm_block_type type;
    bool has_frames;
    const char *advice; /* When there are none. */
} all_rows[] = {
    {DM_BLOCK_RECORDS, true, NULL},
    {DM_BLOCK_FRAMES, true, NULL},
    {DM_BLOCK_HOT_SPOTS, false, NULL},
    {DM_BLOCK_PROPERTIES, true, "has no inspected draws; run --inspect stores them"},
    {DM_BLOCK_EVENTS, true, "has no events"},
    {DM_BLOCK_STATISTICS, false,
     "has no compiler statistics; run --compiler stores them, if the driver has any"},
    {DM_BLOCK_SENSORS, true, "has no sensor readings; drawmeter doctor says which sensors work here"},
    {DM_BLOCK_GAPS, true, NULL},
};

struct request {
    enum format format;
    const struct rows *rows;
    const char *path;
};

/* DM_EVERY_FRAME for an entry that belongs to none. */
static uint32_t frame_of(enum dm_block_type type, const void *entry)
{
    switch (type) {
    case DM_BLOCK_RECORDS:
        return ((const struct dm_capture_record *)entry)->frame;
    case DM_BLOCK_FRAMES:
        return ((const struct dm_capture_frame *)entry)->frame;
    case DM_BLOCK_GAPS:
        return ((const struct dm_capture_gap *)entry)->frame;
    case DM_BLOCK_EVENTS:
        return ((const struct dm_capture_event *)entry)->frame;
    case DM_BLOCK_SENSORS:
        return ((const struct dm_capture_sensor *)entry)->frame;
    default:
        return DM_EVERY_FRAME;
    }
}

static bool is_chosen(struct dm_export *export, const void *entry)
{
    uint32_t frame = export->frames.count ? frame_of(export->entries.type, entry) : DM_EVERY_FRAME;
    if (frame != DM_EVERY_FRAME && !dm_frame_list_has(&export->frames, frame))
        return false;
    if (export->entries.type == DM_BLOCK_RECORDS)
        export->flagged += ((const struct dm_capture_record *)entry)->status != 0;
    else if (export->entries.type == DM_BLOCK_GAPS)
        dm_gaps_add(&export->gaps, entry);
    return true;
}

const void *dm_export_next(struct dm_export *export)
{
    for (;;) {
        while (export->taken < export->entries.count) {
            const void *entry = dm_entry_at(&export->entries, export->taken++);
            if (is_chosen(export, entry))
                return entry;
        }
        export->taken = 0;
        if (ferror(export->output) || !dm_reader_next(export->reader, &export->entries))
            return NULL;
        if (export->shows_progress)
            dm_progress_show("Exporting", dm_reader_progress(export->reader));
    }
}

static void warn_of_uninspected(const struct dm_export *export, const struct dm_inspection *inspection)
{
    struct dm_frame_list asked = {0};
    struct dm_error error;
    dm_frame_list_parse(&asked, dm_reader_fact(export->reader, "inspect"), &error);
    for (uint32_t i = 0; i < asked.count; i++) {
        uint64_t frame = asked.ranges[i].first, last = asked.ranges[i].last;
        while (frame <= last && dm_map_get(&inspection->inspected, frame + 1))
            frame++;
        bool is_open = last == UINT32_MAX && frame > asked.ranges[i].first;
        if (frame <= last && !is_open && dm_frame_list_has(&export->frames, (uint32_t)frame))
            dm_cli_warn("%s lacks frame %" PRIu64
                        ", which was to be inspected: the program may never have reached it",
                        dm_reader_path(export->reader), frame);
    }
}

void dm_export_inspection(struct dm_export *export, struct dm_inspection *inspection)
{
    while (dm_export_next(export)) {
    }
    dm_progress_clear();
    dm_inspection_load(inspection, export->reader, &export->frames);
    warn_of_uninspected(export, inspection);
}

static int choose(const struct dm_command *command, const char *what, const char *const *names)
{
    struct dm_words list = {""};
    for (int i = 0; names[i]; i++) {
        if (!strcmp(optarg, names[i]))
            return i;
        list = dm_words("%s%s%s", list.text, !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
    }
    exit(dm_cli_misuse(command, "%s must be %s, not \"%s\"", what, list.text, optarg));
}

static void convert(struct dm_export *export, enum format format)
{
    if (format == PERFETTO) {
        dm_export_perfetto(export);
        return;
    }
    struct dm_table *table = dm_table_create(export->output, export->reader, format == JSONL);
    if (export->rows == DM_BLOCK_PROPERTIES)
        dm_export_inspected(export, table);
    else
        dm_export_entries(export, table);
    dm_table_destroy(table);
}

static int write_output(struct dm_export *export, const struct request *request)
{
    const char *path = request->path;
    if (path && dm_file_is_capture(path))
        return dm_cli_fail("%s is a capture, so it was not overwritten", path);
    export->output = path ? fopen(path, "wbe") : stdout;
    if (!export->output)
        return dm_cli_fail("cannot write %s: %s", path, strerror(errno));
    static char buffer[1 << 16];
    setvbuf(export->output, buffer, request->format == PERFETTO ? _IOFBF : _IONBF, sizeof(buffer));
    export->shows_progress = !isatty(fileno(export->output));

    convert(export, request->format);
    dm_progress_clear();
    bool failed = fflush(export->output) || ferror(export->output);
    if (path && (fclose(export->output) || failed))
        return dm_cli_fail("cannot write %s: %s", path, strerror(errno));
    /* main() reports a failure of stdout. */
    return failed ? DM_EXIT_ERROR : DM_EXIT_OK;
}

static void warn(const struct dm_export *export, const struct request *request)
{
    dm_reader_warn(export->reader);
    if (export->rows != DM_BLOCK_GAPS)
        dm_gaps_warn(&export->gaps, export->reader);
    if (request->format != PNG && export->flagged && export->rows == DM_BLOCK_RECORDS &&
        dm_reader_find_column(export->reader, "status") < 0)
        dm_cli_warn("%" PRIu64 " records are not whole and exact; capture the status counter to see which",
                    export->flagged);
    if (!export->written && request->rows->advice && !export->frames.count)
        dm_cli_warn("%s %s", dm_reader_path(export->reader), request->rows->advice);
}

/* NULL when the options go together. */
static const char *find_conflict(const struct request *request, const struct dm_export *export)
{
    if (request->format == NO_FORMAT)
        return "choose a --format";
    if (request->format > JSONL && request->rows != all_rows)
        return "--rows is for csv and jsonl";
    if (export->frames.count && !request->rows->has_frames)
        return "those rows cover the whole capture, so --frames cannot narrow them";
    if (request->format == PERFETTO && !request->path && isatty(STDOUT_FILENO))
        return "a Perfetto trace is binary; name a file for it with -o";
    if (request->format == PNG && !request->path)
        return "name a folder for the pictures with -o";
    return NULL;
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"frames", required_argument, NULL, 'n'},
        {"rows", required_argument, NULL, 'r'},
        DM_HELP_OPTION,
        {0},
    };
    struct dm_export export = {.output = stdout};
    struct request request = {.format = NO_FORMAT, .rows = all_rows};
    for (int option; (option = dm_cli_next_option(command, argc, argv, "o:", options)) != -1;) {
        if (option == 'f')
            request.format = choose(command, "--format", format_names);
        else if (option == 'r')
            request.rows = &all_rows[choose(command, "--rows", row_names)];
        else if (option == 'o')
            request.path = strcmp(optarg, "-") ? optarg : NULL;
        else
            export.frames = dm_frames_option(command, optarg);
    }
    const char *conflict = find_conflict(&request, &export);
    if (conflict || argc - optind != 1)
        return dm_cli_misuse(command, "%s", conflict ? conflict : "name one capture");

    struct dm_error error;
    export.rows = request.rows->type;
    export.reader = dm_reader_open(argv[optind], &error);
    if (!export.reader)
        return dm_cli_fail("%s", error.message);
    static const struct dm_frame_list no_frame = {1, {{UINT32_MAX, UINT32_MAX}}};
    bool needs_records = export.rows == DM_BLOCK_RECORDS && request.format != PNG;
    dm_reader_choose_frames(export.reader, needs_records ? &export.frames : &no_frame);
    int status =
        request.format == PNG ? dm_export_pictures(&export, request.path) : write_output(&export, &request);
    if (status == DM_EXIT_OK)
        warn(&export, &request);
    dm_gaps_finish(&export.gaps);
    dm_reader_close(export.reader);
    return status;
}

const struct dm_command dm_export_command = {
    .name = "export",
    .usage = "--format csv|jsonl|perfetto|png [--rows ROWS] [--frames LIST] [-o OUT] FILE",
    .summary = "Convert a capture to CSV, JSON Lines, a Perfetto trace or pictures.",
    .details = "  --format FORMAT  csv, jsonl, perfetto for ui.perfetto.dev, or png for the pictures,\n"
               "                   overdraw maps and cost maps of inspected frames\n"
               "  --rows ROWS      records (the default), frames, hot-spots, inspected, events, compiler,\n"
               "                   sensors, or gaps for the work that was not measured\n"
               "  --frames LIST    only these frames: 100-199 or 5,10-12,50-\n"
               "  -o OUT           where to write; by default standard output. For png, a folder\n"
               "\n"
               "Examples:\n"
               "  drawmeter export --format csv game.dmc > draws.csv\n"
               "  drawmeter export --format perfetto --frames 100-109 -o game.pftrace game.dmc\n"
               "  drawmeter export --format png -o pictures game.dmc\n",
    .run = run,
};
