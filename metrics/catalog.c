#include "metrics/catalog.h"

#include <fnmatch.h>
#include <string.h>

#include "base/hash.h"

const struct dm_binding *dm_binding_create(struct dm_arena *arena, const struct dm_table *table,
                                           uint32_t first_input, dm_variable_function *variable,
                                           const void *context)
{
    struct dm_binding *binding = dm_arena_alloc(arena, sizeof(*binding));
    union dm_value *values = dm_arena_alloc(arena, table->variables.count * sizeof(*values));
    if (!binding || !values)
        return NULL;
    for (uint32_t i = 0; i < table->variables.count; i++)
        values[i] = variable(context, dm_table_text(table, dm_table_variables(table)[i].name));
    *binding = (struct dm_binding){table, values, first_input};
    return binding;
}

uint32_t dm_provider_compile(const struct dm_provider *provider, struct dm_program *program)
{
    if (provider->member)
        return dm_program_add_node(program, provider->binding, provider->member->value);
    if (provider->scale != 0)
        return dm_program_add_scaled_input(program, provider->input, provider->scale);
    return dm_program_add_input(program, provider->input);
}

static int compare_inputs(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

bool dm_config_from_program(struct dm_config *config, const struct dm_program *program)
{
    config->input_count = 0;
    config->inputs = program->failed ? NULL : calloc(program->loads.count + 1, sizeof(*config->inputs));
    if (!config->inputs)
        return false;
    DM_EACH (load, &program->loads)
        config->inputs[config->input_count++] = load->input;
    qsort(config->inputs, config->input_count, sizeof(*config->inputs), compare_inputs);
    return true;
}

/* The pass query cannot fail, so a counter is offered only if a pass of its own can measure it. */
static bool test_measurable(const struct dm_source *source, const struct dm_provider *provider,
                            bool *measurable)
{
    *measurable = true;
    if (!source->ops->supplies && !source->ops->fits)
        return true;

    struct dm_program program = {0};
    struct dm_config config = {.binding = provider->set ? provider->binding : NULL, .set = provider->set};
    dm_provider_compile(provider, &program);
    bool tested = dm_config_from_program(&config, &program);
    for (uint32_t i = 0; source->ops->supplies && i < config.input_count; i++)
        *measurable &= source->ops->supplies(source, config.inputs[i]);
    if (tested && *measurable && source->ops->fits)
        *measurable = source->ops->fits(source, &config);
    dm_config_finish(&config);
    dm_program_finish(&program);
    return tested;
}

static struct dm_counter *find(const struct dm_catalog *catalog, const char *id)
{
    struct dm_counter *counter = dm_map_pointer(&catalog->by_id, dm_hash_text(id));
    return counter && !strcmp(counter->info.id, id) ? counter : NULL;
}

const struct dm_counter *dm_catalog_find(const struct dm_catalog *catalog, const char *id)
{
    return find(catalog, id);
}

size_t dm_catalog_glob_length(const struct dm_catalog *catalog, const char *globs)
{
    size_t word = strcspn(globs, ", "), item = strcspn(globs, ",");
    char glob[DM_TEXT_LIMIT + 1];
    snprintf(glob, sizeof(glob), "%.*s", (int)DM_MIN(item, DM_TEXT_LIMIT), globs);
    for (uint32_t i = 0; word < item && i < catalog->listed.count; i++) {
        if (!fnmatch(glob, catalog->listed.items[i]->info.id, 0))
            return item;
    }
    return word;
}

static bool add_provider(struct dm_catalog *catalog, struct dm_counter *counter,
                         const struct dm_provider *provider)
{
    struct dm_provider **end = &counter->providers;
    while (*end)
        end = &(*end)->next;
    *end = dm_arena_copy(&catalog->arena, provider, sizeof(*provider));
    return *end;
}

static bool add_counter(struct dm_catalog *catalog, struct dm_source *source,
                        const struct dm_counter_info *info, const struct dm_provider *provider,
                        bool is_listed)
{
    if (find(catalog, info->id))
        return true;
    struct dm_counter *counter = dm_arena_alloc(&catalog->arena, sizeof(*counter));
    if (!counter)
        return false;
    *counter = (struct dm_counter){.info = *info, .source = source};
    counter->info.flags |= source->counter_flags;
    return add_provider(catalog, counter, provider) &&
           dm_map_insert(&catalog->by_id, dm_hash_text(info->id), (uintptr_t)counter) &&
           (!is_listed || DM_PUSH(&catalog->listed, counter));
}

static bool add_long_id(struct dm_catalog *catalog, struct dm_source *source, struct dm_counter_info info,
                        const struct dm_provider *provider, bool is_listed)
{
    const struct dm_table *table = provider->binding->table;
    const char *prefix = dm_table_text(table, table->prefix);
    size_t length = strlen(prefix);
    if (!provider->set || !length || strncmp(info.id, prefix, length) != 0 || info.id[length] != '.')
        return true;
    info.id = dm_arena_printf(&catalog->arena, "%s.%s%s", prefix, dm_table_text(table, provider->set->symbol),
                              info.id + length);
    return info.id &&
           (strlen(info.id) > DM_TEXT_LIMIT || add_counter(catalog, source, &info, provider, is_listed));
}

static bool add_member(struct dm_catalog *catalog, struct dm_source *source,
                       const struct dm_provider *provider)
{
    const struct dm_table *table = provider->binding->table;
    const struct dm_table_counter *stored = &dm_table_counters(table)[provider->member->counter];
    struct dm_counter_info info = {
        .id = dm_table_text(table, stored->id),
        .name = dm_table_text(table, stored->name),
        .category = dm_table_text(table, stored->category),
        .description = dm_table_text(table, stored->description),
        .unit = stored->unit,
        .type = stored->type,
        .flags = stored->flags,
    };
    struct dm_counter *first = find(catalog, info.id);
    bool differs = first && (first->source != source || !first->providers->member ||
                             first->providers->member->fingerprint != provider->member->fingerprint);
    if (!first && !add_counter(catalog, source, &info, provider, true))
        return false;
    if (first && !differs && !add_provider(catalog, first, provider))
        return false;
    return add_long_id(catalog, source, info, provider, differs);
}

bool dm_catalog_add_set(struct dm_catalog *catalog, struct dm_source *source,
                        const struct dm_binding *binding, const struct dm_table_set *set)
{
    bool set_is_available;
    if (!dm_binding_test(binding, set->available, &set_is_available))
        return false;

    for (uint32_t i = 0; set_is_available && i < set->members.count; i++) {
        struct dm_provider provider = {
            .binding = binding,
            .set = *dm_table_text(binding->table, set->symbol) ? set : NULL,
            .member = &dm_table_members(binding->table)[set->members.first + i],
        };
        bool is_offered;
        if (!dm_binding_test(binding, provider.member->available, &is_offered) ||
            (is_offered && !test_measurable(source, &provider, &is_offered)) ||
            (is_offered && !add_member(catalog, source, &provider)))
            return false;
    }
    return true;
}

bool dm_catalog_add_table(struct dm_catalog *catalog, struct dm_source *source,
                          const struct dm_binding *binding)
{
    for (uint32_t i = 0; binding && i < binding->table->sets.count; i++) {
        if (!dm_catalog_add_set(catalog, source, binding, &dm_table_sets(binding->table)[i]))
            return false;
    }
    return binding;
}

static const char *keep_text(struct dm_catalog *catalog, const char *text)
{
    return dm_arena_printf(&catalog->arena, "%.*s", (int)dm_fitting_length(text), text);
}

bool dm_catalog_add_input(struct dm_catalog *catalog, struct dm_source *source,
                          const struct dm_counter_info *info, uint32_t input, double scale)
{
    struct dm_provider provider = {.input = input, .scale = scale};
    struct dm_counter_info kept = *info;
    kept.id = keep_text(catalog, info->id);
    kept.name = keep_text(catalog, info->name);
    kept.category = keep_text(catalog, info->category);
    kept.description = keep_text(catalog, info->description);
    bool measurable;
    return !catalog->arena.failed && test_measurable(source, &provider, &measurable) &&
           (!measurable || add_counter(catalog, source, &kept, &provider, true));
}

void dm_catalog_finish(struct dm_catalog *catalog)
{
    free(catalog->listed.items);
    dm_map_finish(&catalog->by_id, NULL);
    dm_arena_finish(&catalog->arena);
    *catalog = (struct dm_catalog){0};
}

void dm_counter_uuid(const char *id, uint8_t uuid[16])
{
    char name[DM_TEXT_LIMIT + 32];
    snprintf(name, sizeof(name), "drawmeter.counter:%s", id);
    dm_hash_128(name, strlen(name), uuid);
}
