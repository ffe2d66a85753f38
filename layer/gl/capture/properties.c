#include "layer/gl/capture/properties.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "layer/gl/capture/identity.h"
#include "layer/gl/measure/target.h"

__attribute__((format(printf, 3, 4))) static void add(struct dm_gl_properties *properties, const char *key,
                                                      const char *format, ...)
{
    char value[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof(value), format, arguments);
    va_end(arguments);
    size_t room = sizeof(properties->text) - properties->length;
    size_t size =
        (size_t)snprintf(properties->text + properties->length, room, "%s%c%s", key, '\0', value) + 1;
    properties->length += size <= room ? size : 0;
}

static void add_number(struct dm_gl_properties *properties, const char *key, int64_t value)
{
    add(properties, key, "%" PRId64, value);
}

void dm_gl_write_properties(const struct dm_gl_properties *properties, struct dm_writer *writer,
                            uint32_t frame, uint32_t position)
{
    for (const char *key = properties->text; key < properties->text + properties->length;) {
        const char *value = key + strlen(key) + 1;
        dm_writer_property(writer, frame, position, key, value);
        key = value + strlen(value) + 1;
    }
}

/* Gives the call the arguments that it takes from a buffer: a multi-draw's first. False if they cannot be
 * read. */
static bool read_indirect(const struct dm_gl_kind *kind, struct dm_gl_call *call)
{
    bool has_groups = !call->has_mode, dispatches = call->class == DM_GL_DISPATCH;
    GLenum target = dispatches ? GL_DISPATCH_INDIRECT_BUFFER : GL_DRAW_INDIRECT_BUFFER;
    GLuint words[5] = {0};
    GLint size = has_groups ? 12 : call->is_indexed ? 20 : 16, buffer_size = 0, is_mapped = 0, access = 0;
    if (kind->is_es || strstr(call->name, "NV") ||
        !dm_gl_integer(dispatches ? GL_DISPATCH_INDIRECT_BUFFER_BINDING : GL_DRAW_INDIRECT_BUFFER_BINDING))
        return false;
    DM_NEXT(glGetBufferParameteriv)(target, GL_BUFFER_SIZE, &buffer_size);
    DM_NEXT(glGetBufferParameteriv)(target, GL_BUFFER_MAPPED, &is_mapped);
    DM_NEXT(glGetBufferParameteriv)(target, GL_BUFFER_ACCESS_FLAGS, &access);
    if ((is_mapped && !(access & GL_MAP_PERSISTENT_BIT)) || buffer_size < size ||
        call->offset > (uintptr_t)(buffer_size - size))
        return false;
    DM_NEXT(glGetBufferSubData)(target, (GLintptr)call->offset, size, words);
    if (has_groups) {
        memcpy(call->groups, words, sizeof(call->groups));
        return true;
    }
    call->count = words[0];
    call->instances = words[1];
    call->first = words[2];
    call->base_vertex = call->is_indexed ? (GLint)words[3] : 0;
    call->base_instance = words[call->is_indexed ? 4 : 3];
    call->is_instanced = true;
    return true;
}

static void add_arguments(const struct dm_gl_kind *kind, struct dm_gl_call call,
                          struct dm_gl_properties *properties)
{
    if (call.draws && call.class == DM_GL_DRAW)
        add_number(properties, "draw_count", call.draws);
    if (call.is_indirect && !read_indirect(kind, &call)) {
        add(properties, "arguments", "they are in a buffer that could not be read");
    } else if (call.class == DM_GL_DISPATCH || (call.is_mesh && !call.count)) {
        add_number(properties, "group_count_x", call.groups[0]);
        add_number(properties, "group_count_y", call.groups[1]);
        add_number(properties, "group_count_z", call.groups[2]);
    } else if (call.count || call.counts || call.is_indirect) {
        add_number(properties, call.is_indexed ? "index_count" : "vertex_count",
                   (int64_t)dm_gl_call_count(&call));
        add_number(properties, "instance_count", call.is_instanced ? call.instances : 1);
        add_number(properties, "first_instance", call.base_instance);
        if (call.is_indexed && !call.counts)
            add_number(properties, "vertex_offset", call.base_vertex);
        if (!call.counts && (!call.is_indexed || call.is_indirect))
            add_number(properties, call.is_indexed ? "first_index" : "first_vertex", call.first);
        else if (call.index_type && !call.counts && dm_gl_integer(GL_ELEMENT_ARRAY_BUFFER_BINDING))
            add_number(properties, "first_index",
                       (int64_t)(call.offset >> ((call.index_type - GL_UNSIGNED_BYTE) / 2 & 3)));
    }
}

static const char *name_among(const char *const *names, size_t count, GLint index)
{
    return index >= 0 && (size_t)index < count ? names[index] : "unknown";
}

#define NAME_AMONG(index, ...) \
    name_among((const char *const[]){__VA_ARGS__}, DM_COUNT_OF(((const char *const[]){__VA_ARGS__})), index)

static const char *comparison(GLenum state)
{
    return NAME_AMONG(dm_gl_integer(state) - GL_NEVER, "never", "less", "equal", "less_or_equal", "greater",
                      "not_equal", "greater_or_equal", "always");
}

static const char *blend_factor(GLenum state)
{
    GLint factor = dm_gl_integer(state);
    if (factor <= GL_ONE)
        return factor ? "one" : "zero";
    if (factor <= GL_SRC_ALPHA_SATURATE)
        return NAME_AMONG(factor - GL_SRC_COLOR, "src_color", "one_minus_src_color", "src_alpha",
                          "one_minus_src_alpha", "dst_alpha", "one_minus_dst_alpha", "dst_color",
                          "one_minus_dst_color", "src_alpha_saturate");
    if (factor <= GL_ONE_MINUS_CONSTANT_ALPHA)
        return NAME_AMONG(factor - GL_CONSTANT_COLOR, "constant_color", "one_minus_constant_color",
                          "constant_alpha", "one_minus_constant_alpha");
    return factor == GL_SRC1_ALPHA ? "src1_alpha"
                                   : NAME_AMONG(factor - GL_SRC1_COLOR, "src1_color", "one_minus_src1_color",
                                                "one_minus_src1_alpha");
}

static void add_blending(struct dm_gl_properties *properties)
{
    if (!DM_NEXT(glIsEnabled)(GL_BLEND)) {
        add(properties, "blend", "off");
        return;
    }
    const char *source = blend_factor(GL_BLEND_SRC_RGB), *destination = blend_factor(GL_BLEND_DST_RGB);
    GLint equation = dm_gl_integer(GL_BLEND_EQUATION_RGB);
    if (equation == GL_MIN || equation == GL_MAX)
        add(properties, "blend", "%s(src, dst)", equation == GL_MIN ? "min" : "max");
    else if (equation == GL_FUNC_REVERSE_SUBTRACT)
        add(properties, "blend", "dst * %s - src * %s", destination, source);
    else if (equation == GL_FUNC_ADD || equation == GL_FUNC_SUBTRACT)
        add(properties, "blend", "src * %s %c dst * %s", source, equation == GL_FUNC_ADD ? '+' : '-',
            destination);
    else
        add(properties, "blend", "advanced");
}

static void add_box(struct dm_gl_properties *properties, const char *key, GLenum state)
{
    GLint box[4] = {0};
    DM_NEXT(glGetIntegerv)(state, box);
    add(properties, key, "%d %d %d %d", box[0], box[1], box[2], box[3]);
}

static void add_formats(const struct dm_gl_kind *kind, const struct dm_gl_surface *surface,
                        struct dm_gl_properties *properties)
{
    char formats[8 * sizeof(struct dm_gl_format)] = "";
    GLint count = kind->version >= 30 ? dm_gl_integer(GL_MAX_DRAW_BUFFERS) : 0;
    for (GLuint i = 0; i < (GLuint)DM_MIN(count, 8); i++) {
        GLenum attachment = dm_gl_color_attachment(kind, surface->framebuffer, i);
        size_t length = strlen(formats);
        if (attachment)
            snprintf(formats + length, sizeof(formats) - length, "%s%s", length ? ", " : "",
                     dm_gl_attachment_format(attachment).name);
    }
    if (*formats)
        add(properties, "color_formats", "%s", formats);
    if (*surface->depth.name)
        add(properties, "depth_format", "%s", surface->depth.name);
    add_number(properties, "samples", DM_MAX(surface->samples, 1));
}

static void add_fixed_state(const struct dm_gl_call *call, const struct dm_gl_surface *surface,
                            struct dm_gl_properties *properties)
{
    if (call->has_mode)
        add(properties, "topology", "%s",
            NAME_AMONG((GLint)call->mode, "point_list", "line_list", "line_loop", "line_strip",
                       "triangle_list", "triangle_strip", "triangle_fan", "quad_list", "quad_strip",
                       "polygon", "line_list_with_adjacency", "line_strip_with_adjacency",
                       "triangle_list_with_adjacency", "triangle_strip_with_adjacency", "patch_list"));
    add_box(properties, "viewport", GL_VIEWPORT);
    if (DM_NEXT(glIsEnabled)(GL_SCISSOR_TEST))
        add_box(properties, "scissor", GL_SCISSOR_BOX);
    else
        add(properties, "scissor", "0 0 %d %d", surface->size[0], surface->size[1]);
    GLint culled = DM_NEXT(glIsEnabled)(GL_CULL_FACE) ? dm_gl_integer(GL_CULL_FACE_MODE) : 0;
    add(properties, "cull_mode", "%s",
        !culled              ? "none"
        : culled == GL_FRONT ? "front"
        : culled == GL_BACK  ? "back"
                             : "front_and_back");
    add(properties, "front_face", "%s",
        dm_gl_integer(GL_FRONT_FACE) == GL_CW ? "clockwise" : "counter_clockwise");
    bool tests_depth = DM_NEXT(glIsEnabled)(GL_DEPTH_TEST);
    add(properties, "depth_test", "%s", tests_depth ? comparison(GL_DEPTH_FUNC) : "off");
    add(properties, "depth_write", "%s", tests_depth && dm_gl_integer(GL_DEPTH_WRITEMASK) ? "on" : "off");
    if (DM_NEXT(glIsEnabled)(GL_STENCIL_TEST))
        add(properties, "stencil_test", "%s", comparison(GL_STENCIL_FUNC));
    add_blending(properties);
}

/* What glGetTexLevelParameteriv takes for the texture behind a uniform of this type, or GL_NONE. */
static GLenum target_of_sampler(GLenum type)
{
    switch (type) {
    case GL_SAMPLER_1D:
        return GL_TEXTURE_1D;
    case GL_SAMPLER_2D:
    case GL_SAMPLER_2D_SHADOW:
    case GL_INT_SAMPLER_2D:
    case GL_UNSIGNED_INT_SAMPLER_2D:
        return GL_TEXTURE_2D;
    case GL_SAMPLER_3D:
    case GL_INT_SAMPLER_3D:
    case GL_UNSIGNED_INT_SAMPLER_3D:
        return GL_TEXTURE_3D;
    case GL_SAMPLER_CUBE:
    case GL_SAMPLER_CUBE_SHADOW:
        return GL_TEXTURE_CUBE_MAP_POSITIVE_X;
    case GL_SAMPLER_2D_ARRAY:
    case GL_SAMPLER_2D_ARRAY_SHADOW:
        return GL_TEXTURE_2D_ARRAY;
    case GL_SAMPLER_2D_RECT:
        return GL_TEXTURE_RECTANGLE;
    case GL_SAMPLER_2D_MULTISAMPLE:
        return GL_TEXTURE_2D_MULTISAMPLE;
    default:
        return GL_NONE;
    }
}

static GLint level_fact(GLenum target, GLint level, GLenum name)
{
    GLint value = 0;
    DM_NEXT(glGetTexLevelParameteriv)(target, level, name, &value);
    return value;
}

static struct dm_gl_format texture_format(const struct dm_gl_kind *kind, GLenum target)
{
    GLint internal = level_fact(target, 0, GL_TEXTURE_INTERNAL_FORMAT), bits[6] = {0};
    struct dm_gl_format format;
    for (GLenum i = 0; i < 5; i++)
        bits[i] = level_fact(target, 0, i < 4 ? GL_TEXTURE_RED_SIZE + i : GL_TEXTURE_DEPTH_SIZE);
    bool is_compressed = level_fact(target, 0, GL_TEXTURE_COMPRESSED);
    if (is_compressed || !(bits[0] || bits[3] || bits[4])) {
        snprintf(format.name, sizeof(format.name), "%s 0x%04x", is_compressed ? "compressed" : "format",
                 (unsigned)internal);
        return format;
    }
    GLint type = kind->version >= 30
                     ? level_fact(target, 0, bits[4] ? GL_TEXTURE_DEPTH_TYPE : GL_TEXTURE_RED_TYPE)
                     : 0;
    return dm_gl_name_format(bits, (GLenum)type, internal >= GL_SRGB && internal <= GL_SRGB8_ALPHA8);
}

static void add_image(const struct dm_gl_kind *kind, GLint unit, GLenum target,
                      struct dm_gl_properties *properties)
{
    DM_NEXT(glActiveTexture)(GL_TEXTURE0 + (GLenum)unit);
    GLint width = level_fact(target, 0, GL_TEXTURE_WIDTH), height = level_fact(target, 0, GL_TEXTURE_HEIGHT),
          mips = 1;
    if (!width)
        return;
    bool has_mips = target != GL_TEXTURE_RECTANGLE && target != GL_TEXTURE_2D_MULTISAMPLE;
    while (has_mips && DM_MAX(width, height) >> mips && level_fact(target, mips, GL_TEXTURE_WIDTH))
        mips++;
    char key[32];
    snprintf(key, sizeof(key), "image.%d", unit);
    add(properties, key, "%dx%d %s, %d mip%s", width, height, texture_format(kind, target).name, mips,
        mips > 1 ? "s" : "");
}

/* The textures that the program's samplers name; of an array of samplers, the first. */
static void add_images(const struct dm_gl_context *context, struct dm_gl_properties *properties)
{
    GLuint program = dm_gl_current_program(context);
    GLint count = 0, is_linked = 0;
    if (!program || (context->kind->is_es && context->kind->version < 31))
        return;
    DM_NEXT(glGetProgramiv)(program, GL_LINK_STATUS, &is_linked);
    DM_NEXT(glGetProgramiv)(program, GL_ACTIVE_UNIFORMS, &count);
    GLenum active = (GLenum)dm_gl_integer(GL_ACTIVE_TEXTURE);
    for (GLint i = 0; is_linked && i < count; i++) {
        char name[256] = "";
        GLint size = 0, unit[4] = {0};
        GLenum type = GL_NONE;
        DM_NEXT(glGetActiveUniform)(program, (GLuint)i, sizeof(name), NULL, &size, &type, name);
        GLint location = target_of_sampler(type) ? DM_NEXT(glGetUniformLocation)(program, name) : -1;
        if (location < 0)
            continue;
        DM_NEXT(glGetUniformiv)(program, location, unit);
        add_image(context->kind, unit[0], target_of_sampler(type), properties);
    }
    DM_NEXT(glActiveTexture)(active);
}

void dm_gl_describe_call(struct dm_gl_context *context, const struct dm_gl_call *call,
                         const struct dm_gl_surface *surface, struct dm_gl_properties *properties)
{
    dm_gl_take_error(context);
    add_arguments(context->kind, *call, properties);
    if (surface) {
        add_fixed_state(call, surface, properties);
        add_formats(context->kind, surface, properties);
    }
    add_images(context, properties);
    /* An old context may not know every state that was asked for. */
    DM_NEXT(glGetError)();
}
