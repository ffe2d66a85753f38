/* A capture's gaps, in words. */
#pragma once

#include "cli/analysis/gaps.h"

/* Such as "fs.* of vkCmdDraw, 5 times in frame 3: REASON". The caller frees it. */
char *dm_gap_words(const struct dm_reader *reader, const struct dm_gap_total *gap);
/* A sentence for a file that is unfinished or damaged, or else NULL. After it was read to its end. */
const char *dm_ending_words(const struct dm_reader *reader);
/* On stderr, the first few. */
void dm_gaps_warn(const struct dm_gaps *gaps, const struct dm_reader *reader);
