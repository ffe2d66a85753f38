/*
 * An AMD GPU for real RADV, preloaded before Mesa's shim, which takes submissions but runs nothing. This runs
 * the packets that queries and small fills need, and no shader. RADV copies query results with a shader, so
 * timestamps and pipeline statistics read 0.
 *
 * In each instance of its block, a counter reads the number of its event times the work since it was reset.
 * A draw's work is its vertices, and a dispatch's its groups. The shader block (SQ) counts every instance of
 * a draw, and the other blocks the first alone. With DM_TEST_AMD_BUSY set, another context has the clocks.
 */
#pragma once

#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

/* The AMDGPU_CTX_STABLE_PSTATE_ that was last asked for. */
EXPORT uint32_t fake_amd_pstate(void);

/* NULL for an address that is not mapped. */
void *fake_memory_at(uint64_t address);
void fake_run_buffer(uint64_t address, uint32_t words);
