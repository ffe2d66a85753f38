#include "layer/gl/capture/inspector.h"

#include "layer/gl/capture/identity.h"
#include "layer/gl/capture/pixels.h"
#include "layer/gl/capture/properties.h"
#include "layer/gl/capture/state.h"
#include "layer/gl/measure/target.h"

#define OPAQUE 0xff000000U

enum plane {
    COLOR,
    DEPTH,
    PLANE_COUNT
};

struct dm_gl_inspector {
    uint32_t frame, pass;
    uint32_t position; /* Of the pass's latest record. */
    bool has_record;
    bool is_stale; /* A copy may have changed the target. */
    struct dm_gl_surface surface;
    const char *trouble; /* Why the target cannot be read. */
    uint32_t *planes[PLANE_COUNT], *fresh, *changes;

    struct dm_gl_call call;
    struct dm_gl_properties properties;
};

static struct dm_session *const session = &dm_gl_session;

static size_t area_of(const struct dm_gl_surface *surface)
{
    return (size_t)dm_gl_span(surface, 0) * dm_gl_span(surface, 1);
}

/* Depth crowds at one end of its range, so the values that occur are spread over black to white. */
static void depth_to_grey(uint32_t *pixels, size_t count)
{
    float least = 1, most = 0, depth;
    for (size_t i = 0; i < count; i++) {
        memcpy(&depth, &pixels[i], sizeof(depth));
        least = depth < least ? depth : least;
        most = depth > most ? depth : most;
    }
    if (!(most > least)) {
        least = 0;
        most = 1;
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(&depth, &pixels[i], sizeof(depth));
        float level = (depth - least) / (most - least);
        pixels[i] = (level > 0 ? (uint32_t)(DM_MIN(level, 1.0F) * 255 + 0.5F) : 0) * 0x010101U;
    }
}

static struct dm_capture_blob blob_of(const struct dm_gl_inspector *inspector, enum dm_blob_kind kind)
{
    return (struct dm_capture_blob){.kind = (uint16_t)kind,
                                    .frame = inspector->frame,
                                    .position = inspector->position,
                                    .pass = inspector->pass,
                                    .scale = inspector->surface.scale};
}

static void write_picture(struct dm_gl_inspector *inspector)
{
    const struct dm_gl_surface *surface = &inspector->surface;
    struct dm_capture_blob blob = blob_of(inspector, DM_BLOB_PICTURE);
    uint32_t *pixels = inspector->planes[surface->read_buffer ? COLOR : DEPTH];
    blob.name =
        dm_writer_string(session->writer, surface->read_buffer ? surface->color.name : surface->depth.name);
    blob.note = dm_writer_string(session->writer, inspector->trouble   ? inspector->trouble
                                                  : surface->scale > 1 ? "scaled down"
                                                                       : "");
    if (inspector->trouble) {
        dm_writer_blob(session->writer, blob, NULL, 0);
        return;
    }
    if (!surface->read_buffer)
        depth_to_grey(pixels, area_of(surface));
    for (size_t i = 0; i < area_of(surface); i++)
        pixels[i] |= OPAQUE;
    blob.width = (uint32_t)surface->size[0];
    blob.height = (uint32_t)surface->size[1];
    dm_writer_image(session->writer, blob, pixels);
}

static void free_planes(struct dm_gl_inspector *inspector)
{
    uint32_t **buffers[] = {&inspector->planes[COLOR], &inspector->planes[DEPTH], &inspector->fresh,
                            &inspector->changes};
    for (size_t i = 0; i < DM_COUNT_OF(buffers); i++) {
        free(*buffers[i]);
        *buffers[i] = NULL;
    }
}

static void end_pass(struct dm_gl_inspector *inspector)
{
    if (inspector->has_record)
        write_picture(inspector);
    inspector->has_record = false;
}

static const char *allocate_planes(struct dm_gl_inspector *inspector)
{
    const struct dm_gl_surface *surface = &inspector->surface;
    size_t size = area_of(surface) * sizeof(uint32_t);
    free_planes(inspector);
    if (!size || (!surface->read_buffer && !surface->depth_format))
        return *surface->depth.name ? "OpenGL ES cannot read depth" : "it has no target";
    bool has_all = (inspector->fresh = malloc(size)) && (inspector->changes = malloc(size)) &&
                   (!surface->read_buffer || (inspector->planes[COLOR] = calloc(1, size))) &&
                   (!surface->depth_format || (inspector->planes[DEPTH] = calloc(1, size)));
    return has_all ? NULL : "memory ran out";
}

/* Leaves 1 in `changes` wherever the target differs from when it was last read. */
static void read_target(struct dm_gl_context *context, struct dm_gl_inspector *inspector, bool with_depth)
{
    size_t area = area_of(&inspector->surface);
    if (!inspector->trouble)
        memset(inspector->changes, 0, area * sizeof(uint32_t));
    for (enum plane plane = COLOR; !inspector->trouble && plane <= (with_depth ? DEPTH : COLOR); plane++) {
        uint32_t *before = inspector->planes[plane], *after = inspector->fresh;
        if (!before ||
            (inspector->trouble = dm_gl_read_surface(context, &inspector->surface, plane == DEPTH, after)))
            continue;
        for (size_t i = 0; i < area; i++)
            inspector->changes[i] |= before[i] != after[i];
        inspector->planes[plane] = after;
        inspector->fresh = before;
    }
}

/* Moves the changed pixels' bounding box to the front of `changes`. */
static struct dm_capture_blob crop_changes(struct dm_gl_inspector *inspector)
{
    const struct dm_gl_surface *surface = &inspector->surface;
    uint32_t span = dm_gl_span(surface, 0), left = span, right = 0, top = 0, bottom = 0,
             scale = surface->scale;
    for (uint32_t y = 0; y < dm_gl_span(surface, 1); y++) {
        const uint32_t *row = inspector->changes + (size_t)y * span;
        uint32_t first = 0, end = span;
        while (first < span && !row[first])
            first++;
        if (first == span)
            continue;
        while (!row[end - 1])
            end--;
        left = DM_MIN(left, first);
        right = DM_MAX(right, end);
        top = bottom ? top : y;
        bottom = y + 1;
    }
    struct dm_capture_blob blob = blob_of(inspector, DM_BLOB_FOOTPRINT);
    for (size_t y = top; y < bottom; y++) {
        memmove(inspector->changes + (y - top) * (right - left), inspector->changes + y * span + left,
                (right - left) * sizeof(uint32_t));
    }
    if (bottom) {
        blob.x = left * scale;
        blob.y = top * scale;
        blob.width = DM_MIN(right * scale, (uint32_t)surface->size[0]) - blob.x;
        blob.height = DM_MIN(bottom * scale, (uint32_t)surface->size[1]) - blob.y;
    }
    return blob;
}

static void write_footprint(struct dm_gl_inspector *inspector)
{
    struct dm_capture_blob blob =
        inspector->trouble ? blob_of(inspector, DM_BLOB_FOOTPRINT) : crop_changes(inspector);
    if (!blob.width) {
        blob.note = dm_writer_string(session->writer, inspector->trouble);
        dm_writer_blob(session->writer, blob, NULL, 0);
        return;
    }
    blob.note =
        dm_writer_string(session->writer, blob.scale > 1 ? "changed pixels, scaled down" : "changed pixels");
    dm_writer_image(session->writer, blob, inspector->changes);
}

static bool is_in_pass(enum dm_gl_class class)
{
    return class != DM_GL_DISPATCH && class != DM_GL_TRANSFER;
}

void dm_gl_inspect_before(struct dm_gl_context *context, const struct dm_gl_call *call)
{
    struct dm_gl_capture *capture = context->capture;
    if (!capture->inspector && !(capture->inspector = calloc(1, sizeof(*capture->inspector)))) {
        dm_session_spoil(session);
        return;
    }
    struct dm_gl_inspector *inspector = capture->inspector;
    inspector->call = *call;
    inspector->properties.length = 0;
    if (is_in_pass(call->class)) {
        struct dm_gl_surface surface = dm_gl_describe_surface(context);
        bool is_new_pass = inspector->pass != capture->passes || inspector->frame != capture->frame;
        if (is_new_pass)
            end_pass(inspector);
        if (is_new_pass || memcmp(&surface, &inspector->surface, sizeof(surface)) != 0) {
            inspector->surface = surface;
            inspector->trouble = allocate_planes(inspector);
            inspector->is_stale = true;
        }
        inspector->frame = capture->frame;
        inspector->pass = capture->passes;
        if (inspector->is_stale && call->class != DM_GL_CLEAR)
            read_target(context, inspector, true);
    }
    inspector->is_stale = !is_in_pass(call->class);
    if (call->class <= DM_GL_DISPATCH) {
        dm_gl_describe_call(context, call, is_in_pass(call->class) ? &inspector->surface : NULL,
                            &inspector->properties);
        dm_gl_write_sources(context, session->writer, capture->frame);
    }
}

void dm_gl_inspect_after(struct dm_gl_context *context, const struct dm_gl_record *record)
{
    struct dm_gl_inspector *inspector = context->capture->inspector;
    enum dm_gl_class class = inspector->call.class;
    bool is_written = record->range.state == DM_GL_DONE && record->stored.frame == context->capture->frame;
    if (is_written)
        dm_gl_write_properties(&inspector->properties, session->writer, record->stored.frame,
                               record->position);
    if (!is_in_pass(class))
        return;
    /* A display list may have bound another framebuffer. */
    if (dm_gl_draw_framebuffer(context->kind) != inspector->surface.framebuffer)
        inspector->trouble = "a display list changed the target";
    read_target(context, inspector, class != DM_GL_DRAW || DM_NEXT(glIsEnabled)(GL_DEPTH_TEST));
    if (!is_written)
        return;
    inspector->position = record->position;
    inspector->has_record = true;
    if (record->stored.kind == DM_RECORD_DRAW)
        write_footprint(inspector);
}

void dm_gl_inspect_end(struct dm_gl_context *context)
{
    struct dm_gl_inspector *inspector = context->capture ? context->capture->inspector : NULL;
    if (!inspector)
        return;
    end_pass(inspector);
    free_planes(inspector);
    free(inspector);
    context->capture->inspector = NULL;
}
