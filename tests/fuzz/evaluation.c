#include "tests/fuzz/evaluation.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "metrics/selection.h"
#include "tests/fuzz/target.h"
#include "tests/interpreter.h"

enum {
    INPUTS_PER_PASS = 6
};

static union dm_value variable(const void *context, const char *name)
{
    static const uint64_t values[] = {0, 1, 3, 8, 128, 255, 38400000, UINT64_MAX};
    return dm_integer(values[dm_hash_text(name) % DM_COUNT_OF(values)]);
}

static bool supplies(const struct dm_source *source, uint32_t input)
{
    PROMISE(input < source->input_count);
    return input % 64 != 63;
}

static bool fits(const struct dm_source *source, const struct dm_config *config)
{
    return config->input_count <= INPUTS_PER_PASS;
}

/* Of two NaNs, an operation keeps the bits of whichever the compiler put first. */
static bool depends_on_compiler(const struct dm_program *program)
{
    DM_EACH (instruction, &program->instructions) {
        if (instruction->operation >= DM_OP_REAL_ADD && instruction->operation <= DM_OP_REAL_DIVIDE &&
            isnan(program->registers.items[instruction->operands[0]].real) &&
            isnan(program->registers.items[instruction->operands[1]].real))
            return true;
    }
    return false;
}

static void evaluate(struct dm_step *step, union dm_value *results, unsigned shift, uint8_t status)
{
    dm_step_clear(step, status);
    DM_EACH (load, &step->program.loads)
        step->deltas.values[load->input] = dm_hash(&load->input, sizeof(load->input), 0) >> shift;
    PROMISE(dm_step_evaluate(step, results) == (step->program.loads.count ? status : 0));
    interpret(&step->program, &step->deltas);
    if (status & DM_STATUS_INCOMPLETE || depends_on_compiler(&step->program))
        return;
    DM_EACH (output, &step->outputs)
        PROMISE(results[output->position].integer == step->program.registers.items[output->value].integer);
}

static void measure_all(const struct dm_catalog *catalog)
{
    uint32_t count = catalog->listed.count;
    struct dm_selection *selection = dm_selection_create(catalog->listed.items, count);
    union dm_value *results = calloc(count + 1, sizeof(*results));
    PROMISE(selection && results);
    uint32_t placed = selection->status_positions.count;
    DM_EACH (each, &selection->steps) {
        struct dm_step *step = *each;
        PROMISE(step->pass < selection->pass_count);
        PROMISE(!step->source->ops->fits || fits(step->source, &step->config));
        placed += step->outputs.count;
        evaluate(step, results, 0, 0);
        evaluate(step, results, 44, DM_STATUS_INTERPOLATED);
        evaluate(step, results, 63, 0);
        evaluate(step, results, 44, DM_STATUS_PARTIAL);
    }
    PROMISE(placed == count);
    dm_selection_set_status(selection, results, 0);
    free(results);
    dm_selection_destroy(selection);
}

bool evaluate_image(const void *image, size_t size, struct dm_error *error)
{
    static const struct dm_source_ops kinds[] = {{0}, {.supplies = supplies, .fits = fits}};
    const struct dm_table *table = dm_table_open(image, size, error);
    for (size_t i = 0; table && i < DM_COUNT_OF(kinds); i++) {
        struct dm_source source = {.ops = &kinds[i], .input_count = table->input_count};
        struct dm_catalog catalog = {0};
        PROMISE(dm_catalog_add_table(&catalog, &source,
                                     dm_binding_create(&catalog.arena, table, 0, variable, NULL)));
        DM_EACH (counter, &catalog.listed) {
            PROMISE(strlen((*counter)->info.id) <= DM_TEXT_LIMIT && dm_unit_name((*counter)->info.unit));
            PROMISE(dm_catalog_find(&catalog, (*counter)->info.id) == *counter);
        }
        measure_all(&catalog);
        dm_catalog_finish(&catalog);
    }
    return table;
}
