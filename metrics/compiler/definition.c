#include "metrics/compiler/definition.h"

#include <string.h>

#include "metrics/compiler/fields.h"

static const struct {
    const char *name;
    enum dm_unit unit;
    uint64_t factor;
} scaled_units[] = {
    {"us", DM_UNIT_NANOSECONDS, 1000},
    {"ms", DM_UNIT_NANOSECONDS, 1000000},
    {"s", DM_UNIT_NANOSECONDS, 1000000000},
    {"kHz", DM_UNIT_HERTZ, 1000},
    {"MHz", DM_UNIT_HERTZ, 1000000},
    {"GHz", DM_UNIT_HERTZ, 1000000000},
    {"KiB", DM_UNIT_BYTES, 1 << 10},
    {"MiB", DM_UNIT_BYTES, 1 << 20},
    {"MB/s", DM_UNIT_BYTES_PER_SECOND, 1000000},
    {"GB/s", DM_UNIT_BYTES_PER_SECOND, 1000000000},
};

static bool read_unit(struct dm_definition *definition, const char *name, struct dm_error *error)
{
    definition->factor = 1;
    for (int unit = 0; unit < DM_UNIT_END; unit++) {
        definition->counter.unit = (uint8_t)unit;
        if (!strcmp(name, dm_unit_name(unit)))
            return true;
    }
    for (size_t i = 0; i < DM_COUNT_OF(scaled_units); i++) {
        definition->counter.unit = scaled_units[i].unit;
        definition->factor = scaled_units[i].factor;
        if (!strcmp(name, scaled_units[i].name))
            return true;
    }
    return DM_FAIL(error, "unknown unit \"%s\"", name);
}

static bool read_flags(struct dm_definition *definition, json_t *flags, struct dm_error *error)
{
    size_t i;
    json_t *flag;
    json_array_foreach (flags, i, flag) {
        const char *name = json_is_string(flag) ? json_string_value(flag) : "";
        if (!strcmp(name, "timed"))
            definition->counter.flags |= DM_COUNTER_TIMED;
        else if (!strcmp(name, "perturbing"))
            definition->counter.flags |= DM_COUNTER_PERTURBING;
        else if (!strcmp(name, "status"))
            definition->counter.flags |= DM_COUNTER_STATUS;
        else if (!strcmp(name, "hidden"))
            definition->is_hidden = true;
        else
            return DM_FAIL(error, "unknown flag \"%s\"", name);
    }
    return dm_fields_check_type("flags", flags, JSON_ARRAY, error);
}

bool dm_definition_type(const char *name, uint32_t *type, struct dm_error *error)
{
    for (*type = 0; *type < DM_TYPE_COUNT; ++*type) {
        if (name && !strcmp(name, dm_type_name(*type)))
            return true;
    }
    return DM_FAIL(error, "unknown type \"%s\"; use uint64 or float64", name ? name : "");
}

static bool check_id(const char *id, struct dm_error *error)
{
    return dm_is_id(id) || DM_FAIL(error, "an ID is made of letters, digits, \"_\", \".\" and \"-\"");
}

bool dm_definition_read(struct dm_definition *definition, json_t *json, struct dm_builder *builder,
                        struct dm_error *error)
{
    const char *name, *category, *description, *unit;
    const char *type_name = dm_type_name(DM_TYPE_UINT64);
    json_t *flags = NULL;
    uint32_t type;
    *definition = (struct dm_definition){0};
    if (!dm_fields_unpack(json, error, "{s:s s?s s:s s:s s:s s:s s?s s?o s:s s?s s?s}", "id", &definition->id,
                          "key", &definition->key, "name", &name, "category", &category, "description",
                          &description, "unit", &unit, "type", &type_name, "flags", &flags, "equation",
                          &definition->equation, "available", &definition->available, "maximum",
                          &definition->maximum) ||
        !check_id(definition->id, error) || !dm_fields_check_length("ID", definition->id, error) ||
        !dm_fields_check_length("name", name, error) ||
        !dm_fields_check_length("category", category, error) ||
        !dm_fields_check_length("description", description, error) || !read_unit(definition, unit, error) ||
        !dm_definition_type(type_name, &type, error) || !read_flags(definition, flags, error))
        return false;

    if (!definition->key)
        definition->key = definition->id;
    definition->counter.type = (uint8_t)type;
    definition->counter.id = dm_builder_text(builder, definition->id);
    definition->counter.name = dm_builder_text(builder, name);
    definition->counter.category = dm_builder_text(builder, category);
    definition->counter.description = dm_builder_text(builder, description);
    return true;
}
