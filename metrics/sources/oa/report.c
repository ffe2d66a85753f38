#include "metrics/sources/oa/report.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "reports are read in place");

typedef uint8_t bytes16 __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint16_t halves8 __attribute__((vector_size(16)));
typedef uint32_t words4 __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t sums2 __attribute__((vector_size(16), aligned(1), may_alias));

/* Positions in 32-bit words. */
enum {
    WORD_TIME = 1,
    WORD_CLOCK = 3,
    WORD_HASWELL_A = 3,
    WORD_A = 4,
    WORD_TOP_BYTES = 40,
    WORD_A36 = 40,
    WORD_A37 = 46,
    WORD_B_AND_C = 48,
    WORD_WIDE_TIME = 2,
    WORD_WIDE_CLOCK = 6,
    WORD_PEC = 8,
};

#define INLINE __attribute__((always_inline)) static inline

INLINE const void *at(const void *report, size_t word)
{
    return (const char *)report + word * sizeof(uint32_t);
}

INLINE uint32_t read32(const void *report, size_t word)
{
    uint32_t value;
    memcpy(&value, at(report, word), sizeof(value));
    return value;
}

INLINE uint64_t read64(const void *report, size_t word)
{
    uint64_t value;
    memcpy(&value, at(report, word), sizeof(value));
    return value;
}

INLINE uint32_t delta32(const void *begin, const void *end, size_t word)
{
    return read32(end, word) - read32(begin, word);
}

INLINE void add_four(uint64_t *sums, words4 low, words4 high)
{
    *(sums2 *)sums += (sums2)__builtin_shufflevector(low, high, 0, 4, 1, 5);
    *(sums2 *)(sums + 2) += (sums2)__builtin_shufflevector(low, high, 2, 6, 3, 7);
}

INLINE void add_32_bit(const void *begin, const void *end, size_t word, size_t count, uint64_t *sums)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i += 4)
        add_four(sums + i, *(const words4 *)at(end, word + i) - *(const words4 *)at(begin, word + i),
                 (words4){0});
}

/* Sixteen A counters, four at a time. Each bit of `wide` marks four that have a top byte. */
INLINE void add_40_bit(const void *begin, const void *end, size_t first, unsigned wide, uint64_t *sums)
{
    size_t word = WORD_TOP_BYTES + first / 4;
    bytes16 tops = *(const bytes16 *)at(end, word) - *(const bytes16 *)at(begin, word);
    /* Each byte is repeated to fill its word; the mask below drops the copies. */
    halves8 lower =
        (halves8)__builtin_shufflevector(tops, tops, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
    halves8 upper = (halves8)__builtin_shufflevector(tops, tops, 8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13,
                                                     14, 14, 15, 15);
#pragma GCC unroll 4
    for (size_t group = 0; group < 4; group++) {
        size_t a = first + 4 * group;
        words4 from = *(const words4 *)at(begin, WORD_A + a), to = *(const words4 *)at(end, WORD_A + a);
        halves8 half = group < 2 ? lower : upper;
        words4 top = (words4)(group % 2 ? __builtin_shufflevector(half, half, 4, 4, 5, 5, 6, 6, 7, 7)
                                        : __builtin_shufflevector(half, half, 0, 0, 1, 1, 2, 2, 3, 3));
        /* A true comparison is -1: the borrow. */
        top = (top + (words4)(to < from)) & (wide >> group & 1 ? 0xffu : 0);
        add_four(sums + DM_OA_A + a, to - from, top);
    }
}

INLINE void add_gen8_counters(const void *begin, const void *end, unsigned wide, uint64_t *sums)
{
    sums[DM_OA_GPU_TIME] += delta32(begin, end, WORD_TIME);
    sums[DM_OA_GPU_CLOCK] += delta32(begin, end, WORD_CLOCK);
    add_40_bit(begin, end, 0, wide, sums);
    add_40_bit(begin, end, 16, wide >> 4, sums);
    add_32_bit(begin, end, WORD_A + 32, 4, sums + DM_OA_A + 32);
    add_32_bit(begin, end, WORD_B_AND_C, 16, sums + DM_OA_B);
}

static void accumulate_a45(const void *begin, const void *end, uint64_t *sums)
{
    sums[DM_OA_GPU_TIME] += delta32(begin, end, WORD_TIME);
    sums[DM_OA_A] += delta32(begin, end, WORD_HASWELL_A);
    add_32_bit(begin, end, WORD_HASWELL_A + 1, 44 + 16, sums + DM_OA_A + 1);
}

static void accumulate_a32u40(const void *begin, const void *end, uint64_t *sums)
{
    add_gen8_counters(begin, end, 0xff, sums);
}

static void accumulate_a24u40(const void *begin, const void *end, uint64_t *sums)
{
    /* A0-3 and A24-27 gave their top bytes up to A36 and A37. */
    add_gen8_counters(begin, end, 0xbe, sums);
    sums[DM_OA_A + 36] += delta32(begin, end, WORD_A36);
    sums[DM_OA_A + 37] += delta32(begin, end, WORD_A37);
}

static void accumulate_pec64(const void *begin, const void *end, uint64_t *sums)
{
    sums[DM_OA_GPU_TIME] += read64(end, WORD_WIDE_TIME) - read64(begin, WORD_WIDE_TIME);
    sums[DM_OA_GPU_CLOCK] += read64(end, WORD_WIDE_CLOCK) - read64(begin, WORD_WIDE_CLOCK);
    const sums2 *from = at(begin, WORD_PEC), *to = at(end, WORD_PEC);
#pragma GCC unroll 8
    for (size_t i = 0; i < 32; i++)
        ((sums2 *)(sums + DM_OA_PEC))[i] += to[i] - from[i];
}

void dm_oa_accumulate(enum dm_oa_format format, const void *begin, const void *end, uint64_t *sums)
{
    static void (*const accumulate[DM_OA_FORMAT_COUNT])(const void *, const void *, uint64_t *) = {
        accumulate_a45, accumulate_a32u40, accumulate_a24u40, accumulate_pec64};
    accumulate[format](begin, end, sums);
}

uint32_t dm_oa_report_time(enum dm_oa_format format, const void *report)
{
    return read32(report, format == DM_OA_FORMAT_PEC64 ? WORD_WIDE_TIME : WORD_TIME);
}

uint32_t dm_oa_format_for_i915(enum dm_oa_format format)
{
    static const uint8_t numbers[DM_OA_FORMAT_COUNT] = {5, 10, 12, 0};
    return numbers[format];
}

bool dm_oa_format_supplies(enum dm_oa_format format, uint32_t input)
{
    static const uint8_t a_counts[DM_OA_FORMAT_COUNT] = {45, 36, 38, 0};
    if (input < DM_OA_A)
        return input == DM_OA_GPU_TIME || format != DM_OA_FORMAT_A45;
    if (input < DM_OA_B)
        return input - DM_OA_A < a_counts[format];
    return format == DM_OA_FORMAT_PEC64 ? input >= DM_OA_PEC : input < DM_OA_PERFCNT;
}
