#pragma once

#include <vulkan/vk_layer.h>

#include "layer/vulkan/channel.h"
#include "layer/vulkan/commands.h"
#include "layer/vulkan/gpu.h"
#include "layer/vulkan/queue.h"
#include "layer/vulkan/readback.h"

struct dm_device {
    VkDevice handle;
    struct dm_device_functions next;
    struct dm_instance *instance;
    /* NULL when the layer has nothing to do on this device; the rest is then unused. */
    struct dm_gpu *gpu;

    PFN_vkVoidFunction next_commands[DM_COMMAND_COUNT];
    PFN_vkSetDeviceLoaderData set_loader_data;
    struct dm_writer *writer;   /* The capture file, or NULL. It stays open until the channels are closed. */
    struct dm_capture *capture; /* Or NULL. */
    uint32_t disabled_inputs;
    bool has_extension;
    bool resets_on_host;
    bool imports_memory; /* See host_memory.h. */
    bool driver_marks_frames;
    bool has_mesh_queries;
    bool needs_spare_timestamps;
    bool serializes;
    _Atomic bool can_gate; /* It has channels, and the application enabled timeline semaphores. */
    uint64_t wait_limit;
    DM_ARRAY(struct dm_queue) queues;
    DM_ARRAY(uint32_t) families; /* Those that it has queues of. */
    struct dm_slot_kind builtin_kinds[DM_BUILTIN_KINDS];
    uint32_t channel_count;

    _Atomic bool uses_channels; /* Capture or some query pool has chosen one. */
    _Atomic bool has_unknown_commands;
    _Atomic bool is_lost;
    _Atomic bool is_exiting; /* Capture has been closed by the exit handler. */
    _Atomic uint32_t closed_gates;
    _Atomic uint32_t last_execution_id;

    /* The application's objects, by handle. */
    struct dm_map command_pools, query_pools, render_passes, pipelines, multisampled_images, image_views;
    struct dm_map timeline_semaphores, gated_signals;

    struct dm_readback_heap readback;
    pthread_mutex_t recordings_mutex;
    struct dm_recording *idle_recordings;
    pthread_mutex_t holders_mutex; /* Taken before `mutex`. */
    uint32_t lock_holders, locked_channels;

    /* Guards what follows, submissions and query results. Never held while waiting for the GPU. */
    pthread_mutex_t mutex;
    struct dm_channel channels[DM_SOURCE_LIMIT];
    uint64_t last_gate;
    pthread_t worker;
    pthread_cond_t worker_wake;
    bool has_worker, worker_is_idle, worker_must_stop;
};

extern const struct dm_hook dm_device_hooks[];

/* By a VkDevice or a VkQueue. */
struct dm_device *dm_device_of(const void *handle);
/* NULL for a source that the host does not program. */
struct dm_channel *dm_device_channel(struct dm_device *device, const struct dm_source *source);
/* Passes the result on, noting a lost device. */
VkResult dm_device_check(struct dm_device *device, VkResult result);
/* The inputs and channels that a range must record. `skipped` is a step to leave out, or NULL. Also sets
 * `uses_channels`. */
uint32_t dm_selection_needs(struct dm_device *device, const struct dm_selection *selection,
                            const struct dm_step *skipped);
/* Whether the family has the commands that an execution's epilogue uses. */
bool dm_family_can_execute(const struct dm_device *device, uint32_t family);
/* The snapshot sources that cannot be recorded for the family's queues. */
uint32_t dm_family_lacking_channels(const struct dm_device *device, uint32_t family);
enum dm_kind_index dm_family_timestamp_kind(const struct dm_device *device, uint32_t family);
