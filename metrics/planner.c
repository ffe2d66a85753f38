#include "metrics/planner.h"

#include <string.h>

struct pass {
    const struct dm_binding *binding;
    const struct dm_table_set *set;
};

struct plan {
    struct dm_placement **placements;
    uint32_t count;
    DM_ARRAY(struct pass) passes;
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

/* Tests the pass with the placements up to and including `last`. */
static bool test_fit(const struct plan *plan, uint32_t pass, uint32_t last, bool *fits)
{
    const struct dm_source *source = plan->placements[last]->counter->source;
    *fits = true;
    if (!source->ops->fits)
        return true;

    struct dm_program program = {0};
    for (uint32_t i = 0; i <= last; i++) {
        if (plan->placements[i]->pass == pass)
            dm_provider_compile(plan->placements[i]->provider, &program);
    }
    struct dm_config config = {.binding = plan->passes.items[pass].binding,
                               .set = plan->passes.items[pass].set};
    bool tested = dm_config_from_program(&config, &program);
    *fits = tested && source->ops->fits(source, &config);
    dm_config_finish(&config);
    dm_program_finish(&program);
    return tested;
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
    for (placement->pass = 0; placement->pass < plan->passes.count; placement->pass++) {
        placement->provider = provider_in(placement->counter, plan->passes.items[placement->pass].set);
        bool fits = false;
        if (placement->provider && !test_fit(plan, placement->pass, index, &fits))
            return false;
        if (fits)
            return true;
    }
    const struct dm_provider *provider = choose_provider(plan, index);
    placement->provider = provider;
    return DM_PUSH(&plan->passes, (struct pass){provider->set ? provider->binding : NULL, provider->set});
}

bool dm_plan_passes(struct dm_placement **placements, uint32_t count, uint32_t *pass_count)
{
    struct plan plan = {.placements = placements, .count = count};
    qsort(placements, count, sizeof(struct dm_placement *), compare_freedom);
    bool placed = true;
    for (uint32_t i = 0; placed && i < count; i++)
        placed = place(&plan, i);
    *pass_count = plan.passes.count;
    free(plan.passes.items);
    return placed;
}
