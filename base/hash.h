/* XXH3 hashes. Their values are stored in files and published as UUIDs, so they never change. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Never 0, so that it can key a dm_map. */
uint64_t dm_hash(const void *bytes, size_t size, uint64_t seed);
uint64_t dm_hash_text(const char *text);
/* Big-endian, as xxh128sum prints it. */
void dm_hash_128(const void *bytes, size_t size, uint8_t digest[16]);
