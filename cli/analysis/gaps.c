#include "cli/analysis/gaps.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "cli/command.h"

enum {
    /* Beyond this many, gaps lose their subjects; beyond twice as many, their reasons and counters too. */
    GAP_LIMIT = 1 << 12
};

void dm_gaps_add(struct dm_gaps *gaps, const struct dm_capture_gap *gap)
{
    bool is_everywhere = gap->frame == DM_EVERY_FRAME;
    uint32_t key[] = {gap->subject, gap->reason, gap->counters, is_everywhere};
    if (gaps->all.count >= GAP_LIMIT && !dm_map_get(&gaps->positions, dm_hash(key, sizeof(key), 0)))
        memset(key, 0, (gaps->all.count < 2 * GAP_LIMIT ? 1 : 3) * sizeof(key[0]));
    uint64_t hash = dm_hash(key, sizeof(key), 0);
    if (!dm_map_get(&gaps->positions, hash)) {
        struct dm_gap_total added = {
            .subject = key[0], .reason = key[1], .counters = key[2], .first = UINT32_MAX};
        dm_cli_need_memory(DM_PUSH(&gaps->all, added) &&
                           dm_map_insert(&gaps->positions, hash, gaps->all.count));
    }
    struct dm_gap_total *sum = &gaps->all.items[dm_map_get(&gaps->positions, hash) - 1];
    sum->count += gap->count;
    sum->frames += !is_everywhere && (!sum->frames || gap->frame != sum->last);
    sum->first = is_everywhere ? 0 : DM_MIN(sum->first, gap->frame);
    sum->last = DM_MAX(sum->last, gap->frame);
}

void dm_gaps_narrow(struct dm_gaps *gaps, uint32_t first, uint32_t last)
{
    DM_EACH (gap, &gaps->all)
        gap->is_analysed = gap->first <= last && gap->last >= first;
}

bool dm_gap_touches(const struct dm_gap_total *gap, const struct dm_reader *reader, const char *id)
{
    char globs[DM_CAPTURE_TEXT_LIMIT + 1], *rest = globs;
    snprintf(globs, sizeof(globs), "%s", dm_reader_text(reader, gap->counters));
    for (const char *glob; (glob = strtok_r(rest, ", ", &rest));) {
        if (!fnmatch(glob, id, 0))
            return true;
    }
    return !gap->counters;
}

bool dm_gaps_touch(const struct dm_gaps *gaps, const struct dm_reader *reader, const char *id)
{
    DM_EACH (gap, &gaps->all) {
        if (gap->is_analysed && dm_gap_touches(gap, reader, id))
            return true;
    }
    return false;
}

void dm_gaps_finish(struct dm_gaps *gaps)
{
    dm_map_finish(&gaps->positions, NULL);
    free(gaps->all.items);
}
