#include "cli/analysis/options.h"
#include "cli/diff/gate.h"

enum {
    EXIT_OVER_LIMIT = 1,
    DEFAULT_TOP = 20,
};

struct request {
    DM_ARRAY(struct dm_limit) limits;
    struct dm_frame_list frames;
    uint32_t top;
    bool each;
};

static int compare(struct dm_comparison *comparison, const struct request *request, char **paths)
{
    struct dm_error error;
    if (!dm_run_open(&comparison->old, paths[0], request->frames, &error) ||
        !dm_run_open(&comparison->new, paths[1], request->frames, &error))
        return dm_cli_fail("%s", error.message);
    DM_EACH (limit, &request->limits) {
        if (!dm_limit_check(limit, &comparison->old, &error) ||
            !dm_limit_check(limit, &comparison->new, &error))
            return dm_cli_fail("%s", error.message);
    }

    dm_comparison_match(comparison);
    comparison->document = dm_document_create();
    dm_comparison_report(comparison, request->top);
    if (request->limits.count) {
        dm_section(comparison->document, "Limits");
        dm_heading(comparison->document, "result|old|new|change|limit|counter");
    }
    bool holds = true;
    DM_EACH (limit, &request->limits)
        holds &= dm_limit_holds(limit, comparison, request->each);
    dm_document_print(comparison->document);
    return holds ? DM_EXIT_OK : EXIT_OVER_LIMIT;
}

static int read_options(const struct dm_command *command, int argc, char **argv, struct request *request)
{
    static const struct option options[] = {{"fail-over", required_argument, NULL, 'l'},
                                            {"each", no_argument, NULL, 'e'},
                                            {"frames", required_argument, NULL, 'f'},
                                            {"top", required_argument, NULL, 't'},
                                            DM_HELP_OPTION,
                                            {0}};
    for (int option; (option = dm_cli_next_option(command, argc, argv, "", options)) != -1;) {
        struct dm_limit limit;
        if (option == 'e')
            request->each = true;
        else if (option == 'f')
            request->frames = dm_frames_option(command, optarg);
        else if (option == 't')
            request->top = dm_top_option(command, optarg);
        else if (dm_limit_parse(optarg, &limit))
            dm_cli_need_memory(DM_PUSH(&request->limits, limit));
        else
            return dm_cli_misuse(
                command, "--fail-over needs a counter and a percentage, such as fs.invocations=5, not \"%s\"",
                optarg);
    }
    return argc - optind == 2 ? DM_EXIT_OK : dm_cli_misuse(command, "give two capture files");
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    struct request request = {.top = DEFAULT_TOP};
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
    .usage = "[--fail-over COUNTER=PERCENT]... [--each] [--frames LIST] [--top N] OLD NEW",
    .summary = "Compare two captures, and exit 1 if a counter rose past a limit.",
    .details =
        "  --fail-over COUNTER=PERCENT  fail if the counter's value per frame rose by more than this;\n"
        "                               a time must do so by more than its noise\n"
        "  --each                       also hold each matched draw, pass or label to the limits\n"
        "  --frames LIST                compare these frames; by default, all but the first\n"
        "  --top N                      entries in each list; 20 by default\n"
        "\n"
        "Examples:\n"
        "  drawmeter diff before.dmc after.dmc\n"
        "  drawmeter diff --fail-over fs.alu_ops=2 --fail-over gpu.time=10 main.dmc branch.dmc\n",
    .run = run,
};
