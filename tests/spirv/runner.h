/*
 * Runs a shader straight on the driver, without the layer. Binding 0 is a storage buffer and binding 1 a
 * texture. Bytes 0 to 15 of the push constants hold 1, 2, 3, 4, and the slot's address follows them.
 */
#pragma once

#include "tests/spirv/modules.h"
#include "tests/vulkan/app.h"

enum {
    RUNNER_PUSH_OFFSET = 16,
    RUNNER_DATA_WORDS = 1 << 16,
    RUNNER_TALLIES = 1024,
    RUNNER_TEXTURE_SIZE = 256,
};

struct runner_memory {
    uint32_t data[RUNNER_DATA_WORDS];
    struct dm_spirv_slot slot;
    uint64_t tallies[RUNNER_TALLIES];
};

struct runner {
    struct app *app;
    VkExtent2D size; /* In pixels for a fragment shader, in workgroups for a compute shader. */
    struct runner_memory *memory;
    VkDeviceAddress address;
    VkShaderStageFlags subgroup_stages;
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
    VkShaderModule vertex_shader;
};

void runner_init(struct runner *runner, struct app *app, VkExtent2D size, bool validation);
struct dm_spirv_options runner_options(struct runner *runner, enum dm_spirv_stage stage, bool subgroups,
                                       bool tallies);
/* A fragment shader covers the target with two triangles, which leaves helper invocations along their edge.
 */
VkCommandBuffer runner_record(struct runner *runner, struct words shader, enum dm_spirv_stage stage);
void runner_run(struct runner *runner, VkCommandBuffer commands);
