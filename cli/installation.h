/* The layer that belongs to this command: found beside it, in a build tree or under any prefix. */
#pragma once

#include "base/error.h"

/* The directory that holds the manifests, under vulkan/, or NULL. */
const char *dm_data_directory(void);
/* Whether this machine also runs 32-bit programs, and the layer for them is not installed. */
bool dm_lacks_32_bit_layer(void);
/* The GL library of the command's own architecture, or NULL. */
const char *dm_gl_library(struct dm_error *error);
/* What GL programs put in LD_PRELOAD: it stands for each installed architecture's library. Or NULL. */
const char *dm_gl_preload(struct dm_error *error);
/* Makes the Vulkan loader find that layer first, in this process and its children. */
void dm_expose_layer(void);
/* Puts an entry at the front of a list of paths in the environment, which means `if_unset` when absent. */
void dm_prepend_path(const char *variable, const char *entry, const char *if_unset);
