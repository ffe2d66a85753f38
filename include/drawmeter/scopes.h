/*
 * GPU counters for named scopes of a Vulkan frame. C11 or C++17, with GCC or Clang, and nothing to link.
 *
 * It uses only VK_KHR_performance_query, from Drawmeter's layer or from the driver. Where there is none,
 * drawmeter_create gives NULL, and every other function takes that and does nothing. scopes.md is the guide.
 */
#ifndef DRAWMETER_SCOPES_H
#define DRAWMETER_SCOPES_H

#include <fnmatch.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

/* The bits of the `status` counter. */
enum {
    DRAWMETER_STATUS_PARTIAL = 1,
    DRAWMETER_STATUS_INTERPOLATED = 2,
    DRAWMETER_STATUS_SAMPLES_LOST = 4,
    DRAWMETER_STATUS_PERTURBED = 8,
    DRAWMETER_STATUS_SHARED = 16,
    DRAWMETER_STATUS_INVALID = 32,
};

/* Zero it first. Everything after `counters` is optional. */
typedef struct drawmeter_options {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    VkPhysicalDevice gpu;
    VkDevice device;
    VkQueue queue; /* The one that runs the scopes. */
    uint32_t queue_family;
    const char *counters; /* IDs or globs, separated by commas. */

    uint32_t max_scopes;       /* In a frame. 1,024 by default. */
    uint32_t frames_in_flight; /* 3 by default. */
    uint32_t max_views;        /* Of a multiview pass that holds scopes. */
    bool outside_passes_only;  /* No scope begins in a render pass, which admits a tiling GPU's counters. */
    bool never_nest_queries;   /* For a validation layer above Drawmeter's: depths then take turns. */
    void (*warn)(const char *message); /* By default, to stderr. */
} drawmeter_options;

typedef struct drawmeter_counter {
    char id[VK_MAX_DESCRIPTION_SIZE];
    VkPerformanceCounterUnitKHR unit;
} drawmeter_counter;

typedef struct drawmeter_result {
    const char *name;
    uint32_t depth;       /* Within its command buffer, from 0. */
    uint32_t status;      /* Invalid, too, for a scope that was left open or never ran. */
    const double *values; /* One per counter, inner scopes included. NaN where this frame has none. */
} drawmeter_result;

typedef struct drawmeter_frame {
    uint64_t number; /* From 0. */
    uint32_t counter_count, scope_count;
    const drawmeter_counter *counters;
    const drawmeter_result *scopes; /* Command buffer by command buffer, each before those inside it. */
    uint32_t excess_scopes;         /* Past max_scopes, and so left out. */
    uint32_t unbalanced_scopes;     /* Begins without an end, and ends without a begin. */
    uint64_t lost_frames;           /* Just before this one: unread, or with too many in flight. */
} drawmeter_frame;

typedef struct drawmeter_scopes drawmeter_scopes;

/* What drawmeter_enable adds. It must last until vkCreateDevice returns. */
typedef struct drawmeter_device_additions {
    VkPhysicalDevicePerformanceQueryFeaturesKHR features;
    const char *extensions[512];
} drawmeter_device_additions;

/* Adds the extension to `info`, if the GPU has it. Of the options it needs the loader, instance and GPU. */
static inline bool drawmeter_enable(const drawmeter_options *options, VkDeviceCreateInfo *info,
                                    drawmeter_device_additions *additions);
/* Takes the profiling lock, and submits to the queue. */
static inline drawmeter_scopes *drawmeter_create(const drawmeter_options *options);
/* Waits for the queue. Command buffers that hold scopes may not be submitted afterwards. */
static inline void drawmeter_destroy(drawmeter_scopes *scopes);

/*
 * From any thread that is recording. A scope ends in the command buffer and subpass in which it began, and
 * that buffer runs once, in this frame. `name` must last until the frame has been read.
 */
static inline void drawmeter_begin(drawmeter_scopes *scopes, VkCommandBuffer commands, const char *name);
/* For a name that does not last. It keeps 63 bytes. */
static inline void drawmeter_begin_copy(drawmeter_scopes *scopes, VkCommandBuffer commands, const char *name);
static inline void drawmeter_end(drawmeter_scopes *scopes, VkCommandBuffer commands);
/* Ends what was left open by mistake, before vkEndCommandBuffer, and reports it as unbalanced. */
static inline void drawmeter_end_all(drawmeter_scopes *scopes, VkCommandBuffer commands);
/* A scope that lasts to the end of the block. */
#define DRAWMETER_SCOPE(scopes, commands, name) \
    __attribute__((cleanup(drawmeter_leave_), unused)) const drawmeter_block_ DRAWMETER_NAME_(__COUNTER__) = \
        drawmeter_enter_(scopes, commands, name)

/* After the frame's last submit, while no thread records scopes. It submits to the queue, and never waits. */
static inline void drawmeter_end_frame(drawmeter_scopes *scopes);
/* The oldest finished frame, or NULL, on the thread that ends frames. It lasts until the next call of either.
 */
static inline const drawmeter_frame *drawmeter_read(drawmeter_scopes *scopes);
/* How many frames give each counter of each scope once. 1, unless counters or depths take turns. */
static inline uint32_t drawmeter_period(const drawmeter_scopes *scopes);

/* NaN when the frame has no such value. */
static inline double drawmeter_value(const drawmeter_frame *frame, const drawmeter_result *scope,
                                     const char *id);
/* The sum over the scopes of one name. NaN, which passes no budget, if there are none or any part is missing.
 */
static inline double drawmeter_total(const drawmeter_frame *frame, const char *name, const char *id);

/* The rest is the implementation. Names that end in an underscore may change. */

#define DRAWMETER_PASTE_(a, b) a##b
#define DRAWMETER_NAME_(number) DRAWMETER_PASTE_(drawmeter_block_, number)
#define DRAWMETER_ARRAY_(type, count) ((type *)calloc((size_t)(count) + 1, sizeof(type)))
#define DRAWMETER_INFO_(type, name, tag) \
    type name; \
    memset(&(name), 0, sizeof(name)); \
    (name).sType = VK_STRUCTURE_TYPE_##tag
#define DRAWMETER_LOAD_(options, name) \
    ((PFN_##name)(options)->get_instance_proc_addr((options)->instance, #name))

/* clang-format off */
#define DRAWMETER_FUNCTIONS_(X) \
    X(CmdBeginQuery) X(CmdEndQuery) X(CmdResetQueryPool) X(GetQueryPoolResults) X(CreateQueryPool) \
    X(DestroyQueryPool) X(AcquireProfilingLockKHR) X(ReleaseProfilingLockKHR) X(CreateCommandPool) \
    X(DestroyCommandPool) X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) X(CreateFence) \
    X(DestroyFence) X(ResetFences) X(GetFenceStatus) X(QueueSubmit) X(QueueWaitIdle)
/* clang-format on */

enum {
    DRAWMETER_NAME_SIZE_ = 64
};

/* Counters that fit one pass. Such sets take turns, since a live frame cannot be run again. */
typedef struct drawmeter_set_ {
    VkQueryPool pool;
    uint32_t first, count; /* Among the chosen counters. `status` follows them, if there is one. */
} drawmeter_set_;

/* Scopes are numbered from 1 in their frame. */
typedef struct drawmeter_scope_ {
    const char *name;
    uint32_t parent, next; /* In its command buffer. */
    uint32_t depth;
    bool is_first, is_measured, is_ended;
} drawmeter_scope_;

typedef struct drawmeter_buffer_ {
    VkCommandBuffer commands;
    uint32_t innermost, last;
    uint32_t left_out; /* Open scopes that found no room. */
} drawmeter_buffer_;

typedef struct drawmeter_slot_ {
    drawmeter_scope_ *scopes;
    char *names;
    VkFence fence; /* Some drivers hand out zeros for a query that has not finished. */
    const drawmeter_set_ *set;
    uint64_t number;
    uint32_t first_query, depth, count, unbalanced;
    bool is_submitted;
} drawmeter_slot_;

struct drawmeter_scopes {
#define DRAWMETER_FIELD_(name) PFN_vk##name name;
    DRAWMETER_FUNCTIONS_(DRAWMETER_FIELD_)
    drawmeter_options options;
    drawmeter_slot_ *slot;      /* Being recorded. NULL in a frame that has none. */
    drawmeter_buffer_ *buffers; /* This frame's, hashed. */
    uint32_t buffer_mask;
    bool nests, is_locked, has_failed;

    drawmeter_counter *counters;
    uint32_t *indices;
    VkPerformanceCounterStorageKHR *storages;
    uint32_t counter_count, status_index;
    drawmeter_set_ *sets;
    uint32_t set_count, depth_count, next_set, next_depth;

    drawmeter_slot_ *slots;
    uint32_t slot_count, next_slot;
    VkCommandPool command_pool;
    VkCommandBuffer *resets; /* For each slot, for each set. */
    uint64_t number, next_unread;

    drawmeter_frame frame;
    drawmeter_result *results;
    double *values;
    VkPerformanceCounterResultKHR *raw;
    bool *has_raw;
};

static inline void drawmeter_warn_(const drawmeter_options *options, const char *message)
{
    if (options->warn)
        options->warn(message);
    else
        fprintf(stderr, "drawmeter: %s\n", message);
}

static inline bool drawmeter_enable(const drawmeter_options *options, VkDeviceCreateInfo *info,
                                    drawmeter_device_additions *additions)
{
    const char *const name = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
    PFN_vkEnumerateDeviceExtensionProperties list =
        DRAWMETER_LOAD_(options, vkEnumerateDeviceExtensionProperties);
    uint32_t count = 0;
    list(options->gpu, NULL, &count, NULL);
    VkExtensionProperties *offered = DRAWMETER_ARRAY_(VkExtensionProperties, count);
    bool is_offered = false;
    if (offered && list(options->gpu, NULL, &count, offered) == VK_SUCCESS) {
        for (uint32_t i = 0; i < count; i++)
            is_offered |= !strcmp(offered[i].extensionName, name);
    }
    free(offered);
    if (!is_offered || info->enabledExtensionCount >= sizeof(additions->extensions) / sizeof(name))
        return false;

    count = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], name) != 0)
            additions->extensions[count++] = info->ppEnabledExtensionNames[i];
    }
    additions->extensions[count] = name;
    info->enabledExtensionCount = count + 1;
    info->ppEnabledExtensionNames = additions->extensions;

    DRAWMETER_INFO_(VkPhysicalDevicePerformanceQueryFeaturesKHR, features,
                    PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    for (const VkBaseInStructure *link = (const VkBaseInStructure *)info->pNext; link; link = link->pNext) {
        if (link->sType == features.sType)
            return true;
    }
    features.pNext = (void *)info->pNext;
    features.performanceCounterQueryPools = VK_TRUE;
    additions->features = features;
    info->pNext = &additions->features;
    return true;
}

typedef struct drawmeter_offer_ {
    uint32_t count;
    VkPerformanceCounterKHR *counters;
    VkPerformanceCounterDescriptionKHR *texts;
} drawmeter_offer_;

/* Edits that turn `typed` into `id`. Those that only add to its front are free: "overdraw" is near
 * "fs.overdraw". */
static inline size_t drawmeter_distance_(const char *typed, const char *id)
{
    size_t row[VK_MAX_DESCRIPTION_SIZE + 1] = {0}, length = strlen(id);
    for (size_t i = 0; typed[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t best = diagonal + (typed[i] != id[j - 1]);
            diagonal = row[j];
            best = row[j] + 1 < best ? row[j] + 1 : best;
            row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
        }
    }
    return row[length];
}

static inline void drawmeter_refuse_(const drawmeter_options *options, const drawmeter_offer_ *offer,
                                     const char *glob)
{
    const char *nearest = "";
    size_t least = SIZE_MAX;
    for (uint32_t i = 0; i < offer->count; i++) {
        size_t distance = drawmeter_distance_(glob, offer->texts[i].name);
        nearest = distance < least ? offer->texts[i].name : nearest;
        least = distance < least ? distance : least;
    }
    char message[3 * VK_MAX_DESCRIPTION_SIZE];
    snprintf(message, sizeof(message), "this queue has no counter \"%s\"; the nearest is \"%s\"", glob,
             nearest);
    drawmeter_warn_(options, message);
}

static inline void drawmeter_match_(drawmeter_scopes *scopes, const drawmeter_offer_ *offer, const char *glob)
{
    bool is_known = false, is_usable = false;
    for (uint32_t i = 0; i < offer->count; i++) {
        const char *id = offer->texts[i].name;
        VkPerformanceCounterScopeKHR scope = offer->counters[i].scope;
        if (strcmp(glob, id) != 0 && fnmatch(glob, id, 0))
            continue;
        is_known = true;
        if (scope != VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR &&
            !(scope == VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR && scopes->options.outside_passes_only))
            continue;
        is_usable = true;
        uint32_t place = 0;
        while (place < scopes->counter_count && scopes->indices[place] != i)
            place++;
        if (place < scopes->counter_count || i == scopes->status_index)
            continue;
        scopes->counter_count++;
        scopes->indices[place] = i;
        scopes->storages[place] = offer->counters[i].storage;
        scopes->counters[place].unit = offer->counters[i].unit;
        memcpy(scopes->counters[place].id, id, VK_MAX_DESCRIPTION_SIZE);
        scopes->nests &= strncmp(id, "driver.", strlen("driver.")) != 0;
    }
    char message[2 * VK_MAX_DESCRIPTION_SIZE];
    snprintf(message, sizeof(message),
             "\"%s\" can measure only whole render passes (see outside_passes_only) or command buffers",
             glob);
    if (!is_known)
        drawmeter_refuse_(&scopes->options, offer, glob);
    else if (!is_usable)
        drawmeter_warn_(&scopes->options, message);
}

static inline void drawmeter_match_all_(drawmeter_scopes *scopes, const drawmeter_offer_ *offer)
{
    /* Only Drawmeter has this counter, and only its own counters may nest. */
    scopes->status_index = UINT32_MAX;
    for (uint32_t i = 0; i < offer->count; i++)
        scopes->status_index = strcmp(offer->texts[i].name, "status") ? scopes->status_index : i;
    scopes->nests = scopes->status_index != UINT32_MAX && !scopes->options.never_nest_queries;

    for (const char *at = scopes->options.counters; at && *(at += strspn(at, ", ")); at += strcspn(at, ",")) {
        char glob[VK_MAX_DESCRIPTION_SIZE];
        size_t length = strcspn(at, ",");
        while (at[length - 1] == ' ')
            length--;
        snprintf(glob, sizeof(glob), "%.*s", (int)length, at);
        drawmeter_match_(scopes, offer, glob);
    }
}

static inline bool drawmeter_choose_(drawmeter_scopes *scopes)
{
    const drawmeter_options *options = &scopes->options;
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR list =
        DRAWMETER_LOAD_(options, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR);
    drawmeter_offer_ offer = {0, NULL, NULL};
    list(options->gpu, options->queue_family, &offer.count, NULL, NULL);
    offer.counters = DRAWMETER_ARRAY_(VkPerformanceCounterKHR, offer.count);
    offer.texts = DRAWMETER_ARRAY_(VkPerformanceCounterDescriptionKHR, offer.count);
    scopes->counters = DRAWMETER_ARRAY_(drawmeter_counter, offer.count);
    scopes->indices = DRAWMETER_ARRAY_(uint32_t, offer.count);
    scopes->storages = DRAWMETER_ARRAY_(VkPerformanceCounterStorageKHR, offer.count);
    scopes->sets = DRAWMETER_ARRAY_(drawmeter_set_, offer.count);
    bool works = offer.counters && offer.texts && scopes->counters && scopes->indices && scopes->storages &&
                 scopes->sets;
    for (uint32_t i = 0; works && i < offer.count; i++) {
        offer.counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        offer.texts[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    works = works && list(options->gpu, options->queue_family, &offer.count, offer.counters, offer.texts) ==
                         VK_SUCCESS;
    if (works)
        drawmeter_match_all_(scopes, &offer);
    free(offer.counters);
    free(offer.texts);
    return works && scopes->counter_count;
}

static inline uint32_t drawmeter_set_width_(const drawmeter_scopes *scopes, const drawmeter_set_ *set)
{
    return set->count + (scopes->status_index != UINT32_MAX);
}

/* With `set->count` counters, it makes the set's pool, or only says whether they fit one pass. */
static inline bool drawmeter_try_set_(drawmeter_scopes *scopes, drawmeter_set_ *set, bool makes_pool)
{
    const drawmeter_options *options = &scopes->options;
    uint32_t *after = &scopes->indices[set->first + set->count], displaced = *after, passes = 0;
    *after = scopes->status_index;
    DRAWMETER_INFO_(VkQueryPoolPerformanceCreateInfoKHR, choice, QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
    choice.queueFamilyIndex = options->queue_family;
    choice.counterIndexCount = drawmeter_set_width_(scopes, set);
    choice.pCounterIndices = scopes->indices + set->first;
    DRAWMETER_LOAD_(options, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)
    (options->gpu, &choice, &passes);
    DRAWMETER_INFO_(VkQueryPoolCreateInfo, info, QUERY_POOL_CREATE_INFO);
    info.pNext = &choice;
    info.queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR;
    info.queryCount = scopes->slot_count * options->max_scopes * options->max_views;
    bool works = passes == 1 && (!makes_pool || scopes->CreateQueryPool(options->device, &info, NULL,
                                                                        &set->pool) == VK_SUCCESS);
    *after = displaced;
    return works;
}

static inline bool drawmeter_make_sets_(drawmeter_scopes *scopes)
{
    for (uint32_t first = 0; first < scopes->counter_count;
         first += scopes->sets[scopes->set_count++].count) {
        drawmeter_set_ *set = &scopes->sets[scopes->set_count];
        set->first = first;
        set->count = 2;
        while (first + set->count <= scopes->counter_count && drawmeter_try_set_(scopes, set, false))
            set->count++;
        set->count--;
        if (!drawmeter_try_set_(scopes, set, true))
            return false;
    }
    return true;
}

static inline bool drawmeter_make_slots_(drawmeter_scopes *scopes)
{
    const drawmeter_options *options = &scopes->options;
    size_t count = options->max_scopes;
    for (scopes->buffer_mask = 15; scopes->buffer_mask < count;)
        scopes->buffer_mask = 2 * scopes->buffer_mask + 1;
    scopes->buffers = DRAWMETER_ARRAY_(drawmeter_buffer_, scopes->buffer_mask);
    scopes->slots = DRAWMETER_ARRAY_(drawmeter_slot_, scopes->slot_count);
    scopes->results = DRAWMETER_ARRAY_(drawmeter_result, count);
    scopes->values = DRAWMETER_ARRAY_(double, count * scopes->counter_count);
    scopes->raw = DRAWMETER_ARRAY_(VkPerformanceCounterResultKHR, count * (scopes->counter_count + 1));
    scopes->has_raw = DRAWMETER_ARRAY_(bool, count);
    bool works = scopes->buffers && scopes->slots && scopes->results && scopes->values && scopes->raw &&
                 scopes->has_raw;
    DRAWMETER_INFO_(VkFenceCreateInfo, fence, FENCE_CREATE_INFO);
    for (uint32_t i = 0; works && i < scopes->slot_count; i++) {
        drawmeter_slot_ *slot = &scopes->slots[i];
        slot->first_query = i * options->max_scopes * options->max_views;
        slot->scopes = DRAWMETER_ARRAY_(drawmeter_scope_, count);
        slot->names = DRAWMETER_ARRAY_(char, count *DRAWMETER_NAME_SIZE_);
        works = slot->scopes && slot->names &&
                scopes->CreateFence(options->device, &fence, NULL, &slot->fence) == VK_SUCCESS;
    }
    return works;
}

/* A query's reset may not share a command buffer with its begin. */
static inline bool drawmeter_record_resets_(drawmeter_scopes *scopes)
{
    const drawmeter_options *options = &scopes->options;
    DRAWMETER_INFO_(VkCommandPoolCreateInfo, pool, COMMAND_POOL_CREATE_INFO);
    pool.queueFamilyIndex = options->queue_family;
    DRAWMETER_INFO_(VkCommandBufferAllocateInfo, buffers, COMMAND_BUFFER_ALLOCATE_INFO);
    buffers.commandBufferCount = scopes->slot_count * scopes->set_count;
    scopes->resets = DRAWMETER_ARRAY_(VkCommandBuffer, buffers.commandBufferCount);
    if (!scopes->resets ||
        scopes->CreateCommandPool(options->device, &pool, NULL, &buffers.commandPool) != VK_SUCCESS)
        return false;
    scopes->command_pool = buffers.commandPool;
    bool works = scopes->AllocateCommandBuffers(options->device, &buffers, scopes->resets) == VK_SUCCESS;
    DRAWMETER_INFO_(VkCommandBufferBeginInfo, begin, COMMAND_BUFFER_BEGIN_INFO);
    for (uint32_t i = 0; works && i < buffers.commandBufferCount; i++) {
        if (scopes->BeginCommandBuffer(scopes->resets[i], &begin) != VK_SUCCESS)
            return false;
        scopes->CmdResetQueryPool(scopes->resets[i], scopes->sets[i % scopes->set_count].pool,
                                  scopes->slots[i / scopes->set_count].first_query,
                                  options->max_scopes * options->max_views);
        works = scopes->EndCommandBuffer(scopes->resets[i]) == VK_SUCCESS;
    }
    return works;
}

/* NULL while the GPU still works on the frame that had the next slot. An unread frame gives way. */
static inline drawmeter_slot_ *drawmeter_take_slot_(drawmeter_scopes *scopes)
{
    drawmeter_slot_ *slot = &scopes->slots[scopes->next_slot];
    VkDevice device = scopes->options.device;
    if (slot->is_submitted && scopes->GetFenceStatus(device, slot->fence) != VK_SUCCESS)
        return NULL;
    if (scopes->ResetFences(device, 1, &slot->fence) != VK_SUCCESS)
        return NULL;
    slot->is_submitted = false;
    slot->number = scopes->number;
    slot->count = slot->unbalanced = 0;
    slot->set = &scopes->sets[scopes->next_set];
    slot->depth = scopes->next_depth % scopes->depth_count;
    scopes->next_slot = (scopes->next_slot + 1) % scopes->slot_count;
    scopes->next_set = (scopes->next_set + 1) % scopes->set_count;
    scopes->next_depth = slot->depth + !scopes->next_set;
    return slot;
}

/* One submit fences the frame that ends, and resets the queries of the next. */
static inline void drawmeter_turn_(drawmeter_scopes *scopes)
{
    drawmeter_slot_ *ended = scopes->slot, *next = drawmeter_take_slot_(scopes);
    DRAWMETER_INFO_(VkSubmitInfo, submit, SUBMIT_INFO);
    if (next) {
        submit.commandBufferCount = 1;
        submit.pCommandBuffers =
            scopes->resets + (size_t)(next - scopes->slots) * scopes->set_count + (next->set - scopes->sets);
    }
    if (ended || next)
        scopes->has_failed = scopes->QueueSubmit(scopes->options.queue, next != NULL, &submit,
                                                 ended ? ended->fence : VK_NULL_HANDLE) != VK_SUCCESS;
    if (ended)
        ended->is_submitted = !scopes->has_failed;
    if (scopes->has_failed)
        drawmeter_warn_(&scopes->options, "scopes have stopped: a submit failed");
    scopes->slot = scopes->has_failed ? NULL : next;
}

/* What went wrong, or NULL. */
static inline const char *drawmeter_start_(drawmeter_scopes *scopes)
{
    drawmeter_options *options = &scopes->options;
    options->max_scopes = options->max_scopes ? options->max_scopes : 1024;
    options->max_views = options->max_views ? options->max_views : 1;
    scopes->slot_count = (options->frames_in_flight ? options->frames_in_flight : 3) + 2;
    scopes->depth_count = 1;
    if ((double)options->max_scopes * options->max_views * (options->frames_in_flight + 2.0) > (1 << 24))
        return "scopes are off: max_scopes, max_views and frames_in_flight ask for too many queries";
    if (!drawmeter_choose_(scopes))
        return "scopes are off: no counter was chosen";
    DRAWMETER_INFO_(VkAcquireProfilingLockInfoKHR, lock, ACQUIRE_PROFILING_LOCK_INFO_KHR);
    lock.timeout = 1000000000;
    scopes->is_locked = scopes->AcquireProfilingLockKHR(options->device, &lock) == VK_SUCCESS;
    if (!scopes->is_locked)
        return "scopes are off: the profiling lock was refused; another program may hold it";
    if (!drawmeter_make_sets_(scopes))
        return "scopes are off: a query pool of one pass could not be made";
    if (!drawmeter_make_slots_(scopes) || !drawmeter_record_resets_(scopes))
        return "scopes are off: memory ran out";
    drawmeter_turn_(scopes);
    return NULL;
}

static inline drawmeter_scopes *drawmeter_create(const drawmeter_options *options)
{
    PFN_vkGetDeviceProcAddr find = DRAWMETER_LOAD_(options, vkGetDeviceProcAddr);
    drawmeter_scopes *scopes =
        find(options->device, "vkAcquireProfilingLockKHR") ? DRAWMETER_ARRAY_(drawmeter_scopes, 0) : NULL;
    if (!scopes)
        return NULL;
    scopes->options = *options;
#define DRAWMETER_FIND_(name) scopes->name = (PFN_vk##name)find(options->device, "vk" #name);
    DRAWMETER_FUNCTIONS_(DRAWMETER_FIND_)
    const char *failure = drawmeter_start_(scopes);
    if (!failure)
        return scopes;
    drawmeter_warn_(options, failure);
    drawmeter_destroy(scopes);
    return NULL;
}

static inline void drawmeter_destroy(drawmeter_scopes *scopes)
{
    if (!scopes)
        return;
    VkDevice device = scopes->options.device;
    scopes->QueueWaitIdle(scopes->options.queue);
    scopes->DestroyCommandPool(device, scopes->command_pool, NULL);
    for (uint32_t i = 0; i < scopes->set_count; i++)
        scopes->DestroyQueryPool(device, scopes->sets[i].pool, NULL);
    for (uint32_t i = 0; scopes->slots && i < scopes->slot_count; i++) {
        scopes->DestroyFence(device, scopes->slots[i].fence, NULL);
        free(scopes->slots[i].scopes);
        free(scopes->slots[i].names);
    }
    if (scopes->is_locked)
        scopes->ReleaseProfilingLockKHR(device);
    void *owned[] = {scopes->buffers, scopes->counters, scopes->indices, scopes->storages,
                     scopes->sets,    scopes->slots,    scopes->resets,  scopes->results,
                     scopes->values,  scopes->raw,      scopes->has_raw, scopes};
    for (size_t i = 0; i < sizeof(owned) / sizeof(owned[0]); i++)
        free(owned[i]);
}

/* NULL when the table is full, which takes more command buffers than there may be scopes. */
static inline drawmeter_buffer_ *drawmeter_find_buffer_(drawmeter_scopes *scopes, VkCommandBuffer commands,
                                                        bool adds)
{
    uint32_t hash = (uint32_t)((uintptr_t)commands * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (uint32_t probe = 0; probe <= scopes->buffer_mask; probe++) {
        drawmeter_buffer_ *buffer = &scopes->buffers[(hash + probe) & scopes->buffer_mask];
        VkCommandBuffer found = __atomic_load_n(&buffer->commands, __ATOMIC_RELAXED);
        if (__builtin_expect(found == commands, 1))
            return buffer;
        if (!found && !adds)
            break;
        if (!found && __atomic_compare_exchange_n(&buffer->commands, &found, commands, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return buffer;
    }
    return NULL;
}

static inline uint32_t drawmeter_query_(const drawmeter_scopes *scopes, const drawmeter_slot_ *slot,
                                        uint32_t number)
{
    return slot->first_query + (number - 1) * scopes->options.max_views;
}

/* Gives the scope's number, or 0. */
static inline uint32_t drawmeter_open_(drawmeter_scopes *scopes, VkCommandBuffer commands, const char *name)
{
    drawmeter_slot_ *slot = scopes ? scopes->slot : NULL;
    if (!slot)
        return 0;
    drawmeter_buffer_ *buffer = drawmeter_find_buffer_(scopes, commands, true);
    uint32_t number = __atomic_add_fetch(&slot->count, 1, __ATOMIC_RELAXED);
    if (__builtin_expect(!buffer || number > scopes->options.max_scopes, 0)) {
        if (buffer)
            buffer->left_out++;
        return 0;
    }
    drawmeter_scope_ *scope = &slot->scopes[number];
    uint32_t depth = buffer->innermost ? slot->scopes[buffer->innermost].depth + 1 : 0;
    const drawmeter_scope_ opened = {
        name, buffer->innermost, 0, depth, !buffer->last, scopes->nests || depth == slot->depth, false};
    *scope = opened;
    if (buffer->last)
        slot->scopes[buffer->last].next = number;
    buffer->innermost = buffer->last = number;
    if (opened.is_measured)
        scopes->CmdBeginQuery(commands, slot->set->pool, drawmeter_query_(scopes, slot, number), 0);
    return number;
}

static inline void drawmeter_begin(drawmeter_scopes *scopes, VkCommandBuffer commands, const char *name)
{
    drawmeter_open_(scopes, commands, name);
}

static inline void drawmeter_begin_copy(drawmeter_scopes *scopes, VkCommandBuffer commands, const char *name)
{
    uint32_t number = drawmeter_open_(scopes, commands, name);
    if (!number)
        return;
    char *copy = scopes->slot->names + (size_t)(number - 1) * DRAWMETER_NAME_SIZE_;
    size_t length = 0;
    for (; length < DRAWMETER_NAME_SIZE_ - 1 && name[length]; length++)
        copy[length] = name[length];
    /* Not in the middle of a UTF-8 character. */
    while (length && (name[length] & 0xc0) == 0x80)
        length--;
    copy[length] = '\0';
    scopes->slot->scopes[number].name = copy;
}

static inline void drawmeter_end(drawmeter_scopes *scopes, VkCommandBuffer commands)
{
    drawmeter_slot_ *slot = scopes ? scopes->slot : NULL;
    if (!slot)
        return;
    drawmeter_buffer_ *buffer = drawmeter_find_buffer_(scopes, commands, false);
    if (__builtin_expect(buffer && buffer->innermost && !buffer->left_out, 1)) {
        uint32_t number = buffer->innermost;
        drawmeter_scope_ *scope = &slot->scopes[number];
        buffer->innermost = scope->parent;
        scope->is_ended = true;
        if (scope->is_measured)
            scopes->CmdEndQuery(commands, slot->set->pool, drawmeter_query_(scopes, slot, number));
    } else if (buffer && buffer->left_out) {
        buffer->left_out--;
    } else if (buffer || __atomic_load_n(&slot->count, __ATOMIC_RELAXED) <= scopes->buffer_mask) {
        __atomic_add_fetch(&slot->unbalanced, 1, __ATOMIC_RELAXED);
    }
}

static inline void drawmeter_end_all(drawmeter_scopes *scopes, VkCommandBuffer commands)
{
    const drawmeter_buffer_ *buffer =
        scopes && scopes->slot ? drawmeter_find_buffer_(scopes, commands, false) : NULL;
    while (buffer && (buffer->innermost || buffer->left_out)) {
        __atomic_add_fetch(&scopes->slot->unbalanced, 1, __ATOMIC_RELAXED);
        drawmeter_end(scopes, commands);
    }
}

typedef struct drawmeter_block_ {
    drawmeter_scopes *scopes;
    VkCommandBuffer commands;
} drawmeter_block_;

static inline drawmeter_block_ drawmeter_enter_(drawmeter_scopes *scopes, VkCommandBuffer commands,
                                                const char *name)
{
    const drawmeter_block_ block = {scopes, commands};
    drawmeter_begin(scopes, commands, name);
    return block;
}

static inline void drawmeter_leave_(const drawmeter_block_ *block)
{
    drawmeter_end(block->scopes, block->commands);
}

static inline uint32_t drawmeter_kept_(const drawmeter_scopes *scopes, const drawmeter_slot_ *slot)
{
    return slot->count < scopes->options.max_scopes ? slot->count : scopes->options.max_scopes;
}

static inline void drawmeter_end_frame(drawmeter_scopes *scopes)
{
    if (!scopes || scopes->has_failed)
        return;
    const drawmeter_slot_ *slot = scopes->slot;
    for (uint32_t number = 1; slot && !scopes->nests && number <= drawmeter_kept_(scopes, slot); number++) {
        if (slot->scopes[number].depth >= scopes->depth_count)
            scopes->depth_count = slot->scopes[number].depth + 1;
    }
    memset(scopes->buffers, 0, ((size_t)scopes->buffer_mask + 1) * sizeof(*scopes->buffers));
    scopes->number++;
    drawmeter_turn_(scopes);
}

static inline uint32_t drawmeter_period(const drawmeter_scopes *scopes)
{
    return scopes ? scopes->set_count * scopes->depth_count : 1;
}

static inline bool drawmeter_fetch_run_(drawmeter_scopes *scopes, const drawmeter_slot_ *slot, uint32_t first,
                                        uint32_t count)
{
    size_t width = drawmeter_set_width_(scopes, slot->set), stride = width * sizeof(*scopes->raw);
    return scopes->GetQueryPoolResults(scopes->options.device, slot->set->pool,
                                       drawmeter_query_(scopes, slot, first), count, count * stride,
                                       scopes->raw + (first - 1) * width, stride, 0) == VK_SUCCESS;
}

/* Neighbouring queries come in one call, unless one of them is in a command buffer that was never submitted.
 */
static inline void drawmeter_fetch_(drawmeter_scopes *scopes, const drawmeter_slot_ *slot)
{
    uint32_t count = drawmeter_kept_(scopes, slot);
    memset(scopes->has_raw, 0, (count + 1) * sizeof(bool));
    for (uint32_t first = 1, end = 1; first <= count; first = ++end) {
        while (end <= count && slot->scopes[end].is_measured && slot->scopes[end].is_ended)
            end++;
        bool has_all = end > first && scopes->options.max_views == 1 &&
                       drawmeter_fetch_run_(scopes, slot, first, end - first);
        for (uint32_t number = first; number < end; number++)
            scopes->has_raw[number] = has_all || drawmeter_fetch_run_(scopes, slot, number, 1);
    }
}

static inline double drawmeter_number_(VkPerformanceCounterResultKHR raw,
                                       VkPerformanceCounterStorageKHR storage)
{
    switch (storage) {
    case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
        return raw.int32;
    case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR:
        return (double)raw.int64;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
        return raw.uint32;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR:
        return (double)raw.uint64;
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
        return (double)raw.float32;
    default:
        return raw.float64;
    }
}

static inline void drawmeter_add_result_(drawmeter_scopes *scopes, const drawmeter_slot_ *slot,
                                         uint32_t number)
{
    const drawmeter_scope_ *scope = &slot->scopes[number];
    const drawmeter_set_ *set = slot->set;
    size_t width = drawmeter_set_width_(scopes, set);
    const VkPerformanceCounterResultKHR *raw = scopes->raw + (number - 1) * width;
    bool has_raw = scopes->has_raw[number];
    double *values = scopes->values + (size_t)scopes->frame.scope_count * scopes->counter_count;
    for (uint32_t i = 0; i < scopes->counter_count; i++) {
        bool is_in_set = i >= set->first && i - set->first < set->count;
        values[i] =
            has_raw && is_in_set ? drawmeter_number_(raw[i - set->first], scopes->storages[i]) : (double)NAN;
    }
    drawmeter_result result = {scope->name, scope->depth,
                               has_raw && width > set->count ? (uint32_t)raw[set->count].uint64 : 0, values};
    if (!scope->is_ended || (scope->is_measured && !has_raw))
        result.status = DRAWMETER_STATUS_INVALID;
    scopes->frame.unbalanced_scopes += !scope->is_ended;
    scopes->results[scopes->frame.scope_count++] = result;
}

static inline const drawmeter_frame *drawmeter_read(drawmeter_scopes *scopes)
{
    drawmeter_slot_ *slot = NULL;
    for (uint32_t i = 0; scopes && i < scopes->slot_count && !(slot && slot->is_submitted); i++)
        slot = &scopes->slots[(scopes->next_slot + i) % scopes->slot_count];
    if (!slot || !slot->is_submitted ||
        scopes->GetFenceStatus(scopes->options.device, slot->fence) != VK_SUCCESS)
        return NULL;
    slot->is_submitted = false;
    uint32_t count = drawmeter_kept_(scopes, slot);
    const drawmeter_frame frame = {slot->number,
                                   scopes->counter_count,
                                   0,
                                   scopes->counters,
                                   scopes->results,
                                   slot->count - count,
                                   slot->unbalanced,
                                   slot->number - scopes->next_unread};
    scopes->frame = frame;
    scopes->next_unread = slot->number + 1;
    drawmeter_fetch_(scopes, slot);
    for (uint32_t first = 1; first <= count; first++) {
        for (uint32_t number = slot->scopes[first].is_first ? first : 0; number;
             number = slot->scopes[number].next)
            drawmeter_add_result_(scopes, slot, number);
    }
    return &scopes->frame;
}

static inline double drawmeter_value(const drawmeter_frame *frame, const drawmeter_result *scope,
                                     const char *id)
{
    for (uint32_t i = 0; frame && i < frame->counter_count; i++) {
        if (!strcmp(frame->counters[i].id, id))
            return scope->values[i];
    }
    return (double)NAN;
}

static inline double drawmeter_total(const drawmeter_frame *frame, const char *name, const char *id)
{
    const uint32_t missing =
        DRAWMETER_STATUS_PARTIAL | DRAWMETER_STATUS_SAMPLES_LOST | DRAWMETER_STATUS_INVALID;
    double total = 0;
    bool is_found = false;
    for (uint32_t i = 0; frame && !frame->excess_scopes && i < frame->scope_count; i++) {
        const drawmeter_result *scope = &frame->scopes[i];
        if (!strcmp(scope->name, name)) {
            total += scope->status & missing ? (double)NAN : drawmeter_value(frame, scope, id);
            is_found = true;
        }
    }
    return is_found ? total : (double)NAN;
}

#endif
