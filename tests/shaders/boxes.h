/* Draws rectangles under `inspect`, and reads their footprints back. */
#pragma once

#include "tests/shaders/rig.h"
#include "tests/vulkan/captured.h"

#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS

enum {
    SIZE = 64,
    PUSH_SIZE = 24,
    PERTURBED = 8,
};

struct box {
    uint32_t x, y, width, height;
};

/* With the capture that has been read. */
struct found {
    DM_ARRAY(struct dm_capture_blob) footprints;
    DM_ARRAY(struct dm_capture_gap) gaps;
    uint32_t twins;
};

extern struct found found;

int teardown(void **state);
/* Setting up is frame 0. */
void start(struct rig *rig, struct app *app, const char *frames, struct options options);
VkPipeline tinting(const struct rig *rig);
void draw_at(const struct rig *rig, VkCommandBuffer commands, struct box box, uint32_t instances, float depth,
             uint32_t spacing);
void draw(const struct rig *rig, VkCommandBuffer commands, struct box box, uint32_t instances);
void barrier(VkCommandBuffer commands);
void end_pass(const struct rig *rig, VkCommandBuffer commands);
void run_frame(const struct rig *rig, VkCommandBuffer commands);
void expect_picture(const struct rig *rig, struct box one, struct box other);
void read_capture(const struct rig *rig);
const struct dm_capture_record *draw_record(uint32_t frame, uint32_t index, uint32_t *position);
const struct dm_capture_blob *footprint_of(uint32_t frame, uint32_t index);
uint32_t *pixels_in(const struct dm_capture_blob *blob, struct box box);
/* Every pixel of the box was shaded so often, but for those in the hole. */
void expect_holed(uint32_t frame, uint32_t index, struct box box, uint32_t count, struct box hole);
void expect_footprint(uint32_t frame, uint32_t index, struct box box, uint32_t count);
void expect_nothing(uint32_t frame, uint32_t index, const char *reason);
