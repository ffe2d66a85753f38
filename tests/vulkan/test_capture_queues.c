/* Capture on the mock driver, whose times are exact and which has several queues. */
#include <malloc.h>

#include "tests/vulkan/captured.h"

static void submit_on(struct app *app, const struct scene *scene, uint32_t family, uint32_t groups)
{
    VkCommandPool pool;
    VkQueue queue;
    OK(vkCreateCommandPool(
        app->device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, family},
        NULL, &pool));
    OWN(app, CommandPool, pool);
    VkCommandBuffer commands = commands_allocate(app, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    OK(vkBeginCommandBuffer(commands,
                            &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    if (groups)
        scene_dispatch(scene, commands, groups);
    else
        vkCmdFillBuffer(commands, scene->buffer, 64, 4, 0);
    OK(vkEndCommandBuffer(commands));
    vkGetDeviceQueue(app->device, family, 0, &queue);
    INSTANCE_CALL(app, vkQueueBeginDebugUtilsLabelEXT)
    (queue, &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "async"});
    for (int round = 0; round < 2; round++) {
        submit(app, commands, (struct submit){.queue = queue});
        OK(vkDeviceWaitIdle(app->device));
    }
    INSTANCE_CALL(app, vkQueueEndDebugUtilsLabelEXT)(queue);
}

static void every_kind_of_queue_is_captured(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    mock.first_tick = (UINT64_C(1) << 36) - 4000;
    capture_start(app, &scene, "draw", (struct options){.no_extension = true});
    const uint32_t groups[] = {3, 5, 0}, queues[] = {0, 2, 3};
    for (uint32_t family = 0; family < 3; family++)
        submit_on(app, &scene, family, groups[family]);
    end_frame(app, 0, NULL);
    capture_read(app);

    uint64_t times[4] = {0};
    assert_int_equal(captured.rows.count, 6);
    for (uint32_t row = 0; row < 6; row++) {
        const struct dm_capture_record *record = &captured.rows.items[row].record;
        times[record->queue] += cell(row, "gpu.time");
        assert_int_equal(record->end - record->begin, cell(row, "gpu.time"));
        assert_int_equal(record->kind, record->queue == 3 ? DM_RECORD_TRANSFER : DM_RECORD_DISPATCH);
        assert_int_equal(record->status, 0);
        assert_string_equal(text(record->label), "async");
    }
    for (uint32_t family = 0; family < 3; family++)
        assert_int_equal(times[queues[family]], 2 * groups[family] * MOCK_NANOSECONDS_PER_UNIT);
    assert_int_equal(captured.frames.items[0].gpu_time, 2 * 5 * MOCK_NANOSECONDS_PER_UNIT);
}

static void a_queue_label_ends_a_record(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "label", (struct options){.no_extension = true});
    submit_on(app, &scene, 0, 3);
    submit_on(app, &scene, 0, 5);
    capture_read(app);
    assert_int_equal(captured.rows.count, 2);
    for (uint32_t row = 0; row < 2; row++) {
        assert_string_equal(text(captured.rows.items[row].record.name), "async");
        assert_int_equal(cell(row, "cs.invocations"), row ? 2 * 5 : 2 * 3);
    }
}

/* Each has a quad in a label, then one outside it. */
static void capture_two_secondaries(struct app *app, struct scene *scene)
{
    setenv("DRAWMETER_COUNTERS", "gpu.time", 1);
    capture_start(app, scene, "label", (struct options){.no_extension = true});
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBuffer secondaries[] = {scene_secondary(scene), scene_secondary(scene)};
    for (int i = 0; i < 2; i++) {
        begin_label(app, secondaries[i], "inner");
        scene_draw(scene, secondaries[i], 1);
        end_label(app, secondaries[i]);
        scene_draw(scene, secondaries[i], 1);
        OK(vkEndCommandBuffer(secondaries[i]));
    }
    OK(vkBeginCommandBuffer(commands,
                            &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    scene_begin(scene, commands, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(commands, 2, secondaries);
    scene_end(scene, commands);
    OK(vkEndCommandBuffer(commands));
    end_frame(app, 1, &commands);
    capture_read(app);
    /* The first is the pass's beginning. */
    assert_int_equal(captured.rows.count, 5);
}

static void time_stays_with_its_label_between_secondaries(void **state)
{
    capture_two_secondaries(*state, &(struct scene){.has_single_use_secondaries = true});
    for (uint32_t row = 0; row < 5; row++) {
        assert_int_equal(cell(row, "gpu.time"), row ? 6 * MOCK_NANOSECONDS_PER_UNIT : 0);
        assert_int_equal(cell(row, "status"), 0);
    }
}

static void time_that_may_have_moved_is_flagged(void **state)
{
    capture_two_secondaries(*state, &(struct scene){0});
    assert_int_equal(column_sum("gpu.time"), 4 * 6 * MOCK_NANOSECONDS_PER_UNIT);
    for (uint32_t row = 0; row < 5; row++)
        assert_int_equal(cell(row, "status"), DM_STATUS_PARTIAL);
}

static void memory_is_flat_over_a_long_run(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_COUNTERS", "gpu.time,cs.invocations", 1);
    capture_start(app, &scene, "draw",
                  (struct options){.no_extension = true, .test_sources = true, .no_validation = true});
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    long before = faults.allocations, growing_stretches = 0;
    for (int frame = 0; frame < 5000; frame++) {
        char label[32];
        snprintf(label, sizeof(label), "frame %d", frame);
        OK(vkBeginCommandBuffer(commands,
                                &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
        begin_label(app, commands, label);
        scene_dispatch(&scene, commands, 1);
        end_label(app, commands);
        OK(vkEndCommandBuffer(commands));
        end_frame(app, 1, &commands);
        OK(vkDeviceWaitIdle(app->device));
        if (frame % 100 == 99) {
            growing_stretches += faults.allocations > before;
            before = faults.allocations;
        }
    }
    /* A leak shows in all 50. The spares grow only when the harvest falls further behind than ever before. */
    assert_in_range(growing_stretches, 0, 20);
    capture_read(app);
    assert_int_equal(column_sum("cs.invocations"), 5000);
    assert_string_equal(text(captured.rows.items[4999].record.label), "frame 4999");
}

static VkCommandBuffer record_simultaneous(const struct scene *scene, VkQueue *second_queue)
{
    VkCommandBuffer commands = commands_begin(scene->app);
    scene_dispatch(scene, commands, 3);
    OK(vkEndCommandBuffer(commands));
    vkGetDeviceQueue(scene->app->device, 0, 1, second_queue);
    return commands;
}

static void a_simultaneous_use_buffer_is_measured_on_two_queues(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    VkQueue second;
    setenv("DRAWMETER_WAIT_LIMIT_MS", "100000", 1);
    capture_start(app, &scene, "draw", (struct options){.no_extension = true, .no_validation = true});
    VkCommandBuffer commands = record_simultaneous(&scene, &second);
    for (int i = 0; i < 20; i++)
        submit(app, commands, (struct submit){.queue = i % 2 ? second : app->queue});
    capture_read(app);
    assert_int_equal(captured.rows.count, 20);
    for (uint32_t row = 0; row < 20; row++) {
        assert_int_equal(cell(row, "cs.invocations"), 3);
        assert_int_equal(cell(row, "gpu.time"), 3 * MOCK_NANOSECONDS_PER_UNIT);
        assert_int_equal(cell(row, "status"), 0);
    }
}

static void one_that_waits_for_its_other_run_is_given_up(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    VkQueue second;
    setenv("DRAWMETER_WAIT_LIMIT_MS", "20", 1);
    setenv("DRAWMETER_COUNTERS", "gpu.time,cs.invocations", 1);
    capture_start(app, &scene, "draw", (struct options){.no_extension = true, .no_validation = true});
    VkCommandBuffer commands = record_simultaneous(&scene, &second);
    VkSemaphore order = semaphore_create(app, VK_SEMAPHORE_TYPE_TIMELINE);
    submit(app, commands, (struct submit){.wait = order});
    submit(app, commands, (struct submit){.queue = second, .signal = order});
    capture_read(app);
    assert_int_equal(cell(0, "status") & cell(1, "status"), DM_STATUS_INVALID);
    assert_gap(1, "two queues", "gpu.time,cs.invocations");
}

static void work_that_a_lost_device_dropped_is_a_gap(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_WAIT_LIMIT_MS", "20", 1);
    capture_start(app, &scene, "draw", (struct options){.no_extension = true, .no_validation = true});
    mock.is_paused = true;
    end_frame(app, 1, (VkCommandBuffer[]){record_quad(&scene, 1, 0)});
    mock.is_lost = true;
    capture_read(app);
    assert_gap(1, "lost", "");
}

static void small_recordings_share_query_pools(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", (struct options){.no_extension = true, .no_validation = true});
    VkCommandBuffer commands[64];
    for (size_t i = 0; i < DM_COUNT_OF(commands); i++)
        commands[i] = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    int before = mock.objects;
    for (uint32_t i = 0; i < DM_COUNT_OF(commands); i++) {
        commands_restart(commands[i]);
        scene_dispatch(&scene, commands[i], i + 1);
        OK(vkEndCommandBuffer(commands[i]));
    }
    /* Each takes 8 timestamps and 8 statistics, from pools of 256. */
    assert_in_range(mock.objects - before, 1, 2 * 64 * 8 / 256);
    for (size_t i = 0; i < DM_COUNT_OF(commands); i++)
        end_frame(app, 1, &commands[i]);
    capture_read(app);
    for (uint32_t i = 0; i < DM_COUNT_OF(commands); i++)
        assert_int_equal(cell(i, "cs.invocations"), i + 1);
}

static size_t heap_size(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* The one large recording moves among the command buffers, and none of them may stay large. */
static void equal_frames_do_not_ratchet_memory_up(void **state)
{
    enum {
        BUFFERS = 40,
        LARGE = 4000,
        BYTES_PER_DRAW = 64, /* Less than the layer keeps of one. */
    };
    struct app *app = *state;
    struct scene scene = {0};
    /* Buffers that can be resubmitted are measured for a frame that never comes, and nothing is written. */
    setenv("DRAWMETER_FRAMES", "1000", 1);
    setenv("DRAWMETER_COUNTERS", "cmd.draws", 1);
    capture_start(app, &scene, "draw", (struct options){.no_extension = true, .no_validation = true});
    VkCommandBuffer commands[BUFFERS];
    int growing_frames = 0;
    for (int frame = 0; frame < BUFFERS; frame++) {
        size_t before = heap_size();
        for (int i = 0; i < BUFFERS; i++) {
            commands[i] = begin_with(app, 0);
            scene_begin(&scene, commands[i], 0);
            for (int draw = 0; draw < (i == frame ? LARGE : 1); draw++)
                vkCmdDraw(commands[i], 3, 1, 0, 0);
            scene_end(&scene, commands[i]);
            OK(vkEndCommandBuffer(commands[i]));
        }
        vkFreeCommandBuffers(app->device, app->command_pool, BUFFERS, commands);
        growing_frames += heap_size() > before + (size_t)LARGE * BYTES_PER_DRAW;
    }
    /* The first frame may, and other threads set themselves up once, at any time. */
    assert_in_range(growing_frames, 0, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(every_kind_of_queue_is_captured),
        CAPTURE_TEST(a_queue_label_ends_a_record),
        CAPTURE_TEST(time_stays_with_its_label_between_secondaries),
        CAPTURE_TEST(time_that_may_have_moved_is_flagged),
        CAPTURE_TEST(memory_is_flat_over_a_long_run),
        CAPTURE_TEST(a_simultaneous_use_buffer_is_measured_on_two_queues),
        CAPTURE_TEST(one_that_waits_for_its_other_run_is_given_up),
        CAPTURE_TEST(work_that_a_lost_device_dropped_is_a_gap),
        CAPTURE_TEST(small_recordings_share_query_pools),
        CAPTURE_TEST(equal_frames_do_not_ratchet_memory_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
