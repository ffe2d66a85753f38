/*
 * Random command streams against the model. DM_TEST_SEED is the first seed and DM_TEST_SEEDS their number.
 * A seed also chooses what is measured: the extension, capture at some granularity, or both. Every third
 * counts shader work too, except on the mock driver.
 */
#include <inttypes.h>
#include <unistd.h>

#include "tests/stress/stream.h"

enum {
    FRAMES = 12,
    MODES = 10
};

static void run_seed(struct app *app, uint64_t seed, uint32_t *did)
{
    uint32_t mode = seed % MODES;
    struct stream stream = {seed, 30, .is_captured = mode < 8, .model.per = mode % 4};
    char where[32];
    snprintf(where, sizeof(where), "seed %" PRIu64, seed);
    alarm(120);
    const char *driver = getenv("VK_ICD_FILENAMES");
    if (seed % 3 || (driver && strstr(driver, "mock")))
        unsetenv("DRAWMETER_SHADERS");
    else
        setenv("DRAWMETER_SHADERS", "1", 1);
    stream_start_app(&stream, app, (struct options){.no_extension = mode < 4});
    stream_start(&stream, app);
    for (int frame = 0; frame < FRAMES; frame++)
        stream_run_frame(&stream);
    stream_stop(&stream);
    app_stop(app);
    if (stream.is_captured) {
        capture_read(app);
        check_capture(&stream.model, 0, where);
    }
    free(stream.model.rows.items);
    if (validation_errors())
        fail_msg("%s: validation has found errors", where);
    for (int i = 0; i < FEATURES; i++)
        did[i] += stream.did[i];
}

static void streams_measure_as_the_model_says(void **state)
{
    uint64_t first = number_in("DM_TEST_SEED", 0), count = number_in("DM_TEST_SEEDS", MODES);
    uint32_t did[FEATURES] = {0};
    /* Validation loses track of suspension at a secondary inside the pass, with or without the layer. */
    allow_message("06021");
    if (!getenv("DM_TEST_VALIDATION_IS_CURRENT"))
        allow_message("06192");
    /* It sometimes misses a reset of the application's pools that an earlier submit has queued. */
    allow_message("[own] and query");
    /* It takes a reset earlier in the submit for one in the same command buffer. */
    if (validation_is_above()) {
        allow_message("02862");
        allow_message("02863");
    }
    for (uint64_t seed = first; seed < first + count; seed++)
        run_seed(*state, seed, did);
    print_message("%" PRIu64 " seeds: %u performance queries, %u of the application's own, %u resubmits\n",
                  count, did[DID_QUERY], did[DID_OWN_QUERY], did[DID_RESUBMIT]);
    for (int i = 0; count >= MODES && i < DID_SUSPEND; i++)
        assert_true(did[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CAPTURE_TEST(streams_measure_as_the_model_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
