/*
 * Decides when a target or an indirect command's arguments are copied.
 *
 * A copy in the application's command buffer runs whenever that does. So a read stays pending for as long as
 * its origin is safe, in the hope of reaching the epilogue, which is recorded for each execution (results.h).
 * Only what is about to be overwritten is copied in the command buffer itself.
 */
#pragma once

#include "layer/vulkan/inspect/notes.h"

extern const struct dm_hook dm_barrier_hooks[];

void dm_reads_add(struct dm_recorder *recorder, struct dm_read read);
/* A secondary leaves the arguments of a pass that it does not end to the command buffer that executes it. */
void dm_reads_adopt(struct dm_recorder *recorder, const struct dm_notes *secondary, uint32_t part);

/* These do nothing where no copy may be recorded. */
void dm_reads_before_writing(struct dm_recorder *recorder, const struct dm_surface *surface);
/* Before work that may write to whatever is not guarded by its layout. */
void dm_reads_before_work(struct dm_recorder *recorder);
void dm_reads_copy_all(struct dm_recorder *recorder);
