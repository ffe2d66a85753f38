#include "metrics/planner.h"

#include <string.h>

struct plan {
    struct dm_placement **placements;
    uint32_t count;
    DM_ARRAY(struct dm_config) passes; /* With their inputs so far, where the source has `fits`. */
    const struct dm_provider *needs_of;
    struct dm_config needs;
};

static const struct dm_provider *provider_in(const struct dm_counter *counter, const struct dm_table_set *set)
{
    const struct dm_provider *provider = counter->providers;
    while (provider && provider->set && provider->set != set)
        provider = provider->next;
    return provider;
}

static uint32_t count_providers(const struct dm_counter *counter)
{
    uint32_t count = 0;
    for (const struct dm_provider *provider = counter->providers; provider; provider = provider->next) {
        if (!provider->set)
            return UINT32_MAX;
        count++;
    }
    return count;
}

/* Counters with the fewest choices come first, since the sets that they force may serve the rest. */
static int compare_freedom(const void *left, const void *right)
{
    const struct dm_counter *a = (*(struct dm_placement *const *)left)->counter;
    const struct dm_counter *b = (*(struct dm_placement *const *)right)->counter;
    uint32_t a_choices = count_providers(a), b_choices = count_providers(b);
    if (a_choices != b_choices)
        return a_choices < b_choices ? -1 : 1;
    return strcmp(a->info.id, b->info.id);
}

static bool read_needs(const struct dm_provider *provider, struct dm_config *needs)
{
    struct dm_program program = {0};
    dm_config_finish(needs);
    dm_provider_compile(provider, &program);
    bool is_read = dm_config_from_program(needs, &program);
    dm_program_finish(&program);
    return is_read;
}

static bool unite(struct dm_config *both, const struct dm_config *a, const struct dm_config *b)
{
    *both = (struct dm_config){.binding = a->binding, .set = a->set};
    both->inputs = calloc(a->input_count + b->input_count + 1, sizeof(*both->inputs));
    for (uint32_t i = 0, k = 0; both->inputs && (i < a->input_count || k < b->input_count);) {
        uint32_t in_a = i < a->input_count ? a->inputs[i] : UINT32_MAX;
        uint32_t in_b = k < b->input_count ? b->inputs[k] : UINT32_MAX;
        both->inputs[both->input_count++] = DM_MIN(in_a, in_b);
        i += in_a <= in_b;
        k += in_b <= in_a;
    }
    return both->inputs;
}

/* Adds the placement's inputs to its pass if they fit, as they always do in a new one. */
static bool try_pass(struct plan *plan, const struct dm_placement *placement, bool is_new, bool *fits)
{
    const struct dm_source *source = placement->counter->source;
    *fits = true;
    if (!source->ops->fits)
        return true;
    if (plan->needs_of != placement->provider && !read_needs(placement->provider, &plan->needs))
        return false;
    plan->needs_of = placement->provider;

    struct dm_config both, *pass = &plan->passes.items[placement->pass];
    if (!unite(&both, pass, &plan->needs))
        return false;
    *fits = is_new || source->ops->fits(source, &both);
    dm_config_finish(*fits ? pass : &both);
    if (*fits)
        *pass = both;
    return true;
}

static bool is_served(const struct plan *plan, const struct dm_counter *counter)
{
    DM_EACH (pass, &plan->passes) {
        if (provider_in(counter, pass->set))
            return true;
    }
    return false;
}

/* Of the sets that measure this counter, the one that measures most of those still waiting. */
static const struct dm_provider *choose_provider(const struct plan *plan, uint32_t index)
{
    const struct dm_provider *best = plan->placements[index]->counter->providers;
    if (!best->next)
        return best;

    uint32_t best_gain = 0;
    for (const struct dm_provider *provider = best; provider; provider = provider->next) {
        uint32_t gain = 0;
        for (uint32_t i = index + 1; i < plan->count; i++) {
            const struct dm_counter *waiting = plan->placements[i]->counter;
            gain += provider_in(waiting, provider->set) && !is_served(plan, waiting);
        }
        if (gain > best_gain) {
            best = provider;
            best_gain = gain;
        }
    }
    return best;
}

static bool place(struct plan *plan, uint32_t index)
{
    struct dm_placement *placement = plan->placements[index];
    bool fits = false;
    for (placement->pass = 0; placement->pass < plan->passes.count; placement->pass++) {
        placement->provider = provider_in(placement->counter, plan->passes.items[placement->pass].set);
        if (placement->provider && !try_pass(plan, placement, false, &fits))
            return false;
        if (fits)
            return true;
    }
    const struct dm_provider *provider = choose_provider(plan, index);
    placement->provider = provider;
    struct dm_config pass = {.binding = provider->set ? provider->binding : NULL, .set = provider->set};
    return DM_PUSH(&plan->passes, pass) && try_pass(plan, placement, true, &fits);
}

bool dm_plan_passes(struct dm_placement **placements, uint32_t count, uint32_t *pass_count)
{
    struct plan plan = {.placements = placements, .count = count};
    qsort(placements, count, sizeof(struct dm_placement *), compare_freedom);
    bool placed = true;
    for (uint32_t i = 0; placed && i < count; i++)
        placed = place(&plan, i);
    *pass_count = plan.passes.count;
    DM_EACH (pass, &plan.passes)
        dm_config_finish(pass);
    dm_config_finish(&plan.needs);
    free(plan.passes.items);
    return placed;
}
