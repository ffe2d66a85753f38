/* Fails each of the layer's allocations and each call to the mock driver in turn. */
#include "tests/vulkan/queries.h"

struct run {
    VkInstance instance;
    VkPhysicalDevice gpu;
    VkDevice device;
    VkCommandPool command_pool;
    VkQueryPool pool;
    VkFence fence;
    uint32_t indices[5];
};

static bool succeeded(VkResult result)
{
    if (result != VK_SUCCESS && result != VK_ERROR_OUT_OF_HOST_MEMORY &&
        result != VK_ERROR_OUT_OF_DEVICE_MEMORY)
        fail_msg("a failed allocation became VkResult %d", result);
    return result == VK_SUCCESS;
}

static bool choose_counters(struct run *run)
{
    const char *layer = "VK_LAYER_DRAWMETER_perf";
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, NULL, 0, &application, 1, &layer, 0, NULL};
    VkInstance instance;
    if (!succeeded(vkCreateInstance(&info, NULL, &instance)))
        return false;
    run->instance = instance;
    uint32_t count = 1;
    OK(vkEnumeratePhysicalDevices(instance, &count, &run->gpu));

    static VkPerformanceCounterDescriptionKHR texts[POOL_COUNTERS];
    struct counters counters = {POOL_COUNTERS, NULL, texts};
    if (!succeeded(INSTANCE_CALL(run, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
            run->gpu, 0, &counters.count, NULL, texts)))
        return false;
    const char *ids[] = {"status", "gpu.time", "cs.invocations", "trio.a", "trio.b"};
    for (size_t i = 0; i < DM_COUNT_OF(ids); i++)
        run->indices[i] = (uint32_t)counter_index(counters, ids[i]);
    return true;
}

static bool create_objects(struct run *run)
{
    const char *extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
    VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, &(float){1}};
    VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queue, .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &extension};
    VkQueryPoolPerformanceCreateInfoKHR selection = {VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
                                                     NULL, 0, 5, run->indices};
    VkQueryPoolCreateInfo pool = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, &selection, 1,
                                  VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,      1,          0};
    struct run made = *run;
    if (!succeeded(vkCreateDevice(run->gpu, &info, NULL, &made.device)))
        return false;
    run->device = made.device;
    if (!succeeded(vkCreateCommandPool(
            run->device, &(VkCommandPoolCreateInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO},
            NULL, &made.command_pool)))
        return false;
    run->command_pool = made.command_pool;
    if (!succeeded(vkCreateQueryPool(run->device, &pool, NULL, &made.pool)))
        return false;
    run->pool = made.pool;
    uint32_t passes;
    INSTANCE_CALL(run, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)
    (run->gpu, &selection, &passes);
    assert_int_equal(passes, 2);
    return succeeded(vkCreateFence(
        run->device, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &run->fence));
}

static bool measure(const struct run *run, uint64_t *values)
{
    VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              run->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands;
    if (!succeeded(vkAllocateCommandBuffers(run->device, &allocation, &commands)) ||
        !succeeded(vkBeginCommandBuffer(
            commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO})))
        return false;
    vkCmdBeginQuery(commands, run->pool, 0, 0);
    vkCmdDispatch(commands, 4, 1, 1);
    vkCmdEndQuery(commands, run->pool, 0);
    if (!succeeded(vkEndCommandBuffer(commands)))
        return false;

    VkQueue queue;
    vkGetDeviceQueue(run->device, 0, 0, &queue);
    mock.is_paused = true;
    for (uint32_t pass = 0; pass < 2; pass++) {
        VkPerformanceQuerySubmitInfoKHR which = {VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR, NULL,
                                                 pass};
        VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &which, .commandBufferCount = 1,
                             .pCommandBuffers = &commands};
        /* A submit that failed has changed nothing, so it can be made again. */
        if (!succeeded(vkQueueSubmit(queue, 1, &info, pass ? run->fence : VK_NULL_HANDLE)))
            OK(vkQueueSubmit(queue, 1, &info, pass ? run->fence : VK_NULL_HANDLE));
    }
    mock.is_paused = false;
    return succeeded(vkGetQueryPoolResults(run->device, run->pool, 0, 1, 5 * sizeof(*values), values, 0,
                                           VK_QUERY_RESULT_WAIT_BIT));
}

/* Returns whether the fault was reached. */
static bool run_with_fault(long countdown, unsigned *flagged)
{
    struct run run = {0};
    uint64_t values[5];
    faults.countdown = countdown;
    if (choose_counters(&run) && create_objects(&run) && measure(&run, values)) {
        *flagged += values[0] != 0;
        if (!values[0])
            assert_memory_equal(values + 1,
                                ((uint64_t[]){(uint64_t)4 * MOCK_NANOSECONDS_PER_UNIT, 4, 1000, 2000}),
                                4 * sizeof(*values));
    }
    if (run.device) {
        vkDeviceWaitIdle(run.device);
        vkDestroyFence(run.device, run.fence, NULL);
        vkDestroyQueryPool(run.device, run.pool, NULL);
        vkDestroyCommandPool(run.device, run.command_pool, NULL);
        vkDestroyDevice(run.device, NULL);
    }
    vkDestroyInstance(run.instance, NULL);
    return atomic_exchange(&faults.countdown, 0) <= 0;
}

static void no_single_failure_crashes_hangs_leaks_or_lies(void **state)
{
    setenv("XDG_DATA_DIRS", TEST_LAYER_DATA, 1);
    setenv("DRAWMETER_WAIT_LIMIT_MS", "20", 1);
    unsigned flagged = 0;
    run_with_fault(0, &flagged);
    assert_int_equal(flagged, 0);
    long kept_for_the_process = faults.allocations, countdown = 1;
    for (; run_with_fault(countdown, &flagged); countdown++) {
        assert_int_equal(faults.allocations, kept_for_the_process);
        assert_int_equal(mock.objects, 0);
    }
    print_message("%ld faults, %u of them reported in status\n", countdown - 1, flagged);
    assert_true(countdown > 100 && flagged > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(no_single_failure_crashes_hangs_leaks_or_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
