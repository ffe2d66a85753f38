/* Whether a submit costs more when many lie queued behind a wait. The time is the submitting thread's own. */
#include <time.h>

#include "tests/shaders/rig.h"

static double thread_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double queue_up(int submits)
{
    static struct app app;
    struct rig rig = {0};
    rig_start(&rig, &app, NULL);
    rig.pool = pool_create(&app, "status cs.*", 1);
    VkCommandBuffer commands = rig_begin(&rig);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      rig_pipeline(&rig, (struct recipe){{WORK_COMP}}));
    vkCmdPushConstants(commands, rig.compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){1});
    rig_dispatch(&rig, commands, 0, 1);
    OK(vkEndCommandBuffer(commands));
    VkCommandBuffer reset = pool_record_reset(&rig.pool);
    VkSemaphore start = semaphore_create(&app, VK_SEMAPHORE_TYPE_TIMELINE);

    double began = thread_milliseconds();
    submit(&app, reset, (struct submit){.wait = start});
    for (int i = 1; i < submits; i++)
        submit(&app, i % 2 ? commands : reset, (struct submit){0});
    double spent = thread_milliseconds() - began;
    semaphore_signal(&app, start);
    OK(vkDeviceWaitIdle(app.device));
    expect_work(pool_read(&rig.pool, 0), "cs", (struct expected){RIG_GROUP, 1, 1});
    app_stop(&app);
    return spent;
}

int main(void)
{
    setenv("DRAWMETER_SHADERS", "1", 1);
    double few = queue_up(1000), many = queue_up(10000);
    printf("submits queued behind a wait: 1,000 take %.1f ms, 10,000 take %.1f ms, which is %.1fx\n", few,
           many, many / few);
    return 0;
}
