/*
 * Follows one draw from frame to frame. Records of one family (equal names, shaders and pass) are told apart
 * by whichever of their count, geometry and instances stay the same. Nothing here depends on timing.
 */
#pragma once

#include "cli/analysis/work.h"

/* A zeroed one is empty and valid. */
struct dm_draws {
    DM_ARRAY(struct dm_shape *) shapes;
    struct dm_map by_hash;
    struct dm_shape *latest; /* The mesh that was learnt last, or NULL. */
    uint32_t refused;        /* Shapes for which there was no room, since the last sweep. */
};

static inline bool dm_record_has_arguments(const struct dm_capture_record *record)
{
    return record->count || record->geometry;
}

/* `family` is the record's key without its arguments. */
void dm_draws_learn(struct dm_draws *draws, const struct dm_work_key *family,
                    const struct dm_capture_record *record);
/* Adds to the family's key the arguments that identify the record, by what was learnt so far. */
void dm_draws_identify(const struct dm_draws *draws, struct dm_work_key *key,
                       const struct dm_capture_record *record);
void dm_draws_finish(struct dm_draws *draws);
