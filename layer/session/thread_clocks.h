/* How the calling thread has spent its time since it began, in nanoseconds. 0 when the kernel does not say.
 */
#pragma once

#include <stdint.h>

uint64_t dm_thread_cpu_time(void);
/* Ready to run while no core was free. This reads a file, which takes some microseconds. */
uint64_t dm_thread_queued_time(void);
