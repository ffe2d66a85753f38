#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t dm_hash(const void *bytes, size_t size, uint64_t seed)
{
    uint64_t hash = XXH3_64bits_withSeed(bytes, size, seed);
    return hash ? hash : 1;
}

uint64_t dm_hash_text(const char *text)
{
    return dm_hash(text, strlen(text), 0);
}

void dm_hash_128(const void *bytes, size_t size, uint8_t digest[16])
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes, size));
    memcpy(digest, canonical.digest, sizeof(canonical.digest));
}
