/* The records and events of as many frames as a browser can hold, and the capture's gaps. */
#pragma once

#include "cli/page/parts.h"

void dm_page_write_records(struct dm_page *page);
