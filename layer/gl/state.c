/* The state that we add to: the error, the extension lists and a few limits. */
#include <string.h>

#include "layer/gl/handlers.h"
#include "layer/gl/measure/capabilities.h"

#define GL_GPU_DISJOINT_EXT 0x8fbb

GLenum dm_gl_GetError(glGetError_function real)
{
    GLenum error = real();
    struct dm_gl_context *context = dm_gl_current;
    if (context && context->error && !context->is_inside_begin) {
        error = context->error;
        context->error = GL_NO_ERROR;
    }
    return error;
}

/* The index-th of the extensions that the driver lacks, or NULL. */
static const char *added_extension(const struct dm_gl_context *context, GLuint index)
{
    for (int i = 0; i < DM_GL_EXTENSION_COUNT; i++) {
        if (!context->kind->is_native[i] && !index--)
            return dm_gl_extension_names[i];
    }
    return NULL;
}

static const char *extension_list(struct dm_gl_context *context, const char *native)
{
    size_t length = strlen(native), size = length + 64;
    if (context->extensions || !(context->extensions = malloc(size)))
        return context->extensions ? context->extensions : native;
    memcpy(context->extensions, native, length + 1);
    for (GLuint i = 0; added_extension(context, i); i++)
        length += (size_t)snprintf(context->extensions + length, size - length, "%s%s ",
                                   length && context->extensions[length - 1] != ' ' ? " " : "",
                                   added_extension(context, i));
    return context->extensions;
}

const GLubyte *dm_gl_GetString(glGetString_function real, GLenum name)
{
    const char *text = (const char *)real(name);
    if (text && name == GL_VENDOR && *dm_setting_text(dm_gl_settings(), DM_SETTING_GL_VENDOR))
        text = dm_setting_text(dm_gl_settings(), DM_SETTING_GL_VENDOR);
    else if (text && name == GL_EXTENSIONS && dm_gl_context())
        text = extension_list(dm_gl_current, text);
    return (const GLubyte *)text;
}

const GLubyte *dm_gl_GetStringi(glGetStringi_function real, GLenum name, GLuint index)
{
    const struct dm_gl_context *context = name == GL_EXTENSIONS ? dm_gl_context() : NULL;
    if (!context || context->kind->version < 30)
        return real(name, index);
    GLuint native_count = (GLuint)dm_gl_integer(GL_NUM_EXTENSIONS);
    const char *added = index >= native_count ? added_extension(context, index - native_count) : NULL;
    return added ? (const GLubyte *)added : real(name, index);
}

static bool is_ours(GLenum name)
{
    return name == GL_NUM_EXTENSIONS || name == GL_GPU_DISJOINT_EXT ||
           (name >= GL_PERFQUERY_QUERY_NAME_LENGTH_MAX_INTEL &&
            name <= GL_PERFQUERY_GPA_EXTENDED_COUNTERS_INTEL);
}

/* False when the answer is the driver's alone. */
static bool answer(GLenum name, GLint *value)
{
    struct dm_gl_context *context = is_ours(name) ? dm_gl_context() : NULL;
    if (!context || (name == GL_NUM_EXTENSIONS && context->kind->version < 30) ||
        (name == GL_GPU_DISJOINT_EXT && !context->saw_disjoint))
        return false;

    if (name == GL_NUM_EXTENSIONS) {
        *value = dm_gl_integer(name) + !!added_extension(context, 0) + !!added_extension(context, 1);
    } else if (name == GL_GPU_DISJOINT_EXT) {
        *value = dm_gl_integer(name) | 1;
        context->saw_disjoint = false;
    } else {
        GLint native = context->kind->is_native[DM_GL_INTEL] ? dm_gl_integer(name) : 0;
        *value =
            name == GL_PERFQUERY_GPA_EXTENDED_COUNTERS_INTEL ? native : DM_MAX(native, 2 * DM_TEXT_LIMIT);
    }
    return true;
}

void dm_gl_GetIntegerv(glGetIntegerv_function real, GLenum name, GLint *value)
{
    if (!value || !answer(name, value))
        real(name, value);
}

#define GET_CONVERTED(command, type, conversion) \
    void dm_gl_##command(gl##command##_function real, GLenum name, type *value) \
    { \
        GLint integer; \
        if (value && answer(name, &integer)) \
            *value = conversion integer; \
        else \
            real(name, value); \
    }

GET_CONVERTED(GetInteger64v, GLint64, (GLint64))
GET_CONVERTED(GetBooleanv, GLboolean, !!)
GET_CONVERTED(GetFloatv, GLfloat, (GLfloat))
GET_CONVERTED(GetDoublev, GLdouble, (GLdouble))
