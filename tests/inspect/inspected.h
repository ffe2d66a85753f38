/* Runs a test application with some frames inspected, and reads what that stored. */
#pragma once

#include "tests/inspect/canvas.h"

struct inspected {
    DM_ARRAY(struct dm_capture_blob) blobs;
    DM_ARRAY(struct dm_capture_property) properties;
};

/* Of the last inspect_read. */
extern struct inspected inspected;

int inspect_teardown(void **state);
#define INSPECT_TEST(test) cmocka_unit_test_setup_teardown(test, capture_setup, inspect_teardown)

/* These two together are inspect_start. Frames are marked by end_frame. */
void inspect_start_instance(struct app *app, const char *frames, struct options options);
void inspect_start_device(struct app *app);
void inspect_start(struct app *app, const char *frames);
/* Stops the application. */
void inspect_read(struct app *app);
/* Also takes an unfinished capture. */
void inspect_read_file(void);

uint32_t count_blobs(enum dm_blob_kind kind);
const struct dm_capture_blob *picture_of(uint32_t frame, uint32_t pass);
/* Every pixel, with `tolerance` in 255ths of each channel. */
void assert_patch_near(const struct dm_capture_blob *picture, uint32_t inside, uint32_t outside,
                       int tolerance);
void assert_patch(uint32_t frame, uint32_t pass, uint32_t inside, uint32_t outside);
void assert_left_out(uint32_t frame, uint32_t pass, const char *reason);
/* Such as "vertex_count=3|instance_count=1|...", in the order of the file. It lasts until the next call. */
const char *properties_of(uint32_t frame, uint32_t position);
/* Bit f is set if some record of frame f is flagged perturbed. */
uint32_t perturbed_frames(void);
