/* Draws and dispatches in which every stage runs glsl/work.glsl, a third of its invocations in each lane. */
#pragma once

#include "tests/vulkan/scene.h"

enum {
    RIG_SIZE = 48,
    RIG_PIXELS = RIG_SIZE * RIG_SIZE,
    RIG_GROUP = 48,
    RIG_QUERIES = 600,
    /* The values of `status`. */
    COUNTED = 8,
    MISSED = 8 | 1,
};

#define DRAWN "status vs.* fs.* cs.*"

enum shader {
    WORK_VERT = 1,
    WORK_TESC,
    WORK_TESE,
    WORK_GEOM,
    WORK_FRAG,
    WORK_COMP,
    WORK_TASK,
    WORK_MESH,
    FEEDBACK_VERT,
    DISCARD_FRAG,
    FULL_COMP,
    HUGE_COMP,
    LIT_VERT,
    LIT_FRAG,
    FLAT_FRAG,
    WIDE_COMP,
    WIDE_FRAG,
    PUSH_RGEN,
    SECOND_SET_FRAG,
    BOX_VERT,
    TINT_FRAG,
    HOLED_FRAG,
};

struct code {
    VkShaderStageFlagBits stage;
    const uint32_t *words;
    size_t size;
};

extern const struct code rig_codes[];

struct rig {
    struct scene scene;
    struct app *app;
    struct pool pool;
    VkDescriptorSetLayout set_layout;
    VkDescriptorSet set;
    VkPipelineLayout graphics_layout, compute_layout;
    VkPushConstantRange graphics_range;
    VkBuffer results; /* Binding 2, and the target of transform feedback. */
    struct {
        uint32_t runs;
        float values[];
    } * computed;
};

struct recipe {
    enum shader shaders[6];
    VkPipelineLayout layout; /* The rig's by default. */
    VkPipelineCache cache;
    VkPipelineCreateFlags flags;
    const void *chain;
    const void *constant; /* Specialisation constant 0, of 4 bytes. */
    const VkSampleMask *sample_mask;
    bool is_inline, has_dynamic_scissor, is_flipped, tests_depth;
};

/* After app_start_instance. Skips the test where the driver has no shader counters. Set rig->scene first. */
void rig_init(struct rig *rig, struct app *app, const char *globs);
/* Its second half, for a device that has been started. */
void rig_equip(struct rig *rig, struct app *app, const char *globs);
/* Starts the application too. */
void rig_start(struct rig *rig, struct app *app, const char *globs);
/* With the counters of DRAWN. Skips the test where the driver lacks the first extension. */
void rig_start_with(struct rig *rig, struct app *app, struct options options);
/* Of 1 MiB, zeroed. */
void *map_new_buffer(struct app *app, const void *chain, VkBufferUsageFlags usage, VkBuffer *buffer);
VkPipelineLayout rig_layout(const struct rig *rig, VkShaderStageFlags stages, uint32_t size);
/* With no push constant to spare. Set 0 is the rig's, and the others are empty but for `last`, if given. */
VkPipelineLayout rig_full_layout(const struct rig *rig, VkShaderStageFlags stages, uint32_t set_count,
                                 VkDescriptorSetLayout last);
VkPipeline rig_pipeline(const struct rig *rig, struct recipe recipe);

/* Begins a command buffer, with the descriptors bound. */
VkCommandBuffer rig_begin(const struct rig *rig);
void rig_bind_set(const struct rig *rig, VkCommandBuffer commands, VkPipelineBindPoint point,
                  VkPipelineLayout layout);
/* Begins the render pass, and binds the pipeline unless it is null. */
void rig_begin_pass(const struct rig *rig, VkCommandBuffer commands, VkPipeline pipeline);
void rig_push(const struct rig *rig, VkCommandBuffer commands, int32_t loops);
/* One triangle over the whole image, inside the query unless that is negative. */
void rig_draw(const struct rig *rig, VkCommandBuffer commands, int query);
void rig_dispatch(const struct rig *rig, VkCommandBuffer commands, int query, uint32_t groups);
/* Ends the render pass, runs the commands and checks every pixel. The first `blank_rows` were not drawn. */
void rig_finish_pass(const struct rig *rig, VkCommandBuffer commands, uint32_t loops, uint32_t blank_rows);
/* What work() returns, in 255ths. */
uint32_t value_of_work(uint32_t lane, uint32_t loops);

struct expected {
    uint64_t invocations, loops;
    uint64_t own_alu, own_branches; /* Of one run of main(). */
};

void expect_work(struct result result, const char *stage, struct expected expected);
/* SwiftShader fills a batch of four by running a vertex again. */
bool rig_pads_vertices(const struct rig *rig);
/* Of a whole draw with WORK_VERT and WORK_FRAG. */
void expect_draw(const struct rig *rig, uint32_t query, uint32_t loops);
