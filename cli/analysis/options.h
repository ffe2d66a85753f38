/* The options that several commands share. A bad value ends the program, as a bad option does. */
#pragma once

#include "capture_file/frame_list.h"
#include "cli/analysis/document.h"
#include "cli/command.h"

struct dm_frame_list dm_frames_option(const struct dm_command *command, const char *text);
uint32_t dm_top_option(const struct dm_command *command, const char *text);
enum dm_format dm_format_option(const struct dm_command *command, const char *text);
