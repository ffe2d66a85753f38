/*
 * The capture file: a header, then blocks, all little-endian and only ever appended. One file holds one
 * device of one process. docs/reference/capture-format.md describes it for other readers.
 */
#pragma once

#include <stdint.h>

#include "base/value.h"

#define DM_CAPTURE_MAGIC "DMCAPTUR"

enum {
    DM_CAPTURE_VERSION = 2,
    DM_CAPTURE_BLOCK_LIMIT = 1 << 22, /* Bytes of payload. */
    DM_CAPTURE_TEXT_LIMIT = 4095,     /* Bytes of one string; longer ones are cut. */
    DM_CAPTURE_COLUMN_LIMIT = 1 << 14,
};

struct dm_capture_header {
    char magic[8];
    uint32_t version;
    uint32_t reserved;
};

/* A reader skips a type that it does not know. */
enum dm_block_type {
    /* NUL-terminated strings, which may hold any other byte. They are numbered from 1 through the file, and
     * come before their first use; 0 is the empty string. Equal text may be stored under several numbers. */
    DM_BLOCK_STRINGS = 1,
    /* dm_capture_fact entries. A later value of a key replaces an earlier one. */
    DM_BLOCK_FACTS,
    /* dm_capture_column entries: one block, before any record. */
    DM_BLOCK_COLUMNS,
    /* dm_capture_record entries, each followed by one value per column. */
    DM_BLOCK_RECORDS,
    /* dm_capture_frame entries, in ascending order. All of a frame's records come before it. */
    DM_BLOCK_FRAMES,
    /* dm_capture_hot_spot entries. Those for the same place add up. */
    DM_BLOCK_HOT_SPOTS,
    /* Empty. The writer finished. */
    DM_BLOCK_END,
    /* A dm_packed_records, then records as packing.h codes them. Readers hand them out as DM_BLOCK_RECORDS.
     */
    DM_BLOCK_PACKED_RECORDS,
    /* Entries of the structure of that name. They may come before or after the frame that they belong to. */
    DM_BLOCK_GAPS,
    DM_BLOCK_EVENTS,
    DM_BLOCK_PROPERTIES,
    DM_BLOCK_STATISTICS,
    DM_BLOCK_SENSORS,
    /* One dm_capture_blob, which the blocks of its bytes follow at once. */
    DM_BLOCK_BLOB,
    DM_BLOCK_BYTES,
    DM_BLOCK_TYPE_END
};

struct dm_block_header {
    uint32_t type;
    uint32_t size;     /* Of the payload, which is then padded with zeros to a multiple of 8. */
    uint64_t checksum; /* dm_hash of the payload, seeded with the type. */
};

/*
 * Keys: "drawmeter" (version), "program", "pid", "api", "device", "driver", "per" (draw, pass, label or
 * frame), "passes" (how many counter passes rotate across frames), "frames_from" (present, frame_boundary or
 * submit), "clock" ("host" when GPU times are on CLOCK_MONOTONIC, else "gpu"), "dropped" (records that a
 * slow disk lost), "inspect" (that setting), "clocks" ("pinned" under a profiling lock), "serialised" ("1").
 */
struct dm_capture_fact {
    uint32_t key, value;
};

#define DM_EVERY_PASS UINT32_MAX

struct dm_capture_column {
    uint32_t id, description;
    uint32_t pass; /* It has a value only in records of this counter pass, unless DM_EVERY_PASS. */
    uint8_t unit, type;
    uint16_t flags; /* dm_counter_flag bits. */
};

/* A file holds records of one granularity, and they never overlap: their counts add up to the frame's. */
enum dm_record_kind {
    DM_RECORD_DRAW,
    DM_RECORD_DISPATCH,
    DM_RECORD_TRACE_RAYS,
    DM_RECORD_TRANSFER, /* A copy, clear, blit, fill or resolve. */
    DM_RECORD_OTHER, /* Any other command that the GPU works on; per pass, the work between render passes. */
    DM_RECORD_PASS,
    DM_RECORD_LABEL, /* The work whose innermost label this is. */
    DM_RECORD_FRAME, /* One queue's work in a frame. */
    DM_RECORD_KIND_COUNT
};

/* One execution of a range. Records of one queue are in the order in which they ran. */
struct dm_capture_record {
    uint64_t begin, end; /* On the GPU, in nanoseconds; both 0 when not timed. */
    uint32_t frame;      /* From 0. */
    uint32_t pass;       /* Which of its queue's render passes in the frame, from 1; 0 outside any. */
    uint32_t counter_pass;
    uint16_t queue; /* Numbered through the device's families. */
    uint8_t kind;
    uint8_t status; /* Also when `status` is not a column. */
    /* Strings. */
    uint32_t name;      /* The command; for a pass, its name; for a label, its own text. */
    uint32_t label;     /* The open debug labels, outermost first, joined by "/". */
    uint32_t pass_name; /* Of the render pass, else of its framebuffer or first attachment, else its size. */
    uint32_t pipeline;  /* The application's name for it. */
    uint32_t shaders;   /* Such as "vs=0123456789abcdef fs=...": hashes of the code, equal between runs. */
    uint32_t command_buffer; /* The application's name for it. */
    /* Of one draw or dispatch; 0 when unknown, as for indirect commands and in version 1. */
    uint32_t count; /* Vertices, indices or work groups. */
    uint32_t instances;
    uint64_t geometry; /* A hash of the offsets and buffers that it reads, equal between frames and runs. */
};

/* In nanoseconds. */
struct dm_capture_frame {
    uint32_t frame;
    uint32_t submits;
    uint64_t begin, end;   /* On CLOCK_MONOTONIC: from the end of the previous frame to this one's. */
    uint64_t submit_time;  /* That the application spent inside submits, */
    uint64_t present_time; /* inside present and image acquisition, */
    uint64_t wait_time;    /* and waiting for fences, semaphores or an idle queue. */
    uint64_t gpu_time;     /* The busiest queue's, between and around the ranges too. 0 when not timed. */
    /* 0 in version 1. */
    uint64_t cpu_time;    /* For which `thread` ran on a CPU. 0 when unknown. */
    uint64_t queued_time; /* For which it was ready to run, but no core was free. */
    uint32_t thread;      /* The kernel's ID of the thread that ended the frame. */
    uint32_t status;      /* Partial when work is missing, perturbed when it was inspected. */
};

/* Work that one place in a shader executed. */
struct dm_capture_hot_spot {
    uint32_t shader;         /* A string, such as "fs=0123456789abcdef". */
    uint32_t function, file; /* Strings. */
    uint32_t line;           /* 0 when the module has no line information. */
    uint64_t alu_ops, texture_ops, buffer_bytes;
};

#define DM_EVERY_FRAME UINT32_MAX

/* Work that was not measured, or not by every counter. */
struct dm_capture_gap {
    uint32_t frame; /* Or DM_EVERY_FRAME. */
    uint32_t count; /* How often it happened. */
    /* Strings. */
    uint32_t reason;   /* A clause, such as "it was recorded before capture began". */
    uint32_t counters; /* The IDs or globs that lack it, separated by commas. Empty for all. */
    uint32_t subject;  /* A record's `shaders` or a command's name, if only those lack it. */
    uint32_t reserved;
};

enum dm_event_kind {
    DM_EVENT_COMPILE,
    DM_EVENT_ALLOCATE,
    DM_EVENT_WAIT,
    DM_EVENT_SWAPCHAIN,
    DM_EVENT_UPLOAD,
    DM_EVENT_READBACK,
    DM_EVENT_OWN, /* Drawmeter's work on the program's thread, such as compiling a twin. */
    DM_EVENT_OTHER,
    DM_EVENT_KIND_COUNT
};

enum dm_event_flag {
    DM_EVENT_CACHE_HIT = 1, /* The driver said that it found the pipeline in a cache. */
};

/* A call that held a thread up, or the sum of a frame's short calls of one name. */
struct dm_capture_event {
    uint64_t begin, end; /* On CLOCK_MONOTONIC. A sum begins with its first call, and is as long as all. */
    uint64_t bytes;
    uint32_t frame; /* In which it ended. */
    uint32_t thread;
    uint32_t calls; /* Above 1 in a sum. */
    uint16_t kind, flags;
    /* Strings. */
    uint32_t name;    /* The call. */
    uint32_t shaders; /* As in records. */
};

/*
 * One fact about a draw or dispatch of an inspected frame. Keys, where they apply: vertex_count, index_count,
 * instance_count, first_vertex, first_index, vertex_offset, first_instance, draw_count, group_count_x, _y and
 * _z, topology, viewport and scissor ("x y width height"), cull_mode, front_face, depth_test (the comparison,
 * or "off"), depth_write, blend, samples, color_formats, depth_format, and image.SET.BINDING[.ELEMENT] or
 * image.UNIT ("WIDTHxHEIGHT FORMAT, N mips").
 */
struct dm_capture_property {
    uint32_t frame, position; /* Which of the frame's records, from 0, in the order of the file. */
    uint32_t key, value;      /* Strings. */
};

/* What the driver's compiler says of one stage of a pipeline. */
struct dm_capture_statistic {
    /* Strings. */
    uint32_t shaders, pipeline; /* As in records. */
    uint32_t stage;             /* Its prefix, such as "fs"; merged stages are joined by "+". */
    uint32_t name;              /* The driver's. */
    uint32_t common_name; /* "registers", "spills", "occupancy", "instructions" and the like, or empty. */
    uint32_t description;
    double value;
};

/* A sensor's latest reading in a frame. */
struct dm_capture_sensor {
    uint32_t frame;
    uint32_t id; /* A string, such as "sensor.gpu_clock". The unit is that counter's. */
    double value;
};

enum dm_blob_kind {
    DM_BLOB_PICTURE,   /* Of a pass's target: red in each pixel's low byte, then green, blue and alpha. */
    DM_BLOB_FOOTPRINT, /* Of a draw: how often it shaded each pixel of its bounding box. */
    DM_BLOB_SPIRV,
    DM_BLOB_GLSL,
};

enum dm_blob_coding {
    DM_BLOB_PLAIN,  /* Pixels are 32-bit, row by row from the top. */
    DM_BLOB_PACKED, /* See pixels.h. */
};

enum {
    DM_CAPTURE_BLOB_LIMIT = 1 << 28, /* Bytes, packed or not. */
};

/* Something large from an inspected frame. One that was left out has no size, and its reason in `note`. */
struct dm_capture_blob {
    uint64_t offset; /* Stored as 0. The reader notes here where its bytes are. */
    uint32_t size;
    uint16_t kind, coding;
    uint32_t frame;
    uint32_t position; /* A footprint's draw; for a picture, any record of its pass. */
    uint32_t pass;     /* As in records. */
    /* What it covers, in the target's pixels from the top left. All 0 for a draw that shaded nothing. */
    uint32_t x, y, width, height;
    uint32_t scale; /* A stored pixel stands for this many of the target's, each way. 0 means 1. */
    /* Strings. */
    uint32_t name; /* A picture's format; a shader as in hot spots, such as "fs=0123456789abcdef". */
    uint32_t note; /* What the user should know, such as "changed pixels" or "scaled down". */
};

/* Stored pixels across a blob's width or height. */
static inline uint32_t dm_blob_span(const struct dm_capture_blob *blob, uint32_t length)
{
    return blob->scale > 1 ? length / blob->scale + (length % blob->scale != 0) : length;
}

struct dm_packed_records {
    uint32_t count;
    uint32_t lowest_frame, highest_frame;
    uint16_t starts_afresh; /* It needs no earlier block. */
    uint16_t time_column;   /* The one that usually equals end minus begin; past the last if none does. */
};
