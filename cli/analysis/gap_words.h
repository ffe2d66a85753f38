/* A capture's gaps, in words. */
#pragma once

#include "cli/analysis/gaps.h"

/* Such as "fs.* of vkCmdDraw, 5 times in frame 3: REASON". The caller frees it. */
char *dm_gap_words(const struct dm_reader *reader, const struct dm_gap_total *gap);
/* On stderr, the first few. */
void dm_gaps_warn(const struct dm_gaps *gaps, const struct dm_reader *reader);
