/* Inspected frames, shaders' source and compiler statistics. */
#pragma once

#include "cli/page/parts.h"

void dm_page_write_inspected(struct dm_page *page);
