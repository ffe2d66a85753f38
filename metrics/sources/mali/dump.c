/* The hardware's registers and its two dump layouts, which panfrost and vinstr pass on unchanged. */
#include "metrics/sources/mali/gpu.h"

/* The blocks of one core group in layout v4. */
enum {
    V4_CORES = 4,
    V4_TILER = 4,
    V4_L2 = 5,
    V4_JM = 7,
    V4_BLOCKS = 8
};

/* From v5 on, the slices follow these, and the cores follow the slices. */
enum {
    V5_JM,
    V5_TILER,
    V5_FIRST_SLICE
};

uint32_t dm_mali_product(uint64_t gpu_id)
{
    if ((gpu_id >> 28 & 0xf) == 0xf)
        return (uint32_t)(gpu_id >> 56 << 12 | (gpu_id >> 32 & 0xff));
    uint32_t product = gpu_id >> 16 & 0xffff;
    if (product == 0x6956) /* T60x predates the numbering. */
        return 0x600;
    return product < 0x1000 ? product : product & 0xf00f;
}

static bool is_v4(const struct dm_mali_gpu *gpu)
{
    return gpu->product == 0x600 || gpu->product == 0x620 || gpu->product == 0x720;
}

void dm_mali_decode_registers(struct dm_mali_gpu *gpu, uint64_t gpu_id, uint64_t l2_present,
                              uint64_t l2_features)
{
    gpu->product = dm_mali_product(gpu_id);
    gpu->core_groups = (uint32_t)__builtin_popcountll(l2_present);
    gpu->bus_bytes = (1U << (l2_features >> 24 & 31)) / 8;
    if (is_v4(gpu))
        gpu->slices = gpu->core_groups;
    for (int block = 0; block < DM_MALI_BLOCK_COUNT; block++)
        gpu->slots[block] = DM_MALI_DUMP_WORDS;
}

size_t dm_mali_dump_size(const struct dm_mali_gpu *gpu)
{
    size_t core_places = gpu->core_mask ? 64 - (size_t)__builtin_clzll(gpu->core_mask) : 0;
    size_t blocks =
        is_v4(gpu) ? (size_t)V4_BLOCKS * gpu->core_groups : V5_FIRST_SLICE + gpu->slices + core_places;
    return blocks * DM_MALI_DUMP_WORDS * sizeof(uint32_t);
}

static void add_block(const struct dm_mali_session *session, enum dm_mali_block block, const uint32_t *dump,
                      size_t place, struct dm_mali_sample *sample)
{
    const uint32_t *words = dump + place * DM_MALI_DUMP_WORDS;
    for (uint32_t i = session->starts[block]; i < session->starts[block + 1]; i++)
        dm_mali_add_count(sample, i, words[session->inputs[i] % DM_MALI_SLOTS]);
}

/* A core that the mask lacks has a place in the dump, with nothing meaningful in it. */
static void add_cores(const struct dm_mali_session *session, uint64_t mask, const uint32_t *dump,
                      size_t place, struct dm_mali_sample *sample)
{
    for (; mask; mask >>= 1, place++) {
        if (mask & 1)
            add_block(session, DM_MALI_SHADER, dump, place, sample);
    }
}

void dm_mali_add_dump(const struct dm_mali_session *session, const uint32_t *dump,
                      struct dm_mali_sample *sample)
{
    const struct dm_mali_gpu *gpu = session->gpu;
    if (is_v4(gpu)) {
        uint64_t cores = gpu->core_mask;
        for (size_t group = 0; group < gpu->core_groups; group++, cores >>= V4_CORES) {
            size_t first = group * V4_BLOCKS;
            add_cores(session, cores & ((1U << V4_CORES) - 1), dump, first, sample);
            add_block(session, DM_MALI_TILER, dump, first + V4_TILER, sample);
            add_block(session, DM_MALI_L2, dump, first + V4_L2, sample);
            if (!group)
                add_block(session, DM_MALI_JM, dump, V4_JM, sample);
        }
        return;
    }
    add_block(session, DM_MALI_JM, dump, V5_JM, sample);
    add_block(session, DM_MALI_TILER, dump, V5_TILER, sample);
    for (size_t slice = 0; slice < gpu->slices; slice++)
        add_block(session, DM_MALI_L2, dump, V5_FIRST_SLICE + slice, sample);
    add_cores(session, gpu->core_mask, dump, V5_FIRST_SLICE + gpu->slices, sample);
}
