#include "cli/inspection/shader_ids.h"

#include <string.h>

bool dm_next_shader(const char **shaders, struct dm_words *id)
{
    const char *start = *shaders + strspn(*shaders, " ");
    size_t length = strcspn(start, " ");
    *id = dm_words("%.*s", (int)length, start);
    *shaders = start + length;
    return length;
}

static bool has_item(const char *list, const char *separator, const char *item, size_t length)
{
    while (*list) {
        size_t each = strcspn(list, separator);
        if (each == length && !strncmp(list, item, length))
            return true;
        list += each + (list[each] != '\0');
    }
    return false;
}

bool dm_shaders_have(const char *shaders, const char *id)
{
    return has_item(shaders, " ", id, strlen(id));
}

bool dm_statistic_is_of(const struct dm_reader *reader, const struct dm_capture_statistic *statistic,
                        const char *id)
{
    return has_item(dm_reader_text(reader, statistic->stage), "+", id, strcspn(id, "=")) &&
           dm_shaders_have(dm_reader_text(reader, statistic->shaders), id);
}
