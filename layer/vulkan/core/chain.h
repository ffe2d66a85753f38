/*
 * pNext chains. The application's input chains may be read-only, so an edit copies the nodes up to its
 * target and shares the rest. A node of unknown size cannot be copied, which makes edits behind it fail.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "layer/vulkan/core/compat.h"

/* 0 for a structure that the layer does not know. */
size_t dm_structure_size(VkStructureType type);

const void *dm_chain_find(const void *chain, VkStructureType type);
/*
 * Returns a writable copy of the node, linked into the chain at `*head`. NULL when the node is absent or
 * out of reach, or when memory ran out, which the arena records.
 */
void *dm_chain_edit(struct dm_arena *arena, const void **head, VkStructureType type);
/* Leaves a node that is out of reach in place: drivers must skip what they do not know. */
void dm_chain_remove(struct dm_arena *arena, const void **head, VkStructureType type);
