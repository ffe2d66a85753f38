/* Compiles the counters of one set. An equation's references are to counters of the same set. */
#pragma once

#include "metrics/compiler/definition.h"

/* Appends the members to the builder. References may leave out `prefix` and its dot. */
bool dm_members_compile(struct dm_builder *builder, const struct dm_definition *const *definitions,
                        uint32_t count, const char *prefix, struct dm_error *error);
/* A condition on device variables alone. NULL text gives DM_NO_NODE. */
bool dm_condition_compile(struct dm_builder *builder, const char *text, uint32_t *node,
                          struct dm_error *error);
