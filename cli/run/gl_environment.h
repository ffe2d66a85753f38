/* Gets the OpenGL interposer into the programs that this one starts. */
#pragma once

#include "base/error.h"

bool dm_gl_environment_prepare(struct dm_error *error);
