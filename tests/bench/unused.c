/* What the layer costs a program that does not use it. */
#include <dlfcn.h>

#include "tests/bench/bench.h"
#include "tests/bench/side.h"

enum {
    ROUNDS = 60
};

static const char *const commands[] = {
#define DM_COMMAND(name, ...) #name,
#define DM_PLAIN_COMMAND(name) #name,
#include "layer/vulkan/core/generated/commands.inc"
    "vkQueueSubmit", "vkBeginCommandBuffer", "vkCreateGraphicsPipelines"};

struct start {
    double nanoseconds;
    uint32_t offered, hooked;
};

/* A child's addresses differ, so it asks which library each pointer lies in. */
static void start_up(size_t uses_layer, void *result)
{
    struct app app = {0};
    double before = nanoseconds(CLOCK_MONOTONIC);
    app_start(&app, (struct options){.activation = uses_layer ? IMPLICIT_LAYER : NO_LAYER,
                                     .no_extension = true,
                                     .no_validation = true});
    struct start *start = result;
    *start = (struct start){nanoseconds(CLOCK_MONOTONIC) - before};
    assert_int_equal(app_has_extension(&app, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME), uses_layer);
    for (size_t i = 0; i < DM_COUNT_OF(commands); i++) {
        Dl_info library;
        if (dladdr((void *)vkGetDeviceProcAddr(app.device, commands[i]), &library)) {
            start->offered++;
            start->hooked += strstr(library.dli_fname, "DRAWMETER") != NULL;
        }
    }
}

void bench_unused(void)
{
    double least[2] = {INFINITY, INFINITY};
    struct start start;
    for (size_t turn = 0; turn < 2 * (size_t)ROUNDS; turn++) {
        measure_in_child(start_up, turn % 2, &start, sizeof(start));
        least[turn % 2] = fmin(least[turn % 2], start.nanoseconds);
    }
    printf("Enabled but unused\n  %u of %u commands pass through the layer\n", start.hooked, start.offered);
    printf("  start-up takes %.2f ms, %.2f ms more than with no layer\n", least[1] / 1e6,
           (least[1] - least[0]) / 1e6);
}
