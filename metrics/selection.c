#include "metrics/selection.h"

#include <math.h>

#include "metrics/planner.h"

static bool name_every_input(struct dm_config *config, uint32_t count)
{
    config->inputs = calloc(count + 1, sizeof(*config->inputs));
    for (uint32_t input = 0; config->inputs && input < count; input++)
        config->inputs[config->input_count++] = input;
    return config->inputs;
}

static bool compile_step(struct dm_step *step, const struct dm_placement *placements, uint32_t count)
{
    for (uint32_t position = 0; position < count; position++) {
        const struct dm_placement *placement = &placements[position];
        if (!placement->provider || placement->counter->source != step->source ||
            placement->pass != step->pass)
            continue;
        if (placement->provider->set) {
            step->config.binding = placement->provider->binding;
            step->config.set = placement->provider->set;
        }
        struct dm_output output = {position, dm_provider_compile(placement->provider, &step->program),
                                   placement->counter->info.type};
        if (step->program.failed || !DM_PUSH(&step->outputs, output))
            return false;
    }
    uint32_t input_count = step->source->input_count;
    step->deltas.values =
        calloc((input_count << step->source->has_weights) + 1, sizeof(*step->deltas.values));
    step->deltas.status = calloc(input_count + DM_STATUS_PADDING, sizeof(*step->deltas.status));
    if (step->deltas.values && step->deltas.status)
        step->evaluator =
            dm_evaluator_create(&step->program, &step->deltas, step->outputs.items, step->outputs.count);
    return step->evaluator &&
           (step->source->delivers_all_inputs ? name_every_input(&step->config, input_count)
                                              : dm_config_from_program(&step->config, &step->program));
}

static bool is_status(const struct dm_counter *counter)
{
    return counter->info.flags & DM_COUNTER_STATUS;
}

static bool add_source(struct dm_selection *selection, struct dm_source *source,
                       struct dm_placement *placements, struct dm_placement **scratch)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < selection->counter_count; i++) {
        if (placements[i].counter->source == source && !is_status(placements[i].counter))
            scratch[count++] = &placements[i];
    }
    uint32_t pass_count;
    if (!dm_plan_passes(scratch, count, &pass_count) || !DM_RESERVE(&selection->steps, pass_count))
        return false;
    selection->pass_count = DM_MAX(selection->pass_count, pass_count);

    for (uint32_t pass = 0; pass < pass_count; pass++) {
        struct dm_step *step = calloc(1, sizeof(*step));
        if (!step)
            return false;
        selection->steps.items[selection->steps.count++] = step;
        step->source = source;
        step->pass = pass;
        if (!compile_step(step, placements, selection->counter_count))
            return false;
    }
    return true;
}

struct dm_selection *dm_selection_create(const struct dm_counter *const *counters, uint32_t count)
{
    struct dm_selection *selection = calloc(1, sizeof(*selection));
    struct dm_placement *placements = calloc(count + 1, sizeof(*placements));
    struct dm_placement **scratch = calloc(count + 1, sizeof(struct dm_placement *));
    bool built = selection && placements && scratch;
    if (built)
        *selection = (struct dm_selection){.counter_count = count, .pass_count = 1};

    for (uint32_t i = 0; built && i < count; i++)
        placements[i].counter = counters[i];
    for (uint32_t i = 0; built && i < count; i++) {
        if (is_status(counters[i]))
            built = DM_PUSH(&selection->status_positions, i);
        else if (!placements[i].provider)
            built = add_source(selection, counters[i]->source, placements, scratch);
    }
    free(placements);
    free(scratch);
    if (!built) {
        dm_selection_destroy(selection);
        return NULL;
    }
    return selection;
}

static void destroy_step(struct dm_step *step)
{
    dm_config_finish(&step->config);
    dm_evaluator_destroy(step->evaluator);
    dm_program_finish(&step->program);
    free(step->outputs.items);
    free(step->deltas.values);
    free(step->deltas.status);
    free(step);
}

void dm_selection_destroy(struct dm_selection *selection)
{
    if (!selection)
        return;
    DM_EACH (step, &selection->steps)
        destroy_step(*step);
    free(selection->steps.items);
    free(selection->status_positions.items);
    free(selection);
}

void dm_step_clear(struct dm_step *step, uint8_t status)
{
    DM_EACH (load, &step->program.loads) {
        step->deltas.values[load->input] = 0;
        step->deltas.status[load->input] = status;
    }
    if (DM_UNLIKELY(step->source->has_weights)) {
        DM_EACH (load, &step->program.loads)
            step->deltas.values[step->source->input_count + load->input] = 0;
    }
}

static void void_incomplete_ratios(struct dm_step *step, union dm_value *results)
{
    dm_program_spread_status(&step->program, step->deltas.status);
    DM_EACH (output, &step->outputs) {
        if (output->type == DM_TYPE_FLOAT64 &&
            step->program.status.items[output->value] & DM_STATUS_INCOMPLETE)
            results[output->position].real = NAN;
    }
}

uint8_t dm_step_evaluate(struct dm_step *step, union dm_value *results)
{
    uint8_t status = dm_evaluator_run(step->evaluator, results);
    if (DM_UNLIKELY(status & DM_STATUS_INCOMPLETE))
        void_incomplete_ratios(step, results);
    return status | step->source->status;
}

void dm_selection_set_status(const struct dm_selection *selection, union dm_value *results, uint8_t status)
{
    DM_EACH (position, &selection->status_positions)
        results[*position].integer = status;
}
