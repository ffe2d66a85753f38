/* One lock guards all of this. A negative result is an errno value. */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tests/oa/fake.h"

#define POINTER(address) ((void *)(uintptr_t)(address))

enum {
    CLOCK_FREQUENCY = 19200000,
    CONFIG_LIMIT = 1024,
};

enum list_kind {
    MUX = 1,
    BOOLEAN = 2,
    FLEX = 4
};

struct config {
    char guid[37];
    uint32_t counts[3];
    uint32_t *writes;
};

struct stream {
    int file; /* 0 when there is none. */
    bool is_enabled;
    uint32_t exponent, writes;
    uint64_t next_tick, status;
};

struct machine {
    bool is_xe;
    uint32_t pci_id, cores, oa_ratio;
    char root[64];
    int memory; /* Stands for the render node, and backs every buffer. */
    uint8_t *mapped;
    uint64_t allocated, offsets[1 << 14];
    uint32_t handles;

    struct config configs[CONFIG_LIMIT];
    struct stream stream;
    uint64_t clock_offset;
    struct burst {
        uint64_t tick, units, writes;
    } bursts[64];
    uint32_t burst_count;
};

extern struct machine machine;

void write_file(const char *name, const char *text);
void remove_tree(const char *name);

uint64_t gpu_clock(void);
void gpu_work(uint32_t units);
uint32_t gpu_register(uint32_t address);
void gpu_snapshot(void *report);

bool are_valid(const uint32_t *writes, uint32_t count, unsigned kinds);
/* Takes the writes. */
int config_add(const char *guid, const uint32_t counts[3], uint32_t *writes);
int config_remove(uint64_t id);
int stream_switch(uint64_t id);
int stream_open(uint64_t id, uint64_t exponent, bool is_enabled, int flags);
long stream_read(uint8_t *buffer, size_t size);

int i915_ioctl(unsigned long request, void *argument);
int i915_execute(const void *execbuffer);
int xe_ioctl(unsigned long request, void *argument);
