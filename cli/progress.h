/* One line of progress on stderr. It appears only on a terminal, and only once the work has taken a while. */
#pragma once

/* `fraction` runs from 0 to 1. Cheap enough to call for every block. */
void dm_progress_show(const char *activity, double fraction);
/* Removes the line. Call it before printing anything else. */
void dm_progress_clear(void);
