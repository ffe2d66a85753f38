#include "metrics/samples_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/log.h"
#include "metrics/samples_description.h"

enum {
    CHUNK_BYTES = 64 << 10
};

struct dm_samples_file {
    struct dm_samples_file *next;
    struct dm_config config;
    atomic_bool is_in_use;
    int descriptor; /* -1 after a failure. */
    bool is_running;
    uint64_t time; /* Of the previous sample. */
    struct dm_samples_buffer buffer;
};

struct dm_samples_folder {
    uint32_t vendor_id, device_id;
    struct dm_lock lock; /* Guards the list. */
    struct dm_samples_file *files;
    char directory[];
};

struct dm_samples_folder *dm_samples_folder_create(const char *directory, uint32_t vendor_id,
                                                   uint32_t device_id)
{
    size_t size = strlen(directory) + 1;
    struct dm_samples_folder *folder = calloc(1, sizeof(*folder) + size);
    if (!folder)
        return NULL;
    folder->vendor_id = vendor_id;
    folder->device_id = device_id;
    memcpy(folder->directory, directory, size);
    return folder;
}

void dm_samples_folder_destroy(struct dm_samples_folder *folder)
{
    while (folder && folder->files) {
        struct dm_samples_file *file = folder->files;
        folder->files = file->next;
        if (file->descriptor >= 0)
            close(file->descriptor);
        dm_config_finish(&file->config);
        free(file->buffer.bytes.items);
        free(file);
    }
    free(folder);
}

static void give_up(struct dm_samples_file *file, int cause)
{
    dm_warn("no more raw samples are saved: %s", strerror(cause));
    close(file->descriptor);
    file->descriptor = -1;
}

static void write_parts(struct dm_samples_file *file, const void *head, size_t head_size, const void *body,
                        size_t body_size)
{
    struct iovec parts[] = {{(void *)head, head_size}, {(void *)body, body_size}};
    errno = ENOSPC; /* What a short write means. */
    if (writev(file->descriptor, parts, DM_COUNT_OF(parts)) != (ssize_t)(head_size + body_size))
        give_up(file, errno);
}

void dm_samples_file_flush(struct dm_samples_file *file)
{
    if (!file || file->descriptor < 0)
        return;
    const uint8_t *bytes = file->buffer.bytes.items;
    uint32_t size = file->buffer.bytes.count;
    file->buffer.bytes.count = 0;
    if (file->buffer.failed) {
        give_up(file, ENOMEM);
    } else if (size) {
        struct dm_samples_chunk chunk = {size, dm_samples_checksum(bytes, size)};
        write_parts(file, &chunk, sizeof(chunk), bytes, size);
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

/* Takes the first free name, so no earlier file is overwritten. */
static int create_file(const char *directory, const char *source)
{
    make_directories(directory);
    for (unsigned number = 1;; number++) {
        char path[PATH_MAX + NAME_MAX];
        snprintf(path, sizeof(path), "%s/%s-%d-%u.dmsamples", directory, source, getpid(), number);
        int file = dm_descriptor_keep(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

static struct dm_samples_file *start_file(struct dm_source *source, const struct dm_config *config)
{
    struct dm_samples_folder *folder = source->samples_folder;
    struct dm_samples_file *file = calloc(1, sizeof(*file));
    if (!file || !dm_config_copy(&file->config, config)) {
        dm_warn("cannot save raw samples: out of memory");
        free(file);
        return NULL;
    }
    file->next = folder->files;
    folder->files = file;
    file->descriptor = create_file(folder->directory, source->name);
    if (file->descriptor < 0) {
        dm_warn("cannot save raw samples in %s: %s", folder->directory, strerror(errno));
        return file;
    }
    uint32_t version = DM_SAMPLES_VERSION;
    write_parts(file, DM_SAMPLES_MAGIC, DM_SAMPLES_MAGIC_SIZE, &version, sizeof(version));
    dm_samples_describe(&file->buffer, source, config, folder->vendor_id, folder->device_id);
    dm_samples_file_flush(file);
    return file;
}

static bool can_continue(const struct dm_samples_file *file, const struct dm_config *config)
{
    return !file->is_in_use && dm_config_covers(&file->config, config) &&
           dm_config_covers(config, &file->config);
}

/* Passes take turns with the hardware, so a configuration that comes back continues its file. */
struct dm_samples_file *dm_samples_file_begin(struct dm_source *source, const struct dm_config *config)
{
    struct dm_samples_folder *folder = source->samples_folder;
    if (!folder)
        return NULL;
    dm_lock(&folder->lock, DM_LOCK_FILES);
    struct dm_samples_file *file = folder->files;
    while (file && !can_continue(file, config))
        file = file->next;
    if (!file)
        file = start_file(source, config);
    if (file)
        file->is_in_use = true;
    dm_unlock(&folder->lock, DM_LOCK_FILES);
    return file;
}

void dm_samples_file_add(struct dm_samples_file *file, uint64_t time, const uint64_t *deltas, uint8_t status)
{
    if (!file || file->descriptor < 0)
        return;
    bool starts_run = !file->is_running;
    uint64_t previous = starts_run ? 0 : file->time;
    file->is_running = true;
    file->time = DM_MAX(time, previous);

    dm_samples_put(&file->buffer, starts_run ? DM_SAMPLE_STARTS_RUN : status);
    dm_samples_put(&file->buffer, file->time - previous);
    for (uint32_t i = 0; !starts_run && i < file->config.input_count; i++)
        dm_samples_put(&file->buffer, deltas ? deltas[i] : 0);
    if (file->buffer.bytes.count >= CHUNK_BYTES)
        dm_samples_file_flush(file);
}

void dm_samples_file_end(struct dm_samples_file *file)
{
    if (!file)
        return;
    dm_samples_file_flush(file);
    file->is_running = false;
    file->is_in_use = false;
}
