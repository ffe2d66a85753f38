#include "base/addon.h"

#include <stdlib.h>

void *dm_addon_get(struct dm_addons *addons, const struct dm_addon_type *type)
{
    struct dm_addon *addon = dm_addon_find(addons, type);
    if (!addon && (addon = calloc(1, type->size))) {
        *addon = (struct dm_addon){addons->first, type};
        addons->first = addon;
    }
    return addon;
}

void dm_addons_clear(const struct dm_addons *addons)
{
    for (struct dm_addon *addon = addons->first; addon; addon = addon->next) {
        if (addon->type->clear)
            addon->type->clear(addon);
    }
}

void dm_addons_finish(struct dm_addons *addons)
{
    for (struct dm_addon *addon; (addon = addons->first); free(addon)) {
        addons->first = addon->next;
        if (addon->type->finish)
            addon->type->finish(addon);
    }
}
