#include "cli/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/text.h"

/* A message may quote a file, which must not steer the terminal. */
static void report(const char *severity, const char *format, va_list arguments)
{
    char message[DM_CAPTURE_TEXT_LIMIT + 1], safe[DM_TEXT_SIZE];
    vsnprintf(message, sizeof(message), format, arguments);
    fflush(stdout);
    fprintf(stderr, "drawmeter: %s%s\n", severity, dm_text_terminal(safe, message));
}

int dm_cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", format, arguments);
    va_end(arguments);
    return DM_EXIT_ERROR;
}

void dm_cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("warning: ", format, arguments);
    va_end(arguments);
}

static void print_usage(FILE *stream, const struct dm_command *command)
{
    fprintf(stream, "usage: drawmeter %s%s%s\n", command->name, *command->usage ? " " : "", command->usage);
}

int dm_cli_misuse(const struct dm_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", format, arguments);
    va_end(arguments);
    print_usage(stderr, command);
    return DM_EXIT_ERROR;
}

int dm_cli_next_option(const struct dm_command *command, int argc, char **argv, const char *letters,
                       const struct option *options)
{
    /* A leading "+" stops at the first operand, and must stay first. */
    int stops = letters[0] == '+';
    char all_letters[64];
    snprintf(all_letters, sizeof(all_letters), "%s:h%s", stops ? "+" : "", letters + stops);
    int option = getopt_long(argc, argv, all_letters, options, NULL);
    if (option == ':')
        exit(dm_cli_misuse(command, "%s needs a value", argv[optind - 1]));
    if (option == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
        exit(dm_cli_misuse(command, "unknown option -%c", optopt));
    if (option == '?')
        exit(dm_cli_misuse(command, "unknown option %s", argv[optind - 1]));
    if (option == 'h') {
        print_usage(stdout, command);
        printf("\n%s\n\n%s", command->summary, command->details);
        exit(DM_EXIT_OK);
    }
    return option;
}

void dm_cli_need_memory(bool succeeded)
{
    if (!succeeded)
        exit(dm_cli_fail("out of memory"));
}

void *dm_cli_need(void *memory)
{
    dm_cli_need_memory(memory);
    return memory;
}
