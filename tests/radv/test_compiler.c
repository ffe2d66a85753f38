/* Compiler statistics in a capture, against those that the driver gives the program itself. */
#include "tests/vulkan/captured.h"

struct given {
    const char *stage;
    VkPipelineExecutableStatisticKHR statistic;
};

static DM_ARRAY(struct given) given;
static DM_ARRAY(struct dm_capture_statistic) stored;

/* The layer has added the flag, so the program may ask about its own pipelines. */
static void ask_driver(struct app *app, VkPipeline pipeline)
{
    VkPipelineExecutablePropertiesKHR executables[8];
    uint32_t count = DM_COUNT_OF(executables);
    for (uint32_t i = 0; i < count; i++)
        executables[i] =
            (VkPipelineExecutablePropertiesKHR){VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    OK(DEVICE_CALL(app, vkGetPipelineExecutablePropertiesKHR)(
        app->device, &(VkPipelineInfoKHR){VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, pipeline}, &count,
        executables));
    for (uint32_t i = 0; i < count; i++) {
        VkPipelineExecutableStatisticKHR statistics[48];
        uint32_t found = DM_COUNT_OF(statistics);
        for (uint32_t k = 0; k < found; k++)
            statistics[k] =
                (VkPipelineExecutableStatisticKHR){VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
        VkPipelineExecutableInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL, pipeline,
                                            i};
        OK(DEVICE_CALL(app, vkGetPipelineExecutableStatisticsKHR)(app->device, &info, &found, statistics));
        const char *stage = executables[i].stages == VK_SHADER_STAGE_VERTEX_BIT     ? "vs"
                            : executables[i].stages == VK_SHADER_STAGE_FRAGMENT_BIT ? "fs"
                                                                                    : "cs";
        for (uint32_t k = 0; k < found; k++) {
            if (!strcasestr(statistics[k].name, "hash"))
                assert_true(DM_PUSH(&given, ((struct given){stage, statistics[k]})));
        }
    }
}

static void read_statistics(struct app *app)
{
    app_stop(app);
    struct dm_error error;
    captured.reader = dm_reader_open(capture_path("c.dmc"), &error);
    assert_non_null(captured.reader);
    for (struct dm_entries entries; dm_reader_next(captured.reader, &entries);) {
        for (uint32_t i = 0; entries.type == DM_BLOCK_STATISTICS && i < entries.count; i++)
            assert_true(DM_PUSH(&stored, *(const struct dm_capture_statistic *)dm_entry_at(&entries, i)));
    }
}

/* By the driver's name or the common one, which must occur once. */
static const struct dm_capture_statistic *find(const char *stage, const char *name)
{
    const struct dm_capture_statistic *found = NULL;
    DM_EACH (statistic, &stored) {
        if (!strcmp(text(statistic->stage), stage) &&
            (!strcmp(text(statistic->name), name) || !strcmp(text(statistic->common_name), name))) {
            assert_null(found);
            found = statistic;
        }
    }
    if (!found)
        fail_msg("%s has no \"%s\"", stage, name);
    return found;
}

static void start(struct app *app, struct scene *scene, const char *setting)
{
    setenv("DRAWMETER_COMPILER", setting, 1);
    capture_start(
        app, scene, "draw",
        (struct options){.no_extension = true,
                         .extensions = {NULL, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME}});
}

static void they_are_the_drivers_own(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, "1");
    name_object(app, VK_OBJECT_TYPE_PIPELINE, (uint64_t)scene.pipeline, "quads");
    ask_driver(app, scene.pipeline);
    ask_driver(app, scene.compute);
    /* The compute pipeline is never bound, and this one twice. */
    for (int i = 0; i < 2; i++)
        OK(vkEndCommandBuffer(scene_secondary(&scene)));
    read_statistics(app);

    assert_true(given.count >= 3 * 10);
    assert_int_equal(stored.count, given.count + 3);
    DM_EACH (each, &given)
        assert_true(find(each->stage, each->statistic.name)->value == (double)each->statistic.value.u64);
    const char *const names[][2] = {{"registers", "VGPRs"},
                                    {"spills", "Spilled VGPRs"},
                                    {"occupancy", "Subgroups per SIMD"},
                                    {"instructions", "Instructions"}};
    for (size_t i = 0; i < DM_COUNT_OF(names); i++)
        assert_ptr_equal(find("fs", names[i][0]), find("fs", names[i][1]));
    assert_true(find("fs", "instructions")->value > 0 && find("cs", "simd_width")->value >= 32);
    assert_string_equal(text(find("vs", "registers")->pipeline), "quads");
    assert_memory_equal(text(find("fs", "registers")->shaders), "vs=", 3);
}

static void merged_stages_are_named_together(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, "1");
    scene_pipeline(&scene, TESSELLATED_AND_DOUBLED, 0);
    read_statistics(app);
    assert_true(find("vs+tcs", "registers")->value > 0 && find("tes+gs", "registers")->value > 0);
}

static void they_are_stored_only_when_asked_for(void **state)
{
    start(*state, &(struct scene){0}, "0");
    read_statistics(*state);
    assert_int_equal(stored.count, 0);
}

static int tear_down(void **state)
{
    given.count = stored.count = 0;
    return capture_teardown(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(they_are_the_drivers_own, capture_setup, tear_down),
        cmocka_unit_test_setup_teardown(merged_stages_are_named_together, capture_setup, tear_down),
        cmocka_unit_test_setup_teardown(they_are_stored_only_when_asked_for, capture_setup, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
