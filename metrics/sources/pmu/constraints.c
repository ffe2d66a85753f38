/* A pass fits when, in every box, each distinct event has a counter of its own that can take it. */
#include <string.h>

#include "metrics/sources/pmu/source.h"

enum {
    COUNTER_LIMIT = 32
};

struct box {
    uint32_t count;
    const struct dm_perf_event *events[COUNTER_LIMIT];
    uint32_t allowed[COUNTER_LIMIT];
    uint8_t users[COUNTER_LIMIT]; /* Per counter: its event plus one. */
};

/* Bipartite matching: an event may push another to a different counter. */
static bool assign(struct box *box, uint32_t event, uint32_t *tried)
{
    for (uint32_t left; (left = box->allowed[event] & ~*tried);) {
        int counter = __builtin_ctz(left);
        *tried |= UINT32_C(1) << counter;
        if (!box->users[counter] || assign(box, box->users[counter] - 1U, tried)) {
            box->users[counter] = (uint8_t)(event + 1);
            return true;
        }
    }
    return false;
}

static bool add_event(struct box *box, const struct dm_perf_event *event, uint32_t allowed)
{
    for (uint32_t i = 0; i < box->count; i++) {
        if (!memcmp(box->events[i]->config, event->config, sizeof(event->config)))
            return true;
    }
    if (box->count == COUNTER_LIMIT)
        return false;
    box->events[box->count] = event;
    box->allowed[box->count] = allowed;
    return assign(box, box->count++, &(uint32_t){0});
}

static const struct dm_pmu_part *part_in(const struct dm_pmu_input *input, const struct dm_pmu *pmu)
{
    /* Parts are in the order of the machine's array. */
    if (!input->part_count || pmu < input->parts[0].pmu || pmu > input->parts[input->part_count - 1].pmu)
        return NULL;
    for (uint32_t i = 0; i < input->part_count; i++) {
        if (input->parts[i].pmu == pmu)
            return &input->parts[i];
    }
    return NULL;
}

static bool box_fits(const struct dm_pmu_input *inputs, const struct dm_config *config,
                     const struct dm_pmu *pmu)
{
    struct box box = {0};
    for (uint32_t i = 0; i < config->input_count; i++) {
        const struct dm_pmu_input *input = &inputs[config->inputs[i]];
        const struct dm_pmu_part *part = input->counters ? part_in(input, pmu) : NULL;
        if (part && !add_event(&box, &part->event, input->counters))
            return false;
    }
    return true;
}

bool dm_pmu_fits(const struct dm_source *source, const struct dm_config *config)
{
    const struct dm_pmu_input *inputs = ((const struct dm_pmu_source *)source)->inputs.items;
    /* An event is for one box or for a whole family, so the fullest box is some event's first. */
    const struct dm_pmu *tested = NULL;
    for (uint32_t i = 0; i < config->input_count; i++) {
        const struct dm_pmu_input *input = &inputs[config->inputs[i]];
        if (!input->part_count || input->parts[0].pmu == tested)
            continue;
        tested = input->parts[0].pmu;
        if (!box_fits(inputs, config, tested))
            return false;
    }
    return true;
}
