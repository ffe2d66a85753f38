/* The fuzz target, under the name that libFuzzer calls. It aborts on a broken promise. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
