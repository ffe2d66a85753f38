#include <inttypes.h>

#include "cli/analysis/options.h"
#include "cli/diff/changes.h"
#include "cli/diff/gate.h"

enum {
    EXIT_OVER_LIMIT = 1,
    DEFAULT_TOP = 20,
    DEFAULT_THRESHOLD = 1,
};

struct request {
    DM_ARRAY(struct dm_limit) limits;
    struct dm_frame_list frames;
    enum dm_format format;
    uint32_t top;
    double threshold;
    bool each, is_strict;
};

/* Fills the gate's document. Counts the limits of each verdict. */
static enum dm_verdict judge(struct dm_gate *gate, const struct request *request, uint32_t *tally)
{
    if (!request->limits.count) {
        dm_doubt_runs(&gate->doubts, gate->comparison);
        dm_doubt_counter(&gate->doubts, gate->comparison, NULL);
        dm_doubt_matching(&gate->doubts, gate->comparison);
        return gate->doubts.raised ? DM_VERDICT_INCONCLUSIVE : DM_VERDICT_OK;
    }
    dm_section(gate->document, "Limits");
    dm_section_id(gate->document, "limits");
    dm_heading(gate->document, "result|old|new|change|limit|counter");
    DM_EACH (limit, &request->limits)
        tally[dm_limit_judge(limit, gate)]++;
    return tally[DM_VERDICT_FAIL]           ? DM_VERDICT_FAIL
           : tally[DM_VERDICT_INCONCLUSIVE] ? DM_VERDICT_INCONCLUSIVE
                                            : DM_VERDICT_OK;
}

static void say_changes(json_t *document, const struct dm_changes *changes)
{
    if (changes->totals || changes->added || changes->removed || changes->changed)
        dm_line(document,
                "Totals that changed: %" PRIu32 ". Pieces of work: %" PRIu32 " added, %" PRIu32
                " removed, %" PRIu32 " changed.",
                changes->totals, changes->added, changes->removed, changes->changed);
    else if (changes->has_hidden)
        dm_line(document, "No count changed by %g%% or more.", changes->threshold);
    else
        dm_line(document, "Every count is the same.");
}

static void say_verdict(json_t *document, enum dm_verdict verdict, const struct request *request,
                        const uint32_t *tally)
{
    if (request->limits.count)
        dm_section(document, "Verdict: %s (%" PRIu32 " of %" PRIu32 " limit%s)", dm_verdict_name(verdict),
                   tally[verdict], request->limits.count, request->limits.count == 1 ? "" : "s");
    else
        dm_section(document, "Verdict: %s (no limits were set)", dm_verdict_name(verdict));
    dm_section_id(document, "verdict");
}

static void write_document(json_t *document, enum dm_verdict verdict, enum dm_format format)
{
    if (format != DM_FORMAT_JSON) {
        dm_document_write(document, format);
        return;
    }
    json_t *root = dm_cli_need(json_pack("{ss sO}", "verdict",
                                         verdict == DM_VERDICT_FAIL ? "fail" : dm_verdict_name(verdict),
                                         "sections", document));
    json_dumpf(root, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(root);
}

static enum dm_verdict report(struct dm_comparison *comparison, const struct request *request)
{
    struct dm_changes changes = {.comparison = comparison,
                                 .document = dm_document_create(),
                                 .top = request->top,
                                 .threshold = request->threshold};
    dm_changes_report(&changes);
    struct dm_gate gate = {.comparison = comparison,
                           .each = request->each,
                           .top = request->top,
                           .document = dm_document_create()};
    uint32_t tally[DM_VERDICT_FAIL + 1] = {0};
    enum dm_verdict verdict = judge(&gate, request, tally);

    json_t *document = dm_document_create();
    say_verdict(document, verdict, request, tally);
    DM_EACH (doubt, &gate.doubts.all)
        dm_line(document, "%s", *doubt);
    say_changes(document, &changes);
    dm_cli_need_memory(!json_array_extend(document, gate.document) &&
                       !json_array_extend(document, changes.document));
    write_document(document, verdict, request->format);
    json_decref(document);
    json_decref(gate.document);
    json_decref(changes.document);
    dm_doubts_finish(&gate.doubts);
    return verdict;
}

static int compare(struct dm_comparison *comparison, struct request *request, char **paths)
{
    struct dm_error error;
    if (!dm_run_open(&comparison->old, paths[0], request->frames, &error) ||
        !dm_run_open(&comparison->new, paths[1], request->frames, &error))
        return dm_cli_fail("%s", error.message);
    DM_EACH (limit, &request->limits) {
        if (!dm_limit_resolve(limit, comparison, &error))
            return dm_cli_fail("%s", error.message);
    }
    dm_comparison_match(comparison);
    enum dm_verdict verdict = report(comparison, request);
    if (verdict == DM_VERDICT_INCONCLUSIVE && request->is_strict)
        return dm_cli_fail("the comparison is inconclusive");
    if (verdict == DM_VERDICT_INCONCLUSIVE && request->limits.count)
        dm_cli_warn("the comparison is inconclusive; --strict makes that an error");
    return verdict == DM_VERDICT_FAIL ? EXIT_OVER_LIMIT : DM_EXIT_OK;
}

static int add_limit(const struct dm_command *command, struct request *request, bool is_floor)
{
    struct dm_limit limit = {.is_floor = is_floor};
    if (!dm_limit_parse(optarg, &limit))
        return dm_cli_misuse(
            command, "--fail-%s needs a counter and a percentage, such as fs.invocations=5, not \"%s\"",
            is_floor ? "under" : "over", optarg);
    dm_cli_need_memory(DM_PUSH(&request->limits, limit));
    return DM_EXIT_OK;
}

static int read_options(const struct dm_command *command, int argc, char **argv, struct request *request)
{
    static const struct option options[] = {{"fail-over", required_argument, NULL, 'l'},
                                            {"fail-under", required_argument, NULL, 'u'},
                                            {"each", no_argument, NULL, 'e'},
                                            {"strict", no_argument, NULL, 's'},
                                            {"frames", required_argument, NULL, 'f'},
                                            {"threshold", required_argument, NULL, 'r'},
                                            {"top", required_argument, NULL, 't'},
                                            {"format", required_argument, NULL, 'm'},
                                            DM_HELP_OPTION,
                                            {0}};
    for (int option; (option = dm_cli_next_option(command, argc, argv, "", options)) != -1;) {
        if (option == 'e')
            request->each = true;
        else if (option == 's')
            request->is_strict = true;
        else if (option == 'f')
            request->frames = dm_frames_option(command, optarg);
        else if (option == 't')
            request->top = dm_top_option(command, optarg);
        else if (option == 'm')
            request->format = dm_format_option(command, optarg);
        else if (option == 'r' && !dm_percent_parse(optarg, &request->threshold))
            return dm_cli_misuse(command, "--threshold needs a percentage, such as 0.5, not \"%s\"", optarg);
        else if (option != 'r' && add_limit(command, request, option == 'u') != DM_EXIT_OK)
            return DM_EXIT_ERROR;
    }
    return argc - optind == 2 ? DM_EXIT_OK : dm_cli_misuse(command, "give two capture files");
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    struct request request = {.top = DEFAULT_TOP, .threshold = DEFAULT_THRESHOLD};
    struct dm_comparison comparison = {0};
    int status = read_options(command, argc, argv, &request);
    if (status == DM_EXIT_OK)
        status = compare(&comparison, &request, argv + optind);
    dm_comparison_finish(&comparison);
    free(request.limits.items);
    return status;
}

const struct dm_command dm_diff_command = {
    .name = "diff",
    .usage = "[--fail-over|--fail-under COUNTER=PERCENT]... [--each] [--strict] [--frames LIST]\n"
             "                      [--threshold PERCENT] [--top N] [--format markdown|json] OLD NEW",
    .summary = "Compare two captures, and exit 1 if a counter moved past a limit.",
    .details =
        "A limit may also be on \"compiles\" during play, or on a statistic such as compiler.spills.\n"
        "\n"
        "  --fail-over COUNTER=PERCENT   fail if the counter's value per frame rose by more than this;\n"
        "                                a time must do so by more than its noise\n"
        "  --fail-under COUNTER=PERCENT  the same for a fall\n"
        "  --each                        also hold each matched draw, pass or label to the limits\n"
        "  --strict                      exit 2 when inconclusive, as when a run died or lacks work\n"
        "  --frames LIST                 compare these frames; by default, all but start-up\n"
        "  --threshold PERCENT           hide smaller changes; 1 by default. Limits ignore it\n"
        "  --top N                       entries in each list; 20 by default\n"
        "  --format FORMAT               text (the default), markdown or json\n"
        "\n"
        "Examples:\n"
        "  drawmeter diff before.dmc after.dmc\n"
        "  drawmeter diff --strict --fail-over fs.alu_ops=2 --fail-over compiles=0 main.dmc branch.dmc\n",
    .run = run,
};
