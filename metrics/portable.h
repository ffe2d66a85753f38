/* The source behind json/tables/portable.json: what any driver's own queries and the command stream tell. */
#pragma once

#include "metrics/catalog.h"

/* In the order of the table's inputs. The statistics are in the order in which Vulkan returns them. */
enum dm_portable_input {
    DM_IN_TIME,
    DM_IN_IA_VERTICES,
    DM_IN_IA_PRIMITIVES,
    DM_IN_VS_INVOCATIONS,
    DM_IN_GS_INVOCATIONS,
    DM_IN_GS_PRIMITIVES,
    DM_IN_CLIP_IN,
    DM_IN_CLIP_OUT,
    DM_IN_FS_INVOCATIONS,
    DM_IN_TCS_PATCHES,
    DM_IN_TES_INVOCATIONS,
    DM_IN_CS_INVOCATIONS,
    DM_IN_TASK_INVOCATIONS,
    DM_IN_MESH_INVOCATIONS,
    DM_IN_TARGET_PIXELS, /* The area of each render pass that was drawn into, times its views. */
    DM_IN_SAMPLES_PASSED,
    DM_IN_FRAGMENTS_PASSED, /* Samples that passed, over the samples per pixel. */
    DM_IN_DEPTH_TESTS,      /* Occlusion queries over a target with a depth or stencil attachment. */
    DM_IN_COLOR_BYTES,      /* Samples that passed, times the colour attachments' bytes per sample. */
    DM_IN_DRAWS,
    DM_IN_DISPATCHES,
    DM_IN_RENDER_PASSES,
    DM_IN_BARRIERS,
    DM_IN_PIPELINE_BINDS,
    DM_PORTABLE_INPUT_COUNT
};

#define DM_INPUT(input) (UINT32_C(1) << (input))
#define DM_INPUTS(first, last) (DM_INPUT((last) + 1) - DM_INPUT(first))

#define DM_STATISTICS_INPUTS DM_INPUTS(DM_IN_IA_VERTICES, DM_IN_TARGET_PIXELS)
#define DM_OCCLUSION_INPUTS DM_INPUTS(DM_IN_SAMPLES_PASSED, DM_IN_COLOR_BYTES)
#define DM_COMMAND_INPUTS DM_INPUTS(DM_IN_DRAWS, DM_IN_PIPELINE_BINDS)

struct dm_portable_source {
    struct dm_source source;
    uint32_t supplied; /* DM_INPUT bits. */
};

/* Owns nothing, so it needs no finish. */
void dm_portable_source_init(struct dm_portable_source *portable, uint32_t supplied);
/* The DM_INPUT bits that a configuration of this source needs. */
uint32_t dm_portable_inputs(const struct dm_config *config);

/* Adds the result of an occlusion query over a target with `samples` per pixel and `color_bytes` per sample.
 */
static inline void dm_portable_add_passed(uint64_t *inputs, uint64_t passed, uint32_t samples,
                                          uint32_t color_bytes, bool has_depth)
{
    inputs[DM_IN_SAMPLES_PASSED] += passed;
    inputs[DM_IN_FRAGMENTS_PASSED] += (passed + samples - 1) / samples;
    inputs[DM_IN_DEPTH_TESTS] += has_depth;
    inputs[DM_IN_COLOR_BYTES] += passed * color_bytes;
}

/* The dm_status of the inputs in `mask`, given the masks of those that are partial and invalid. */
static inline uint8_t dm_status_of_inputs(uint32_t mask, uint32_t partial, uint32_t invalid)
{
    return (partial & mask ? DM_STATUS_PARTIAL : 0) | (invalid & mask ? DM_STATUS_INVALID : 0);
}
