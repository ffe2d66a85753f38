/* Writes Perfetto's track events. Field numbers are those of its perfetto_trace.proto. */
#pragma once

#include <stdio.h>

#include "base/value.h"
#include "cli/export/protobuf.h"

/* Set `output`, and leave the rest zero. Tracks and argument names are numbered from 1. */
struct dm_trace {
    FILE *output;
    struct dm_protobuf packet;
    uint64_t tracks, arguments;
    bool has_started;
};

void dm_trace_finish(struct dm_trace *trace);

/* `parent` may be 0. */
uint64_t dm_trace_track(struct dm_trace *trace, uint64_t parent, const char *name);
uint64_t dm_trace_counter_track(struct dm_trace *trace, uint64_t parent, const char *name, enum dm_unit unit);
uint64_t dm_trace_argument_name(struct dm_trace *trace, const char *name);

void dm_trace_counter(struct dm_trace *trace, uint64_t track, uint64_t time, enum dm_type type,
                      union dm_value value);

/* A slice's arguments go between its begin and its end. An instant's end is its begin. */
void dm_trace_begin(struct dm_trace *trace, uint64_t track, uint64_t begin, uint64_t end, const char *name);
void dm_trace_value(struct dm_trace *trace, uint64_t name, enum dm_type type, union dm_value value);
/* Empty text is left out. */
void dm_trace_text(struct dm_trace *trace, uint64_t name, const char *text);
void dm_trace_end(struct dm_trace *trace, uint64_t track, uint64_t begin, uint64_t end);

/* Slices that nest. Each has one argument. */
void dm_trace_push(struct dm_trace *trace, uint64_t track, uint64_t time, const char *name, uint64_t argument,
                   uint64_t integer);
void dm_trace_pop(struct dm_trace *trace, uint64_t track, uint64_t time);

enum {
    DM_LANE_LIMIT = 256
};

/* Tracks of one name, for slices that overlap without nesting. Set the first two fields. */
struct dm_lanes {
    uint64_t parent;
    const char *name;
    struct {
        uint64_t track, end;
    } all[DM_LANE_LIMIT];
};

/* The first lane that is free. With none, the slice becomes an instant. */
uint64_t dm_trace_lane(struct dm_trace *trace, struct dm_lanes *lanes, uint64_t begin, uint64_t *end);
