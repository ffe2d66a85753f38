/*
 * What tells a draw from others with the same shaders: how much it draws, and from where. Buffers are known
 * by the order in which they were created, which is the same in every run where their handles are not.
 */
#pragma once

#include "layer/vulkan/core/command_class.h"

#include <stdint.h>

/* As in a record. */
struct dm_extent {
    uint32_t count, instances;
    uint64_t geometry;
};

/*
 * Hashes of a buffer and an offset. Only the lowest vertex binding counts: higher ones tend to hold
 * instances, which move in every frame, or are left over from earlier draws.
 */
struct dm_geometry_sources {
    uint64_t indices, vertices;
    uint32_t vertex_binding;
};

static inline uint64_t dm_geometry_mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static inline uint32_t dm_count_groups(const uint64_t sizes[3])
{
    uint64_t count = sizes[0] * sizes[1];
    count = count > UINT32_MAX ? count * !!sizes[2] : count * sizes[2];
    return count > UINT32_MAX ? UINT32_MAX : (uint32_t)count;
}

/* Indirect commands have no extent here, and are told apart by where their arguments lie in their buffer. */
static inline struct dm_extent dm_extent_of(const struct dm_geometry_sources *sources,
                                            enum dm_command_index command, const uint64_t *arguments)
{
    uint32_t first = (uint32_t)arguments[0], second = (uint32_t)arguments[1];
    switch (command) {
    case DM_COMMAND_vkCmdDraw:
        return (struct dm_extent){first, second, dm_geometry_mix(sources->vertices, arguments[2])};
    case DM_COMMAND_vkCmdDrawIndexed:
        return (struct dm_extent){first, second,
                                  dm_geometry_mix(dm_geometry_mix(sources->vertices, sources->indices),
                                                  arguments[2] << 32 | arguments[3])};
    case DM_COMMAND_vkCmdDrawMultiEXT:
        return (struct dm_extent){0, (uint32_t)arguments[2], sources->vertices};
    case DM_COMMAND_vkCmdDrawMultiIndexedEXT:
        return (struct dm_extent){0, (uint32_t)arguments[2],
                                  dm_geometry_mix(sources->vertices, sources->indices)};
    case DM_COMMAND_vkCmdDrawIndirect:
    case DM_COMMAND_vkCmdDrawIndirectCount:
    case DM_COMMAND_vkCmdDrawIndirectCountAMD:
    case DM_COMMAND_vkCmdDrawIndirectCountKHR:
        return (struct dm_extent){0, 0, dm_geometry_mix(sources->vertices, arguments[1])};
    case DM_COMMAND_vkCmdDrawIndexedIndirect:
    case DM_COMMAND_vkCmdDrawIndexedIndirectCount:
    case DM_COMMAND_vkCmdDrawIndexedIndirectCountAMD:
    case DM_COMMAND_vkCmdDrawIndexedIndirectCountKHR:
        return (struct dm_extent){
            0, 0, dm_geometry_mix(dm_geometry_mix(sources->vertices, sources->indices), arguments[1])};
    case DM_COMMAND_vkCmdDispatch:
    case DM_COMMAND_vkCmdDrawMeshTasksEXT:
        return (struct dm_extent){dm_count_groups(arguments), 1, 0};
    case DM_COMMAND_vkCmdDispatchBase:
    case DM_COMMAND_vkCmdDispatchBaseKHR:
        return (struct dm_extent){
            dm_count_groups(arguments + 3), 1,
            dm_geometry_mix(dm_geometry_mix(0, arguments[0] << 32 | arguments[1]), arguments[2])};
    case DM_COMMAND_vkCmdDrawMeshTasksNV:
        return (struct dm_extent){first, 1, dm_geometry_mix(0, second)};
    default:
        return (struct dm_extent){0};
    }
}
