#include "layer/gl/identity.h"

#include <string.h>

#include "base/hash.h"
#include "layer/gl/handlers.h"
#include "layer/gl/target.h"
#include "layer/session/naming.h"

/* In the order of naming.h. */
static const GLenum stages[] = {GL_VERTEX_SHADER,   GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER,
                                GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER,     GL_COMPUTE_SHADER};

/*
 * A program's hashes, taken when it is linked, since its shaders may be gone by the time it is used. They
 * are kept under its context and under no context, where one that shares it will look.
 */
static struct dm_map programs;

static uint64_t key_of(const struct dm_gl_context *context, GLuint program)
{
    return dm_hash(&program, sizeof(program), (uintptr_t)context);
}

static uint64_t hash_source(GLuint shader, uint64_t seed)
{
    GLint size = 0;
    DM_NEXT(glGetShaderiv)(shader, GL_SHADER_SOURCE_LENGTH, &size);
    char *source = size > 0 ? malloc((size_t)size) : NULL;
    if (!source)
        return seed;
    DM_NEXT(glGetShaderSource)(shader, size, &size, source);
    uint64_t hash = dm_hash(source, (size_t)size, seed);
    free(source);
    return hash;
}

static struct dm_shader_names describe(GLuint program)
{
    GLuint shaders[32];
    GLsizei count = 0;
    uint64_t hashes[DM_STAGE_COUNT] = {0};
    DM_NEXT(glGetAttachedShaders)(program, DM_COUNT_OF(shaders), &count, shaders);
    for (GLsizei i = 0; i < count; i++) {
        GLint type = 0;
        DM_NEXT(glGetShaderiv)(shaders[i], GL_SHADER_TYPE, &type);
        for (size_t stage = 0; stage < DM_COUNT_OF(stages); stage++)
            hashes[stage] =
                (GLenum)type == stages[stage] ? hash_source(shaders[i], hashes[stage]) : hashes[stage];
    }
    return dm_name_shaders(hashes, ~0U);
}

static void keep(uint64_t key, const char *text)
{
    char *copy = strdup(text);
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    free((void *)dm_map_remove(&programs, key));
    if (copy && !dm_map_insert(&programs, key, (uintptr_t)copy))
        free(copy);
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}

void dm_gl_LinkProgram(glLinkProgram_function real, GLuint program)
{
    const struct dm_gl_context *context =
        dm_gl_current && dm_gl_current->is_captured ? dm_gl_context() : NULL;
    if (context && context->kind->version >= 20 && DM_NEXT(glIsProgram)(program)) {
        struct dm_shader_names names = describe(program);
        keep(key_of(context, program), names.text);
        keep(key_of(NULL, program), names.text);
    }
    real(program);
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
    GLint program = context->kind->version >= 20 ? dm_gl_integer(GL_CURRENT_PROGRAM) : 0;
    *name = label_of(context, writer, GL_PROGRAM, program);
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    const char *text = dm_map_pointer(&programs, key_of(context, (GLuint)program));
    *shaders =
        dm_writer_string(writer, text ? text : dm_map_pointer(&programs, key_of(NULL, (GLuint)program)));
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}

uint32_t dm_gl_identify_framebuffer(const struct dm_gl_context *context, struct dm_writer *writer)
{
    GLint framebuffer = dm_gl_draw_framebuffer(context->kind);
    uint32_t label = label_of(context, writer, GL_FRAMEBUFFER, framebuffer);
    char number[32];
    snprintf(number, sizeof(number), "framebuffer %d", framebuffer);
    return label ? label : dm_writer_string(writer, framebuffer ? number : "window");
}
