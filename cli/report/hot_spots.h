/* Executed work by function and by source line, over the whole capture. */
#pragma once

#include "cli/report/report.h"

/* A zeroed one is empty and valid. */
struct dm_hot_spots {
    struct dm_work_set lines;
};

void dm_hot_spots_add(struct dm_hot_spots *spots, const struct dm_capture_hot_spot *spot);
void dm_hot_spots_report(struct dm_hot_spots *spots, struct dm_report *report);
void dm_hot_spots_finish(struct dm_hot_spots *spots);

enum dm_resource {
    DM_RESOURCE_ALU,
    DM_RESOURCE_TEXTURE,
    DM_RESOURCE_BUFFER,
    DM_RESOURCE_COUNT
};

/*
 * What a unit of each costs, in ALU operations. A desktop GPU's compute unit does about 64 of those, 4
 * texture operations and 64 bytes of cached buffer access in a cycle.
 */
static inline double dm_resource_weight(enum dm_resource resource)
{
    return resource == DM_RESOURCE_TEXTURE ? 16 : 1;
}
