#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "cli/command.h"

extern const struct dm_command dm_list_command;
extern const struct dm_command dm_run_command;
extern const struct dm_command dm_top_command;
extern const struct dm_command dm_report_command;
extern const struct dm_command dm_show_command;
extern const struct dm_command dm_export_command;
extern const struct dm_command dm_diff_command;
extern const struct dm_command dm_import_command;
extern const struct dm_command dm_decode_command;
extern const struct dm_command dm_doctor_command;

static const struct dm_command *const commands[] = {
    &dm_list_command,   &dm_run_command,  &dm_top_command,    &dm_report_command, &dm_show_command,
    &dm_export_command, &dm_diff_command, &dm_import_command, &dm_decode_command, &dm_doctor_command,
};

static void print_help(FILE *stream)
{
    fprintf(stream,
            "usage: drawmeter COMMAND [ARGUMENT...]\n\nPer-draw GPU counters on every Linux driver.\n\n");
    for (size_t i = 0; i < DM_COUNT_OF(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fprintf(stream,
            "\nExamples:\n"
            "  drawmeter run -o game.dmc -- ./game\n"
            "  drawmeter report game.dmc\n"
            "  drawmeter diff --fail-over fs.invocations=2 baseline.dmc game.dmc\n"
            "\nSee \"drawmeter COMMAND --help\" for options and examples, \"drawmeter --version\" for the "
            "version.\n");
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return DM_EXIT_ERROR;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_help(stdout);
        return DM_EXIT_OK;
    }
    if (!strcmp(argv[1], "--version")) {
        printf("drawmeter %s\n", DRAWMETER_VERSION);
        return DM_EXIT_OK;
    }
    for (size_t i = 0; i < DM_COUNT_OF(commands); i++) {
        if (!strcmp(argv[1], commands[i]->name))
            return commands[i]->run(commands[i], argc - 1, argv + 1);
    }
    return dm_cli_fail("unknown command \"%s\"; see \"drawmeter --help\"", argv[1]);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) || ferror(stdout))
        return dm_cli_fail("cannot write the output: %s", strerror(errno));
    return status;
}
