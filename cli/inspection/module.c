#include "cli/inspection/module.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "base/map.h"
#include "cli/command.h"

enum {
    HEADER_WORDS = 5,
    TEXT_LIMIT = 16 << 20, /* In all. A small module could name one long string many times. */
};

struct walk {
    struct dm_module *module;
    const char *shader;
    struct dm_map strings; /* By ID. */
    uint32_t debug_set;
    bool has_own_stage;
    struct dm_module_text *latest; /* What a continuation adds to. */
    size_t text_size;
    const uint32_t *words; /* The present instruction. */
    uint32_t length;
};

static uint32_t word(const struct walk *walk, uint32_t index)
{
    return index < walk->length ? walk->words[index] : 0;
}

/* "" unless it ends within the instruction. */
static const char *literal(const struct walk *walk, uint32_t index)
{
    if (index >= walk->length)
        return "";
    const char *text = (const char *)(walk->words + index);
    return memchr(text, 0, (size_t)(walk->length - index) * 4) ? text : "";
}

static const char *string(const struct walk *walk, uint32_t index)
{
    const char *text = dm_map_pointer(&walk->strings, word(walk, index));
    return text ? text : "";
}

static void continue_text(struct walk *walk, const char *text)
{
    size_t length = strlen(text);
    if (!walk->latest || (walk->text_size += length) > TEXT_LIMIT)
        return;
    dm_cli_need_memory(DM_RESERVE(&walk->latest->text, length + 1));
    memcpy(walk->latest->text.items + walk->latest->text.count, text, length);
    walk->latest->text.count += length;
}

static void begin_text(struct walk *walk, const char *name, const char *text)
{
    struct dm_module *module = walk->module;
    walk->latest = NULL;
    /* A module may hold a file both ways. */
    DM_EACH (other, &module->texts) {
        if (*name && !strcmp(other->name, name))
            return;
    }
    if (!*text)
        return;
    dm_cli_need_memory(DM_PUSH(&module->texts, (struct dm_module_text){.name = name}));
    walk->latest = &module->texts.items[module->texts.count - 1];
    continue_text(walk, text);
}

static bool is_of_stage(const char *shader, uint32_t model)
{
    static const struct {
        const char *prefix;
        uint32_t model;
    } stages[] = {
        {"vs=", SpvExecutionModelVertex},
        {"tcs=", SpvExecutionModelTessellationControl},
        {"tes=", SpvExecutionModelTessellationEvaluation},
        {"gs=", SpvExecutionModelGeometry},
        {"fs=", SpvExecutionModelFragment},
        {"cs=", SpvExecutionModelGLCompute},
        {"task=", SpvExecutionModelTaskEXT},
        {"mesh=", SpvExecutionModelMeshEXT},
    };
    for (size_t i = 0; i < DM_COUNT_OF(stages); i++) {
        if (stages[i].model == model)
            return !strncmp(shader, stages[i].prefix, strlen(stages[i].prefix));
    }
    return false;
}

static void note_entry_point(struct walk *walk)
{
    struct dm_module *module = walk->module;
    bool is_own_stage = is_of_stage(walk->shader, word(walk, 1));
    if (walk->has_own_stage || (module->entry_name && !is_own_stage))
        return;
    walk->has_own_stage = is_own_stage;
    module->entry_model = word(walk, 1);
    module->entry_id = word(walk, 2);
    module->entry_name = literal(walk, 3);
}

static void visit(struct walk *walk)
{
    uint32_t op = walk->words[0] & SpvOpCodeMask;
    bool is_debug = op == SpvOpExtInst && walk->debug_set && word(walk, 3) == walk->debug_set;
    if (op == SpvOpString && word(walk, 1))
        dm_cli_need_memory(dm_map_insert(&walk->strings, word(walk, 1), (uintptr_t)literal(walk, 2)));
    else if (op == SpvOpExtInstImport && !strcmp(literal(walk, 2), "NonSemantic.Shader.DebugInfo.100"))
        walk->debug_set = word(walk, 1);
    else if (op == SpvOpEntryPoint)
        note_entry_point(walk);
    else if (op == SpvOpName && word(walk, 1) == walk->module->entry_id)
        walk->module->entry_function = literal(walk, 2);
    else if (op == SpvOpSource)
        begin_text(walk, string(walk, 3), literal(walk, 4));
    else if (op == SpvOpSourceContinued)
        continue_text(walk, literal(walk, 1));
    else if (is_debug && word(walk, 4) == NonSemanticShaderDebugInfo100DebugSource)
        begin_text(walk, string(walk, 5), string(walk, 6));
    else if (is_debug && word(walk, 4) == NonSemanticShaderDebugInfo100DebugSourceContinued)
        continue_text(walk, string(walk, 5));
}

bool dm_module_read(struct dm_module *module, const struct dm_shader_code *code, struct dm_error *error)
{
    *module = (struct dm_module){.entry_function = ""};
    const uint32_t *words = code->bytes;
    size_t count = code->size / 4, position = HEADER_WORDS;
    if (code->size % 4 || count < HEADER_WORDS || words[0] != SpvMagicNumber)
        return DM_FAIL(error, "the module is damaged: it does not start as SPIR-V does");
    struct walk walk = {.module = module, .shader = code->id};
    for (; position < count; position += walk.length) {
        walk.words = words + position;
        walk.length = words[position] >> SpvWordCountShift;
        if (!walk.length || walk.length > count - position)
            break;
        visit(&walk);
    }
    dm_map_finish(&walk.strings, NULL);
    if (position < count)
        return DM_FAIL(error, "the module is damaged: the instruction at word %zu has a wrong length",
                       position);
    return module->entry_name || DM_FAIL(error, "the module is damaged: it has no entry point");
}

void dm_module_finish(struct dm_module *module)
{
    DM_EACH (text, &module->texts)
        free(text->text.items);
    free(module->texts.items);
}
