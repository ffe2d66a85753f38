/* A record's `shaders` are IDs such as "fs=0123456789abcdef", with spaces between. */
#pragma once

#include "base/number.h"
#include "capture_file/reader.h"

/* Takes the next ID, and steps over it. False at the end. */
bool dm_next_shader(const char **shaders, struct dm_words *id);
bool dm_shaders_have(const char *shaders, const char *id);
/* Whether the statistic is of this shader's stage, alone or merged, in a pipeline that has the shader. */
bool dm_statistic_is_of(const struct dm_reader *reader, const struct dm_capture_statistic *statistic,
                        const char *id);
