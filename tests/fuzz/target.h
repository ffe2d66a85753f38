/* A fuzz target gives any bytes to one parser, and aborts on a broken promise. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define PROMISE(condition) ((condition) ? (void)0 : break_promise(__FILE__, __LINE__, #condition))
/* For what sets `error` when it is false. */
#define PROMISE_OR(condition, error) \
    ((condition) ? (void)0 : break_promise(__FILE__, __LINE__, (error).message))

_Noreturn void break_promise(const char *file, int line, const char *what);
/* For free(). It has exactly this size, so that the sanitizer sees any read past it. */
void *copy_input(const uint8_t *data, size_t size);
