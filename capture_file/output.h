/* The writer thread's side: turns blocks in memory into bytes of the file. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "base/error.h"
#include "capture_file/packing.h"

enum {
    DM_BLOCK_TARGET = 1 << 16 /* Bytes. It bounds what a cut file loses. */
};

struct dm_output {
    int file;
    char path[PATH_MAX];
    dev_t device;
    ino_t inode;
    _Atomic uint64_t
        deadline;  /* For a pipe's reader to make room, once the program waits for the end. Or 0. */
    size_t stride; /* Of a record. */
    struct dm_packing *packing;
    uint64_t packed_count;
    uint16_t time_column;
    uint8_t *buffer; /* Whole blocks, then the one that is being packed. */
    size_t filled;
};

bool dm_output_open(struct dm_output *output, const char *path, struct dm_error *error);
/* Closes the descriptor alone, which is safe in the child of a fork. */
void dm_output_let_go(struct dm_output *output);
void dm_output_close(struct dm_output *output);

/* These warn when they fail. */
bool dm_output_header(struct dm_output *output);
/* `words` are whole blocks that lack only their checksums. */
bool dm_output_blocks(struct dm_output *output, uint64_t *words, size_t count);

static inline size_t dm_words_for(size_t bytes)
{
    return (bytes + 7) / 8;
}
