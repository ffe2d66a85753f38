/*
 * A seeded generator of valid command streams. Each frame records some of a few units anew, submits some of
 * them, and checks every query against the model.
 */
#pragma once

#include "tests/stress/model.h"

enum {
    UNITS = 3,
    UNIT_QUERIES = 12,
    UNIT_PRIMARIES = 4,
};

#define OWN_STATISTICS \
    (VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT | \
     VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT)

enum pool_index {
    OWN_OCCLUSION_POOL,
    OWN_STATISTICS_POOL,
    FULL_POOL,   /* A performance pool with every count of the model, */
    SPARSE_POOL, /* and one with a random few. */
    POOLS
};

/* What a stream has done, so that a test can tell that it was worth running. */
enum feature {
    DID_SECONDARY,
    DID_OWN_QUERY,
    DID_QUERY,
    DID_LABEL,
    DID_RESUBMIT,
    DID_QUEUED_RESET,
    DID_HOST_RESET,
    DID_SUSPEND,
    FEATURES
};

struct queries {
    uint32_t used[POOLS];
    struct tally expected[POOLS][UNIT_QUERIES];
};

/* Primaries that are always submitted in order, with their secondaries and their share of each pool. */
struct unit {
    uint32_t first_query;
    VkCommandPool command_pool;
    struct {
        DM_ARRAY(VkCommandBuffer) handles;
        uint32_t used;
    } levels[2];
    bool is_resumed[UNIT_PRIMARIES]; /* So it shares a batch with the one before. */
    VkCommandBufferUsageFlags usage;
    bool is_recorded, has_run, may_overlap;
    VkCommandBuffer reset;

    DM_ARRAY(struct event) events;
    struct queries recorded, held; /* `held` is what the pools have now. */
};

struct stream {
    /* Set these, and the model's `per` and `shares_frames`, before stream_start. */
    uint64_t seed;
    uint32_t length; /* About how many steps a unit has. */
    bool is_captured;
    struct model model;

    struct app *app;
    uint64_t random;
    bool is_mock, is_lost, needs_balanced_labels, forbids_overlap;
    struct scene classic, dynamic; /* The second needs Vulkan 1.3. */
    VkPipeline second_subpass;
    struct pool pools[POOLS]; /* Some have no handle. */
    VkFence fence;
    struct unit units[UNITS];
    uint32_t did[FEATURES];
};

/* Starts the application, with what the stream needs of it. */
void stream_start_app(const struct stream *stream, struct app *app, struct options options);
void stream_start(struct stream *stream, struct app *app);
/* False if a fault lost the device, as one in a later batch of a submit must. */
bool stream_run_frame(struct stream *stream);
/* Leaves the model, whose rows the caller frees. */
void stream_stop(struct stream *stream);

/* Below `limit`. */
uint32_t stream_random(struct stream *stream, uint32_t limit);
void unit_record(struct stream *stream, struct unit *unit);

static inline bool one_in(struct stream *stream, uint32_t odds)
{
    return !stream_random(stream, odds);
}
