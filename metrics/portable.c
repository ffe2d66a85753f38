#include "metrics/portable.h"

#include "metrics/builtin.h"

static bool list(struct dm_source *source, struct dm_catalog *catalog)
{
    const struct dm_table *table = dm_builtin_table("portable");
    return dm_catalog_add_table(catalog, source, dm_binding_create(&catalog->arena, table, 0, NULL, NULL));
}

static bool supplies(const struct dm_source *source, uint32_t input)
{
    return ((const struct dm_portable_source *)source)->supplied & DM_INPUT(input);
}

void dm_portable_source_init(struct dm_portable_source *portable, uint32_t supplied)
{
    static const struct dm_source_ops ops = {.list = list, .supplies = supplies};
    *portable = (struct dm_portable_source){
        .source = {.ops = &ops, .name = "portable", .input_count = DM_PORTABLE_INPUT_COUNT},
        .supplied = supplied,
    };
}

uint32_t dm_portable_inputs(const struct dm_config *config)
{
    uint32_t inputs = 0;
    for (uint32_t i = 0; i < config->input_count; i++)
        inputs |= DM_INPUT(config->inputs[i]);
    return inputs;
}
