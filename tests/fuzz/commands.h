/* Runs a command of drawmeter inside this process, on files in memory. */
#pragma once

#include "cli/command.h"
#include "tests/fuzz/target.h"

enum memory_file {
    FIRST_INPUT,
    SECOND_INPUT,
    STANDARD_OUTPUT,
    STANDARD_ERROR,
    OUTPUT_FILE,
    MEMORY_FILE_COUNT
};

/* Gives the file this content, and returns its path. */
const char *write_memory_file(enum memory_file file, const void *bytes, size_t size);
/* For free(). A NUL follows the content. */
char *read_memory_file(enum memory_file file, size_t *size);

/* Returns the exit status, and promises that an error comes with a message. */
#define RUN(command, ...) run_command(&(command), (const char *[]){(command).name, __VA_ARGS__, NULL})
int run_command(const struct dm_command *command, const char **arguments);

/* Whether it is UTF-8 without a character that steers a terminal. */
bool is_safe_to_show(const char *text, size_t size);
