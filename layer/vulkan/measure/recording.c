#include "layer/vulkan/measure/recording.h"

#include <string.h>

#include "base/log.h"

static unsigned size_class(uint32_t ranges)
{
    unsigned class = 0;
    for (uint32_t most = 16; most < ranges && class < DM_RECORDING_CLASSES - 1; most *= 4)
        class ++;
    return class;
}

/* The nearest class that is no larger, and only then a larger one, whose room would be wasted. */
static struct dm_recording *take_idle(struct dm_measure *measure, unsigned wanted)
{
    for (unsigned i = 0; i < DM_RECORDING_CLASSES; i++) {
        struct dm_recording **list = &measure->idle_recordings[i <= wanted ? wanted - i : i];
        struct dm_recording *recording = *list;
        if (recording) {
            *list = recording->next_idle;
            return recording;
        }
    }
    return NULL;
}

struct dm_recording *dm_recording_acquire(struct dm_device *device, uint32_t expected_ranges)
{
    dm_lock(&device->spares_lock, DM_LOCK_SPARES);
    struct dm_recording *recording = take_idle(dm_measure_of(device), size_class(expected_ranges));
    dm_unlock(&device->spares_lock, DM_LOCK_SPARES);

    if (recording || (recording = calloc(1, sizeof(*recording)))) {
        recording->device = device;
        recording->references = 1;
    }
    return recording;
}

static void release_spares(struct dm_recording *recording)
{
    for (int kind = 0; kind < DM_KIND_LIMIT; kind++) {
        dm_chunks_release(recording->cursors[kind].spares);
        recording->cursors[kind] = (struct dm_cursor){0};
    }
}

static struct dm_slot_kind *slot_kind(struct dm_device *device, int kind)
{
    return kind < DM_BUILTIN_KINDS ? &dm_measure_of(device)->builtin_kinds[kind]
                                   : dm_measure_of(device)->channels[kind - DM_BUILTIN_KINDS].slots;
}

void dm_recording_release(struct dm_recording *recording)
{
    if (!recording || --recording->references)
        return;
    DM_EACH (child, &recording->children)
        dm_recording_release(child->recording);

    /* What this use did not need goes back to the device; what it needed waits for the next use. */
    struct dm_device *device = recording->device;
    release_spares(recording);
    while (recording->chunks.count) {
        struct dm_chunk *chunk = recording->chunks.items[--recording->chunks.count];
        int kind = 0;
        while (slot_kind(device, kind) != chunk->kind)
            kind++;
        chunk->next = recording->cursors[kind].spares;
        recording->cursors[kind].spares = chunk;
    }
    struct dm_recording **idle = &dm_measure_of(device)->idle_recordings[size_class(recording->ranges.count)];
    DM_RECYCLE(&recording->ranges);
    DM_RECYCLE(&recording->segments);
    DM_RECYCLE(&recording->children);
    recording->words = recording->host_read_channels = 0;
    recording->has_multiview = recording->is_simultaneous = false;
    recording->is_contended = false;
    dm_addons_clear(&recording->addons);

    dm_lock(&device->spares_lock, DM_LOCK_SPARES);
    recording->next_idle = *idle;
    *idle = recording;
    dm_unlock(&device->spares_lock, DM_LOCK_SPARES);
}

void dm_recordings_finish(struct dm_device *device)
{
    for (struct dm_recording *recording; (recording = take_idle(dm_measure_of(device), 0));) {
        release_spares(recording);
        free(recording->ranges.items);
        free(recording->segments.items);
        free(recording->children.items);
        free(recording->chunks.items);
        dm_addons_finish(&recording->addons);
        free(recording);
    }
}

static void leave_chunk(const struct dm_cursor *cursor)
{
    if (cursor->chunk)
        cursor->chunk->used = cursor->next.index - cursor->chunk->first;
}

static bool add_chunk(struct dm_recording *recording, enum dm_kind_index kind, uint8_t views)
{
    struct dm_cursor *cursor = &recording->cursors[kind];
    struct dm_slot_kind *slots = slot_kind(recording->device, kind);
    unsigned grade = dm_chunk_next_grade(slots, cursor->chunk, views);
    bool has_spare = cursor->spares && cursor->spares->grade >= grade;
    struct dm_chunk *chunk = NULL;
    if (DM_RESERVE(&recording->chunks, 1))
        chunk = has_spare ? cursor->spares : dm_chunk_acquire(slots, grade);
    if (!chunk) {
        dm_warn("out of memory for hidden queries; the affected results are flagged invalid");
        return false;
    }
    if (has_spare)
        cursor->spares = chunk->next;
    if (chunk->kind->ops->read && kind >= DM_BUILTIN_KINDS)
        recording->host_read_channels |= DM_CHANNEL(kind - DM_BUILTIN_KINDS);
    memset(chunk->skipped, 0, sizeof(chunk->skipped));
    leave_chunk(cursor);
    cursor->chunk = chunk;
    cursor->pool = chunk->pool;
    cursor->end = chunk->end;
    cursor->next = (struct dm_slot){
        .index = (uint16_t)chunk->first, .chunk = recording->chunks.count, .kind = (uint8_t)kind};
    recording->chunks.items[recording->chunks.count++] = chunk;
    return true;
}

struct dm_slot dm_recording_take_slot(struct dm_recording *recording, enum dm_kind_index kind, uint8_t views)
{
    struct dm_cursor *cursor = &recording->cursors[kind];
    if (cursor->next.index + views > cursor->end && !add_chunk(recording, kind, views))
        return (struct dm_slot){0};
    cursor->next.views = views;
    recording->has_multiview |= views > 1;
    return dm_cursor_take(cursor, views);
}

static void add_child(struct dm_recording *recording, struct dm_child child)
{
    child.recording->references++;
    recording->children.items[recording->children.count++] = child;
}

bool dm_recording_adopt(struct dm_recording *recording, struct dm_recording *secondary,
                        struct dm_target target)
{
    if (!DM_RESERVE(&recording->children, secondary->children.count + 1))
        return false;
    add_child(recording, (struct dm_child){secondary, target});
    DM_EACH (child, &secondary->children)
        add_child(recording, (struct dm_child){child->recording, dm_target_resolve(child->target, target)});

    return true;
}

void dm_recording_seal(struct dm_recording *recording)
{
    for (int kind = 0; kind < DM_KIND_LIMIT; kind++)
        leave_chunk(&recording->cursors[kind]);
    DM_EACH (chunk, &recording->chunks) {
        (*chunk)->first_word = recording->words;
        recording->words += (*chunk)->used * (*chunk)->kind->words;
    }
}
