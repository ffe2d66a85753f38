/* The part of the xe kernel driver's interface that OA needs. Debian 12's libdrm has no xe_drm.h. */
#pragma once

#include <drm.h>
#include <stdint.h>

enum xe_query_kind {
    XE_QUERY_ENGINES = 0,
    XE_QUERY_CONFIG = 2,
    XE_QUERY_GT_LIST = 3,
    XE_QUERY_HWCONFIG = 4,
    XE_QUERY_TOPOLOGY = 5,
    XE_QUERY_ENGINE_CYCLES = 6,
    XE_QUERY_OA_UNITS = 8,
};

struct xe_query {
    uint64_t extensions;
    uint32_t kind, size;
    uint64_t data, reserved[2];
};

/* Engines, parameters and GTs come after a count that is padded to this. */
#define XE_LIST_HEADER 8
#define XE_OA_UNITS_HEADER 16

enum xe_engine_class {
    XE_ENGINE_COPY = 1,
    XE_ENGINE_COMPUTE = 4,
};

struct xe_engine_id {
    uint16_t engine_class, instance, gt, pad;
};

struct xe_engine {
    struct xe_engine_id id;
    uint64_t reserved[3];
};

struct xe_gt {
    uint16_t type, tile, id, pad[3];
    uint32_t clock_frequency;
    uint64_t rest[10];
};

enum xe_mask_type {
    XE_MASK_GEOMETRY_CORES = 1,
    XE_MASK_COMPUTE_CORES,
    XE_MASK_L3_BANKS,
    XE_MASK_EUS,
    XE_MASK_SIMD16_EUS,
    XE_MASK_TYPE_END
};

/* Its bytes follow. */
struct xe_mask {
    uint16_t gt, type;
    uint32_t size;
};

/* The firmware's table is a run of words: a key, a length, and that many values. */
enum xe_hwconfig_key {
    XE_HWCONFIG_PIXEL_PIPES = 4,
    XE_HWCONFIG_THREADS_PER_EU = 15,
    XE_HWCONFIG_GEOMETRY_PIPES = 63,
};

struct xe_engine_cycles {
    struct xe_engine_id engine;
    int32_t clock;
    uint32_t width;
    uint64_t cycles, cpu_time, cpu_delta;
};

/* Its engines' IDs follow. */
struct xe_oa_unit {
    uint64_t extensions;
    uint32_t id, type; /* Type 0 is the render unit. */
    uint64_t capabilities, frequency, reserved[4], engine_count;
};

enum xe_operation {
    XE_OPEN_STREAM,
    XE_ADD_CONFIG,
    XE_REMOVE_CONFIG,
};

struct xe_observation {
    uint64_t extensions, type, operation, argument;
};

struct xe_oa_config {
    uint64_t extensions;
    char guid[36];
    uint32_t count;
    uint64_t registers;
};

enum xe_property_name {
    XE_PROPERTY_UNIT = 1,
    XE_PROPERTY_SAMPLE,
    XE_PROPERTY_CONFIG,
    XE_PROPERTY_FORMAT,
    XE_PROPERTY_EXPONENT,
    XE_PROPERTY_DISABLED,
};

struct xe_property {
    uint64_t next;
    uint32_t extension, extension_pad, name, pad;
    uint64_t value, reserved[2];
};

enum {
    XE_FORMAT_A_B_C = 0x500,
    XE_FORMAT_PEC64 = 0x10105,
    XE_STATUS_REPORT_LOST = 1,
    XE_STATUS_OVERFLOW = 2,
};

struct xe_stream_status {
    uint64_t extensions, bits, reserved[3];
};

#define XE_IOCTL_QUERY DRM_IOWR(DRM_COMMAND_BASE + 0x00, struct xe_query)
#define XE_IOCTL_OBSERVATION DRM_IOW(DRM_COMMAND_BASE + 0x0b, struct xe_observation)
#define XE_IOCTL_STREAM_STATUS _IO('i', 3)
