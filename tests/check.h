/* cmocka, with the headers that it needs and a few more assertions. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/array.h"

#ifdef __clang_analyzer__
/* A failed assertion does not return, which the analyzer cannot see in cmocka. */
#undef assert_true
#undef assert_non_null
#undef fail_msg
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true(pointer)
#define fail_msg(...) (printf(__VA_ARGS__), abort())
#endif

static inline uint64_t number_in(const char *variable, uint64_t otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

/* scripts/test collects these lines. */
#define skip_unless(condition, reason) \
    do { \
        if (!(condition)) { \
            print_message("skipped: %s: %s\n", __func__, reason); \
            skip(); \
        } \
    } while (0)

#define assert_near(actual, expected, tolerance) \
    do { \
        double seen = (double)(actual), wanted = (double)(expected); \
        if (!(fabs(seen - wanted) <= (tolerance))) \
            fail_msg("%s is %.17g, not %.17g", #actual, seen, wanted); \
    } while (0)

#define assert_contains(text, part) \
    do { \
        if (!strstr(text, part)) \
            fail_msg("\"%s\" lacks \"%s\"", text, part); \
    } while (0)
