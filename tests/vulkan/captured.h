/* Runs a test application under capture, and reads the file back. */
#pragma once

#include "capture_file/reader.h"
#include "tests/vulkan/scene.h"

struct row {
    struct dm_capture_record record;
    union dm_value values[POOL_COUNTERS];
};

struct captured {
    struct dm_reader *reader;
    DM_ARRAY(struct row) rows;
    DM_ARRAY(struct dm_capture_frame) frames;
    DM_ARRAY(struct dm_capture_gap) gaps;
    DM_ARRAY(struct dm_capture_event) events;
};

#define UNAWARE ((struct options){.no_extension = true})
#define RECORD(row) captured.rows.items[row].record

/* Of the last capture_read. */
extern struct captured captured;

int capture_setup(void **state);
int capture_teardown(void **state);
#define CAPTURE_TEST(test) cmocka_unit_test_setup_teardown(test, capture_setup, capture_teardown)

/* A file in the test's own directory. The text lasts until the next call. */
const char *capture_path(const char *name);
/* Frames are then marked by end_frame. */
void capture_start_app(struct app *app, const char *per, struct options options);
/* The same. Setting up the scene is frame 0. */
void capture_start(struct app *app, struct scene *scene, const char *per, struct options options);
void end_frame(struct app *app, uint32_t count, const VkCommandBuffer *commands);
/* A primary, begun. */
VkCommandBuffer begin_with(struct app *app, VkCommandBufferUsageFlags usage);
/* An ended primary, whose one pass holds one quad. */
VkCommandBuffer record_quad(const struct scene *scene, uint32_t columns, VkCommandBufferUsageFlags usage);
/* Stops the application. Leaves out frame 0. */
void capture_read(struct app *app);
void capture_read_file(const char *name, uint32_t first_frame);

/* The capture has one gap, of these counters or with "" of all, whose reason contains the text. */
void assert_gap(uint32_t frame, const char *reason, const char *counters);

const char *text(uint32_t string);
uint64_t cell(uint32_t row, const char *id);
double real_cell(uint32_t row, const char *id);
uint64_t column_sum(const char *id);

void name_object(struct app *app, VkObjectType type, uint64_t handle, const char *name);
void begin_label(struct app *app, VkCommandBuffer commands, const char *label);
void end_label(struct app *app, VkCommandBuffer commands);
