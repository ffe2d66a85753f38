/* IGT 1.27.1's libi915_perf, as Debian 12 ships it. It installs no header, so its x86-64 ABI is given here.
 */
#pragma once

#include "tests/oa_tables/subject.h"

#define ORACLE_ABSENT "libi915_perf.so.1.5 (intel-gpu-tools 1.27.1) is not installed"

enum {
    ORACLE_DELTAS = 64,
    ORACLE_UNIT_MICROSECONDS = 3,
    ORACLE_UNIT_GIGABYTES_PER_SECOND = 17,
};

struct oracle;
struct oracle_set;

struct oracle_link {
    struct oracle_link *previous, *next;
};

union oracle_reader {
    uint64_t (*integer)(const struct oracle *, const struct oracle_set *, uint64_t *deltas);
    double (*real)(const struct oracle *, const struct oracle_set *, uint64_t *deltas);
};

struct oracle_counter {
    const char *set, *name, *symbol, *description;
    int is_real, kind, unit;
    union oracle_reader maximum, value;
    struct oracle_link link;
};

struct oracle_registers {
    const struct dm_table_register *items;
    uint32_t count;
};

struct oracle_set {
    const char *name, *symbol, *guid;
    const struct oracle_counter *counters;
    int counter_count;
    uint64_t config_id;
    int format, report_size;
    int first_time, first_clock, first_a, first_b, first_c, first_perfcnt; /* Among the deltas. */
    struct oracle_registers boolean, mux, flex;
    struct oracle_link link;
};

struct oracle_record {
    struct drm_i915_perf_record_header header;
    uint32_t report[64];
};

/* It clears the deltas first. */
extern void (*oracle_accumulate)(uint64_t *deltas, const struct oracle *, const struct oracle_set *,
                                 const struct oracle_record *begin, const struct oracle_record *end);

bool oracle_is_installed(void);
/* Where the library misreads a device, it is told what the device is. */
struct oracle *oracle_create(const struct gpu *gpu);
void oracle_destroy(struct oracle *oracle);
/* NULL gives the first, and follows the last. */
const struct oracle_set *oracle_next_set(const struct oracle *oracle, const struct oracle_set *set);

static inline union dm_value oracle_read(const struct oracle *oracle, const struct oracle_set *set,
                                         const struct oracle_counter *counter, union oracle_reader reader,
                                         uint64_t *deltas)
{
    return counter->is_real ? dm_real(reader.real(oracle, set, deltas))
                            : dm_integer(reader.integer(oracle, set, deltas));
}
