#include "cli/export/trace.h"

enum {
    TRACE_PACKET = 1,

    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,

    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    COUNTER_UNIT = 3,
    COUNTER_UNIT_NAME = 6,

    EVENT_ARGUMENT = 4,
    EVENT_TYPE = 9,
    EVENT_TRACK = 11,
    EVENT_NAME = 23,
    EVENT_INTEGER = 30,
    EVENT_DOUBLE = 44,

    ARGUMENT_NAME_ID = 1,
    ARGUMENT_INTEGER = 3,
    ARGUMENT_DOUBLE = 5,
    ARGUMENT_TEXT = 6,

    INTERNED_ARGUMENT_NAME = 3,
    INTERNED_ID = 1,
    INTERNED_TEXT = 2,
};

enum event_type {
    SLICE_BEGIN = 1,
    SLICE_END,
    INSTANT,
    COUNTER
};

enum {
    STATE_CLEARED = 1,
    NEEDS_STATE = 2
};

static struct dm_protobuf *open_packet(struct dm_trace *trace)
{
    struct dm_protobuf *packet = &trace->packet;
    dm_protobuf_open(packet, TRACE_PACKET);
    dm_protobuf_integer(packet, PACKET_SEQUENCE, 1);
    dm_protobuf_integer(packet, PACKET_FLAGS, trace->has_started ? NEEDS_STATE : STATE_CLEARED);
    trace->has_started = true;
    return packet;
}

static void write_packet(struct dm_trace *trace)
{
    struct dm_protobuf *packet = &trace->packet;
    while (packet->depth)
        dm_protobuf_close(packet);
    fwrite_unlocked(packet->bytes.items, 1, packet->bytes.count, trace->output);
    packet->bytes.count = 0;
}

void dm_trace_finish(struct dm_trace *trace)
{
    free(trace->packet.bytes.items);
}

static void open_track(struct dm_trace *trace, uint64_t parent, const char *name)
{
    struct dm_protobuf *packet = open_packet(trace);
    dm_protobuf_open(packet, PACKET_TRACK);
    dm_protobuf_integer(packet, TRACK_UUID, ++trace->tracks);
    dm_protobuf_text(packet, TRACK_NAME, name);
    if (parent)
        dm_protobuf_integer(packet, TRACK_PARENT, parent);
}

uint64_t dm_trace_track(struct dm_trace *trace, uint64_t parent, const char *name)
{
    open_track(trace, parent, name);
    write_packet(trace);
    return trace->tracks;
}

uint64_t dm_trace_counter_track(struct dm_trace *trace, uint64_t parent, const char *name, enum dm_unit unit)
{
    static const uint8_t known[DM_UNIT_END] = {
        [DM_UNIT_NANOSECONDS] = 1, [DM_UNIT_COUNT] = 2, [DM_UNIT_BYTES] = 3};
    open_track(trace, parent, name);
    dm_protobuf_open(&trace->packet, TRACK_COUNTER);
    if (known[unit])
        dm_protobuf_integer(&trace->packet, COUNTER_UNIT, known[unit]);
    else
        dm_protobuf_text(&trace->packet, COUNTER_UNIT_NAME, dm_unit_name(unit));
    write_packet(trace);
    return trace->tracks;
}

uint64_t dm_trace_argument_name(struct dm_trace *trace, const char *name)
{
    struct dm_protobuf *packet = open_packet(trace);
    dm_protobuf_open(packet, PACKET_INTERNED);
    dm_protobuf_open(packet, INTERNED_ARGUMENT_NAME);
    dm_protobuf_integer(packet, INTERNED_ID, ++trace->arguments);
    dm_protobuf_text(packet, INTERNED_TEXT, name);
    write_packet(trace);
    return trace->arguments;
}

static struct dm_protobuf *open_event(struct dm_trace *trace, enum event_type type, uint64_t track,
                                      uint64_t time)
{
    struct dm_protobuf *packet = open_packet(trace);
    dm_protobuf_integer(packet, PACKET_TIMESTAMP, time);
    dm_protobuf_open(packet, PACKET_EVENT);
    dm_protobuf_integer(packet, EVENT_TYPE, type);
    dm_protobuf_integer(packet, EVENT_TRACK, track);
    return packet;
}

void dm_trace_counter(struct dm_trace *trace, uint64_t track, uint64_t time, enum dm_type type,
                      union dm_value value)
{
    struct dm_protobuf *packet = open_event(trace, COUNTER, track, time);
    if (type == DM_TYPE_UINT64 && value.integer <= INT64_MAX)
        dm_protobuf_integer(packet, EVENT_INTEGER, value.integer);
    else
        dm_protobuf_double(packet, EVENT_DOUBLE, type == DM_TYPE_UINT64 ? (double)value.integer : value.real);
    write_packet(trace);
}

void dm_trace_begin(struct dm_trace *trace, uint64_t track, uint64_t begin, uint64_t end, const char *name)
{
    dm_protobuf_text(open_event(trace, end > begin ? SLICE_BEGIN : INSTANT, track, begin), EVENT_NAME, name);
}

void dm_trace_value(struct dm_trace *trace, uint64_t name, enum dm_type type, union dm_value value)
{
    dm_protobuf_open(&trace->packet, EVENT_ARGUMENT);
    dm_protobuf_integer(&trace->packet, ARGUMENT_NAME_ID, name);
    if (type == DM_TYPE_UINT64)
        dm_protobuf_integer(&trace->packet, ARGUMENT_INTEGER, value.integer);
    else
        dm_protobuf_double(&trace->packet, ARGUMENT_DOUBLE, value.real);
    dm_protobuf_close(&trace->packet);
}

void dm_trace_text(struct dm_trace *trace, uint64_t name, const char *text)
{
    if (!*text)
        return;
    dm_protobuf_open(&trace->packet, EVENT_ARGUMENT);
    dm_protobuf_integer(&trace->packet, ARGUMENT_NAME_ID, name);
    dm_protobuf_text(&trace->packet, ARGUMENT_TEXT, text);
    dm_protobuf_close(&trace->packet);
}

void dm_trace_end(struct dm_trace *trace, uint64_t track, uint64_t begin, uint64_t end)
{
    write_packet(trace);
    if (end > begin)
        dm_trace_pop(trace, track, end);
}

void dm_trace_push(struct dm_trace *trace, uint64_t track, uint64_t time, const char *name, uint64_t argument,
                   uint64_t integer)
{
    dm_protobuf_text(open_event(trace, SLICE_BEGIN, track, time), EVENT_NAME, name);
    dm_trace_value(trace, argument, DM_TYPE_UINT64, (union dm_value){integer});
    write_packet(trace);
}

void dm_trace_pop(struct dm_trace *trace, uint64_t track, uint64_t time)
{
    open_event(trace, SLICE_END, track, time);
    write_packet(trace);
}

uint64_t dm_trace_lane(struct dm_trace *trace, struct dm_lanes *lanes, uint64_t begin, uint64_t *end)
{
    unsigned lane = 0;
    while (lane < DM_LANE_LIMIT && lanes->all[lane].end > begin)
        lane++;
    if (lane == DM_LANE_LIMIT) {
        *end = begin;
        return lanes->all[0].track;
    }
    if (!lanes->all[lane].track)
        lanes->all[lane].track = dm_trace_track(trace, lanes->parent, lanes->name);
    lanes->all[lane].end = *end;
    return lanes->all[lane].track;
}
