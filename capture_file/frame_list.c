#include "capture_file/frame_list.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

static bool take(const char **text, char character)
{
    *text += strspn(*text, " ");
    bool found = **text == character;
    *text += found;
    return found;
}

static bool take_number(const char **text, uint32_t *number)
{
    *text += strspn(*text, " ");
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    if (**text < '0' || **text > '9' || value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    *text = end;
    return true;
}

bool dm_frame_list_parse(struct dm_frame_list *frames, const char *text, struct dm_error *error)
{
    struct dm_frame_list parsed = {0};
    const char *rest = text;
    bool wants_range = *text;
    uint32_t first;
    while (wants_range && take_number(&rest, &first)) {
        uint32_t last = first;
        if (take(&rest, '-') && !take_number(&rest, &last))
            last = UINT32_MAX;
        if (last < first)
            return DM_FAIL(error, "the frame range %u-%u ends before it starts", first, last);
        if (parsed.count == DM_FRAME_RANGE_LIMIT)
            return DM_FAIL(error, "there are more than %d frame ranges", DM_FRAME_RANGE_LIMIT);
        parsed.ranges[parsed.count].first = first;
        parsed.ranges[parsed.count++].last = last;
        wants_range = take(&rest, ',');
    }
    if (wants_range || *rest)
        return DM_FAIL(error, "\"%s\" is not a list of frames, such as 100-199 or 5,10-12,50-", text);
    *frames = parsed;
    return true;
}

bool dm_frame_list_has(const struct dm_frame_list *frames, uint32_t frame)
{
    for (uint32_t i = 0; i < frames->count; i++) {
        if (frame >= frames->ranges[i].first && frame <= frames->ranges[i].last)
            return true;
    }
    return !frames->count;
}

bool dm_frame_list_is_past(const struct dm_frame_list *frames, uint32_t frame)
{
    for (uint32_t i = 0; i < frames->count; i++) {
        if (frame <= frames->ranges[i].last)
            return false;
    }
    return frames->count;
}

uint64_t dm_frame_list_count(const struct dm_frame_list *frames, uint32_t first, uint32_t last)
{
    uint64_t count = 0;
    /* Ranges may overlap, so it steps from each edge of one to the next. */
    for (uint64_t from = first, to; from <= last; from = to) {
        to = (uint64_t)last + 1;
        for (uint32_t i = 0; i < frames->count; i++) {
            uint64_t edge = from < frames->ranges[i].first ? frames->ranges[i].first
                                                           : frames->ranges[i].last + UINT64_C(1);
            to = edge > from ? DM_MIN(to, edge) : to;
        }
        count += dm_frame_list_has(frames, (uint32_t)from) ? to - from : 0;
    }
    return count;
}
