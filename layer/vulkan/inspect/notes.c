#include "layer/vulkan/inspect/notes.h"

struct dm_notes *dm_notes_of(const struct dm_recording *recording)
{
    struct dm_notes *notes = dm_addon_find(&recording->addons, &dm_notes_type);
    return notes && notes->device ? notes : NULL;
}

void dm_notes_release_copies(struct dm_notes *notes)
{
    DM_EACH (read, &notes->reads)
        dm_staging_finish(&read->staging, notes->device);
    notes->reads.count = 0;
}

static void clear(void *addon)
{
    struct dm_notes *notes = addon;
    dm_notes_release_copies(notes);
    notes->actions.count = notes->images.count = notes->pushed[0].count = notes->pushed[1].count = 0;
    notes->perturbs = notes->may_write = false;
    notes->device = NULL;
}

static void finish(void *addon)
{
    struct dm_notes *notes = addon;
    free(notes->actions.items);
    free(notes->images.items);
    free(notes->reads.items);
    free(notes->pushed[0].items);
    free(notes->pushed[1].items);
}

const struct dm_addon_type dm_notes_type = {sizeof(struct dm_notes), clear, finish};
