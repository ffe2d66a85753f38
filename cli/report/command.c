#include "cli/analysis/options.h"
#include "cli/page/page.h"
#include "cli/report/compiler.h"
#include "cli/report/findings.h"
#include "cli/report/focus.h"
#include "cli/report/hot_spots.h"
#include "cli/report/inspected.h"

enum {
    DEFAULT_TOP = 10
};

struct run {
    struct dm_report report;
    struct dm_hot_spots hot_spots;
    struct dm_compiled compiled;
    struct dm_inspected inspected;
    enum dm_format format;
    struct dm_foci foci;
    struct dm_findings *findings;
};

static void visit_hot_spot(void *context, const struct dm_capture_hot_spot *spot)
{
    dm_hot_spots_add(&((struct run *)context)->hot_spots, spot);
}

static void visit_record(void *context, const struct dm_capture_record *record, const struct dm_work *work)
{
    struct run *run = context;
    dm_findings_visit(run->findings, record, work);
    dm_foci_visit(&run->foci, &run->report.profile, record);
}

static void visit_entries(void *context, const struct dm_entries *entries)
{
    struct run *run = context;
    for (uint32_t i = 0; i < entries->count; i++) {
        if (entries->type == DM_BLOCK_STATISTICS)
            dm_compiled_add(&run->compiled, &run->report.profile, dm_entry_at(entries, i));
        else if (entries->type == DM_BLOCK_BLOB)
            dm_inspected_add(&run->inspected, &run->report.profile, dm_entry_at(entries, i));
    }
}

static void add_sections(struct run *run)
{
    struct dm_report *report = &run->report;
    dm_report_rank(report);
    dm_report_heading(report);
    dm_report_missing(report);
    dm_report_phases(report);
    dm_inspected_report(&run->inspected, report);
    dm_report_frame_times(report);
    dm_report_stutters(report);
    dm_findings_report(run->findings, report, dm_compiled_report_findings(&run->compiled, report));
    dm_report_rankings(report);
    dm_report_bounds(report);
    dm_foci_report(&run->foci, report);
    dm_compiled_report(&run->compiled, report);
    dm_report_shaders(report);
    dm_hot_spots_report(&run->hot_spots, report);
    dm_report_events(report);
    dm_report_sensors(report);
    dm_report_totals(report);
    dm_report_summary(report);
}

static bool write_report(struct run *run, const char *page_path, struct dm_error *error)
{
    struct dm_report *report = &run->report;
    dm_foci_init(&run->foci, &report->profile);
    run->findings = dm_findings_create(&report->profile);
    dm_profile_gather(&report->profile);

    report->document = dm_document_create();
    add_sections(run);
    dm_findings_destroy(run->findings);
    if (page_path)
        return dm_page_write(page_path, &report->profile, report->document, error);
    dm_document_write(report->document, run->format);
    return true;
}

static int run_report(const struct dm_command *command, int argc, char **argv)
{
    static const struct option options[] = {{"html", required_argument, NULL, 'H'},
                                            {"format", required_argument, NULL, 'F'},
                                            {"frames", required_argument, NULL, 'f'},
                                            {"top", required_argument, NULL, 't'},
                                            DM_HELP_OPTION,
                                            {0}};
    struct run run = {.report.top = DEFAULT_TOP};
    struct dm_profile_options reading = {.tells_draws_apart = true,
                                         .chooses_phase = true,
                                         .finds_stutters = true,
                                         .visit_entries = visit_entries,
                                         .visit_hot_spot = visit_hot_spot,
                                         .visit_record = visit_record,
                                         .context = &run};
    const char *page_path = NULL;
    for (int option; (option = dm_cli_next_option(command, argc, argv, "", options)) != -1;) {
        if (option == 'H')
            page_path = optarg;
        else if (option == 'F')
            run.format = dm_format_option(command, optarg);
        else if (option == 'f')
            reading.frames = dm_frames_option(command, optarg);
        else
            run.report.top = dm_top_option(command, optarg);
    }
    if (argc - optind != 1)
        return dm_cli_misuse(command, "give one capture file");
    if (page_path && run.format != DM_FORMAT_TEXT)
        return dm_cli_misuse(command, "give --html or --format, not both");

    struct dm_error error;
    bool succeeded = dm_profile_open(&run.report.profile, argv[optind], &reading, &error) &&
                     write_report(&run, page_path, &error);
    json_decref(run.report.document);
    dm_compiled_finish(&run.compiled);
    dm_inspected_finish(&run.inspected);
    dm_hot_spots_finish(&run.hot_spots);
    dm_profile_finish(&run.report.profile);
    return succeeded ? DM_EXIT_OK : dm_cli_fail("%s", error.message);
}

const struct dm_command dm_report_command = {
    .name = "report",
    .usage = "[--html OUT] [--format FORMAT] [--frames LIST] [--top N] FILE",
    .summary = "Say what limits a capture, why it stuttered, and where its time went.",
    .details =
        "  --html OUT       write one self-contained page, with charts and a table, instead of text\n"
        "  --format FORMAT  text, markdown or json; text by default\n"
        "  --frames LIST    look at these frames, such as 100-199 or 5,10-12; by default, the main phase\n"
        "  --top N          rows in each ranking; 10 by default\n"
        "\n"
        "Examples:\n"
        "  drawmeter report game.dmc\n"
        "  drawmeter report --frames 600- --html game.html game.dmc\n",
    .run = run_report,
};
