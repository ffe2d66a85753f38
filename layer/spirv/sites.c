#include "layer/spirv/sites.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "layer/spirv/cost.h"

#define DEBUG(name) NonSemanticShaderDebugInfo100Debug##name

/* Lines and scopes last until the end of their block. */
struct position {
    uint32_t file, line;
    uint32_t scope_name; /* The function that the code came from, also after inlining. */
};

struct lister {
    const struct dm_spirv_module *module;
    struct dm_arena *arena;
    const char **texts; /* By id: the copy of a string, or the name of a function. */
    DM_ARRAY(struct dm_spirv_site) sites;
    struct position position;
};

static uint32_t debug_number(const struct dm_spirv_module *module, const uint32_t *instruction)
{
    bool is_debug = dm_spirv_op(instruction) == SpvOpExtInst &&
                    dm_spirv_id(module, dm_spirv_word(instruction, 3))->number == DM_SET_SHADER_DEBUG;
    return is_debug ? dm_spirv_word(instruction, 4) : DEBUG(InfoNone);
}

static uint32_t name_of_scope(const struct dm_spirv_module *module, uint32_t id)
{
    const uint32_t *scope = dm_spirv_definition(module, id);
    for (int depth = 0; depth < 256 && debug_number(module, scope) == DEBUG(LexicalBlock); depth++)
        scope = dm_spirv_definition(module, dm_spirv_word(scope, 8));
    return debug_number(module, scope) == DEBUG(Function) ? dm_spirv_word(scope, 5) : 0;
}

static void move(const struct dm_spirv_module *module, const uint32_t *instruction, struct position *position)
{
    uint32_t op = dm_spirv_op(instruction), debug = debug_number(module, instruction);
    if (op == SpvOpLine) {
        position->file = dm_spirv_word(instruction, 1);
        position->line = dm_spirv_word(instruction, 2);
    } else if (debug == DEBUG(Line)) {
        position->file = dm_spirv_word(dm_spirv_definition(module, dm_spirv_word(instruction, 5)), 5);
        position->line = dm_spirv_constant_value(module, dm_spirv_word(instruction, 6));
    } else if (op == SpvOpNoLine || debug == DEBUG(NoLine)) {
        position->file = position->line = 0;
    } else if (debug == DEBUG(Scope) || debug == DEBUG(NoScope)) {
        position->scope_name = name_of_scope(module, dm_spirv_word(instruction, 5));
    }
}

static const char *text_of(struct lister *lister, uint32_t id)
{
    const uint32_t *string = dm_spirv_definition(lister->module, id);
    if (dm_spirv_op(string) != SpvOpString)
        return "";
    if (!lister->texts[id])
        lister->texts[id] = dm_arena_printf(lister->arena, "%s", dm_spirv_string(string, 2));
    return lister->texts[id];
}

static void name_functions(struct lister *lister)
{
    const struct dm_spirv_module *module = lister->module;
    DM_SPIRV_EACH (instruction, module->preamble, module->globals) {
        uint32_t id = dm_spirv_word(instruction, 1);
        if (dm_spirv_op(instruction) != SpvOpName ||
            dm_spirv_op(dm_spirv_definition(module, id)) != SpvOpFunction)
            continue;
        const char *name = dm_spirv_string(instruction, 2);
        int length = (int)strcspn(name, "("); /* glslang appends the parameters' types. */
        if (length)
            lister->texts[id] = dm_arena_printf(lister->arena, "%.*s", length, name);
    }
    DM_EACH (function, &module->functions)
        if (!lister->texts[function->start[2]])
            lister->texts[function->start[2]] = dm_arena_printf(lister->arena, "%%%u", function->start[2]);
}

static bool add_site(struct lister *lister, const struct dm_spirv_site *site)
{
    struct dm_spirv_site *last = lister->sites.count ? &lister->sites.items[lister->sites.count - 1] : NULL;
    if (!last || last->tally != site->tally || last->line != site->line || last->file != site->file ||
        last->function != site->function)
        return DM_PUSH(&lister->sites, *site);
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
        last->cost[counter] += site->cost[counter];
    return true;
}

static bool list_span(struct lister *lister, const struct dm_spirv_span *span, uint32_t tally)
{
    const struct dm_spirv_module *module = lister->module;
    struct position *position = &lister->position;
    if (dm_spirv_op(span->start) == SpvOpLabel)
        *position = (struct position){0};
    DM_SPIRV_EACH (instruction, span->start, span->end) {
        move(module, instruction, position);
        struct dm_spirv_site site = {.tally = tally, .line = position->line};
        dm_spirv_add_cost(module, instruction, site.cost);
        if (dm_spirv_is_free(site.cost))
            continue;
        site.file = text_of(lister, position->file);
        site.function = position->scope_name
                            ? text_of(lister, position->scope_name)
                            : lister->texts[module->functions.items[span->function].start[2]];
        if (!add_site(lister, &site))
            return false;
    }
    return true;
}

bool dm_spirv_list_sites(const struct dm_spirv_module *module, const struct dm_spirv_plan *plan,
                         struct dm_spirv_result *result)
{
    struct lister lister = {.module = module, .arena = &result->arena};
    lister.texts = calloc(module->bound, sizeof(*lister.texts));
    if (!lister.texts)
        return false;
    name_functions(&lister);

    bool is_listed = true;
    DM_EACH (span, &plan->spans)
        is_listed = is_listed && list_span(&lister, span, plan->spans.items[span->leader].tally);
    result->site_count = lister.sites.count;
    result->sites =
        dm_arena_copy(&result->arena, lister.sites.items, lister.sites.count * sizeof(*result->sites));
    free(lister.sites.items);
    free(lister.texts);
    return is_listed && !result->arena.failed;
}
