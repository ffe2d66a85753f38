#include "metrics/compiler/members.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "metrics/compiler/equation.h"

struct member {
    const struct dm_definition *definition;
    enum {
        WAITING,
        COMPILING,
        COMPILED
    } state;
    uint32_t value; /* In the written unit, which is what references see. */
};

struct set_scope {
    struct dm_equation_scope scope;
    struct dm_map by_name;
    const char *prefix;
    const struct member *culprit; /* The innermost counter that failed. */
};

static bool parse_typed(struct set_scope *set, const struct dm_definition *definition, const char *text,
                        uint32_t *node, struct dm_error *error)
{
    struct dm_builder *builder = set->scope.builder;
    if (!dm_equation_parse(&set->scope, text, node, error))
        return false;
    if (dm_builder_type(builder, *node) == DM_TYPE_FLOAT64 && definition->counter.type == DM_TYPE_UINT64)
        return DM_FAIL(error, "\"%.200s\" gives a float; write uint(...) or set \"type\" to float64", text);
    *node = dm_builder_convert(builder, *node, definition->counter.type);
    return true;
}

static bool compile_value(struct set_scope *set, struct member *member, struct dm_error *error)
{
    if (member->state == COMPILING)
        return DM_FAIL(error, "a cycle: it refers to \"%s\", which depends on it", member->definition->id);
    if (member->state == COMPILED)
        return true;

    member->state = COMPILING;
    if (!parse_typed(set, member->definition, member->definition->equation, &member->value, error)) {
        if (!set->culprit)
            set->culprit = member;
        return false;
    }
    member->state = COMPILED;
    return true;
}

static bool find_counter(struct dm_equation_scope *scope, const char *name, uint32_t *node,
                         struct dm_error *error)
{
    struct set_scope *set = (struct set_scope *)scope;
    char prefixed[2 * DM_TEXT_LIMIT + 2];
    snprintf(prefixed, sizeof(prefixed), "%s.%s", set->prefix, name);
    struct member *member = dm_map_pointer(&set->by_name, dm_hash_text(prefixed));
    if (!member && !(member = dm_map_pointer(&set->by_name, dm_hash_text(name))))
        return DM_FAIL(error, "unknown counter \"%s\"", name);
    if (!compile_value(set, member, error))
        return false;
    *node = member->value;
    return true;
}

static bool refuse_counter(struct dm_equation_scope *scope, const char *name, uint32_t *node,
                           struct dm_error *error)
{
    return DM_FAIL(error, "\"%s\" is not a device variable, which would start with \"$\"", name);
}

bool dm_condition_compile(struct dm_builder *builder, const char *text, uint32_t *node,
                          struct dm_error *error)
{
    struct dm_equation_scope scope = {.builder = builder, .find_counter = refuse_counter};
    *node = DM_NO_NODE;
    if (!text)
        return true;
    if (!dm_equation_parse(&scope, text, node, error))
        return DM_FAIL_IN(error, "\"available\"");
    if (builder->facts.items[*node].reads_inputs)
        return DM_FAIL(error, "\"available\" reads an input, but may use only device variables");
    *node = dm_builder_truth(builder, *node);
    return true;
}

static uint32_t to_stored_unit(struct dm_builder *builder, const struct dm_definition *definition,
                               uint32_t node)
{
    if (definition->factor == 1 || node == DM_NO_NODE)
        return node;
    enum dm_type type = definition->counter.type;
    uint32_t factor = dm_builder_constant(builder, DM_TYPE_UINT64, dm_integer(definition->factor));
    return dm_builder_operation(builder, type == DM_TYPE_FLOAT64 ? DM_OP_REAL_MULTIPLY : DM_OP_MULTIPLY, type,
                                node, dm_builder_convert(builder, factor, type), 0);
}

static bool add_member(struct set_scope *set, struct member *member, struct dm_error *error)
{
    struct dm_builder *builder = set->scope.builder;
    const struct dm_definition *definition = member->definition;
    struct dm_table_member stored = {.maximum = DM_NO_NODE};
    if (!compile_value(set, member, error) ||
        !dm_condition_compile(builder, definition->available, &stored.available, error))
        return false;
    if (definition->maximum && !parse_typed(set, definition, definition->maximum, &stored.maximum, error))
        return DM_FAIL_IN(error, "\"maximum\"");
    if (definition->is_hidden)
        return true;

    stored.counter = dm_builder_counter(builder, &definition->counter);
    stored.value = to_stored_unit(builder, definition, member->value);
    stored.maximum = to_stored_unit(builder, definition, stored.maximum);
    if (builder->failed)
        return DM_FAIL_MEMORY(error);
    stored.fingerprint =
        dm_hash(&builder->facts.items[stored.value].fingerprint, sizeof(uint64_t), definition->counter.unit);
    return DM_PUSH(&builder->members, stored) || DM_FAIL_MEMORY(error);
}

static bool name_member(struct set_scope *set, struct member *member, struct dm_error *error)
{
    const struct dm_definition *definition = member->definition;
    if (dm_map_get(&set->by_name, dm_hash_text(definition->id)))
        return DM_FAIL(error, "its ID occurs twice");
    return (dm_map_insert(&set->by_name, dm_hash_text(definition->id), (uintptr_t)member) &&
            dm_map_insert(&set->by_name, dm_hash_text(definition->key), (uintptr_t)member)) ||
           DM_FAIL_MEMORY(error);
}

static bool for_each_member(struct set_scope *set, struct member *members, uint32_t count,
                            bool (*visit)(struct set_scope *, struct member *, struct dm_error *),
                            struct dm_error *error)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!visit(set, &members[i], error))
            return DM_FAIL_IN(error, "counter \"%s\"",
                              (set->culprit ? set->culprit : &members[i])->definition->key);
    }
    return true;
}

bool dm_members_compile(struct dm_builder *builder, const struct dm_definition *const *definitions,
                        uint32_t count, const char *prefix, struct dm_error *error)
{
    struct member *members = calloc(count + 1, sizeof(*members));
    if (!members)
        return DM_FAIL_MEMORY(error);
    for (uint32_t i = 0; i < count; i++)
        members[i].definition = definitions[i];

    struct set_scope set = {.scope = {.builder = builder, .find_counter = find_counter}, .prefix = prefix};
    bool compiled = for_each_member(&set, members, count, name_member, error) &&
                    for_each_member(&set, members, count, add_member, error);
    dm_map_finish(&set.by_name, NULL);
    free(members);
    return compiled;
}
