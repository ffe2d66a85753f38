#include "tests/oa_tables/subject.h"

#include "base/hash.h"
#include "tests/interpreter.h"

union topology gpu_topology(const struct gpu *gpu)
{
    bool is_flat = dm_oa_chip_by_id(gpu->pci_id)->generation >= 125;
    unsigned slices = is_flat ? 1 : 3, per_slice = is_flat ? 32 : 8;
    union topology topology = {.bytes = {0}};
    topology.info = (struct drm_i915_query_topology_info){
        .max_slices = slices,
        .max_subslices = per_slice,
        .max_eus_per_subslice = EUS_PER_CORE,
        .subslice_offset = 1,
        .subslice_stride = per_slice / 8,
        .eu_offset = 1 + slices * per_slice / 8,
        .eu_stride = 1,
    };
    uint8_t *bits = topology.bytes + sizeof(topology.info);
    unsigned group = is_flat ? DM_OA_CORES_PER_SLICE : per_slice;
    for (unsigned core = 0; core < slices * per_slice; core++) {
        if (!(gpu->cores[core / group] >> core % group & 1))
            continue;
        bits[0] |= 1 << core / per_slice;
        bits[1 + core / 8] |= 1 << core % 8;
        bits[topology.info.eu_offset + core] = (1 << EUS_PER_CORE) - 1;
    }
    return topology;
}

void subject_init(struct subject *subject, const struct dm_table *table, const struct gpu *gpu)
{
    static const struct dm_source_ops no_limits = {0};
    *subject = (struct subject){
        .device = {dm_oa_chip_by_id(gpu->pci_id), gpu->revision, TIMESTAMP_HZ, MIN_HZ, MAX_HZ,
                   gpu->query_mode, .l3_banks = 24, .compute_engines = 3, .copy_engines = 2, .pixel_pipes = 2,
                   .geometry_pipes = 1},
        .source = {.ops = &no_limits, .input_count = DM_OA_INPUT_COUNT},
    };
    union topology topology = gpu_topology(gpu);
    struct dm_error error;
    assert_true(dm_oa_device_read_topology(&subject->device, &topology, sizeof(topology), &error));
    subject->binding = dm_binding_create(&subject->catalog.arena, table, 0, dm_oa_variable, &subject->device);
    assert_true(dm_catalog_add_table(&subject->catalog, &subject->source, subject->binding));
}

void subject_finish(struct subject *subject)
{
    dm_catalog_finish(&subject->catalog);
}

const struct dm_counter *subject_counter(const struct subject *subject, const char *set, const char *symbol)
{
    char id[3 * DM_TEXT_LIMIT];
    snprintf(id, sizeof(id), "oa.%s.%s", set, symbol);
    return dm_catalog_find(&subject->catalog, id);
}

union dm_value subject_evaluate(const struct subject *subject, uint32_t node, const uint64_t *inputs)
{
    uint8_t status[DM_OA_INPUT_COUNT] = {0};
    struct dm_program program = {0};
    uint32_t target = dm_program_add_node(&program, subject->binding, node);
    assert_true(!program.failed);
    interpret(&program, &(struct dm_deltas){(uint64_t *)inputs, status});
    union dm_value value = program.registers.items[target];
    dm_program_finish(&program);
    return value;
}

void whole_set_init(struct whole_set *whole, const struct subject *subject, const struct dm_table_set *set)
{
    const struct dm_table *table = subject->binding->table;
    *whole = (struct whole_set){0};
    for (uint32_t i = 0; i < set->members.count; i++) {
        const struct dm_table_member *member = &dm_table_members(table)[set->members.first + i];
        const char *id = dm_table_text(table, dm_table_counters(table)[member->counter].id);
        const struct dm_counter *counter =
            strncmp(id, "oa.", 3) ? NULL
                                  : subject_counter(subject, dm_table_text(table, set->symbol), id + 3);
        assert_true(!counter || DM_PUSH(&whole->counters, counter));
    }
    whole->selection = dm_selection_create(whole->counters.items, whole->counters.count);
    whole->results = calloc(whole->counters.count + 1, sizeof(*whole->results));
    assert_true(whole->selection && whole->results && whole->selection->pass_count == 1);
    whole->step = whole->counters.count ? whole->selection->steps.items[0] : NULL;
}

void whole_set_finish(struct whole_set *whole)
{
    dm_selection_destroy(whole->selection);
    free(whole->counters.items);
    free(whole->results);
}

uint64_t seeded_random(void)
{
    static uint64_t position;
    position++;
    return dm_hash(&position, sizeof(position), 0);
}
