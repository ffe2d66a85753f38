/* Facts from the vendor's files, for working out what the fake GPU's counters must come to. */
#pragma once

#include <unistd.h>

#include "tests/check.h"
#include "tests/oa/fake.h"

/* The oa.import test puts Tiger Lake and Lunar Lake into XDG_DATA_HOME. */
#define need_imports() \
    skip_unless(!access(SHARED_DIRECTORY "/data/intel", R_OK), "the vendor files are absent")

/* How many registers TestOa writes. */
static inline uint64_t test_set_writes(uint32_t pci_id)
{
    return pci_id == FAKE_METEOR_LAKE ? 17 + 24 : 29 + 38 + 1;
}

/* RenderBasic's GtiWriteThroughput for a unit of work. On Tiger Lake that set writes 64 + 14 + 7 registers.
 */
static inline uint64_t written_bytes(uint32_t pci_id)
{
    return pci_id == FAKE_METEOR_LAKE ? 32 * FAKE_A(37) : 64 * (FAKE_C(0, 85) + FAKE_C(1, 85));
}
