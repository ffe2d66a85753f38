/* What the subcommands share. */
#pragma once

#include <getopt.h>
#include <stdbool.h>

enum dm_exit {
    DM_EXIT_OK = 0,
    DM_EXIT_ERROR = 2,
};

struct dm_command {
    const char *name;
    const char *usage; /* After the name. */
    const char *summary;
    const char *details; /* Options and examples, for --help. */
    /* argv[0] is the subcommand's name. */
    int (*run)(const struct dm_command *command, int argc, char **argv);
};

/* Prints "drawmeter: ..." on stderr and returns DM_EXIT_ERROR. */
int dm_cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void dm_cli_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same as dm_cli_fail, followed by the command's usage. */
int dm_cli_misuse(const struct dm_command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define DM_HELP_OPTION \
    { \
        "help", no_argument, NULL, 'h' \
    }

/* getopt_long, except that it handles --help and bad options itself, by exiting. */
int dm_cli_next_option(const struct dm_command *command, int argc, char **argv, const char *letters,
                       const struct option *options);
/* Passes memory on, or exits with an error if it is NULL. */
void *dm_cli_need(void *memory) __attribute__((returns_nonnull));
/* Exits with an error unless the allocation succeeded. */
void dm_cli_need_memory(bool succeeded);
