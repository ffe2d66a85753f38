/* The commands that the layer knows only by class, generated from the registry. */
#pragma once

enum dm_command_class {
    DM_CLASS_DRAW,
    DM_CLASS_MESH_DRAW,
    DM_CLASS_DISPATCH,
    DM_CLASS_TRACE_RAYS,
    DM_CLASS_OPAQUE, /* Draws or dispatches in a way that the layer cannot see into. */
    DM_CLASS_TRANSFER,
    DM_CLASS_BUILD, /* Work of another kind that is worth a record, such as building an acceleration
                       structure. */
    DM_CLASS_BARRIER,
    DM_CLASS_OTHER, /* Any other command that takes the GPU's time. */
    DM_CLASS_END_PASS,
    DM_CLASS_BAR_QUERIES, /* Opens a scope in which no query may be active. */
    DM_CLASS_ALLOW_QUERIES,
};

enum dm_command_index {
#define DM_COMMAND(name, ...) DM_COMMAND_##name,
#define DM_PLAIN_COMMAND(name)
#include "layer/vulkan/core/generated/commands.inc"
#undef DM_COMMAND
#undef DM_PLAIN_COMMAND
    DM_COMMAND_COUNT
};
