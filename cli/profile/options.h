/* The options that report and diff share. A bad value ends the program, as a bad option does. */
#pragma once

#include "cli/command.h"
#include "cli/profile/frames.h"

/* "A-B", "A-" or "A". */
struct dm_frame_range dm_frames_option(const struct dm_command *command, const char *text);
uint32_t dm_top_option(const struct dm_command *command, const char *text);
