#include "tests/stress/stream.h"

#include <inttypes.h>

enum {
    FRAME_BUFFERS = UNITS * 2 * (UNIT_PRIMARIES + 1)
};

/* The batches of one call. */
struct call {
    VkCommandBuffer buffers[FRAME_BUFFERS];
    uint32_t sizes[FRAME_BUFFERS];
    uint32_t buffer_count, batch_count;
};

uint32_t stream_random(struct stream *stream, uint32_t limit)
{
    stream->random = stream->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(stream->random >> 33) % limit;
}

void stream_start_app(const struct stream *stream, struct app *app, struct options options)
{
    static const char *const granularities[] = {"draw", "pass", "label", "frame"};
    char counters[256] = "status";
    for (int i = 0; i < COUNTS; i++) {
        if ((i != FRAGMENTS && i != ATOMICS) || getenv("DRAWMETER_SHADERS"))
            snprintf(counters + strlen(counters), sizeof(counters) - strlen(counters), ",%s", count_ids[i]);
    }
    setenv("DRAWMETER_COUNTERS", counters, 1);
    options.statistics = true;
    if (stream->is_captured) {
        setenv("DRAWMETER_CAPTURE", capture_path("c.dmc"), 1);
        capture_start_app(app, granularities[stream->model.per], options);
    } else {
        unsetenv("DRAWMETER_CAPTURE");
        app_start(app, options);
    }
}

static struct pool create_own_pool(struct app *app, VkQueryType type,
                                   VkQueryPipelineStatisticFlags statistics)
{
    return (struct pool){app, own_pool_create_sized(app, type, statistics, UNITS * UNIT_QUERIES)};
}

static struct pool create_pool(struct stream *stream, uint32_t odds)
{
    char ids[256] = "status";
    for (int i = 0; i < COUNTS; i++) {
        if (one_in(stream, odds))
            snprintf(ids + strlen(ids), sizeof(ids) - strlen(ids), " %s", count_ids[i]);
    }
    return pool_create(stream->app, ids, UNITS * UNIT_QUERIES);
}

static void record_reset(const struct stream *stream, struct unit *unit)
{
    do {
        unit->reset = commands_begin(stream->app);
        for (int i = 0; i < POOLS; i++) {
            if (stream->pools[i].handle)
                vkCmdResetQueryPool(unit->reset, stream->pools[i].handle, unit->first_query, UNIT_QUERIES);
        }
    } while (!commands_end(unit->reset));
}

static void end_model_frame(struct stream *stream)
{
    if (stream->is_captured)
        end_frame(stream->app, 0, NULL);
    model_end_frame(&stream->model);
}

void stream_start(struct stream *stream, struct app *app)
{
    stream->app = app;
    stream->random = stream->seed * 0x9e3779b97f4a7c15U;
    stream->is_mock = stream->model.knows_time = !strcmp(app->properties.deviceName, "mock");
    /* lavapipe 22.3 corrupts its memory when a label ends in another command buffer than it began in. */
    stream->needs_balanced_labels =
        strstr(app->properties.deviceName, "llvmpipe") && !getenv("DM_TEST_VALIDATION_IS_CURRENT");
    /* Validation 1.3.239 aborts on its own lock when a command buffer with queries is pending twice. */
    stream->forbids_overlap = getenv("DM_TEST_VALIDATION") && !getenv("DM_TEST_VALIDATION_IS_CURRENT");
    stream->classic.subpasses = 2;
    scene_init(&stream->classic, app);
    stream->second_subpass = scene_pipeline(&stream->classic, PLAIN_VERTICES, 1);
    stream->dynamic.is_dynamic = true;
    if (app->properties.apiVersion >= VK_API_VERSION_1_3)
        scene_init(&stream->dynamic, app);

    stream->pools[OWN_OCCLUSION_POOL] = create_own_pool(app, VK_QUERY_TYPE_OCCLUSION, 0);
    if (app->features.pipelineStatisticsQuery)
        stream->pools[OWN_STATISTICS_POOL] =
            create_own_pool(app, VK_QUERY_TYPE_PIPELINE_STATISTICS, OWN_STATISTICS);
    if (!app->options.no_extension) {
        stream->pools[FULL_POOL] = create_pool(stream, 1);
        stream->pools[SPARSE_POOL] = create_pool(stream, 4);
    }
    for (int i = 0; i < POOLS; i++) {
        if (stream->pools[i].handle)
            name_object(app, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)stream->pools[i].handle, "own");
    }
    stream->fence = fence_create(app);
    for (uint32_t i = 0; i < UNITS; i++) {
        stream->units[i].first_query = i * UNIT_QUERIES;
        stream->units[i].command_pool = app_create_command_pool(app);
        record_reset(stream, &stream->units[i]);
    }
    end_model_frame(stream);
}

void stream_stop(struct stream *stream)
{
    OK(vkQueueWaitIdle(stream->app->queue));
    for (struct unit *unit = stream->units; unit < stream->units + UNITS; unit++) {
        vkDestroyCommandPool(stream->app->device, unit->command_pool, NULL);
        free(unit->levels[0].handles.items);
        free(unit->levels[1].handles.items);
        free(unit->events.items);
    }
}

static void abandon_a_recording(const struct stream *stream, VkCommandBuffer commands)
{
    commands_restart(commands);
    if (stream->pools[FULL_POOL].handle)
        vkCmdBeginQuery(commands, stream->pools[FULL_POOL].handle, 0, 0);
    scene_begin(&stream->classic, commands, 0);
    scene_draw(&stream->classic, commands, 1);
    OK(vkResetCommandBuffer(commands, 0));
}

/* In each way that Vulkan has, the last being to leave it to the next vkBeginCommandBuffer. */
static void discard(struct stream *stream, struct unit *unit)
{
    VkDevice device = stream->app->device;
    uint32_t way = stream_random(stream, 6);
    for (int level = 0; way < 2 && level < 2; level++) {
        if (way == 0 && unit->levels[level].handles.count)
            vkFreeCommandBuffers(device, unit->command_pool, unit->levels[level].handles.count,
                                 unit->levels[level].handles.items);
        unit->levels[level].handles.count = 0;
    }
    if (way == 1) {
        vkDestroyCommandPool(device, unit->command_pool, NULL);
        unit->command_pool = app_create_command_pool(stream->app);
    } else if (way == 2) {
        OK(vkResetCommandPool(device, unit->command_pool, 0));
    } else if (way == 3) {
        abandon_a_recording(stream, unit->levels[0].handles.items[0]);
    }
    unit->is_recorded = false;
}

static VkResult send(const struct stream *stream, const struct call *call, bool is_version2, VkFence fence)
{
    VkSubmitInfo infos[FRAME_BUFFERS];
    VkSubmitInfo2 infos2[FRAME_BUFFERS];
    VkCommandBufferSubmitInfo buffers[FRAME_BUFFERS];
    for (uint32_t i = 0; i < call->buffer_count; i++)
        buffers[i] =
            (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, call->buffers[i]};
    for (uint32_t i = 0, first = 0; i < call->batch_count; first += call->sizes[i++]) {
        infos[i] = (VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = call->sizes[i],
                                  .pCommandBuffers = call->buffers + first};
        infos2[i] = (VkSubmitInfo2){VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = call->sizes[i],
                                    .pCommandBufferInfos = buffers + first};
    }
    const struct app *app = stream->app;
    return is_version2 ? DEVICE_CALL(app, vkQueueSubmit2)(app->queue, call->batch_count, infos2, fence)
                       : vkQueueSubmit(app->queue, call->batch_count, infos, fence);
}

static VkResult excuse_loss(struct stream *stream, const struct call *call, VkResult result)
{
    stream->is_lost = result == VK_ERROR_DEVICE_LOST && fault_has_come() && call->batch_count > 1;
    return stream->is_lost ? VK_SUCCESS : result;
}

static void flush(struct stream *stream, struct call *call, VkFence fence)
{
    bool is_version2 = stream->dynamic.app && one_in(stream, 2);
    if (!stream->is_lost)
        OK(excuse_loss(stream, call, send(stream, call, is_version2, fence)));
    call->buffer_count = call->batch_count = 0;
}

static void add_buffer(struct stream *stream, struct call *call, VkCommandBuffer commands, bool is_resumed)
{
    if (!is_resumed && call->batch_count && one_in(stream, 4))
        flush(stream, call, VK_NULL_HANDLE);
    if (!call->batch_count || (!is_resumed && one_in(stream, 3)))
        call->sizes[call->batch_count++] = 0;
    call->buffers[call->buffer_count++] = commands;
    call->sizes[call->batch_count - 1]++;
}

static void reset(struct stream *stream, struct call *call, struct unit *unit, bool is_pending)
{
    bool is_queued = is_pending || one_in(stream, 2);
    if (is_queued)
        add_buffer(stream, call, unit->reset, false);
    for (int i = 0; !is_queued && i < POOLS; i++) {
        if (stream->pools[i].handle)
            vkResetQueryPool(stream->app->device, stream->pools[i].handle, unit->first_query, UNIT_QUERIES);
    }
    unit->held = (struct queries){0};
    stream->did[is_queued ? DID_QUEUED_RESET : DID_HOST_RESET]++;
}

static void run(struct stream *stream, struct call *call, struct unit *unit, bool is_pending)
{
    bool is_labelled = one_in(stream, 6);
    reset(stream, call, unit, is_pending);
    if (is_labelled) {
        flush(stream, call, VK_NULL_HANDLE);
        DEVICE_CALL(stream->app, vkQueueBeginDebugUtilsLabelEXT)
        (stream->app->queue, &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "Q"});
        model_add(&stream->model, &(struct event){LABEL_BEGIN, 'Q'});
    }
    for (uint32_t i = 0; i < unit->levels[0].used; i++)
        add_buffer(stream, call, unit->levels[0].handles.items[i], unit->is_resumed[i]);
    DM_EACH (event, &unit->events)
        model_add(&stream->model, event);
    if (is_labelled) {
        flush(stream, call, VK_NULL_HANDLE);
        DEVICE_CALL(stream->app, vkQueueEndDebugUtilsLabelEXT)(stream->app->queue);
        model_add(&stream->model, &(struct event){LABEL_END});
    }
    stream->did[DID_RESUBMIT] += unit->has_run;
    unit->has_run = true;
    unit->held = unit->recorded;
}

static void check_own_query(const struct stream *stream, int pool, uint32_t query, const uint64_t *counts,
                            const char *where)
{
    uint64_t seen[2] = {0}, expected[2] = {counts[SAMPLES]};
    if (pool == OWN_STATISTICS_POOL)
        memcpy(expected, (uint64_t[]){counts[VERTICES], counts[INVOCATIONS]}, sizeof(expected));
    OK(vkGetQueryPoolResults(stream->app->device, stream->pools[pool].handle, query, 1, sizeof(seen), seen,
                             sizeof(seen), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    if (memcmp(seen, expected, sizeof(seen)) != 0)
        fail_msg("%s: the application's own query has %" PRIu64 " and %" PRIu64 ", not %" PRIu64
                 " and %" PRIu64,
                 where, seen[0], seen[1], expected[0], expected[1]);
}

static void check_unit(struct stream *stream, const struct unit *unit)
{
    struct result result;
    for (int pool = 0; pool < POOLS; pool++) {
        uint32_t used = unit->held.used[pool];
        for (uint32_t i = 0; i < used; i++) {
            const struct tally *expected = &unit->held.expected[pool][i];
            uint32_t query = unit->first_query + i;
            char where[96];
            snprintf(where, sizeof(where), "seed %" PRIu64 ", frame %u, pool %d, query %u", stream->seed,
                     stream->model.next.frame, pool, query);
            if (pool < FULL_POOL) {
                check_own_query(stream, pool, query, expected->counts, where);
                continue;
            }
            VkQueryResultFlags flags = one_in(stream, 2) ? VK_QUERY_RESULT_WAIT_BIT : 0;
            OK(pool_try_read(&stream->pools[pool], query, flags, &result));
            check_query(&stream->model, result, expected, where);
        }
        /* Validation objects to reading a query that has not run. */
        if (pool >= FULL_POOL && stream->pools[pool].handle && used < UNIT_QUERIES && !validation_is_above())
            assert_int_equal(pool_try_read(&stream->pools[pool], unit->first_query + used, 0, &result),
                             VK_NOT_READY);
    }
}

bool stream_run_frame(struct stream *stream)
{
    struct call call = {0};
    for (uint32_t i = 0, first = stream_random(stream, UNITS); i < UNITS; i++) {
        struct unit *unit = &stream->units[(first + i) % UNITS];
        if (!unit->is_recorded)
            unit_record(stream, unit);
        if (!one_in(stream, 4)) {
            run(stream, &call, unit, false);
            if (unit->may_overlap && one_in(stream, 2) && !stream->forbids_overlap)
                run(stream, &call, unit, true);
        } else if (one_in(stream, 2)) {
            reset(stream, &call, unit, false);
        }
    }
    flush(stream, &call, stream->fence);
    if (stream->is_lost)
        return false;
    OK(vkWaitForFences(stream->app->device, 1, &stream->fence, VK_TRUE, UINT64_MAX));
    OK(vkResetFences(stream->app->device, 1, &stream->fence));

    /* Results outlive their command buffers. */
    for (struct unit *unit = stream->units; unit < stream->units + UNITS; unit++) {
        if (one_in(stream, 2) ||
            (unit->has_run && unit->usage == VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
            discard(stream, unit);
        check_unit(stream, unit);
    }
    end_model_frame(stream);
    return true;
}
