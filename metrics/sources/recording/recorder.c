#include "metrics/sources/recording/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/log.h"
#include "metrics/sources/recording/description.h"

enum {
    CHUNK_BYTES = 64 << 10
};

struct dm_recording {
    struct dm_recording *next;
    struct dm_config config;
    atomic_bool is_in_use;
    int file; /* -1 after a failure. */
    bool is_running;
    uint64_t time; /* Of the previous sample. */
    struct dm_samples_buffer buffer;
};

struct dm_recorder {
    uint32_t vendor_id, device_id;
    pthread_mutex_t mutex; /* Guards the list. */
    struct dm_recording *recordings;
    char directory[];
};

struct dm_recorder *dm_recorder_create(const char *directory, uint32_t vendor_id, uint32_t device_id)
{
    size_t size = strlen(directory) + 1;
    struct dm_recorder *recorder = calloc(1, sizeof(*recorder) + size);
    if (!recorder)
        return NULL;
    recorder->vendor_id = vendor_id;
    recorder->device_id = device_id;
    memcpy(recorder->directory, directory, size);
    return recorder;
}

void dm_recorder_destroy(struct dm_recorder *recorder)
{
    while (recorder && recorder->recordings) {
        struct dm_recording *recording = recorder->recordings;
        recorder->recordings = recording->next;
        if (recording->file >= 0)
            close(recording->file);
        dm_config_finish(&recording->config);
        free(recording->buffer.bytes.items);
        free(recording);
    }
    free(recorder);
}

static void give_up(struct dm_recording *recording, int cause)
{
    dm_warn("no more raw samples are saved: %s", strerror(cause));
    close(recording->file);
    recording->file = -1;
}

static void write_parts(struct dm_recording *recording, const void *head, size_t head_size, const void *body,
                        size_t body_size)
{
    struct iovec parts[] = {{(void *)head, head_size}, {(void *)body, body_size}};
    errno = ENOSPC; /* What a short write means. */
    if (writev(recording->file, parts, DM_COUNT_OF(parts)) != (ssize_t)(head_size + body_size))
        give_up(recording, errno);
}

void dm_recording_flush(struct dm_recording *recording)
{
    if (!recording || recording->file < 0)
        return;
    const uint8_t *bytes = recording->buffer.bytes.items;
    uint32_t size = recording->buffer.bytes.count;
    recording->buffer.bytes.count = 0;
    if (recording->buffer.failed) {
        give_up(recording, ENOMEM);
    } else if (size) {
        struct dm_samples_chunk chunk = {size, dm_samples_checksum(bytes, size)};
        write_parts(recording, &chunk, sizeof(chunk), bytes, size);
    }
}

static void make_directories(const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/", directory);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* Takes the first free name, so no earlier recording is overwritten. */
static int create_file(const char *directory, const char *source)
{
    make_directories(directory);
    for (unsigned number = 1;; number++) {
        char path[PATH_MAX + NAME_MAX];
        snprintf(path, sizeof(path), "%s/%s-%d-%u.dmsamples", directory, source, getpid(), number);
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

static struct dm_recording *create_recording(struct dm_source *source, const struct dm_config *config)
{
    struct dm_recorder *recorder = source->recorder;
    struct dm_recording *recording = calloc(1, sizeof(*recording));
    if (!recording || !dm_config_copy(&recording->config, config)) {
        dm_warn("cannot save raw samples: out of memory");
        free(recording);
        return NULL;
    }
    recording->next = recorder->recordings;
    recorder->recordings = recording;
    recording->file = create_file(recorder->directory, source->name);
    if (recording->file < 0) {
        dm_warn("cannot save raw samples in %s: %s", recorder->directory, strerror(errno));
        return recording;
    }
    uint32_t version = DM_SAMPLES_VERSION;
    write_parts(recording, DM_SAMPLES_MAGIC, DM_SAMPLES_MAGIC_SIZE, &version, sizeof(version));
    dm_samples_describe(&recording->buffer, source, config, recorder->vendor_id, recorder->device_id);
    dm_recording_flush(recording);
    return recording;
}

static bool can_continue(const struct dm_recording *recording, const struct dm_config *config)
{
    return !recording->is_in_use && dm_config_covers(&recording->config, config) &&
           dm_config_covers(config, &recording->config);
}

/* Passes take turns with the hardware, so a configuration that comes back continues its file. */
struct dm_recording *dm_recording_begin(struct dm_source *source, const struct dm_config *config)
{
    struct dm_recorder *recorder = source->recorder;
    if (!recorder)
        return NULL;
    pthread_mutex_lock(&recorder->mutex);
    struct dm_recording *recording = recorder->recordings;
    while (recording && !can_continue(recording, config))
        recording = recording->next;
    if (!recording)
        recording = create_recording(source, config);
    if (recording)
        recording->is_in_use = true;
    pthread_mutex_unlock(&recorder->mutex);
    return recording;
}

void dm_recording_add(struct dm_recording *recording, uint64_t time, const uint64_t *deltas, uint8_t status)
{
    if (!recording || recording->file < 0)
        return;
    bool starts_run = !recording->is_running;
    uint64_t previous = starts_run ? 0 : recording->time;
    recording->is_running = true;
    recording->time = DM_MAX(time, previous);

    dm_samples_put(&recording->buffer, starts_run ? DM_SAMPLE_STARTS_RUN : status);
    dm_samples_put(&recording->buffer, recording->time - previous);
    for (uint32_t i = 0; !starts_run && i < recording->config.input_count; i++)
        dm_samples_put(&recording->buffer, deltas ? deltas[i] : 0);
    if (recording->buffer.bytes.count >= CHUNK_BYTES)
        dm_recording_flush(recording);
}

void dm_recording_end(struct dm_recording *recording)
{
    if (!recording)
        return;
    dm_recording_flush(recording);
    recording->is_running = false;
    recording->is_in_use = false;
}
