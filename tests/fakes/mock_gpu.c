/* The mock driver's queues, which run commands, and everything that waits for them. */
#include <pthread.h>

#include "base/thread.h"
#include "tests/fakes/mock_internal.h"

struct batch {
    struct batch *next;
    struct object *wait, *signal, *fence, *buffers[64];
    uint64_t wait_value, signal_value;
    uint32_t count, pass;
};

struct queue {
    pthread_t thread;
    struct batch *first;
    struct work work;
    bool is_stopping;
};

static pthread_mutex_t mutex;
static pthread_cond_t changed;

/* Tests change `mock` without the mutex, hence the time limit. */
static void pause_briefly(void)
{
    uint64_t deadline = dm_deadline(DM_MILLISECOND);
    pthread_cond_clockwait(&changed, &mutex, CLOCK_MONOTONIC,
                           &(struct timespec){(time_t)(deadline / DM_SECOND), (long)(deadline % DM_SECOND)});
}

static VkResult leave(VkResult result)
{
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
    return mock.is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static uint64_t total(struct work work)
{
    return work.drawn + work.dispatched;
}

static void copy_query(const struct object *pool, const struct query *query, uint64_t *out)
{
    const uint32_t absent = 0x18 | 0x300;
    if (!query->done)
        abort(); /* A real GPU would wait for ever. */
    if (!pool->queries.pipelineStatistics)
        *out = pool->queries.queryType == VK_QUERY_TYPE_TIMESTAMP ? query->ticks : query->values[0].drawn;
    for (uint32_t bit = 1; bit <= pool->queries.pipelineStatistics; bit *= 2) {
        bool is_compute = bit == VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;
        if (pool->queries.pipelineStatistics & bit)
            *out++ = bit & absent ? 777 : is_compute ? query->values[0].dispatched : query->values[0].drawn;
    }
}

static void run(struct queue *queue, const struct command *command, uint32_t batch_pass)
{
    struct query *query =
        command->pool && command->pool->query ? &command->pool->query[command->first] : NULL;
    uint32_t pass = command->pool && command->pool->counter_count ? batch_pass : 0;
    if (command->operation == DRAW) {
        queue->work.drawn += command->count;
    } else if (command->operation == DISPATCH) {
        queue->work.dispatched += command->count;
    } else if (command->operation == EXECUTE && command->pool) {
        DM_EACH (inner, &command->pool->commands)
            run(queue, inner, batch_pass);
    } else if (command->operation == COPY) {
        memcpy(command->to, command->from, command->value);
    } else if (command->operation == FILL) {
        for (uint32_t i = 0; i < command->count; i++)
            ((_Atomic uint32_t *)command->to)[i] = (uint32_t)command->value;
    } else if (!query) {
        abort();
    } else if (command->operation == RESET) {
        memset(query, 0, command->count * sizeof(*query));
    } else if (command->operation == COPY_QUERIES) {
        for (uint32_t i = 0; i < command->count; i++)
            copy_query(command->pool, query + i, (uint64_t *)(command->to + i * command->value));
    } else if (command->operation == BEGIN) {
        query->start = queue->work;
    } else {
        query->values[pass] = (struct work){queue->work.drawn - query->start.drawn,
                                            queue->work.dispatched - query->start.dispatched};
        query->ticks = (mock.first_tick + total(queue->work) * 1000) % (UINT64_C(1) << 36);
        query->done |= 1U << pass;
    }
}

/* The native counters have command-buffer scope. */
static void check_scope(const struct object *buffer, const struct command *command)
{
    size_t position = (size_t)(command - buffer->commands.items);
    if (command->pool && command->pool->counter_count &&
        ((command->operation == BEGIN && position) ||
         (command->operation == END && position + 1 != buffer->commands.count)))
        abort();
}

static void *serve(void *argument)
{
    struct queue *queue = argument;
    pthread_mutex_lock(&mutex);
    while (!queue->is_stopping) {
        struct batch *batch = queue->first;
        if (!batch || mock.is_paused || mock.is_lost ||
            (batch->wait && batch->wait->value < batch->wait_value)) {
            pause_briefly();
            continue;
        }
        if (batch->wait && !batch->wait->is_timeline)
            batch->wait->value = 0;
        for (uint32_t i = 0; i < batch->count && !mock.drops_work; i++) {
            DM_EACH (command, &batch->buffers[i]->commands) {
                check_scope(batch->buffers[i], command);
                run(queue, command, batch->pass);
            }
        }
        if (batch->signal)
            batch->signal->value = batch->signal_value;
        if (batch->fence)
            batch->fence->value = 1;
        queue->first = batch->next;
        free(batch);
        pthread_cond_broadcast(&changed);
    }
    leave(VK_SUCCESS);
    return NULL;
}

void mock_start_queues(struct object *device)
{
    for (uint32_t i = 0; i < 4 + mock.extra_graphics_queues && DM_PUSH(&device->children, mock_object());
         i++) {
        struct queue *queue = device->children.items[i]->queue = calloc(1, sizeof(*queue));
        pthread_create(&queue->thread, NULL, serve, queue);
    }
}

void mock_stop_queues(struct object *device)
{
    pthread_mutex_lock(&mutex);
    DM_EACH (child, &device->children)
        (*child)->queue->is_stopping = true;
    leave(VK_SUCCESS);
    DM_EACH (child, &device->children) {
        struct queue *queue = (*child)->queue;
        pthread_join(queue->thread, NULL);
        for (struct batch *batch = queue->first, *next; batch; batch = next) {
            next = batch->next;
            free(batch);
        }
        free(queue);
    }
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    *queue =
        (VkQueue)OBJECT(device)->children.items[family ? family + 1 + mock.extra_graphics_queues : index];
}

static void describe(struct batch *batch, const VkSubmitInfo *info)
{
    const VkTimelineSemaphoreSubmitInfo *values =
        mock_find(info, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    const VkPerformanceQuerySubmitInfoKHR *pass =
        mock_find(info, VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR);
    if (pass)
        mock.saw_pass_structure = true;
    ADD_RELAXED(mock.submitted_buffers, (int)info->commandBufferCount);
    batch->pass = pass ? pass->counterPassIndex : 0;
    batch->wait = info->waitSemaphoreCount ? OBJECT(*info->pWaitSemaphores) : NULL;
    batch->signal = info->signalSemaphoreCount ? OBJECT(*info->pSignalSemaphores) : NULL;
    batch->wait_value = values && batch->wait && batch->wait->is_timeline ? *values->pWaitSemaphoreValues : 1;
    batch->signal_value =
        values && batch->signal && batch->signal->is_timeline ? *values->pSignalSemaphoreValues : 1;
    for (; batch->count < info->commandBufferCount; batch->count++)
        batch->buffers[batch->count] = OBJECT(info->pCommandBuffers[batch->count]);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    pthread_mutex_lock(&mutex);
    ADD_RELAXED(mock.submits, 1);
    struct batch **end = &OBJECT(queue)->queue->first;
    while (*end)
        end = &(*end)->next;
    for (uint32_t i = 0; i <= count; i++, end = &(*end)->next) {
        *end = calloc(1, sizeof(**end));
        if (i < count)
            describe(*end, &infos[i]);
        else
            (*end)->fence = OBJECT(fence);
    }
    return leave(VK_SUCCESS);
}

static VkResult wait_for_queue(VkQueue queue)
{
    pthread_mutex_lock(&mutex);
    while (OBJECT(queue)->queue->first && !mock.is_lost)
        pause_briefly();
    return leave(VK_SUCCESS);
}

static VkResult wait_idle(VkDevice device)
{
    VkResult result = VK_SUCCESS;
    DM_EACH (queue, &OBJECT(device)->children)
        result = wait_for_queue((VkQueue)*queue);
    return result;
}

static VkResult wait_fence(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                           uint64_t timeout)
{
    pthread_mutex_lock(&mutex);
    while (timeout && !OBJECT(*fences)->value && !mock.is_lost)
        pause_briefly();
    return leave(OBJECT(*fences)->value ? VK_SUCCESS : VK_TIMEOUT);
}

static VkResult fence_status(VkDevice device, VkFence fence)
{
    pthread_mutex_lock(&mutex);
    return leave(OBJECT(fence)->value ? VK_SUCCESS : VK_NOT_READY);
}

static VkResult set_value(struct object *object, uint64_t value)
{
    pthread_mutex_lock(&mutex);
    object->value = value;
    return leave(VK_SUCCESS);
}

static VkResult reset_fence(VkDevice device, uint32_t count, const VkFence *fences)
{
    return set_value(OBJECT(*fences), 0);
}

static VkResult signal_semaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    return set_value(OBJECT(info->semaphore), info->value);
}

static VkResult semaphore_value(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    pthread_mutex_lock(&mutex);
    *value = OBJECT(semaphore)->value;
    return leave(VK_SUCCESS);
}

static void reset_queries(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
    memset(OBJECT(pool)->query + first, 0, count * sizeof(struct query));
}

static VkResult native_results(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count,
                               size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    const struct object *pool = OBJECT(handle);
    const struct query *query = &pool->query[first];
    for (uint32_t i = 0; !pool->counter_count && i < count; i++)
        copy_query(pool, query + i, (uint64_t *)((char *)data + i * stride));
    if (!pool->counter_count)
        return VK_SUCCESS;
    unsigned needed = 1;
    for (uint32_t i = 0; i < pool->counter_count; i++)
        needed |= pool->counters[i] == 1 ? 2 : 0;
    pthread_mutex_lock(&mutex);
    while (flags & VK_QUERY_RESULT_WAIT_BIT && query->done != needed && !mock.is_lost)
        pause_briefly();
    VkPerformanceCounterResultKHR *results = data;
    for (uint32_t i = 0; query->done == needed && i < pool->counter_count; i++) {
        if (pool->counters[i] == 0)
            results[i].uint64 = 100 + total(query->values[0]);
        else if (pool->counters[i] == 1)
            results[i].uint32 = 200 + (uint32_t)total(query->values[1]);
        else
            results[i].float64 = 300 + (double)total(query->values[0]);
    }
    return leave(query->done == needed ? VK_SUCCESS : VK_NOT_READY);
}

/* Like ANV, it refuses a second holder. */
static VkResult acquire_lock(VkDevice device, const VkAcquireProfilingLockInfoKHR *info)
{
    if (mock.lock_is_busy || mock.lock_holders)
        return VK_TIMEOUT;
    mock.lock_holders++;
    return VK_SUCCESS;
}

static void release_lock(VkDevice device)
{
    mock.lock_holders--;
}

const struct dm_hook mock_gpu_functions[] = {
    DM_HOOK(GetDeviceQueue, get_queue),
    DM_HOOK(QueueSubmit, submit),
    DM_HOOK(QueueWaitIdle, wait_for_queue),
    DM_HOOK(DeviceWaitIdle, wait_idle),
    DM_HOOK(WaitForFences, wait_fence),
    DM_HOOK(GetFenceStatus, fence_status),
    DM_HOOK(ResetFences, reset_fence),
    DM_HOOK(SignalSemaphore, signal_semaphore),
    DM_HOOK(GetSemaphoreCounterValue, semaphore_value),
    DM_HOOK(ResetQueryPool, reset_queries),
    DM_HOOK(GetQueryPoolResults, native_results),
    DM_HOOK(AcquireProfilingLockKHR, acquire_lock),
    DM_HOOK(ReleaseProfilingLockKHR, release_lock),
    {0},
};
