/* Records one unit at random, noting what it must measure as. */
#include "tests/stress/stream.h"

enum {
    LABEL_DEPTH = 4,
    BURST = 300, /* More than a chunk of hidden queries. */
};

struct recorder {
    struct stream *stream;
    struct unit *unit;
    VkCommandBuffer commands;
    VkCommandBufferUsageFlags usage;
    bool is_secondary, has_no_queries;
    const struct scene *scene; /* Inside a render pass. */
    VkRenderingFlags rendering;
    uint32_t subpass, labels;
    uint32_t unseen; /* Counts that capture may miss from here on. */
    uint32_t *steps; /* That the unit has left. */
    bool *is_spoiled;
    struct {
        struct tally *expected; /* NULL unless one is active. */
        uint32_t query;
        int scope;
    } active[POOLS];
    int scope; /* How deep in secondaries and render passes. */
};

static void note(const struct recorder *at, struct event event)
{
    for (int pool = 0; pool < POOLS; pool++) {
        if (at->active[pool].expected)
            tally_add(at->active[pool].expected, &event.tally);
    }
    event.tally.doubtful |= event.type <= FILL ? at->unseen : at->unseen & 1 << TIME;
    assert_true(DM_PUSH(&at->unit->events, event));
}

static void note_state(const struct recorder *at, enum count count)
{
    struct event event = {STATE};
    event.tally.counts[count] = 1;
    note(at, event);
}

static void draw(const struct recorder *at)
{
    uint32_t columns = 1 + stream_random(at->stream, SCENE_SIZE), quads = 1 + stream_random(at->stream, 3);
    uint64_t vertices = 6 * quads, pixels = quads * columns * SCENE_SIZE;
    scene_push(at->scene, at->commands, columns, 0);
    vkCmdDraw(at->commands, 6, quads, 0, 0);
    struct tally tally = {{[VERTICES] = vertices,
                           [SAMPLES] = at->stream->is_mock ? vertices : pixels,
                           [FRAGMENTS] = pixels,
                           [TIME] = vertices * MOCK_NANOSECONDS_PER_UNIT,
                           [DRAWS] = 1},
                          (at->active[OWN_OCCLUSION_POOL].expected ? 1 << SAMPLES : 0) |
                              (at->active[OWN_STATISTICS_POOL].expected ? 1 << VERTICES : 0)};
    note(at, (struct event){DRAW, .tally = tally});
}

static void dispatch(const struct recorder *at)
{
    uint64_t groups = 1 + stream_random(at->stream, 9);
    scene_dispatch(&at->stream->classic, at->commands, groups);
    note_state(at, BARRIERS);
    note_state(at, BINDS);
    struct tally tally = {{[INVOCATIONS] = groups * (at->stream->is_mock ? 1 : 64),
                           [ATOMICS] = groups * 64,
                           [TIME] = groups * MOCK_NANOSECONDS_PER_UNIT,
                           [DISPATCHES] = 1},
                          at->active[OWN_STATISTICS_POOL].expected ? 1 << INVOCATIONS : 0};
    note(at, (struct event){DISPATCH, .tally = tally});
}

static void barrier(const struct recorder *at)
{
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(at->commands, all, all, 0, 1, &memory, 0, NULL, 0, NULL);
    note_state(at, BARRIERS);
}

static void fill(const struct recorder *at)
{
    barrier(at);
    vkCmdFillBuffer(at->commands, at->stream->classic.buffer, 1024, 4, 0);
    note(at, (struct event){FILL});
}

static void close_label(struct recorder *at)
{
    end_label(at->stream->app, at->commands);
    note(at, (struct event){LABEL_END});
    at->labels--;
}

static void change_label(struct recorder *at)
{
    char name[2] = {(char)('a' + stream_random(at->stream, 26))};
    if (at->labels == LABEL_DEPTH || (at->labels && one_in(at->stream, 2))) {
        close_label(at);
        return;
    }
    begin_label(at->stream->app, at->commands, name);
    note(at, (struct event){LABEL_BEGIN, name[0]});
    at->labels++;
    at->stream->did[DID_LABEL]++;
}

static bool is_measuring(const struct recorder *at)
{
    return at->active[FULL_POOL].expected || at->active[SPARSE_POOL].expected;
}

static bool has_queries(const struct recorder *at)
{
    return is_measuring(at) || at->active[OWN_OCCLUSION_POOL].expected ||
           at->active[OWN_STATISTICS_POOL].expected;
}

/* A query ends in the scope that it began in. */
static void end_query(struct recorder *at, int pool)
{
    if (at->active[pool].expected && at->active[pool].scope == at->scope) {
        vkCmdEndQuery(at->commands, at->stream->pools[pool].handle, at->active[pool].query);
        at->active[pool].expected = NULL;
    }
}

static void end_queries(struct recorder *at)
{
    for (int i = 0, first = (int)stream_random(at->stream, POOLS); i < POOLS; i++)
        end_query(at, (first + i) % POOLS);
}

static void change_query(struct recorder *at)
{
    int pool = (int)stream_random(at->stream, POOLS);
    if (pool >= FULL_POOL && is_measuring(at))
        pool = at->active[FULL_POOL].expected ? FULL_POOL : SPARSE_POOL;
    uint32_t *used = &at->unit->recorded.used[pool];
    if (at->active[pool].expected || at->has_no_queries || !at->stream->pools[pool].handle ||
        *used == UNIT_QUERIES) {
        end_query(at, pool);
        return;
    }
    at->active[pool].expected = &at->unit->recorded.expected[pool][*used];
    at->active[pool].query = at->unit->first_query + (*used)++;
    at->active[pool].scope = at->scope;
    vkCmdBeginQuery(at->commands, at->stream->pools[pool].handle, at->active[pool].query,
                    pool == OWN_OCCLUSION_POOL ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
    at->stream->did[pool < FULL_POOL ? DID_OWN_QUERY : DID_QUERY]++;
}

static void begin_buffer(struct recorder *at, const VkCommandBufferInheritanceInfo *inherited)
{
    __typeof__(&at->unit->levels[0]) level = &at->unit->levels[at->is_secondary];
    if (level->used == level->handles.count) {
        VkCommandBuffer fresh = commands_allocate(at->stream->app, at->unit->command_pool,
                                                  (VkCommandBufferLevel)at->is_secondary);
        assert_true(DM_PUSH(&level->handles, fresh));
    }
    at->commands = level->handles.items[level->used++];
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, at->usage, inherited};
    OK(vkBeginCommandBuffer(at->commands, &info));
    /* The mock has two queues that it could run on. */
    bool is_simultaneous = at->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    at->unseen = is_simultaneous && (at->is_secondary || at->stream->is_mock) ? GPU_COUNTS : 0;
    note(at, (struct event){STATE});
}

static void end_buffer(const struct recorder *at)
{
    *at->is_spoiled |= !commands_end(at->commands);
}

static bool splits(struct recorder *at, bool is_suspended)
{
    uint32_t count = at->unit->levels[0].used;
    if (at->is_secondary || has_queries(at) || count == UNIT_PRIMARIES ||
        (at->labels && at->stream->needs_balanced_labels))
        return false;
    end_buffer(at);
    at->unit->is_resumed[count] = is_suspended;
    begin_buffer(at, NULL);
    return true;
}

static void bind(const struct recorder *at)
{
    vkCmdBindPipeline(at->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      at->subpass ? at->stream->second_subpass : at->scene->pipeline);
    note_state(at, BINDS);
}

static void record_steps(struct recorder *at, uint32_t limit);

static VkCommandBuffer record_secondary(const struct recorder *parent, bool is_repeated)
{
    struct recorder at = *parent;
    bool is_simultaneous = is_repeated || one_in(at.stream, at.unit->may_overlap ? 2 : 8);
    at.is_secondary = true;
    at.has_no_queries = is_repeated;
    at.labels = 0;
    at.scope++;
    at.usage = (at.scene ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0) |
               (is_simultaneous ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0);
    at.unit->may_overlap &= is_simultaneous;
    bool occludes = at.active[OWN_OCCLUSION_POOL].expected;
    VkCommandBufferInheritanceRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .flags = at.rendering,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &at.stream->dynamic.format,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkCommandBufferInheritanceInfo inherited = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
        .pNext = at.scene && at.scene->is_dynamic ? &rendering : NULL,
        .renderPass = at.scene ? at.scene->render_pass : VK_NULL_HANDLE,
        .subpass = at.subpass,
        .occlusionQueryEnable = occludes,
        .queryFlags = occludes ? VK_QUERY_CONTROL_PRECISE_BIT : 0,
        .pipelineStatistics = at.active[OWN_STATISTICS_POOL].expected ? OWN_STATISTICS : 0};
    begin_buffer(&at, &inherited);
    if (at.scene)
        bind(&at);
    record_steps(&at, 6);
    while (at.labels)
        close_label(&at);
    end_buffer(&at);
    return at.commands;
}

/* VUID-vkCmdExecuteCommands-commandBuffer-00101 and 07594. */
static bool may_execute(const struct recorder *at)
{
    return !at->is_secondary && !is_measuring(at) &&
           (!has_queries(at) || at->stream->app->features.inheritedQueries);
}

static void execute(const struct recorder *at)
{
    VkCommandBuffer secondaries[4];
    uint32_t count = 0;
    do {
        bool is_repeated = one_in(at->stream, 8);
        uint32_t first = at->unit->events.count;
        VkCommandBuffer secondary = secondaries[count++] = record_secondary(at, is_repeated);
        for (uint32_t i = first, end = at->unit->events.count; is_repeated && i < end; i++)
            note(at, at->unit->events.items[i]);
        if (is_repeated)
            secondaries[count++] = secondary;
    } while (count < 3 && one_in(at->stream, 2));
    if (!*at->is_spoiled)
        vkCmdExecuteCommands(at->commands, count, secondaries);
    note(at, (struct event){STATE});
    at->stream->did[DID_SECONDARY]++;
}

static void record_subpass(struct recorder *at, bool takes_secondaries)
{
    at->scope++;
    if (takes_secondaries) {
        do
            execute(at);
        while (one_in(at->stream, 3));
    } else {
        record_steps(at, 10);
    }
    at->scope--;
}

static bool chooses_secondaries(const struct recorder *at)
{
    return may_execute(at) && one_in(at->stream, 2);
}

static void begin_pass(struct recorder *at, VkRenderingFlags flags)
{
    bool takes_secondaries = chooses_secondaries(at);
    at->rendering = flags;
    scene_begin(at->scene, at->commands,
                flags | (takes_secondaries ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0));
    if (!(flags & VK_RENDERING_RESUMING_BIT))
        note(at, (struct event){PASS_BEGIN, .tally.counts[PASSES] = 1});
    else if (at->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)
        at->unseen = GPU_COUNTS;
    if (!takes_secondaries)
        note_state(at, BINDS);
    record_subpass(at, takes_secondaries);
}

static void record_classic_pass(struct recorder *at)
{
    at->scene = &at->stream->classic;
    begin_pass(at, 0);
    bool takes_secondaries = chooses_secondaries(at);
    vkCmdNextSubpass(at->commands, takes_secondaries ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                                     : VK_SUBPASS_CONTENTS_INLINE);
    at->subpass = 1;
    if (!takes_secondaries)
        bind(at);
    record_subpass(at, takes_secondaries);
}

static void record_dynamic_pass(struct recorder *at)
{
    VkRenderingFlags resuming = 0;
    barrier(at);
    at->scene = &at->stream->dynamic;
    for (; one_in(at->stream, 3); resuming = VK_RENDERING_RESUMING_BIT) {
        begin_pass(at, resuming | VK_RENDERING_SUSPENDING_BIT);
        scene_end(at->scene, at->commands);
        at->stream->did[DID_SUSPEND] += !one_in(at->stream, 3) && splits(at, true);
    }
    begin_pass(at, resuming);
}

static void record_pass(struct recorder *at)
{
    if (at->stream->dynamic.app && (at->is_secondary || one_in(at->stream, 2)))
        record_dynamic_pass(at);
    else if (!at->is_secondary)
        record_classic_pass(at);
    else
        return;
    scene_end(at->scene, at->commands);
    note(at, (struct event){PASS_END});
    at->scene = NULL;
    at->subpass = 0;
}

static void record_step(struct recorder *at)
{
    uint32_t choice = stream_random(at->stream, 16);
    if (choice < 5) {
        change_query(at);
    } else if (choice < 8) {
        change_label(at);
    } else if (at->scene) {
        for (int draws = one_in(at->stream, 500) ? BURST : 1; draws; draws--)
            draw(at);
    } else if (choice < 11) {
        record_pass(at);
    } else if (choice == 11 && may_execute(at)) {
        execute(at);
    } else if (choice == 12) {
        (one_in(at->stream, 2) ? fill : barrier)(at);
    } else if (choice != 13 || !splits(at, false)) {
        dispatch(at);
    }
}

static void record_steps(struct recorder *at, uint32_t limit)
{
    for (uint32_t left = at->scope ? stream_random(at->stream, limit) : limit; left && *at->steps; left--) {
        --*at->steps;
        record_step(at);
    }
    end_queries(at);
}

void unit_record(struct stream *stream, struct unit *unit)
{
    static const VkCommandBufferUsageFlags usages[] = {0, 0, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
                                                       VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    uint64_t random = stream->random;
    for (bool is_spoiled = true; is_spoiled;) {
        is_spoiled = false;
        stream->random = random;
        unit->usage = usages[stream_random(stream, DM_COUNT_OF(usages))];
        unit->may_overlap = unit->usage == VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
        unit->levels[0].used = unit->levels[1].used = unit->events.count = 0;
        unit->recorded = (struct queries){0};
        uint32_t steps = 1 + stream_random(stream, 2 * stream->length);
        struct recorder at = {stream, unit, .usage = unit->usage, .steps = &steps, .is_spoiled = &is_spoiled};
        begin_buffer(&at, NULL);
        record_steps(&at, steps);
        while (at.labels)
            close_label(&at);
        end_buffer(&at);
    }
    unit->is_recorded = true;
    unit->has_run = false;
}
