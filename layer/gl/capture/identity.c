#include "layer/gl/capture/identity.h"

#include <string.h>

#include "base/hash.h"
#include "layer/gl/measure/target.h"
#include "layer/session/naming.h"
#include "layer/session/session.h"

/* In the order of naming.h. */
static const GLenum stages[] = {GL_VERTEX_SHADER,   GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER,
                                GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER,     GL_COMPUTE_SHADER,
                                GL_TASK_SHADER_NV,  GL_MESH_SHADER_NV};

/* Taken when a program is linked, since its shaders may be gone by the time it is used. */
struct program {
    uint64_t hashes[DM_STAGE_COUNT];
    char *sources[DM_STAGE_COUNT]; /* Kept only for inspection. */
    uint32_t owners;
};

/* Each is kept under its context and under no context, where one that shares it will look. */
static struct dm_map programs;
static struct dm_map written_sources; /* By hash. */

static uint64_t key_of(const struct dm_gl_context *context, GLuint program)
{
    return dm_hash(&program, sizeof(program), (uintptr_t)context);
}

/* Without memory, the text stays as it was. */
static char *append(char *text, const char *more)
{
    size_t length = text ? strlen(text) : 0, size = strlen(more) + 1;
    char *longer = realloc(text, length + size);
    if (longer)
        memcpy(longer + length, more, size);
    return longer ? longer : text;
}

/* Takes the text. Several shaders of one stage count as one. */
static void add_source(struct program *program, GLenum type, char *text, bool keeps_source)
{
    size_t stage = 0;
    while (stage < DM_COUNT_OF(stages) && stages[stage] != type)
        stage++;
    if (text && stage < DM_COUNT_OF(stages)) {
        program->hashes[stage] = dm_hash(text, strlen(text), program->hashes[stage]);
        if (keeps_source)
            program->sources[stage] = append(program->sources[stage], text);
    }
    free(text);
}

static void add_shader(struct program *program, GLuint shader, bool keeps_source)
{
    GLint type = 0, size = 0;
    DM_NEXT(glGetShaderiv)(shader, GL_SHADER_TYPE, &type);
    DM_NEXT(glGetShaderiv)(shader, GL_SHADER_SOURCE_LENGTH, &size);
    char *text = size > 0 ? calloc(1, (size_t)size) : NULL;
    if (text)
        DM_NEXT(glGetShaderSource)(shader, size, NULL, text);
    add_source(program, (GLenum)type, text, keeps_source);
}

static void release(struct program *program)
{
    if (!program || --program->owners)
        return;
    for (size_t stage = 0; stage < DM_STAGE_COUNT; stage++)
        free(program->sources[stage]);
    free(program);
}

static void keep(const struct dm_gl_context *context, GLuint name, struct program *program)
{
    const uint64_t keys[] = {key_of(context, name), key_of(NULL, name)};
    program->owners = 1;
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    for (size_t i = 0; i < DM_COUNT_OF(keys); i++) {
        release((struct program *)dm_map_remove(&programs, keys[i]));
        program->owners += dm_map_insert(&programs, keys[i], (uintptr_t)program);
    }
    release(program);
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}

void dm_gl_note_link(const struct dm_gl_context *context, GLuint name)
{
    struct program *program = DM_NEXT(glIsProgram)(name) ? calloc(1, sizeof(*program)) : NULL;
    if (!program)
        return;
    GLuint shaders[32];
    GLsizei count = 0;
    DM_NEXT(glGetAttachedShaders)(name, DM_COUNT_OF(shaders), &count, shaders);
    for (GLsizei i = 0; i < count; i++)
        add_shader(program, shaders[i], dm_inspect_is_set(dm_gl_settings()));
    keep(context, name, program);
}

void dm_gl_note_shader_program(const struct dm_gl_context *context, GLuint name, GLenum type, GLsizei count,
                               const GLchar *const *strings)
{
    struct program *program = calloc(1, sizeof(*program));
    if (!program)
        return;
    char *text = NULL;
    for (GLsizei i = 0; strings && i < count && strings[i]; i++)
        text = append(text, strings[i]);
    add_source(program, type, text, dm_inspect_is_set(dm_gl_settings()));
    keep(context, name, program);
}

/* With dm_process_lock held. */
static const struct program *find_program(const struct dm_gl_context *context, GLuint name)
{
    const struct program *program = dm_map_pointer(&programs, key_of(context, name));
    return program ? program : dm_map_pointer(&programs, key_of(NULL, name));
}

uint32_t dm_gl_name_program(const struct dm_gl_context *context, struct dm_writer *writer, GLuint name)
{
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    const struct program *program = find_program(context, name);
    uint32_t shaders = program ? dm_writer_string(writer, dm_name_shaders(program->hashes, ~0U).text) : 0;
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
    return shaders;
}

uint32_t dm_gl_name_shader(struct dm_writer *writer, GLuint shader)
{
    struct program alone = {0};
    if (DM_NEXT(glIsShader)(shader))
        add_shader(&alone, shader, false);
    return dm_writer_string(writer, dm_name_shaders(alone.hashes, ~0U).text);
}

GLuint dm_gl_current_program(const struct dm_gl_context *context)
{
    return context->kind->version >= 20 ? (GLuint)dm_gl_integer(GL_CURRENT_PROGRAM) : 0;
}

struct stage_programs {
    GLint names[DM_STAGE_COUNT];
};

/* The current program, or else those of the bound pipeline. */
static struct stage_programs find_stage_programs(const struct dm_gl_context *context)
{
    struct stage_programs found = {0};
    GLint program = (GLint)dm_gl_current_program(context);
    GLuint pipeline =
        !program && context->kind->pipeline_stages ? (GLuint)dm_gl_integer(GL_PROGRAM_PIPELINE_BINDING) : 0;
    for (size_t stage = 0; stage < DM_COUNT_OF(stages); stage++) {
        found.names[stage] = program;
        if (pipeline && context->kind->pipeline_stages >> stage & 1)
            DM_NEXT(glGetProgramPipelineiv)(pipeline, stages[stage], &found.names[stage]);
    }
    return found;
}

/* With dm_process_lock held, which the sources need too. */
static struct program combine(const struct dm_gl_context *context, const struct stage_programs *bound)
{
    struct program combined = {0};
    const struct program *program = NULL;
    for (size_t stage = 0; stage < DM_COUNT_OF(stages); stage++) {
        if (!stage || bound->names[stage] != bound->names[stage - 1])
            program = find_program(context, (GLuint)bound->names[stage]);
        combined.hashes[stage] = program ? program->hashes[stage] : 0;
        combined.sources[stage] = program ? program->sources[stage] : NULL;
    }
    return combined;
}

void dm_gl_write_sources(const struct dm_gl_context *context, struct dm_writer *writer, uint32_t frame)
{
    struct stage_programs bound = find_stage_programs(context);
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    struct program program = combine(context, &bound);
    for (uint32_t stage = 0; stage < DM_STAGE_COUNT; stage++) {
        uint64_t key = program.hashes[stage] + stage;
        if (!program.sources[stage] || dm_map_get(&written_sources, key))
            continue;
        dm_map_insert(&written_sources, key, 1);
        struct dm_capture_blob blob = {
            .kind = DM_BLOB_GLSL,
            .frame = frame,
            .name = dm_writer_string(writer, dm_name_shaders(program.hashes, 1U << stage).text)};
        dm_writer_blob(writer, blob, program.sources[stage], strlen(program.sources[stage]));
    }
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}

static uint32_t label_of(const struct dm_gl_context *context, struct dm_writer *writer, GLenum type,
                         GLint object)
{
    char label[256] = "";
    if (object && context->kind->has_labels)
        (context->kind->is_es ? DM_NEXT(glGetObjectLabelKHR)
                              : DM_NEXT(glGetObjectLabel))(type, (GLuint)object, sizeof(label), NULL, label);
    return dm_writer_string(writer, label);
}

void dm_gl_identify_program(const struct dm_gl_context *context, struct dm_writer *writer, uint32_t *name,
                            uint32_t *shaders)
{
    struct stage_programs bound = find_stage_programs(context);
    *name = label_of(context, writer, GL_PROGRAM, (GLint)dm_gl_current_program(context));
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    struct program program = combine(context, &bound);
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
    *shaders = dm_writer_string(writer, dm_name_shaders(program.hashes, ~0U).text);
}

uint64_t dm_gl_call_count(const struct dm_gl_call *call)
{
    uint64_t count =
        (uint64_t)DM_MAX(call->count, 0) + (uint64_t)call->groups[0] * call->groups[1] * call->groups[2];
    for (int64_t i = 0; call->counts && i < call->draws; i++)
        count += (uint64_t)DM_MAX(call->counts[i], 0);
    return count;
}

void dm_gl_identify_geometry(const struct dm_gl_context *context, const struct dm_gl_call *call,
                             struct dm_capture_record *record)
{
    const struct dm_gl_kind *kind = context->kind;
    uint64_t count = dm_gl_call_count(call);
    record->count = (uint32_t)DM_MIN(count, UINT32_MAX);
    record->instances = call->is_instanced ? (uint32_t)DM_MAX(call->instances, 0) : count != 0;

    /* GL hands out names in order, so they are equal between runs. The addresses of client arrays are not. */
    bool reads_buffers = call->class == DM_GL_DRAW && kind->version >= 15 &&
                         call->function != DM_FUNCTION_glBegin && (call->has_mode || call->counts);
    GLint arrays = reads_buffers && kind->version >= 30 ? dm_gl_integer(GL_VERTEX_ARRAY_BINDING) : 0;
    GLint buffer = !reads_buffers     ? 0
                   : call->is_indexed ? dm_gl_integer(GL_ELEMENT_ARRAY_BUFFER_BINDING)
                   : arrays           ? 0
                                      : dm_gl_integer(GL_ARRAY_BUFFER_BINDING);
    bool is_address = call->is_indirect ? call->offset > INT32_MAX : call->is_indexed && !buffer;
    const int64_t facts[] = {call->mode,
                             call->first,
                             call->base_vertex,
                             call->base_instance,
                             arrays,
                             buffer,
                             is_address ? 0 : (int64_t)call->offset};
    record->geometry =
        call->class == DM_GL_DISPATCH && !call->is_indirect ? 0 : dm_hash(facts, sizeof(facts), 0);
}

uint32_t dm_gl_identify_framebuffer(const struct dm_gl_context *context, struct dm_writer *writer)
{
    GLint framebuffer = dm_gl_draw_framebuffer(context->kind);
    uint32_t label = label_of(context, writer, GL_FRAMEBUFFER, framebuffer);
    char number[32];
    snprintf(number, sizeof(number), "framebuffer %d", framebuffer);
    return label ? label : dm_writer_string(writer, framebuffer ? number : "window");
}
