#include "layer/vulkan/core/dispatch.h"

#include <string.h>

const struct dm_hook *dm_hook_find(const struct dm_hook *const *tables, const char *name)
{
    for (; tables && *tables; tables++) {
        for (const struct dm_hook *hook = *tables; hook->name; hook++) {
            size_t length = strlen(hook->name);
            if (!strncmp(hook->name, name, length) &&
                (!name[length] || !strcmp(name + length, "KHR") || !strcmp(name + length, "EXT")))
                return hook;
        }
    }
    return NULL;
}
