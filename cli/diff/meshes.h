/* The sizes of the draws that make up each piece of work, so that one mesh among many can be seen to grow. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "capture_file/format.h"

/* All of a work's draws that have the same arguments. */
struct dm_mesh {
    uint32_t work; /* Its index. */
    uint32_t count, instances;
    uint32_t order;    /* Of appearance. */
    uint64_t geometry; /* Of the first. */
    uint64_t draws;    /* Once settled, in a usual frame. */
};

/* A zeroed one is empty and valid. */
struct dm_meshes {
    DM_ARRAY(struct dm_mesh) all;
    struct dm_map positions;
};

void dm_meshes_add(struct dm_meshes *meshes, uint32_t work, const struct dm_capture_record *record);
/* After the last record. A size that most frames lack, such as that of particles, then has no draws. */
void dm_meshes_settle(struct dm_meshes *meshes, double frames);
void dm_meshes_finish(struct dm_meshes *meshes);

/* A side with no draws is absent: the mesh was added or removed. */
struct dm_mesh_change {
    struct dm_mesh old, new;
};

typedef DM_ARRAY(struct dm_mesh_change) dm_mesh_changes;

/* The caller frees the items. */
dm_mesh_changes dm_meshes_compare(const struct dm_meshes *old, uint32_t old_work, const struct dm_meshes *new,
                                  uint32_t new_work);
