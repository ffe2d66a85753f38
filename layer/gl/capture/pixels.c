#include "layer/gl/capture/pixels.h"

#include <stdio.h>
#include <string.h>

#include "layer/gl/measure/target.h"

enum {
    BAND_ROWS = 64
};

struct dm_gl_format dm_gl_name_format(const GLint bits[6], GLenum type, bool is_srgb)
{
    struct dm_gl_format format = {""};
    size_t length = 0;
    for (int i = 0; i < 6; i++) {
        if (bits[i] > 0 && bits[i] < 100)
            length += (size_t)snprintf(format.name + length, 4, "%c%d", "RGBADS"[i], bits[i]);
    }
    const char *suffix = is_srgb                        ? "SRGB"
                         : type == GL_FLOAT             ? "SFLOAT"
                         : type == GL_INT               ? "SINT"
                         : type == GL_UNSIGNED_INT      ? "UINT"
                         : type == GL_SIGNED_NORMALIZED ? "SNORM"
                                                        : "UNORM";
    snprintf(format.name + length, sizeof(format.name) - length, "%s%s", length ? "_" : "", suffix);
    return format;
}

struct dm_gl_format dm_gl_attachment_format(GLenum attachment)
{
    GLint bits[6];
    for (GLenum i = 0; i < 6; i++)
        bits[i] = dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE + i);
    return dm_gl_name_format(
        bits, (GLenum)dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE),
        !bits[4] && dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB);
}

static GLenum depth_format_of(GLenum attachment)
{
    GLint bits = dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    bool has_stencil = dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE);
    if (dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT)
        return has_stencil ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
    return has_stencil  ? GL_DEPTH24_STENCIL8
           : bits == 16 ? GL_DEPTH_COMPONENT16
           : bits == 24 ? GL_DEPTH_COMPONENT24
                        : GL_DEPTH_COMPONENT32;
}

struct dm_gl_surface dm_gl_describe_surface(struct dm_gl_context *context)
{
    const struct dm_gl_kind *kind = context->kind;
    struct dm_gl_surface surface = {.framebuffer = dm_gl_draw_framebuffer(kind),
                                    .samples = dm_gl_integer(GL_SAMPLES),
                                    .scale = 1,
                                    .color_type = GL_UNSIGNED_NORMALIZED};
    GLenum color = GL_NONE, depth = GL_NONE;
    if (kind->version >= 30) {
        for (GLuint i = 0, count = (GLuint)dm_gl_integer(GL_MAX_DRAW_BUFFERS); !color && i < count; i++)
            color = dm_gl_color_attachment(kind, surface.framebuffer, i);
        depth = dm_gl_depth_attachment(surface.framebuffer);
    }
    if (color) {
        surface.color = dm_gl_attachment_format(color);
        surface.color_type = (GLenum)dm_gl_attachment_fact(color, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
    }
    if (depth) {
        surface.depth = dm_gl_attachment_format(depth);
        surface.depth_format = kind->is_es ? GL_NONE : depth_format_of(depth);
    }
    surface.read_buffer = color;
    if (!kind->is_es && !surface.framebuffer)
        surface.read_buffer = (GLenum)dm_gl_integer(GL_DRAW_BUFFER);
    else if (kind->version < 30)
        surface.read_buffer = GL_BACK;

    if (surface.framebuffer) {
        dm_gl_attachment_size(kind, color ? color : depth, surface.size);
    } else {
        dm_gl_measure_window(context);
        memcpy(surface.size, context->window_size, sizeof(surface.size));
    }
    if (surface.size[0] <= 0 || surface.size[1] <= 0) {
        GLint viewport[4] = {0};
        DM_NEXT(glGetIntegerv)(GL_VIEWPORT, viewport);
        for (int axis = 0; axis < 2; axis++)
            surface.size[axis] = DM_MAX(viewport[axis] + viewport[2 + axis], 0);
    }
    while ((uint64_t)dm_gl_span(&surface, 0) * dm_gl_span(&surface, 1) > DM_GL_PIXEL_LIMIT)
        surface.scale++;
    return surface;
}

static uint32_t to_rgba(const float *components)
{
    uint32_t pixel = 0;
    for (int i = 0; i < 4; i++)
        pixel |= (components[i] > 0 ? (uint32_t)(DM_MIN(components[i], 1.0F) * 255 + 0.5F) : 0) << 8 * i;
    return pixel;
}

/* From the read buffer, a band at a time. ES gives a float target only as floats. */
static bool read_bands(const struct dm_gl_surface *surface, bool of_depth, bool as_floats, uint32_t *pixels)
{
    size_t width = (size_t)surface->size[0], height = (size_t)surface->size[1], span = dm_gl_span(surface, 0);
    size_t words = as_floats ? 4 : 1, scale = surface->scale;
    uint32_t *band = calloc(width * BAND_ROWS * words, sizeof(*band));
    for (size_t bottom = 0; band && bottom < height; bottom += BAND_ROWS) {
        size_t rows = DM_MIN(height - bottom, BAND_ROWS);
        (DM_NEXT(glReadPixels))(0, (GLint)bottom, (GLsizei)width, (GLsizei)rows,
                                of_depth ? GL_DEPTH_COMPONENT : GL_RGBA,
                                of_depth || as_floats ? GL_FLOAT : GL_UNSIGNED_BYTE, band);
        for (size_t row = 0; row < rows; row++) {
            size_t y = height - 1 - bottom - row;
            const uint32_t *from = band + row * width * words;
            uint32_t *to = pixels + y / scale * span;
            if (scale == 1 && !as_floats)
                memcpy(to, from, width * sizeof(*to));
            for (size_t x = 0; (scale > 1 || as_floats) && y % scale == 0 && x < span; x++)
                to[x] = as_floats ? to_rgba((const float *)&from[x * scale * 4]) : from[x * scale];
        }
    }
    bool has_read = band;
    free(band);
    return has_read;
}

/* The compatibility profile scales, biases and maps what is read. */
static bool read_unconverted(const struct dm_gl_kind *kind, const struct dm_gl_surface *surface,
                             bool of_depth, uint32_t *pixels)
{
    enum {
        MAP_COLOR = 0x0d10,
        RED_SCALE = 0x0d14, /* Each bias follows its scale. */
        GREEN_SCALE = 0x0d18,
        BLUE_SCALE = 0x0d1a,
        ALPHA_SCALE = 0x0d1c,
        DEPTH_SCALE = 0x0d1e,
    };
    static const struct {
        GLenum name;
        GLfloat neutral;
    } steps[] = {{MAP_COLOR, 0},       {RED_SCALE, 1},   {RED_SCALE + 1, 0},  {GREEN_SCALE, 1},
                 {GREEN_SCALE + 1, 0}, {BLUE_SCALE, 1},  {BLUE_SCALE + 1, 0}, {ALPHA_SCALE, 1},
                 {ALPHA_SCALE + 1, 0}, {DEPTH_SCALE, 1}, {DEPTH_SCALE + 1, 0}};
    size_t count = kind->is_core ? 0 : DM_COUNT_OF(steps);
    GLfloat kept[DM_COUNT_OF(steps)];
    for (size_t i = 0; i < count; i++) {
        kept[i] = steps[i].neutral;
        DM_NEXT(glGetFloatv)(steps[i].name, &kept[i]);
        DM_NEXT(glPixelTransferf)(steps[i].name, steps[i].neutral);
    }
    bool has_read = read_bands(surface, of_depth, kind->is_es && surface->color_type == GL_FLOAT, pixels);
    for (size_t i = 0; i < count; i++)
        DM_NEXT(glPixelTransferf)(steps[i].name, kept[i]);
    return has_read;
}

static bool read_packed(const struct dm_gl_kind *kind, const struct dm_gl_surface *surface, bool of_depth,
                        uint32_t *pixels)
{
    /* ES 2 has only the first, and ES 3 the first four. */
    GLenum names[6] = {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,
                       GL_PACK_SWAP_BYTES};
    size_t count = !kind->is_es ? 5 : kind->version >= 30 ? 4 : 1;
    if (kind->reversed_packing)
        names[count++] = kind->reversed_packing;
    GLint kept[DM_COUNT_OF(names)];
    GLint buffer = kind->version >= (kind->is_es ? 30 : 21) ? dm_gl_integer(GL_PIXEL_PACK_BUFFER_BINDING) : 0;
    if (buffer)
        DM_NEXT(glBindBuffer)(GL_PIXEL_PACK_BUFFER, 0);
    for (size_t i = 0; i < count; i++) {
        kept[i] = dm_gl_integer(names[i]);
        DM_NEXT(glPixelStorei)(names[i], i ? 0 : 4);
    }
    bool has_read = read_unconverted(kind, surface, of_depth, pixels);
    for (size_t i = 0; i < count; i++)
        DM_NEXT(glPixelStorei)(names[i], kept[i]);
    if (buffer)
        DM_NEXT(glBindBuffer)(GL_PIXEL_PACK_BUFFER, (GLuint)buffer);
    return has_read;
}

/* A blit from a multisampled buffer needs a target of the same format. */
static GLenum resolved_format(const struct dm_gl_surface *surface)
{
    static const struct {
        const char *name;
        GLenum format;
    } formats[] = {
        {"R8G8B8_UNORM", GL_RGB8},
        {"R8G8B8A8_SRGB", GL_SRGB8_ALPHA8},
        {"R5G6B5_UNORM", GL_RGB565},
        {"R10G10B10A2_UNORM", GL_RGB10_A2},
        {"R16G16B16A16_SFLOAT", GL_RGBA16F},
        {"R32G32B32A32_SFLOAT", GL_RGBA32F},
        {"R11G11B10_SFLOAT", GL_R11F_G11F_B10F},
    };
    for (size_t i = 0; i < DM_COUNT_OF(formats); i++) {
        if (!strcmp(formats[i].name, surface->color.name))
            return formats[i].format;
    }
    return GL_RGBA8;
}

/* Resolves the read framebuffer into one of our own, which lasts only for this call. */
static bool read_resolved(const struct dm_gl_kind *kind, const struct dm_gl_surface *surface, bool of_depth,
                          uint32_t *pixels)
{
    static const GLenum switches[] = {GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD};
    const GLint width = surface->size[0], height = surface->size[1];
    GLuint framebuffer = 0, buffer = 0, bound = (GLuint)dm_gl_integer(GL_RENDERBUFFER_BINDING);
    DM_NEXT(glGenFramebuffers)(1, &framebuffer);
    DM_NEXT(glGenRenderbuffers)(1, &buffer);
    DM_NEXT(glBindRenderbuffer)(GL_RENDERBUFFER, buffer);
    DM_NEXT(glRenderbufferStorage)
    (GL_RENDERBUFFER, of_depth ? surface->depth_format : resolved_format(surface), width, height);
    DM_NEXT(glBindRenderbuffer)(GL_RENDERBUFFER, bound);
    DM_NEXT(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, framebuffer);
    DM_NEXT(glFramebufferRenderbuffer)
    (GL_DRAW_FRAMEBUFFER, of_depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffer);

    /* Disabling the scissor test would also change it for viewports other than the first. */
    bool was_on[DM_COUNT_OF(switches)];
    for (size_t i = 0; i < DM_COUNT_OF(switches); i++) {
        if ((was_on[i] = DM_NEXT(glIsEnabled)(switches[i])))
            i || !kind->has_viewport_arrays ? DM_NEXT(glDisable)(switches[i])
                                            : DM_NEXT(glDisablei)(switches[i], 0);
    }
    DM_NEXT(glBlitFramebuffer)
    (0, 0, width, height, 0, 0, width, height, of_depth ? GL_DEPTH_BUFFER_BIT : GL_COLOR_BUFFER_BIT,
     GL_NEAREST);
    for (size_t i = 0; i < DM_COUNT_OF(switches); i++) {
        if (was_on[i])
            i || !kind->has_viewport_arrays ? DM_NEXT(glEnable)(switches[i])
                                            : DM_NEXT(glEnablei)(switches[i], 0);
    }

    DM_NEXT(glBindFramebuffer)(GL_READ_FRAMEBUFFER, framebuffer);
    bool has_read = read_packed(kind, surface, of_depth, pixels);
    DM_NEXT(glBindFramebuffer)(GL_FRAMEBUFFER, (GLuint)surface->framebuffer);
    DM_NEXT(glDeleteFramebuffers)(1, &framebuffer);
    DM_NEXT(glDeleteRenderbuffers)(1, &buffer);
    return has_read;
}

const char *dm_gl_read_surface(struct dm_gl_context *context, const struct dm_gl_surface *surface,
                               bool of_depth, uint32_t *pixels)
{
    const struct dm_gl_kind *kind = context->kind;
    if (!of_depth && (surface->color_type == GL_INT || surface->color_type == GL_UNSIGNED_INT))
        return "its format holds integers";
    bool has_read_binding = kind->version >= 30,
         chooses_buffer = !of_depth && (has_read_binding || !kind->is_es);
    if (has_read_binding && DM_NEXT(glCheckFramebufferStatus)(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return "its framebuffer is incomplete";
    bool resolves = has_read_binding && surface->framebuffer && surface->samples;
    /* Our blit would depend on the program's condition. */
    if (resolves && context->may_render_conditionally)
        return "it is multisampled, and rendering was conditional";
    dm_gl_take_error(context);
    GLint framebuffer = has_read_binding ? dm_gl_integer(GL_READ_FRAMEBUFFER_BINDING) : 0;
    if (has_read_binding)
        DM_NEXT(glBindFramebuffer)(GL_READ_FRAMEBUFFER, (GLuint)surface->framebuffer);
    GLenum buffer = chooses_buffer ? (GLenum)dm_gl_integer(GL_READ_BUFFER) : GL_NONE;
    chooses_buffer &= buffer != surface->read_buffer;
    if (chooses_buffer)
        DM_NEXT(glReadBuffer)(surface->read_buffer);

    bool has_read = resolves ? read_resolved(kind, surface, of_depth, pixels)
                             : read_packed(kind, surface, of_depth, pixels);

    if (chooses_buffer)
        DM_NEXT(glReadBuffer)(buffer);
    if (has_read_binding)
        DM_NEXT(glBindFramebuffer)(GL_READ_FRAMEBUFFER, (GLuint)framebuffer);
    return DM_NEXT(glGetError)() ? "the driver refused to read it" : has_read ? NULL : "memory ran out";
}
