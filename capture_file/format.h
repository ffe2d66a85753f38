/*
 * The capture file: a header, then blocks, all little-endian and only ever appended. One file holds one
 * device of one process. docs/reference/capture-format.md describes it for other readers.
 */
#pragma once

#include <stdint.h>

#include "base/value.h"

#define DM_CAPTURE_MAGIC "DMCAPTUR"

enum {
    DM_CAPTURE_VERSION = 1,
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
 * slow disk lost).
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
};

/* Work that one place in a shader executed. */
struct dm_capture_hot_spot {
    uint32_t shader;         /* A string, such as "fs=0123456789abcdef". */
    uint32_t function, file; /* Strings. */
    uint32_t line;           /* 0 when the module has no line information. */
    uint64_t alu_ops, texture_ops, buffer_bytes;
};
