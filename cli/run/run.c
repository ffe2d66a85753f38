#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/settings.h"
#include "base/thread.h"
#include "capture_file/files.h"
#include "cli/analysis/options.h"
#include "cli/command.h"
#include "cli/installation.h"
#include "cli/inventory/inventory.h"
#include "cli/run/child.h"
#include "cli/run/counters.h"
#include "cli/run/destination.h"
#include "cli/run/gl_environment.h"

struct request {
    bool has_gl, wants_compiler;
    const char *output, *per, *counters, *frames, *trigger, *inspect;
    char **program;
    struct dm_arena arena;
};

/* Repeated options add up, and blanks around commas go. */
static void add_counters(struct request *request, char *globs)
{
    request->counters = request->counters ? request->counters : "";
    for (const char *glob; (glob = strtok_r(globs, ",", &globs));) {
        glob += strspn(glob, " ");
        if (!*glob)
            continue;
        request->counters = dm_cli_need(dm_arena_printf(&request->arena, "%s%s%s", request->counters,
                                                        *request->counters ? "," : "", glob));
    }
}

static void read_options(const struct dm_command *command, int argc, char **argv, struct request *request)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"per", required_argument, NULL, 'p'},
        {"counters", required_argument, NULL, 'c'},
        {"frames", required_argument, NULL, 'f'},
        {"trigger", required_argument, NULL, 't'},
        {"inspect", required_argument, NULL, 'i'},
        {"compiler", no_argument, NULL, 'C'},
        {"shaders", no_argument, NULL, 's'},
        {"gl", no_argument, NULL, 'g'},
        DM_HELP_OPTION,
        {0},
    };
    for (int option; (option = dm_cli_next_option(command, argc, argv, "+o:", options)) != -1;) {
        if (option == 'o')
            request->output = optarg;
        else if (option == 'p')
            request->per = optarg;
        else if (option == 'c')
            add_counters(request, dm_cli_need(dm_arena_printf(&request->arena, "%s", optarg)));
        else if (option == 'f')
            request->frames = (dm_frames_option(command, optarg), optarg);
        else if (option == 't')
            request->trigger = optarg;
        else if (option == 'i')
            request->inspect = optarg;
        else if (option == 'C')
            request->wants_compiler = true;
        else if (option == 'g')
            request->has_gl = true;
        else
            setenv("DRAWMETER_SHADERS", "1", 1);
    }
    request->program = argv + optind;
}

static void refuse_setting(const char *message)
{
    exit(dm_cli_fail("%s", message));
}

static bool check_inspect(const struct request *request, struct dm_error *error)
{
    struct dm_frame_list frames;
    if (request->per && strcmp(request->per, "draw") != 0)
        return DM_FAIL(error, "--inspect looks at single draws, so it cannot go with --per %s", request->per);
    if (!strcmp(request->inspect, "trigger"))
        return request->trigger || DM_FAIL(error, "--inspect trigger needs --trigger FILE");
    if (!*request->inspect)
        return DM_FAIL(error, "--inspect needs a list of frames, or the word trigger");
    return dm_frame_list_parse(&frames, request->inspect, error) || DM_FAIL_IN(error, "--inspect");
}

static bool check_options(const struct request *request, struct dm_error *error)
{
    struct dm_settings settings;
    dm_settings_init(&settings, refuse_setting);
    if (request->per)
        dm_settings_set(&settings, "per", request->per, "--per");
    dm_settings_finish(&settings);

    if (request->inspect && !check_inspect(request, error))
        return false;
    if (request->trigger && !*request->trigger)
        return DM_FAIL(error, "--trigger needs a file's name");
    if (request->counters && !*request->counters)
        return DM_FAIL(error, "--counters needs at least one ID or glob");
    return !request->counters || dm_check_counters(request->counters, request->has_gl, error);
}

/* A setting that no option gives keeps what the environment says. */
static void pass_on(const char *variable, const char *value)
{
    dm_cli_need_memory(!value || !setenv(variable, value, 1));
}

static bool prepare_environment(struct request *request, struct dm_error *error)
{
    char directory[PATH_MAX];
    if (request->trigger && *request->trigger != '/' && getcwd(directory, sizeof(directory)))
        request->trigger =
            dm_cli_need(dm_arena_printf(&request->arena, "%s/%s", directory, request->trigger));
    pass_on("DRAWMETER", "1");
    pass_on("DRAWMETER_PER", request->per);
    pass_on("DRAWMETER_COUNTERS", request->counters);
    pass_on("DRAWMETER_FRAMES", request->frames);
    pass_on("DRAWMETER_TRIGGER", request->trigger);
    pass_on("DRAWMETER_INSPECT", request->inspect);
    pass_on("DRAWMETER_COMPILER", request->wants_compiler ? "1" : NULL);
    dm_expose_layer();
    if (getenv("DRAWMETER_DISABLE"))
        return DM_FAIL(error,
                       "DRAWMETER_DISABLE is set, which keeps the layer out of every program; unset it");
    if (request->has_gl && !dm_gl_environment_prepare(error))
        return false;
    return dm_data_directory() || dm_loader_finds_layer("VK_LAYER_DRAWMETER_perf_implicit") ||
           DM_FAIL(error, "Drawmeter's layer was not found; install it again, with lib and share beside bin");
}

/*
 * A launcher's game is awaited for as long as it captures, and has a while to begin. A server that never
 * touches the GPU is not awaited beyond that. Returns whether any process remains.
 */
static bool await_leftovers(const struct dm_destination *destination, const struct dm_outcome *outcome)
{
    const uint64_t to_begin = 10 * DM_SECOND, to_end = 2 * DM_SECOND;
    bool expects_game = !outcome->ending.status && !dm_file_has_bytes(destination->name),
         was_announced = false;
    uint64_t deadline = dm_deadline(expects_game ? to_begin : to_end);
    enum dm_leftovers leftovers;
    for (bool is_ending = outcome->ending.signal;
         (leftovers = dm_child_await_leftovers()) && dm_now() < deadline;) {
        bool is_growing = dm_destination_is_growing(destination);
        if (!is_ending && (is_growing || leftovers == DM_LEFTOVERS_SIGNALLED))
            deadline = dm_deadline(is_growing && leftovers == DM_LEFTOVERS_RUNNING ? to_begin : to_end);
        is_ending |= leftovers == DM_LEFTOVERS_SIGNALLED;
        if (!was_announced && (is_growing || expects_game)) {
            fprintf(stderr, "drawmeter: %s has ended; waiting for what it started\n", outcome->program);
            was_announced = true;
        }
    }
    return leftovers;
}

static void ignore(int number)
{
}

static bool capture(const struct request *request, int *status, struct dm_error *error)
{
    /* Our messages must not end us while files are set aside. The program does not inherit a handler. */
    if (signal(SIGPIPE, ignore) == SIG_IGN)
        signal(SIGPIPE, SIG_IGN);
    struct dm_destination destination = {0};
    struct dm_outcome outcome = {
        .program = request->program[0],
        .limit = request->trigger  ? "; capture runs only while the --trigger file exists"
                 : request->frames ? "; it may have ended before the chosen --frames"
                                   : "",
        .has_gl = request->has_gl,
    };
    bool ran = dm_destination_prepare(&destination, request->output, outcome.program, error);
    if (ran) {
        pass_on("DRAWMETER_CAPTURE", destination.absolute);
        if (!request->output)
            fprintf(stderr, "drawmeter: capturing to %s\n", destination.name);
        ran = dm_child_run(request->program, &outcome.ending, error);
    }
    if (ran) {
        *status = outcome.ending.status;
        outcome.has_leftovers = await_leftovers(&destination, &outcome);
        dm_destination_review(&destination, &outcome);
    }
    dm_destination_finish(&destination);
    return ran;
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    struct request request = {0};
    read_options(command, argc, argv, &request);
    struct dm_error error;
    int status = DM_EXIT_ERROR;
    if (!request.program[0])
        dm_cli_misuse(command, "name the program to run");
    else if (!check_options(&request, &error) || !prepare_environment(&request, &error) ||
             !capture(&request, &status, &error))
        dm_cli_fail("%s", error.message);
    dm_arena_finish(&request.arena);
    return status;
}

const struct dm_command dm_run_command = {
    .name = "run",
    .usage = "[--gl] [--shaders] [--per draw|pass|label|frame] [--counters GLOBS] [--frames LIST]\n"
             "                     [--trigger FILE] [--inspect LIST] [--compiler] [-o FILE] -- PROGRAM...",
    .summary = "Run a program unchanged, and capture its GPU counters.",
    .details =
        "  -o FILE           where to write; by default PROGRAM.dmc, or the next free name\n"
        "  --per UNIT        what one record covers; by default a draw\n"
        "  --counters GLOBS  IDs or globs, separated by commas; see \"drawmeter list\"\n"
        "  --gl              also capture OpenGL and OpenGL ES, and offer their counter extensions\n"
        "  --shaders         also count the work that shaders execute, which slows them\n"
        "  --frames LIST     only these frames, counted from 0: 100-199 or 5,10-12,50-\n"
        "  --trigger FILE    capture only while FILE exists\n"
        "  --inspect LIST    also store these frames' pictures, footprints, state and shaders;\n"
        "                    \"trigger\" inspects one frame each time the --trigger file appears\n"
        "  --compiler        also store what the driver's compiler says of each shader\n"
        "\n"
        "It waits for a game that a launcher leaves running, and exits with the program's status.\n"
        "\n"
        "Examples:\n"
        "  drawmeter run -- vkcube --c 100\n"
        "  drawmeter run --inspect 300 -- ./game\n"
        "  drawmeter run --per pass --counters 'gpu.time,fs.*' --frames 100-199 -o new.dmc -- ./game\n",
    .run = run,
};
