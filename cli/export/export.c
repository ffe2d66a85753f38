#include "cli/export/export.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "capture_file/files.h"
#include "cli/analysis/options.h"
#include "cli/progress.h"

static const char *const format_names[] = {"csv", "jsonl", "perfetto", NULL};
static void (*const formats[])(struct dm_export *) = {dm_export_csv, dm_export_jsonl, dm_export_perfetto};
/* In the order of their block types. */
static const char *const row_names[] = {"records", "frames", "hot-spots", NULL};

static bool is_chosen(struct dm_export *export, const void *entry)
{
    if (export->entries.type == DM_BLOCK_FRAMES)
        return dm_frame_list_has(&export->frames, ((const struct dm_capture_frame *)entry)->frame);
    if (export->entries.type != DM_BLOCK_RECORDS)
        return true;
    const struct dm_capture_record *record = entry;
    bool chosen = dm_frame_list_has(&export->frames, record->frame);
    export->flagged += chosen && record->status;
    return chosen;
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
        if (!isatty(fileno(export->output)))
            dm_progress_show("Exporting", dm_reader_progress(export->reader));
    }
}

static int choose(const struct dm_command *command, const char *what, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (!strcmp(optarg, names[i]))
            return i;
    }
    exit(dm_cli_misuse(command, "%s must be %s, %s or %s, not \"%s\"", what, names[0], names[1], names[2],
                       optarg));
}

static int write_output(struct dm_export *export, void (*format)(struct dm_export *), const char *path)
{
    if (path && dm_file_is_capture(path))
        return dm_cli_fail("%s is a capture, so it was not overwritten", path);
    export->output = path ? fopen(path, "wbe") : stdout;
    if (!export->output)
        return dm_cli_fail("cannot write %s: %s", path, strerror(errno));
    static char buffer[1 << 16];
    setvbuf(export->output, buffer, _IOFBF, sizeof(buffer));

    format(export);
    dm_progress_clear();
    bool failed = fflush(export->output) || ferror(export->output);
    if (path && (fclose(export->output) || failed))
        return dm_cli_fail("cannot write %s: %s", path, strerror(errno));
    /* main() reports a failure of stdout. */
    if (failed)
        return DM_EXIT_ERROR;

    dm_reader_warn(export->reader);
    if (export->flagged && export->rows == DM_BLOCK_RECORDS &&
        dm_reader_find_column(export->reader, "status") < 0)
        dm_cli_warn("%" PRIu64 " records are not whole and exact; capture the status counter to see which",
                    export->flagged);
    return DM_EXIT_OK;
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
    struct dm_export export = {.rows = DM_BLOCK_RECORDS};
    void (*format)(struct dm_export *) = NULL;
    const char *path = NULL;
    struct dm_error error;
    for (int option; (option = dm_cli_next_option(command, argc, argv, "o:", options)) != -1;) {
        if (option == 'f')
            format = formats[choose(command, "--format", format_names)];
        else if (option == 'r')
            export.rows = DM_BLOCK_RECORDS + choose(command, "--rows", row_names);
        else if (option == 'o')
            path = strcmp(optarg, "-") ? optarg : NULL;
        else
            export.frames = dm_frames_option(command, optarg);
    }
    if (!format)
        return dm_cli_misuse(command, "choose a --format");
    if (argc - optind != 1)
        return dm_cli_misuse(command, "name one capture");
    if (format == dm_export_perfetto && export.rows != DM_BLOCK_RECORDS)
        return dm_cli_misuse(command, "--rows is for csv and jsonl");
    if (export.frames.count && export.rows == DM_BLOCK_HOT_SPOTS)
        return dm_cli_misuse(command, "hot spots cover the whole capture, so --frames cannot narrow them");
    if (format == dm_export_perfetto && !path && isatty(STDOUT_FILENO))
        return dm_cli_misuse(command, "a Perfetto trace is binary; name a file for it with -o");

    export.reader = dm_reader_open(argv[optind], &error);
    if (!export.reader)
        return dm_cli_fail("%s", error.message);
    int status = write_output(&export, format, path);
    dm_reader_close(export.reader);
    return status;
}

const struct dm_command dm_export_command = {
    .name = "export",
    .usage = "--format csv|jsonl|perfetto [--rows records|frames|hot-spots] [--frames LIST] [-o OUT] FILE",
    .summary = "Convert a capture to CSV, JSON Lines or a Perfetto trace.",
    .details = "  --format FORMAT  csv, jsonl, or perfetto for ui.perfetto.dev\n"
               "  --rows ROWS      records (the default), frames for CPU and GPU frame times, or hot-spots\n"
               "  --frames LIST    only these frames: 100-199 or 5,10-12,50-\n"
               "  -o OUT           where to write; by default standard output\n"
               "\n"
               "Examples:\n"
               "  drawmeter export --format csv game.dmc > draws.csv\n"
               "  drawmeter export --format perfetto --frames 100-109 -o game.pftrace game.dmc\n",
    .run = run,
};
