#include "tests/stress/passes.h"

uint64_t measure_in_passes(const struct scene *scene, bool stalls_gpu)
{
    const uint64_t groups = 4;
    const uint64_t trio[] = {0, groups * MOCK_NANOSECONDS_PER_UNIT, groups, 1000, 2000};
    const uint64_t native[] = {0, groups * MOCK_NANOSECONDS_PER_UNIT, groups, 100 + groups, 200 + groups};
    struct app *app = scene->app;
    struct pool pool =
        pool_create(app, "status gpu.time cs.invocations trio.[ab] driver.alpha driver.beta", 1);
    assert_int_equal(pool.count, DM_COUNT_OF(trio));
    assert_int_equal(pool.passes, 2);
    VkCommandBuffer commands = scene_record_dispatch(scene, &pool, 0, groups);
    /* The second pass must then wait its turn behind a gate. */
    if (stalls_gpu)
        mock.is_paused = true;
    for (uint32_t pass = 0; pass < pool.passes; pass++)
        submit(app, commands,
               (struct submit){.pass = pass, .fence = pass ? fence_create(app) : VK_NULL_HANDLE});
    if (stalls_gpu)
        mock.is_paused = false;

    struct result result = pool_read(&pool, 0);
    if (!count_of(result, "status"))
        assert_memory_equal(result.values, mock.has_native_counters ? native : trio, sizeof(trio));
    OK(vkQueueWaitIdle(app->queue));
    return count_of(result, "status");
}
