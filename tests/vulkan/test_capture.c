/* Capture from a program that knows nothing of counters. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/vulkan/captured.h"

#define SECONDARIES VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT

/* Two command buffers: quads of 1 and 2 columns and a dispatch; then 4 and 8 in a secondary, and a fill. */
static void capture_a_frame(struct app *app, const char *per)
{
    struct scene scene = {.has_single_use_secondaries = true};
    capture_start(app, &scene, per, UNAWARE);
    name_object(app, VK_OBJECT_TYPE_PIPELINE, (uint64_t)scene.pipeline, "quads");
    name_object(app, VK_OBJECT_TYPE_IMAGE, (uint64_t)scene.image, "target");
    VkCommandBuffer commands[] = {begin_with(app, 0), begin_with(app, 0)},
                    secondary = scene_secondary(&scene);
    begin_label(app, commands[0], "scene");
    scene_begin(&scene, commands[0], 0);
    scene_draw(&scene, commands[0], 1);
    begin_label(app, commands[0], "props");
    scene_draw(&scene, commands[0], 2);
    end_label(app, commands[0]);
    scene_end(&scene, commands[0]);
    scene_dispatch(&scene, commands[0], 3);
    OK(vkEndCommandBuffer(commands[0]));

    scene_draw(&scene, secondary, 4);
    begin_label(app, secondary, "ui");
    scene_draw(&scene, secondary, 8);
    end_label(app, secondary);
    OK(vkEndCommandBuffer(secondary));
    scene_begin(&scene, commands[1], SECONDARIES);
    vkCmdExecuteCommands(commands[1], 1, &secondary);
    scene_end(&scene, commands[1]);
    end_label(app, commands[1]);
    vkCmdFillBuffer(commands[1], scene.buffer, 64, 4, 7);
    vkCmdPipelineBarrier(commands[1], VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 0, NULL,
                         0, NULL, 0, NULL);
    OK(vkEndCommandBuffer(commands[1]));
    name_object(app, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands[1], "late");
    end_frame(app, 2, commands);
    capture_read(app);
}

struct expected {
    enum dm_record_kind kind;
    const char *name, *label;
    uint32_t pass, columns;
};

static void assert_frame(const struct expected *rows, uint32_t count)
{
    assert_int_equal(captured.rows.count, count);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(RECORD(i).kind, rows[i].kind);
        assert_string_equal(text(RECORD(i).name), rows[i].name);
        assert_string_equal(text(RECORD(i).label), rows[i].label);
        assert_int_equal(RECORD(i).pass, rows[i].pass);
        assert_int_equal(cell(i, "samples.passed"), rows[i].columns * SCENE_SIZE);
        assert_int_equal(cell(i, "status"), 0);
        assert_true(RECORD(i).begin && RECORD(i).begin <= RECORD(i).end);
    }
    const char *const ids[] = {"cmd.draws",          "cmd.dispatches", "cmd.render_passes", "cmd.barriers",
                               "cmd.pipeline_binds", "ia.vertices",    "cs.invocations"};
    const uint64_t totals[] = {4, 1, 2, 2, 3, 24, 192};
    for (size_t i = 0; i < DM_COUNT_OF(ids) && dm_reader_find_column(captured.reader, ids[i]) >= 0; i++)
        assert_int_equal(column_sum(ids[i]), totals[i]);
    assert_int_equal(captured.frames.count, 1);
    assert_int_equal(captured.frames.items[0].submits, 1);
    assert_in_range(column_sum("gpu.time"), 1, captured.frames.items[0].gpu_time + count);
    assert_string_equal(dm_reader_fact(captured.reader, "frames_from"), "frame_boundary");
}

static void per_draw_each_action_has_a_record_and_its_names(void **state)
{
    const struct expected rows[] = {
        {DM_RECORD_DRAW, "vkCmdDraw", "scene", 1, 1},
        {DM_RECORD_DRAW, "vkCmdDraw", "scene/props", 1, 2},
        {DM_RECORD_DISPATCH, "vkCmdDispatch", "scene", 0, 0},
        {DM_RECORD_DRAW, "vkCmdDraw", "scene", 2, 4},
        {DM_RECORD_DRAW, "vkCmdDraw", "scene/ui", 2, 8},
        {DM_RECORD_TRANSFER, "vkCmdFillBuffer", "", 0, 0},
    };
    char shaders[64] = "";
    for (int run = 0; run < 2; run++) {
        capture_a_frame(*state, "draw");
        assert_frame(rows, DM_COUNT_OF(rows));
        if (run)
            assert_string_equal(text(RECORD(4).shaders), shaders);
        snprintf(shaders, sizeof(shaders), "%s", text(RECORD(0).shaders));
    }
    assert_int_equal(strlen(shaders), strlen("vs=0123456789abcdef fs=0123456789abcdef"));
    assert_contains(text(RECORD(2).shaders), "cs=");
    assert_string_equal(text(RECORD(3).pipeline), "quads");
    assert_string_equal(text(RECORD(3).pass_name), "target");
    assert_string_equal(text(RECORD(5).command_buffer), "late");
    for (uint32_t i = 0; i < captured.rows.count; i++)
        assert_int_equal(cell(i, "cmd.draws"), RECORD(i).kind == DM_RECORD_DRAW);
}

static void per_pass_the_same_work_adds_up(void **state)
{
    const struct expected rows[] = {{DM_RECORD_PASS, "target", "scene", 1, 3},
                                    {DM_RECORD_OTHER, "", "scene", 0, 0},
                                    {DM_RECORD_PASS, "target", "scene", 2, 12},
                                    {DM_RECORD_OTHER, "", "", 0, 0}};
    capture_a_frame(*state, "pass");
    assert_frame(rows, DM_COUNT_OF(rows));
}

static void per_label_the_same_work_adds_up(void **state)
{
    const struct expected rows[] = {
        {DM_RECORD_LABEL, "scene", "scene", 1, 1}, {DM_RECORD_LABEL, "props", "scene/props", 1, 2},
        {DM_RECORD_LABEL, "scene", "scene", 0, 4}, {DM_RECORD_LABEL, "ui", "scene/ui", 2, 8},
        {DM_RECORD_LABEL, "scene", "scene", 0, 0}, {DM_RECORD_LABEL, "", "", 0, 0}};
    capture_a_frame(*state, "label");
    assert_frame(rows, DM_COUNT_OF(rows));
}

static void per_frame_the_same_work_adds_up(void **state)
{
    capture_a_frame(*state, "frame");
    assert_frame(&(struct expected){DM_RECORD_FRAME, "", "", 0, 15}, 1);
    assert_int_equal(cell(0, "gpu.time"), captured.frames.items[0].gpu_time);
    if (dm_reader_find_column(captured.reader, "fs.overdraw") >= 0)
        assert_near(real_cell(0, "fs.overdraw"), 15.0 / (2 * SCENE_SIZE), 0);
}

static void a_pass_suspended_across_three_buffers_is_whole(void **state)
{
    struct app *app = *state;
    const char *granularities[] = {"draw", "pass", "label", "frame"};
    for (size_t per = 0; per < DM_COUNT_OF(granularities); per++) {
        struct scene scene = {.is_dynamic = true};
        capture_start(app, &scene, granularities[per], UNAWARE);
        VkCommandBuffer chain[3];
        for (uint32_t i = 0; i < 3; i++) {
            chain[i] = begin_with(app, 0);
            scene_begin(&scene, chain[i],
                        (i ? VK_RENDERING_RESUMING_BIT : 0) | (i < 2 ? VK_RENDERING_SUSPENDING_BIT : 0));
            scene_draw(&scene, chain[i], 1U << i);
            scene_end(&scene, chain[i]);
            OK(vkEndCommandBuffer(chain[i]));
        }
        end_frame(app, 3, chain);
        capture_read(app);
        assert_int_equal(captured.rows.count, per ? 1 : 3);
        assert_int_equal(column_sum("samples.passed"), 7 * SCENE_SIZE);
        assert_int_equal(column_sum("cmd.render_passes"), 1);
        assert_int_equal(column_sum("status"), 0);
        if (per && dm_reader_find_column(captured.reader, "fs.overdraw") >= 0)
            assert_near(real_cell(0, "fs.overdraw"), 7.0 / SCENE_SIZE, 0);
    }
}

static void each_execution_of_a_simultaneous_use_buffer_has_its_record(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", UNAWARE);
    VkCommandBuffer commands = record_quad(&scene, 5, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    end_frame(app, 2, (VkCommandBuffer[]){commands, commands});
    end_frame(app, 1, &commands);
    capture_read(app);
    assert_int_equal(captured.rows.count, 3);
    for (uint32_t i = 0; i < 3; i++) {
        assert_int_equal(RECORD(i).frame, 1 + i / 2);
        assert_int_equal(RECORD(i).pass, 1 + i % 2);
        assert_int_equal(cell(i, "samples.passed"), 5 * SCENE_SIZE);
        assert_true(!i || RECORD(i).begin > RECORD(i - 1).begin);
    }
}

static void a_simultaneous_use_secondary_is_seen_from_outside(void **state)
{
    struct app *app = *state;
    for (int per_pass = 0; per_pass < 2; per_pass++) {
        struct scene scene = {0};
        capture_start(app, &scene, per_pass ? "pass" : "draw", UNAWARE);
        VkCommandBuffer commands = begin_with(app, 0), secondary = scene_secondary(&scene);
        scene_draw(&scene, secondary, 5);
        OK(vkEndCommandBuffer(secondary));
        scene_begin(&scene, commands, SECONDARIES);
        vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){secondary, secondary});
        scene_end(&scene, commands);
        OK(vkEndCommandBuffer(commands));
        end_frame(app, 1, &commands);
        capture_read(app);
        assert_int_equal(captured.rows.count, per_pass ? 1 : 2);
        assert_int_equal(column_sum("cmd.draws"), 2);
        assert_int_equal(column_sum("status"), captured.rows.count);
        assert_int_equal(column_sum("gpu.time") > 0, per_pass);
    }
}

static void indirect_draws_clears_and_copies_are_actions(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", UNAWARE);
    memcpy(scene.words + 16, (uint32_t[]){6, 2, 0, 0, 2, 1, 1}, 7 * sizeof(uint32_t));
    VkCommandBuffer commands = begin_with(app, 0);
    scene_begin(&scene, commands, 0);
    scene_push(&scene, commands, 3, 0);
    vkCmdDrawIndirect(commands, scene.buffer, 64, 1, 16);
    vkCmdClearAttachments(commands, 1, &(VkClearAttachment){VK_IMAGE_ASPECT_COLOR_BIT}, 1,
                          &(VkClearRect){{.extent = {8, 8}}, 0, 1});
    scene_end(&scene, commands);
    scene_dispatch(&scene, commands, 1);
    vkCmdUpdateBuffer(commands, scene.buffer, 128, 4, scene.words);
    OK(vkEndCommandBuffer(commands));
    end_frame(app, 1, &commands);
    capture_read(app);
    const char *names[] = {"vkCmdDrawIndirect", "vkCmdClearAttachments", "vkCmdDispatch",
                           "vkCmdUpdateBuffer"};
    assert_int_equal(captured.rows.count, DM_COUNT_OF(names));
    for (uint32_t i = 0; i < DM_COUNT_OF(names); i++) {
        assert_string_equal(text(RECORD(i).name), names[i]);
        assert_int_equal(cell(i, "samples.passed"), i ? 0 : 2 * 3 * SCENE_SIZE);
    }
    assert_string_equal(text(RECORD(0).pass_name), "64x64");
}

static void the_applications_queries_work_under_capture(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", (struct options){.statistics = true});
    struct pool pool = pool_create(app, PORTABLE, 1);
    VkQueryPool occlusion = own_pool_create(app, VK_QUERY_TYPE_OCCLUSION, 0);
    VkCommandBuffer commands = begin_with(app, 0);
    scene_begin(&scene, commands, 0);
    vkCmdBeginQuery(commands, pool.handle, 0, 0);
    scene_draw(&scene, commands, 1);
    scene_draw(&scene, commands, 2);
    vkCmdEndQuery(commands, pool.handle, 0);
    vkCmdBeginQuery(commands, occlusion, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    scene_draw(&scene, commands, 4);
    vkCmdEndQuery(commands, occlusion, 0);
    scene_end(&scene, commands);
    commands_run(app, commands);
    assert_quads(pool_read(&pool, 0), 2, 3);
    assert_int_equal(own_pool_read(app, occlusion, 0), 4 * SCENE_SIZE);
    capture_read(app);
    assert_int_equal(cell(1, "samples.passed"), 2 * SCENE_SIZE);
    assert_int_equal(cell(1, "status"), 0);
    assert_int_equal(cell(2, "status"), 1);
}

static void frames_and_counters_can_be_chosen(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_FRAMES", "2-3,9", 1);
    setenv("DRAWMETER_COUNTERS", "samples.*,cmd.draws", 1);
    capture_start(app, &scene, "draw", UNAWARE);
    for (uint32_t frame = 1; frame < 12; frame++)
        end_frame(
            app, 1,
            (VkCommandBuffer[]){record_quad(&scene, frame, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)});
    capture_read(app);
    uint32_t columns;
    dm_reader_columns(captured.reader, &columns);
    assert_int_equal(columns, 3);
    assert_int_equal(captured.frames.count, 3);
    assert_int_equal(captured.rows.count, 3);
    assert_int_equal(column_sum("samples.passed"), (2 + 3 + 9) * SCENE_SIZE);
}

static void a_trigger_file_starts_and_stops_capture(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_TRIGGER", capture_path("go"), 1);
    capture_start(app, &scene, "draw", UNAWARE);
    for (uint32_t frame = 1; frame < 16; frame++) {
        if (frame == 3)
            fclose(fopen(capture_path("go"), "w"));
        if (frame == 11)
            remove(capture_path("go"));
        /* The file is looked for every 50 ms. */
        usleep(frame == 3 || frame == 11 ? 60000 : 0);
        end_frame(
            app, 1,
            (VkCommandBuffer[]){record_quad(&scene, frame, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)});
    }
    capture_read(app);
    assert_int_equal(captured.rows.count, 4);
    assert_int_equal(column_sum("samples.passed"), (8 + 9 + 10 + 11) * SCENE_SIZE);
}

static void passes_rotate_across_frames(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_COUNTERS", "trio.*,samples.passed,gpu.time,ticker.*", 1);
    capture_start(app, &scene, "draw", (struct options){.no_extension = true, .test_sources = true});
    VkCommandBuffer commands = record_quad(&scene, 5, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    for (uint32_t frame = 1; frame <= 6; frame++)
        end_frame(app, 1, &commands);
    capture_read(app);
    assert_string_equal(dm_reader_fact(captured.reader, "passes"), "3");
    assert_int_equal(captured.rows.count, 6);
    uint32_t count;
    const struct dm_capture_column *columns = dm_reader_columns(captured.reader, &count);
    assert_int_equal(columns[3].pass, DM_EVERY_PASS);
    for (uint32_t row = 0; row < 6; row++) {
        assert_int_equal(RECORD(row).counter_pass, (row + 1) % 3);
        assert_int_equal(cell(row, "samples.passed"), 5 * SCENE_SIZE);
        for (uint32_t i = 0; i < 3; i++)
            assert_int_equal(captured.rows.items[row].values[i].integer,
                             columns[i].pass == RECORD(row).counter_pass ? 1000 * (i + 1) : 0);
        if (dm_reader_find_column(captured.reader, "ticker.ticks") >= 0)
            assert_near(cell(row, "ticker.ticks"), 3 * cell(row, "gpu.time"), 6);
    }
}

static void without_presents_each_submit_is_a_frame_and_each_device_has_a_file(void **state)
{
    struct app *apps[] = {*state, &(struct app){0}};
    struct scene scenes[2] = {{0}, {0}};
    for (uint32_t i = 0; i < 2; i++) {
        app_start(apps[i], (struct options){.no_extension = true, .api_version = VK_API_VERSION_1_0});
        scene_init(&scenes[i], apps[i]);
        assert_null(DEVICE_CALL(apps[i], vkAcquireProfilingLockKHR));
    }
    for (uint32_t turn = 0; turn < 4; turn++)
        submit(apps[turn % 2], record_quad(&scenes[turn % 2], 1 + turn, 0), (struct submit){0});
    for (uint32_t i = 0; i < 2; i++) {
        app_stop(apps[i]);
        capture_read_file(i ? "c.2.dmc" : "c.dmc", 1);
        assert_string_equal(dm_reader_fact(captured.reader, "frames_from"), "submit");
        assert_int_equal(captured.frames.count, 2);
        assert_int_equal(column_sum("samples.passed"), (i ? 2 + 4 : 1 + 3) * SCENE_SIZE);
    }
}

static void a_program_that_exits_or_is_killed_leaves_its_frames(void **state)
{
    for (int is_killed = 0; is_killed < 2; is_killed++) {
        fflush(NULL);
        pid_t child = fork();
        if (!child) {
            static struct scene scene;
            capture_start(*state, &scene, "draw",
                          (struct options){.no_extension = true, .no_validation = true});
            end_frame(*state, 1, (VkCommandBuffer[]){record_quad(&scene, 5, 0)});
            OK(vkDeviceWaitIdle(scene.app->device));
            /* However slow the machine, the frame reaches the file with no further call. */
            for (; is_killed && !captured.frames.count; capture_read_file("c.dmc", 1))
                usleep(500000);
            exit(is_killed ? raise(SIGKILL) : 0);
        }
        assert_int_equal(waitpid(child, NULL, 0), child);
        capture_read_file("c.dmc", 1);
        assert_int_equal(column_sum("samples.passed"), 5 * SCENE_SIZE);
        assert_int_equal(dm_reader_is_finished(captured.reader), !is_killed);
        captured.frames.count = 0;
    }
}

static void an_unwritable_file_does_not_stop_the_program(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_CAPTURE", capture_path("absent/c.dmc"), 1);
    capture_start(app, &scene, "draw", UNAWARE);
    VkCommandBuffer commands = begin_with(app, 0);
    begin_label(app, commands, "work");
    scene_dispatch(&scene, commands, 2);
    end_label(app, commands);
    commands_run(app, commands);
    assert_int_equal(scene.words[0], 128);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(per_draw_each_action_has_a_record_and_its_names),
        CAPTURE_TEST(per_pass_the_same_work_adds_up),
        CAPTURE_TEST(per_label_the_same_work_adds_up),
        CAPTURE_TEST(per_frame_the_same_work_adds_up),
        CAPTURE_TEST(a_pass_suspended_across_three_buffers_is_whole),
        CAPTURE_TEST(each_execution_of_a_simultaneous_use_buffer_has_its_record),
        CAPTURE_TEST(a_simultaneous_use_secondary_is_seen_from_outside),
        CAPTURE_TEST(indirect_draws_clears_and_copies_are_actions),
        CAPTURE_TEST(the_applications_queries_work_under_capture),
        CAPTURE_TEST(frames_and_counters_can_be_chosen),
        CAPTURE_TEST(a_trigger_file_starts_and_stops_capture),
        CAPTURE_TEST(passes_rotate_across_frames),
        CAPTURE_TEST(without_presents_each_submit_is_a_frame_and_each_device_has_a_file),
        CAPTURE_TEST(a_program_that_exits_or_is_killed_leaves_its_frames),
        CAPTURE_TEST(an_unwritable_file_does_not_stop_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
