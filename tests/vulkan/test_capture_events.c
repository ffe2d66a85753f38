/* The calls that hold a thread up, and the frame's share of them. Only lower bounds of times are checked. */
#include <sys/syscall.h>
#include <unistd.h>

#include "base/thread.h"
#include "tests/vulkan/captured.h"

#define PAUSE (20 * DM_MILLISECOND)

static struct dm_capture_event sum_of(uint32_t frame, enum dm_event_kind kind, const char *name)
{
    struct dm_capture_event sum = {0};
    DM_EACH (event, &captured.events) {
        if (event->frame != frame || event->kind != kind || strcmp(text(event->name), name) != 0)
            continue;
        assert_true(event->begin && event->begin <= event->end);
        sum.end += event->end - event->begin;
        sum.calls += event->calls;
        sum.bytes += event->bytes;
        sum.thread = event->thread;
        sum.shaders = event->shaders;
    }
    return sum;
}

static void a_compile_is_kept_with_its_shaders(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    capture_start(app, &scene, "draw", UNAWARE);
    end_frame(app, 1, (VkCommandBuffer[]){record_quad(&scene, 1, 0)});
    for (int i = 0; i < 3; i++)
        scene_pipeline(&scene, PLAIN_VERTICES, 0);
    end_frame(app, 0, NULL);
    capture_read(app);
    uint32_t compiles = 0;
    DM_EACH (event, &captured.events)
        compiles += event->kind == DM_EVENT_COMPILE;
    assert_int_equal(compiles, 3);
    struct dm_capture_event sum = sum_of(2, DM_EVENT_COMPILE, "vkCreateGraphicsPipelines");
    assert_int_equal(sum.calls, 3);
    assert_int_equal(sum.thread, getpid());
    assert_contains(text(sum.shaders), "fs=");
    assert_string_equal(text(sum.shaders), text(RECORD(0).shaders));
}

static void short_calls_are_summed(void **state)
{
    struct app *app = *state;
    capture_start_app(app, "draw", UNAWARE);
    end_frame(app, 0, NULL);
    for (int i = 0; i < 1000; i++) {
        VkDeviceMemory memory;
        OK(vkAllocateMemory(app->device,
                            &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, 4096}, NULL,
                            &memory));
        vkFreeMemory(app->device, memory, NULL);
    }
    end_frame(app, 0, NULL);
    capture_read(app);
    struct dm_capture_event sum = sum_of(1, DM_EVENT_ALLOCATE, "vkAllocateMemory");
    assert_int_equal(sum.calls, 1000);
    assert_int_equal(sum.bytes, 1000 * 4096);
    /* Whatever load has made slow stands alone, and the rest is one sum for each call. */
    uint32_t quick = 0;
    DM_EACH (event, &captured.events)
        quick += event->calls > 1 || event->end - event->begin < DM_MILLISECOND;
    assert_int_equal(quick, 2);
}

struct waiter {
    struct app *app;
    VkFence fence;
    uint32_t thread;
    VkResult result;
};

static void *wait_in_vain(void *argument)
{
    struct waiter *waiter = argument;
    waiter->thread = (uint32_t)syscall(SYS_gettid);
    waiter->result = vkWaitForFences(waiter->app->device, 1, &waiter->fence, VK_TRUE, PAUSE);
    return NULL;
}

static uint64_t time_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * DM_SECOND + (uint64_t)time.tv_nsec;
}

static void a_frame_has_the_times_of_its_own_thread(void **state)
{
    struct app *app = *state;
    capture_start_app(app, "draw", UNAWARE);
    struct waiter other = {app, fence_create(app)}, own = other;
    end_frame(app, 0, NULL);

    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, wait_in_vain, &other), 0);
    pthread_join(thread, NULL);
    end_frame(app, 0, NULL);
    wait_in_vain(&own);
    end_frame(app, 0, NULL);
    for (uint64_t end = time_on(CLOCK_THREAD_CPUTIME_ID) + PAUSE; time_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        continue;
    end_frame(app, 0, NULL);
    capture_read(app);

    const struct dm_capture_frame *frames = captured.frames.items;
    assert_true(captured.frames.count == 3 && other.result == VK_TIMEOUT && own.result == VK_TIMEOUT);
    struct dm_capture_event foreign = sum_of(1, DM_EVENT_WAIT, "vkWaitForFences");
    assert_true(foreign.end >= PAUSE / 2);
    assert_int_equal(foreign.thread, other.thread);
    assert_int_equal(frames[0].wait_time, 0);
    assert_int_equal(frames[0].thread, own.thread);
    assert_true(frames[1].wait_time >= PAUSE / 2);
    assert_int_equal(frames[1].wait_time, sum_of(2, DM_EVENT_WAIT, "vkWaitForFences").end);
    assert_true(frames[1].cpu_time < frames[1].end - frames[1].begin);
    assert_in_range(frames[2].cpu_time, PAUSE / 2, frames[2].end - frames[2].begin);
}

static void *spin(void *goes_on)
{
    while (*(_Atomic bool *)goes_on)
        continue;
    return NULL;
}

/* On one core, whatever the rival computes during the frame is time that the frame's thread waited. */
static void a_preempted_thread_is_not_taken_to_sleep(void **state)
{
    skip_unless(!access("/proc/thread-self/schedstat", R_OK), "this kernel keeps no scheduler statistics");
    struct app *app = *state;
    capture_start_app(app, "draw", UNAWARE);
    cpu_set_t all, one = {0};
    CPU_SET(sched_getcpu(), &one);
    assert_true(!sched_getaffinity(0, sizeof(all), &all) && !sched_setaffinity(0, sizeof(one), &one));
    _Atomic bool goes_on = true;
    pthread_t rival;
    clockid_t rivals_clock;
    assert_true(!pthread_create(&rival, NULL, spin, &goes_on) &&
                !pthread_getcpuclockid(rival, &rivals_clock));
    for (int frame = 0; frame < 3; frame++) {
        for (uint64_t end = time_on(rivals_clock) + PAUSE; time_on(rivals_clock) < end;)
            continue;
        end_frame(app, 0, NULL);
    }
    goes_on = false;
    pthread_join(rival, NULL);
    assert_int_equal(sched_setaffinity(0, sizeof(all), &all), 0);
    capture_read(app);

    const struct dm_capture_frame *last = &captured.frames.items[captured.frames.count - 1];
    assert_in_range(last->queued_time, PAUSE / 2, last->end - last->begin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_compile_is_kept_with_its_shaders),
        CAPTURE_TEST(short_calls_are_summed),
        CAPTURE_TEST(a_frame_has_the_times_of_its_own_thread),
        CAPTURE_TEST(a_preempted_thread_is_not_taken_to_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
