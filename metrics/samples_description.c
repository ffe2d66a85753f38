#include "metrics/samples_description.h"

#include <string.h>

#include "metrics/catalog.h"

struct column {
    const struct dm_counter_info *info;
    uint32_t value;
};

struct evaluation {
    struct dm_program program;
    DM_ARRAY(struct column) columns;
};

static bool test_delivered(const struct dm_provider *provider, const struct dm_config *config,
                           bool *delivered)
{
    struct dm_program program = {0};
    struct dm_config wanted = {.set = provider->set};
    dm_provider_compile(provider, &program);
    bool tested = dm_config_from_program(&wanted, &program);
    *delivered = tested && dm_config_covers(config, &wanted);
    dm_config_finish(&wanted);
    dm_program_finish(&program);
    return tested;
}

static bool add_column(struct evaluation *evaluation, const struct dm_counter *counter,
                       const struct dm_config *config)
{
    for (const struct dm_provider *provider = counter->providers; provider; provider = provider->next) {
        bool delivered = false;
        if ((!provider->set || provider->set == config->set) && !test_delivered(provider, config, &delivered))
            return false;
        if (delivered) {
            struct column column = {&counter->info, dm_provider_compile(provider, &evaluation->program)};
            return !evaluation->program.failed && DM_PUSH(&evaluation->columns, column);
        }
    }
    return true;
}

static void put_text(struct dm_samples_buffer *buffer, const char *text)
{
    dm_samples_put(buffer, strlen(text));
    for (; *text; text++)
        buffer->failed |= !DM_PUSH(&buffer->bytes, (uint8_t)*text);
}

static uint32_t position_of(const struct dm_config *config, uint32_t input)
{
    uint32_t position = 0;
    while (position < config->input_count && config->inputs[position] != input)
        position++;
    return position;
}

static void put_program(struct dm_samples_buffer *buffer, const struct dm_program *program,
                        const struct dm_config *config)
{
    dm_samples_put(buffer, program->registers.count);
    DM_EACH (value, &program->registers)
        dm_samples_put(buffer, value->integer);
    dm_samples_put(buffer, program->loads.count);
    DM_EACH (load, &program->loads) {
        dm_samples_put(buffer, load->target);
        dm_samples_put(buffer, position_of(config, load->input));
    }
    dm_samples_put(buffer, program->instructions.count);
    DM_EACH (instruction, &program->instructions) {
        dm_samples_put(buffer, instruction->operation);
        dm_samples_put(buffer, instruction->target);
        for (size_t i = 0; i < DM_COUNT_OF(instruction->operands); i++)
            dm_samples_put(buffer, instruction->operands[i]);
    }
}

void dm_samples_describe(struct dm_samples_buffer *buffer, struct dm_source *source,
                         const struct dm_config *config, uint32_t vendor_id, uint32_t device_id)
{
    struct dm_catalog catalog = {0};
    struct evaluation evaluation = {0};
    buffer->failed |= !source->ops->list(source, &catalog);
    DM_EACH (counter, &catalog.listed)
        buffer->failed |= !add_column(&evaluation, *counter, config);

    put_text(buffer, source->name);
    put_text(buffer, config->set ? dm_table_text(config->binding->table, config->set->symbol) : "");
    dm_samples_put(buffer, vendor_id);
    dm_samples_put(buffer, device_id);
    dm_samples_put(buffer, source->status);
    dm_samples_put(buffer, config->input_count);
    for (uint32_t i = 0; i < config->input_count; i++)
        dm_samples_put(buffer, config->inputs[i]);
    put_program(buffer, &evaluation.program, config);
    dm_samples_put(buffer, evaluation.columns.count);
    DM_EACH (column, &evaluation.columns) {
        put_text(buffer, column->info->id);
        dm_samples_put(buffer, column->info->unit);
        dm_samples_put(buffer, column->info->type);
        dm_samples_put(buffer, column->value);
    }
    free(evaluation.columns.items);
    dm_program_finish(&evaluation.program);
    dm_catalog_finish(&catalog);
}
