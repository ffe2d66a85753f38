#pragma once

#include "base/map.h"
#include "base/settings.h"
#include "layer/vulkan/dispatch.h"

struct dm_instance {
    VkInstance handle;
    struct dm_instance_functions next;
    uint32_t api_version;
    bool has_properties2_extension;
    bool has_memory_guard_below; /* See host_memory.h. */
    bool serves_captured_gl;     /* It is Zink's, under our GL library, which captures the same work. */
    struct dm_settings settings;

    pthread_mutex_t probing; /* Held while a dm_gpu is made. */
    struct dm_map gpus;
};

extern const struct dm_hook dm_instance_hooks[];

/* By a VkInstance or a VkPhysicalDevice. */
struct dm_instance *dm_instance_of(const void *handle);
bool dm_names_include(const char *const *names, uint32_t count, const char *name);
