#include "layer/vulkan/measure/recording.h"

#include <string.h>

#include "base/log.h"

struct dm_recording *dm_recording_acquire(struct dm_device *device)
{
    dm_lock(&device->spares_lock, DM_LOCK_SPARES);
    struct dm_recording *recording = dm_measure_of(device)->idle_recordings;
    if (recording)
        dm_measure_of(device)->idle_recordings = recording->next_idle;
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
    recording->ranges.count = recording->segments.count = recording->children.count = 0;
    recording->words = recording->host_read_channels = 0;
    recording->has_multiview = false;
    dm_addons_clear(&recording->addons);

    dm_lock(&device->spares_lock, DM_LOCK_SPARES);
    recording->next_idle = dm_measure_of(device)->idle_recordings;
    dm_measure_of(device)->idle_recordings = recording;
    dm_unlock(&device->spares_lock, DM_LOCK_SPARES);
}

void dm_recordings_finish(struct dm_device *device)
{
    while (dm_measure_of(device)->idle_recordings) {
        struct dm_recording *recording = dm_measure_of(device)->idle_recordings;
        dm_measure_of(device)->idle_recordings = recording->next_idle;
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
        cursor->chunk->used = cursor->next.index;
}

static bool add_chunk(struct dm_recording *recording, enum dm_kind_index kind)
{
    struct dm_cursor *cursor = &recording->cursors[kind];
    struct dm_chunk *chunk = NULL;
    if (DM_RESERVE(&recording->chunks, 1))
        chunk = cursor->spares ? cursor->spares : dm_chunk_acquire(slot_kind(recording->device, kind));
    if (!chunk) {
        dm_warn("out of memory for hidden queries; the affected results are flagged invalid");
        return false;
    }
    if (cursor->spares)
        cursor->spares = chunk->next;
    if (chunk->kind->ops->read && kind >= DM_BUILTIN_KINDS)
        recording->host_read_channels |= DM_CHANNEL(kind - DM_BUILTIN_KINDS);
    memset(chunk->skipped, 0, sizeof(chunk->skipped));
    leave_chunk(cursor);
    cursor->chunk = chunk;
    cursor->pool = chunk->pool;
    cursor->next = (struct dm_slot){.chunk = recording->chunks.count, .kind = (uint8_t)kind};
    recording->chunks.items[recording->chunks.count++] = chunk;
    return true;
}

struct dm_slot dm_recording_take_slot(struct dm_recording *recording, enum dm_kind_index kind, uint8_t views)
{
    struct dm_cursor *cursor = &recording->cursors[kind];
    if ((!cursor->chunk || cursor->next.index + views > DM_CHUNK_SLOTS) && !add_chunk(recording, kind))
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
