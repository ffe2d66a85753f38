#include "cli/analysis/gap_words.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "cli/command.h"

enum {
    WARNINGS = 5
};

char *dm_gap_words(const struct dm_reader *reader, const struct dm_gap_total *gap)
{
    struct dm_words times = dm_words("%" PRIu64 " times ", gap->count);
    struct dm_words frames = !gap->frames ? dm_words("every frame")
                             : gap->first == gap->last
                                 ? dm_words("frame %" PRIu32, gap->first)
                                 : dm_words("frames %" PRIu32 "-%" PRIu32, gap->first, gap->last);
    char *text;
    dm_cli_need_memory(
        asprintf(&text, "%s%s%s, %sin %s: %s", gap->counters ? dm_reader_text(reader, gap->counters) : "work",
                 gap->subject ? " of " : "", dm_reader_text(reader, gap->subject),
                 gap->count > 1 ? times.text : "", frames.text, dm_reader_text(reader, gap->reason)) >= 0);
    return text;
}

const char *dm_ending_words(const struct dm_reader *reader)
{
    if (dm_reader_is_damaged(reader))
        return "The capture is damaged, so its end is missing.";
    if (!dm_reader_is_finished(reader))
        return "The capture is unfinished: its program died, ran out of disk or is still running.";
    return NULL;
}

void dm_gaps_warn(const struct dm_gaps *gaps, const struct dm_reader *reader)
{
    for (uint32_t i = 0; i < gaps->all.count && i < WARNINGS; i++) {
        char *text = dm_gap_words(reader, &gaps->all.items[i]);
        dm_cli_warn("%s lacks %s", dm_reader_path(reader), text);
        free(text);
    }
    if (gaps->all.count > WARNINGS)
        dm_cli_warn("%s has %" PRIu32 " more gaps; export --rows gaps lists them", dm_reader_path(reader),
                    gaps->all.count - WARNINGS);
}
