#include <string.h>

#include "cli/analysis/gap_words.h"
#include "cli/show/show.h"

static bool concerns(const struct dm_gap_total *gap, const struct dm_reader *reader,
                     const struct dm_capture_record *record, const char *shader)
{
    const char *subject = dm_reader_text(reader, gap->subject);
    if (!record)
        return strstr(subject, shader);
    /* Work that is missing altogether has no record of its own, and shares are of the rest. */
    return !gap->counters || !gap->subject || gap->subject == record->name ||
           gap->subject == record->pipeline || strstr(dm_reader_text(reader, record->shaders), subject);
}

void dm_show_missing(json_t *document, const struct dm_inspection *inspection,
                     const struct dm_capture_record *record, const char *shader)
{
    const char *ending = dm_ending_words(inspection->reader);
    bool has_any = ending;
    DM_EACH (gap, &inspection->gaps.all)
        has_any |= concerns(gap, inspection->reader, record, shader);
    if (!has_any)
        return;
    dm_section(document, "What is missing");
    dm_section_id(document, "missing");
    if (ending)
        dm_line(document, "%s", ending);
    DM_EACH (gap, &inspection->gaps.all) {
        if (!concerns(gap, inspection->reader, record, shader))
            continue;
        char *words = dm_gap_words(inspection->reader, gap);
        dm_line(document, "The capture lacks %s.", words);
        free(words);
    }
}
