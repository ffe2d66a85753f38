/* Rules of the specification and habits of hardware drivers that lavapipe never shows, on the mock. */
#include <pthread.h>

#include "tests/vulkan/captured.h"

enum {
    TRANSFER_FAMILY = 2,
    INVALID = 32,
};

static VkCommandBuffer begin_on_family(struct app *app, uint32_t family, VkCommandPoolCreateFlags flags)
{
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, flags, family};
    VkCommandPool pool;
    OK(vkCreateCommandPool(app->device, &info, NULL, &pool));
    OWN(app, CommandPool, pool);
    VkCommandBuffer commands = commands_allocate(app, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    OK(vkBeginCommandBuffer(commands,
                            &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    return commands;
}

static void a_wait_ends_when_a_reset_drops_the_work_silently(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_WAIT_LIMIT_MS", "20", 1);
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "cs.invocations", 1);
    mock.drops_work = true;
    submit(app, scene_record_dispatch(&scene, &pool, 0, 1), (struct submit){0});
    struct result result;
    assert_int_equal(pool_try_read(&pool, 0, VK_QUERY_RESULT_WAIT_BIT, &result), VK_ERROR_DEVICE_LOST);
}

static void a_group_of_several_gpus_gets_no_hidden_query(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start_instance(app, (struct options){0});
    VkDeviceGroupDeviceCreateInfo group = {VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO, NULL, 2,
                                           (VkPhysicalDevice[]){app->gpu, app->gpu}};
    app->options.device_chain = &group;
    app_start_device(app);
    scene_init(&scene, app);
    struct pool measured = pool_create(app, "status gpu.time cs.invocations", 1);
    struct pool tallied = pool_create(app, "status cmd.dispatches", 1);
    int objects = mock.objects;
    VkCommandBuffer commands = scene_record_dispatch(&scene, &measured, 0, 5);
    /* The command buffer, and no query pool. */
    assert_int_equal(mock.objects, objects + 1);
    submit(app, commands, (struct submit){0});
    submit(app, scene_record_dispatch(&scene, &tallied, 0, 5), (struct submit){0});
    assert_memory_equal(pool_read(&measured, 0).values, ((uint64_t[]){INVALID, 0, 0}), 3 * sizeof(uint64_t));
    assert_memory_equal(pool_read(&tallied, 0).values, ((uint64_t[]){0, 1}), 2 * sizeof(uint64_t));
}

static void a_device_without_queues_is_not_captured(void **state)
{
    struct app *app = *state;
    app_start_instance(app, (struct options){0});
    VkDevice device;
    OK(vkCreateDevice(app->gpu, &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO}, NULL, &device));
    vkDestroyDevice(device, NULL);
    assert_null(fopen(capture_path("c.dmc"), "r"));
}

static void a_protected_batch_gets_no_command_buffer_of_ours(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "cs.invocations", 1);
    submit(app, scene_record_dispatch(&scene, &pool, 0, 3), (struct submit){0});
    assert_int_equal(count_of(pool_read(&pool, 0), "cs.invocations"), 3);

    VkCommandBuffer commands = begin_on_family(app, 0, VK_COMMAND_POOL_CREATE_PROTECTED_BIT);
    vkCmdResetQueryPool(commands, pool.handle, 0, 1);
    OK(vkEndCommandBuffer(commands));
    VkProtectedSubmitInfo protection = {VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, NULL, VK_TRUE};
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &protection, .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
    mock.submitted_buffers = 0;
    OK(vkQueueSubmit(app->queue, 1, &batch, VK_NULL_HANDLE));
    OK(vkDeviceWaitIdle(app->device));
    assert_int_equal(mock.submitted_buffers, 1);
    assert_int_equal(pool_try_read(&pool, 0, 0, &(struct result){0}), VK_NOT_READY);
}

static void only_a_batch_with_the_programs_queries_fails_when_it_cannot_grow(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", (struct options){0});
    struct pool pool = pool_create(app, "cs.invocations", 1);
    VkCommandBuffer commands = scene_record_dispatch(&scene, &pool, 0, 3), measured = commands;
    VkDeviceGroupSubmitInfo group = {VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO, .commandBufferCount = 1,
                                     .pCommandBufferDeviceMasks = &(uint32_t){1}};
    VkBaseInStructure unknown = {MOCK_UNKNOWN_STRUCTURE, (void *)&group};
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &unknown, .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
    mock.submitted_buffers = 0;
    assert_int_equal(vkQueueSubmit(app->queue, 1, &batch, VK_NULL_HANDLE), VK_ERROR_OUT_OF_HOST_MEMORY);
    assert_int_equal(mock.submitted_buffers, 0);

    commands = record_quad(&scene, 1, 0);
    OK(vkQueueSubmit(app->queue, 1, &batch, VK_NULL_HANDLE));
    end_frame(app, 1, &measured);
    assert_int_equal(count_of(pool_read(&pool, 0), "cs.invocations"), 3);
    capture_read(app);
    assert_gap(1, "VkDeviceGroupSubmitInfo", "");
    assert_int_equal(column_sum("cs.invocations"), 3);
}

static void a_mapping_that_fails_silently_is_a_gap(void **state)
{
    struct app *app = *state;
    capture_start_app(app, "draw", UNAWARE);
    end_frame(app, 0, NULL);
    VkCommandBuffer commands = begin_with(app, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    OK(vkEndCommandBuffer(commands));
    mock.maps_nothing = true;
    end_frame(app, 1, &commands);
    capture_read(app);
    assert_gap(1, "memory ran out", "");
}

static void waiting_for_a_present_is_an_event(void **state)
{
    struct app *app = *state;
    capture_start_app(app, "draw", UNAWARE);
    end_frame(app, 0, NULL);
    for (uint64_t id = 1; id <= 3; id++)
        OK(DEVICE_CALL(app, vkWaitForPresentKHR)(app->device, VK_NULL_HANDLE, id, UINT64_MAX));
    end_frame(app, 0, NULL);
    capture_read(app);
    uint32_t calls = 0;
    DM_EACH (event, &captured.events) {
        if (event->kind == DM_EVENT_WAIT && !strcmp(text(event->name), "vkWaitForPresentKHR"))
            calls += event->calls;
    }
    assert_int_equal(calls, 3);
}

static void a_queue_that_cannot_use_a_source_neither_holds_nor_reports_it(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_COUNTERS", "trio.a,trio.b", 1);
    capture_start(app, &scene, "draw", (struct options){.no_extension = true, .test_sources = true});
    VkCommandBuffer upload = begin_on_family(app, TRANSFER_FAMILY, 0), work = begin_on_family(app, 0, 0);
    vkCmdFillBuffer(upload, scene.buffer, 64, 4, 0);
    scene_dispatch(&scene, work, 1);
    OK(vkEndCommandBuffer(upload));
    OK(vkEndCommandBuffer(work));

    /* Frame 1's upload is still running when frame 2 needs the other set. */
    VkQueue transfer;
    vkGetDeviceQueue(app->device, TRANSFER_FAMILY, 0, &transfer);
    VkSemaphore held = semaphore_create(app, VK_SEMAPHORE_TYPE_TIMELINE);
    submit(app, upload, (struct submit){.queue = transfer, .wait = held});
    end_frame(app, 0, NULL);
    end_frame(app, 1, &work);
    semaphore_signal(app, held);
    capture_read(app);
    assert_int_equal(captured.rows.count, 2);
    for (uint32_t row = 0; row < 2; row++) {
        bool is_upload = captured.rows.items[row].record.kind == DM_RECORD_TRANSFER;
        assert_int_equal(captured.rows.items[row].record.status, is_upload ? INVALID : 0);
        assert_int_equal(cell(row, "trio.a"), is_upload ? 0 : 1000);
    }
}

static void capture_does_not_keep_the_lock_from_its_own_program(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_COUNTERS", "trio.a", 1);
    capture_start(app, &scene, "draw", (struct options){.test_sources = true});
    app_unlock(app);
    VkCommandBuffer commands = begin_on_family(app, 0, 0);
    scene_dispatch(&scene, commands, 1);
    commands_run(app, commands);
    /* An OA unit refuses a second stream, also to the process that has the first. */
    setenv("DM_TEST_BUSY", "1", 1);
    OK(app_lock(app, 0));
}

static void a_resubmit_to_a_transfer_queue_keeps_the_earlier_times(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    mock.can_calibrate = true;
    setenv("DM_TEST_STREAM", "stall", 1);
    setenv("DRAWMETER_WAIT_LIMIT_MS", "200", 1);
    setenv("DRAWMETER_COUNTERS", "gpu.time,ticker.ticks", 1);
    capture_start(app, &scene, "label", (struct options){.no_extension = true, .test_sources = true});
    /* Only draws and dispatches take the mock's time, and it runs them on any queue. */
    VkCommandBuffer commands = begin_on_family(app, TRANSFER_FAMILY, 0);
    begin_label(app, commands, "upload");
    vkCmdDispatch(commands, 3, 1, 1);
    end_label(app, commands);
    OK(vkEndCommandBuffer(commands));
    VkQueue transfer;
    vkGetDeviceQueue(app->device, TRANSFER_FAMILY, 0, &transfer);
    for (int round = 0; round < 2; round++) {
        submit(app, commands, (struct submit){.queue = transfer});
        OK(vkDeviceWaitIdle(app->device));
    }
    capture_read(app);
    assert_int_equal(captured.rows.count, 2);
    for (uint32_t row = 0; row < 2; row++)
        assert_int_equal(cell(row, "gpu.time"), 3 * MOCK_NANOSECONDS_PER_UNIT);
}

static void batches_stay_in_one_submit_while_no_hardware_source_is_chosen(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.test_sources = true});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "cs.invocations", 3);
    VkCommandBuffer commands[3];
    VkSubmitInfo batches[3];
    for (uint32_t i = 0; i < 3; i++) {
        commands[i] = scene_record_dispatch(&scene, &pool, i, i + 1);
        batches[i] = (VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                    .pCommandBuffers = &commands[i]};
    }
    mock.submits = 0;
    OK(vkQueueSubmit(app->queue, 3, batches, VK_NULL_HANDLE));
    assert_int_equal(mock.submits, 1);
    for (uint32_t i = 0; i < 3; i++)
        assert_int_equal(count_of(pool_read(&pool, i), "cs.invocations"), i + 1);
}

static void *open_and_close_labels(void *argument)
{
    struct app *app = argument;
    PFN_vkQueueBeginDebugUtilsLabelEXT begin = INSTANCE_CALL(app, vkQueueBeginDebugUtilsLabelEXT);
    PFN_vkQueueEndDebugUtilsLabelEXT end = INSTANCE_CALL(app, vkQueueEndDebugUtilsLabelEXT);
    for (int i = 0; i < 200000; i++) {
        begin(app->queue, &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "brief"});
        end(app->queue);
    }
    return NULL;
}

/* As VK_KHR_internally_synchronized_queues allows. */
static void two_threads_may_label_one_queue(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", (struct options){.no_extension = true});
    INSTANCE_CALL(app, vkQueueBeginDebugUtilsLabelEXT)
    (app->queue, &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "lasting"});
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, open_and_close_labels, app), 0);
    open_and_close_labels(app);
    pthread_join(thread, NULL);
    VkCommandBuffer commands = begin_on_family(app, 0, 0);
    scene_dispatch(&scene, commands, 1);
    commands_run(app, commands);
    capture_read(app);
    assert_int_equal(captured.rows.count, 1);
    assert_string_equal(text(captured.rows.items[0].record.label), "lasting");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(a_wait_ends_when_a_reset_drops_the_work_silently),
        APP_TEST(a_group_of_several_gpus_gets_no_hidden_query),
        CAPTURE_TEST(a_device_without_queues_is_not_captured),
        APP_TEST(a_protected_batch_gets_no_command_buffer_of_ours),
        CAPTURE_TEST(only_a_batch_with_the_programs_queries_fails_when_it_cannot_grow),
        CAPTURE_TEST(a_mapping_that_fails_silently_is_a_gap),
        CAPTURE_TEST(waiting_for_a_present_is_an_event),
        CAPTURE_TEST(a_queue_that_cannot_use_a_source_neither_holds_nor_reports_it),
        CAPTURE_TEST(capture_does_not_keep_the_lock_from_its_own_program),
        CAPTURE_TEST(a_resubmit_to_a_transfer_queue_keeps_the_earlier_times),
        APP_TEST(batches_stay_in_one_submit_while_no_hardware_source_is_chosen),
        CAPTURE_TEST(two_threads_may_label_one_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
