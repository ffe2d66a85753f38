/* A program with four kinds of stutter, under the layer. Each lasts far longer than load can make a frame. */
#include <time.h>

#include "base/number.h"
#include "base/thread.h"
#include "tests/report/reported.h"

enum {
    COMPILES = 23,
    ALLOCATES = 40,
    SLEEPS = 60,
    DRAWS_MORE = 80,
    FRAMES = 100,
    STUTTER_MS = 400,
    ITERATIONS = 50,
    INSTANCES = 300,
};

static void compile(const struct scene *scene)
{
    for (uint64_t end = dm_now() + STUTTER_MS * DM_MILLISECOND; dm_now() < end;)
        scene_pipeline(scene, PLAIN_VERTICES, 0);
}

static void allocate(struct app *app)
{
    for (uint64_t end = dm_now() + STUTTER_MS * DM_MILLISECOND; dm_now() < end;) {
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, 64 << 20};
        VkDeviceMemory memory;
        OK(vkAllocateMemory(app->device, &info, NULL, &memory));
        vkFreeMemory(app->device, memory, NULL);
    }
}

static void assert_cause(const char *report, int frame, const char *cause)
{
    assert_contains(report, dm_words("{\"frame\":%d,\"cause\":\"%s\"", frame, cause).text);
}

static void each_stutter_gets_its_cause(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    /* Validation's time in those calls would be the program's. */
    capture_start(app, &scene, "draw", (struct options){.no_validation = true});
    for (int frame = 1; frame < FRAMES; frame++) {
        if (frame == COMPILES)
            compile(&scene);
        if (frame == ALLOCATES)
            allocate(app);
        if (frame == SLEEPS)
            nanosleep(&(struct timespec){.tv_nsec = STUTTER_MS * DM_MILLISECOND}, NULL);
        VkCommandBuffer commands = commands_begin(app);
        scene_begin(&scene, commands, 0);
        scene_push(&scene, commands, SCENE_SIZE, ITERATIONS);
        vkCmdDraw(commands, 6, frame == DRAWS_MORE ? INSTANCES : 1, 0, 0);
        scene_end(&scene, commands);
        commands_run(app, commands);
        end_frame(app, 0, NULL);
    }
    capture_read(app);

    const char *report = report_of_capture("--format=json");
    assert_cause(report, COMPILES, "compile");
    assert_cause(report, ALLOCATES, "allocate");
    assert_cause(report, SLEEPS, "sleep");
    assert_cause(report, DRAWS_MORE, "gpu");
    assert_contains(report, "GPU work (80:0, vkCmdDraw(6)");
    assert_contains(report, "Pipelines to precompile");
}

int main(void)
{
    const struct CMUnitTest tests[] = {CAPTURE_TEST(each_stutter_gets_its_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
