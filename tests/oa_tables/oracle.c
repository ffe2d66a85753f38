#include "tests/oa_tables/oracle.h"

#include <dlfcn.h>

struct oracle {
    const void *name, *groups;
    struct oracle_link sets;
    char device_names[120];
    bool query_mode;
    uint32_t pci_id, generation, revision;
    int32_t timestamp_shift;
    uint64_t timestamp_mask, timestamp_hz, min_hz, max_hz;
    uint64_t eu_count, slice_count, core_count, half_core_count, core_mask, slice_mask, threads;
    uint16_t limits[2], core_stride, eu_layout[3];
    uint8_t slices, cores[8];
};

static void *library;
void (*oracle_accumulate)(uint64_t *, const struct oracle *, const struct oracle_set *,
                          const struct oracle_record *, const struct oracle_record *);

bool oracle_is_installed(void)
{
#ifdef __x86_64__
    if (!library && (library = dlopen("libi915_perf.so.1.5", RTLD_NOW)))
        oracle_accumulate = dlsym(library, "intel_perf_accumulate_reports");
#endif
    return library;
}

/* From DG2 on it sees one slice and 7 threads, and never fills the bitmaps that $GtSlice... read. */
static void regroup(struct oracle *oracle, const struct gpu *gpu)
{
    oracle->slice_count = oracle->core_mask = oracle->slices = 0;
    for (unsigned slice = 0; slice < DM_COUNT_OF(gpu->cores); slice++) {
        oracle->cores[slice] = gpu->cores[slice];
        oracle->core_mask |= (uint64_t)gpu->cores[slice] << 8 * slice;
        oracle->slices |= !!gpu->cores[slice] << slice;
        oracle->slice_count += !!gpu->cores[slice];
    }
    oracle->slice_mask = oracle->slices;
    oracle->core_stride = 1;
    oracle->threads = 8;
    oracle->timestamp_shift = 0;
}

/* The library leaks what it loads. */
const char *__lsan_default_suppressions(void); /* NOLINT(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) /* NOLINT */
{
    return "leak:libi915_perf";
}

struct oracle *oracle_create(const struct gpu *gpu)
{
    struct oracle *(*create)(uint32_t, uint32_t, uint64_t, uint64_t, uint64_t, const union topology *) =
        dlsym(library, "intel_perf_for_devinfo");
    union topology topology = gpu_topology(gpu);
    struct oracle *oracle = create(gpu->pci_id, gpu->revision, TIMESTAMP_HZ, MIN_HZ, MAX_HZ, &topology);
    assert_non_null(oracle);

    const struct dm_oa_chip *chip = dm_oa_chip_by_id(gpu->pci_id);
    oracle->query_mode = gpu->query_mode;
    if (chip->generation >= 125)
        regroup(oracle, gpu);

    /* It chose each set's counters before those corrections. */
    char name[64];
    snprintf(name, sizeof(name), "intel_perf_load_metrics_%s", chip->name);
    void (*load_sets)(struct oracle *) = dlsym(library, name);
    oracle->sets = (struct oracle_link){&oracle->sets, &oracle->sets};
    load_sets(oracle);
    return oracle;
}

void oracle_destroy(struct oracle *oracle)
{
    void (*destroy)(struct oracle *) = dlsym(library, "intel_perf_free");
    destroy(oracle);
}

const struct oracle_set *oracle_next_set(const struct oracle *oracle, const struct oracle_set *set)
{
    const struct oracle_link *link = (set ? &set->link : &oracle->sets)->next;
    return link == &oracle->sets ? NULL
                                 : (const void *)((const char *)link - offsetof(struct oracle_set, link));
}
