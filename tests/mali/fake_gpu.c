/* The hardware: its topology, its counts and its two dump layouts. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/mali/fake.h"

enum {
    WORDS = 64,
    RUBBISH = 0x5a5a5a5a
};

/* Twice the number of dumps, plus one while a burst is pending, so that both change at once. */
static atomic_uint progress;
static atomic_uint starts;
static uint64_t failures_left;
static bool saturates;

static const char *value_of(const char *key)
{
    const char *options = getenv("DM_TEST_MALI");
    size_t length = strlen(key);
    for (const char *at = options; at && (at = strstr(at, key)); at++) {
        if ((at == options || at[-1] == ' ') && at[length] == '=')
            return at + length + 1;
    }
    return NULL;
}

uint64_t option(const char *key, uint64_t otherwise)
{
    const char *value = value_of(key);
    return value ? strtoull(value, NULL, 0) : otherwise;
}

bool kernel_is(const char *name)
{
    const char *value = value_of("kernel");
    return value && !strncmp(value, name, strlen(name));
}

const struct gpu *gpu(void)
{
    static struct gpu described;
    if (!described.id)
        described = (struct gpu){.id = option("gpu_id", 0x06200010),
                                 .cores = option("cores", 1),
                                 .l2_present = option("l2_present", 1),
                                 .slices = (uint32_t)option("slices", 1),
                                 .l2_features = (uint32_t)option("bus_log2", 7) << 24 | 0x120206,
                                 .words = (uint32_t)option("words", WORDS),
                                 .is_v4 = option("v4", 0)};
    return &described;
}

uint64_t raw_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void gpu_start(void)
{
    starts++;
}

int gpu_begin_dump(void)
{
    unsigned before = progress;
    while (!atomic_compare_exchange_weak(&progress, &before, (before | 1) + 1))
        continue;
    bool is_burst = before & 1;
    if (is_burst && option("fail", 0))
        failures_left = option("failures", UINT64_MAX);
    if (failures_left) {
        failures_left--;
        return -(int)option("fail", 0);
    }
    saturates = is_burst && option("saturate", 0);
    return is_burst || option("steady", 0);
}

/* tests/cli/mali_support.py has the same formula. Sums over several cores need more than 32 bits. */
uint32_t gpu_count(bool is_burst, enum block block, unsigned instance, unsigned slot)
{
    if (saturates && block == SHADER && !instance && slot == 4)
        return UINT32_MAX;
    if (block == SHADER && slot == 63)
        return is_burst ? 0xf0000000 + instance : 0;
    return is_burst ? (4 - block) * 100000 + slot * 1009 + instance * 17 : 0;
}

static size_t block_count(void)
{
    if (gpu()->is_v4)
        return 8 * (size_t)__builtin_popcountll(gpu()->l2_present);
    return 2 + gpu()->slices + 64 - (size_t)__builtin_clzll(gpu()->cores);
}

size_t gpu_dump_size(void)
{
    return block_count() * WORDS * sizeof(uint32_t);
}

/* False for a hole. A core's instance is its bit in the mask. */
static bool identify(unsigned place, enum block *block, unsigned *instance)
{
    if (gpu()->is_v4) {
        static const enum block order[] = {SHADER, SHADER, SHADER, SHADER, TILER, MEMORY, MEMORY, FRONT_END};
        *block = order[place % 8];
        *instance = *block == SHADER ? place / 8 * 4 + place % 8 : place / 8;
        if (place % 8 == 6 || (*block == FRONT_END && *instance))
            return false;
    } else if (place < 2) {
        *block = place ? TILER : FRONT_END;
        *instance = 0;
    } else {
        *block = place - 2 < gpu()->slices ? MEMORY : SHADER;
        *instance = place - 2 - (*block == SHADER ? gpu()->slices : 0);
    }
    return *block != SHADER || gpu()->cores >> *instance & 1;
}

void gpu_dump(bool is_burst, uint64_t enabled[4][2], uint32_t *dump)
{
    for (unsigned place = 0; place < block_count(); place++) {
        enum block block;
        unsigned instance;
        uint64_t live = identify(place, &block, &instance) ? enabled[block][0] & ~UINT64_C(15) : 0;
        for (unsigned slot = 0; slot < WORDS; slot++)
            *dump++ = live >> slot & 1 ? gpu_count(is_burst, block, instance, slot) : RUBBISH;
    }
}

unsigned fake_mali_burst(void)
{
    return atomic_fetch_or(&progress, 1) / 2;
}

unsigned fake_mali_dumps(void)
{
    return progress / 2;
}

unsigned fake_mali_starts(void)
{
    return starts;
}
