/* xe's ioctls. Its structures are spelled out as words, so that a mistake in ours is not repeated here. */
#include <time.h>

#include "tests/oa/fake_internal.h"

#define PAIR(low, high) ((uint64_t)(uint32_t)(low) | (uint64_t)(high) << 32)
#define ANSWER(...) answer(query, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

static int answer(uint64_t *query, const uint64_t *words, size_t size)
{
    if (query[1] >> 32 && query[1] >> 32 != size)
        return -EINVAL;
    if (query[1] >> 32)
        memcpy(POINTER(query[2]), words, size);
    query[1] = PAIR(query[1], size);
    return 0;
}

static int read_cycles(const uint64_t *query)
{
    uint64_t *cycles = POINTER(query[2]);
    if (query[1] >> 32 != 40 || cycles[0] || (uint32_t)cycles[1] != CLOCK_MONOTONIC)
        return -EINVAL;
    cycles[1] = PAIR(cycles[1], 36);
    cycles[2] = gpu_clock() & ((UINT64_C(1) << 36) - 1);
    return 0;
}

/* There is also a media GT, number 1, with an OA unit and a clock of its own. */
static int device_query(uint64_t *query)
{
    bool is_xe2 = machine.pci_id == FAKE_LUNAR_LAKE;
    uint64_t cores = (1u << machine.cores) - 1;
    if (query[0] || query[3] || query[4])
        return -EINVAL;
    switch ((uint32_t)query[1]) {
    case 0: /* A render, a copy and two compute engines. */
        return ANSWER(4, 0, 0, 0, 0, 1, 0, 0, 0, 4, 0, 0, 0, 4 | 1 << 16, 0, 0, 0);
    case 2:
        return ANSWER(5, machine.pci_id | 4 << 16, 0, 4096, 48, 2);
    case 3:
        return ANSWER([0] = 2, [2] = PAIR(0, CLOCK_FREQUENCY), [13] = PAIR(1, 1), PAIR(0, 1000000), [24] = 0);
    case 4:
        return ANSWER(PAIR(2, 2), PAIR(8, 8), PAIR(4, 1), PAIR(2, 15), PAIR(1, 8), PAIR(63, 1), PAIR(1, 1),
                      PAIR(1, 2));
    case 5:
        return ANSWER(PAIR(1 << 16, 16), cores, 0, PAIR(2 << 16, 16), cores, 0, PAIR(3 << 16, 8), 0xff,
                      PAIR((is_xe2 ? 5 : 4) << 16, 8), is_xe2 ? 0xff : 0xffff, PAIR(1 | 1 << 16, 16), 0, 0);
    case 6:
        return read_cycles(query);
    case 8:
        return ANSWER(0, 2, 0, PAIR(0, 0), 1, (uint64_t)CLOCK_FREQUENCY * machine.oa_ratio, 0, 0, 0, 0, 2, 0,
                      4, 0, PAIR(1, 1), 1, 1000000, 0, 0, 0, 0, 1, PAIR(2, 1));
    default:
        return -EINVAL;
    }
}

static int add_config(const uint64_t *config)
{
    uint32_t count = config[5] >> 32;
    if (fake_gpu.is_paranoid)
        return -EACCES;
    if (config[0] || !count || !config[6] || !are_valid(POINTER(config[6]), count, MUX | BOOLEAN | FLEX))
        return -EINVAL;
    return config_add((const char *)(config + 1), (uint32_t[3]){count},
                      memcpy(calloc(count, 8), POINTER(config[6]), 8 * (size_t)count));
}

static int open_stream(const uint64_t *property)
{
    enum {
        UNIT = 1,
        SAMPLE,
        CONFIG,
        FORMAT,
        EXPONENT,
        DISABLED,
        END
    };
    uint64_t values[END] = {0};
    for (int count = 0; property; property = POINTER(property[0])) {
        if (++count > 16)
            return -E2BIG;
        if (property[1] || !property[2] || property[2] >= END)
            return -EINVAL;
        values[property[2]] = property[3];
    }
    if (values[UNIT] || !values[SAMPLE] || !values[EXPONENT] ||
        values[FORMAT] != (machine.pci_id == FAKE_LUNAR_LAKE ? 0x10105u : 0x500u))
        return -EINVAL;
    return stream_open(values[CONFIG], values[EXPONENT], !values[DISABLED], 0);
}

int xe_ioctl(unsigned long request, void *argument)
{
    uint64_t *words = argument;
    if (request == 0xc0286440)
        return device_query(words);
    if (request != 0x4020644b || words[0] || words[1] || words[2] > 2)
        return -EINVAL;
    const uint64_t *parameter = POINTER(words[3]);
    return words[2] == 0   ? open_stream(parameter)
           : words[2] == 1 ? add_config(parameter)
                           : config_remove(*parameter);
}
