/* The layer that belongs to this command: found beside it, in a build tree or under any prefix. */
#pragma once

#include "base/error.h"

/* The directory that holds the manifests, under vulkan/, or NULL. */
const char *dm_data_directory(void);
/* The library that GL programs preload, or NULL. */
const char *dm_gl_library(struct dm_error *error);
/* Makes the Vulkan loader find that layer first, in this process and its children. */
void dm_expose_layer(void);
/* Puts an entry at the front of a list of paths in the environment, which means `if_unset` when absent. */
void dm_prepend_path(const char *variable, const char *entry, const char *if_unset);
