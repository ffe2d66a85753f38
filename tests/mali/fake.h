/*
 * Fake panfrost, panthor and kbase kernels over one fake GPU. They share no declaration with the product.
 *
 * DM_TEST_MALI holds "key=value" words:
 *   kernel          panfrost, panthor, kbase, or legacy for a kbase before release 21
 *   version, csf    kbase's minor version, and whether it is the CSF variant
 *   gpu_id, cores, l2_present, slices, bus_log2, v4, words      the hardware
 *   stable, denied  panfrost's unstable_ioctls is off; /dev/mali0 is not ours to open
 *   busy            another file owns panfrost's counters
 *   fail, failures  the errno of dumps from a burst on, and of how many (all by default)
 *   saturate        a burst fills the first core's FRAG_ACTIVE
 *   error_sample    kinstr_prfcnt marks a burst's sample as failed
 *   steady          every dump is a burst
 *   no_timestamps   the Vulkan driver has none, like PanVK on panfrost
 *   no_node         the Vulkan driver names no render node
 * DM_TEST_DEVFREQ is the directory that stands for the GPU's devfreq directory.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

enum block {
    FRONT_END,
    TILER,
    SHADER,
    MEMORY
};

struct file {
    /* Returns a negative errno, as a kernel's handler does. */
    long (*ioctl)(struct file *file, unsigned request, void *argument);
    void (*release)(struct file *file);
    int descriptor;
    unsigned stage; /* Of kbase's handshake, or whether a reader has started. */
    uint64_t enabled[4][2];
    uint8_t *memory;
    size_t memory_size;
    uint32_t buffer_count, written, fetched, returned;
};

uint64_t option(const char *key, uint64_t otherwise);
bool kernel_is(const char *name);
/* The descriptor, of a real file with `memory_size` bytes that the fake also maps. */
int file_create(struct file file);

struct gpu {
    uint64_t id, cores, l2_present;
    uint32_t slices, l2_features, words;
    bool is_v4;
};

const struct gpu *gpu(void);
/* Counts a start of the counters, for fake_mali_starts. */
void gpu_start(void);
/* 1 if the dump is a burst, 0 if nothing happened, or a negative errno. */
int gpu_begin_dump(void);
uint32_t gpu_count(bool is_burst, enum block block, unsigned instance, unsigned slot);
size_t gpu_dump_size(void);
/* `enabled` has a bit for each slot. Holes, headers and what is not enabled hold rubbish. */
void gpu_dump(bool is_burst, uint64_t enabled[4][2], uint32_t *dump);
uint64_t raw_now(void);

long panfrost_ioctl(struct file *file, unsigned request, void *argument);
void panfrost_release(struct file *file);
long kbase_ioctl(struct file *file, unsigned request, void *argument);

/* For the client. The next dump holds one burst of known counts; returns how many dumps came before. */
EXPORT unsigned fake_mali_burst(void);
EXPORT unsigned fake_mali_dumps(void);
EXPORT unsigned fake_mali_starts(void);
EXPORT unsigned fake_mali_open_files(void);
