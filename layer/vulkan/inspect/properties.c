#include "layer/vulkan/inspect/properties.h"

#include <stdarg.h>
#include <string.h>

#include "layer/vulkan/inspect/formats.h"
#include "layer/vulkan/inspect/results.h"

#define WORD(words, value) ((size_t)(value) < DM_COUNT_OF(words) ? (words)[value] : "other")

/* The record that is being described. */
struct sheet {
    struct dm_writer *writer;
    struct dm_record_place place;
};

struct phrase {
    char text[DM_COLOR_LIMIT * sizeof(struct dm_format_name)];
};

__attribute__((format(printf, 2, 3))) static void say(struct phrase *phrase, const char *format, ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof(phrase->text) - length, format, arguments);
    va_end(arguments);
}

static void put(const struct sheet *sheet, const char *key, const char *value)
{
    dm_writer_property(sheet->writer, sheet->place.frame, sheet->place.position, key, value);
}

static void put_number(const struct sheet *sheet, const char *key, int64_t value)
{
    char text[24];
    snprintf(text, sizeof(text), "%" PRId64, value);
    put(sheet, key, text);
}

static const char *const argument_keys[][5] = {
    [DM_ARGUMENTS_DRAW] = {"vertex_count", "instance_count", "first_vertex", "first_instance"},
    [DM_ARGUMENTS_INDEXED] = {"index_count", "instance_count", "first_index", "vertex_offset",
                              "first_instance"},
    [DM_ARGUMENTS_GROUPS] = {"group_count_x", "group_count_y", "group_count_z"},
};

static void put_words(const struct sheet *sheet, enum dm_argument_layout layout, const uint32_t *words,
                      uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        put_number(sheet, argument_keys[layout][i],
                   layout == DM_ARGUMENTS_INDEXED && i == 3 ? (int32_t)words[i] : (int64_t)words[i]);
}

/* Of several draws. One with no instance draws no vertex. */
static void put_totals(const struct sheet *sheet, const struct dm_arguments *arguments, const char *bytes,
                       uint32_t count)
{
    uint64_t elements = 0, instances = 0, groups = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *words = (const uint32_t *)(bytes + i * arguments->stride);
        elements += words[1] ? words[0] : 0;
        instances += words[1];
        groups += (uint64_t)words[0] * words[1] * words[2];
    }
    if (arguments->layout == DM_ARGUMENTS_GROUPS) {
        put_number(sheet, "group_count", (int64_t)groups);
        return;
    }
    put_number(sheet, argument_keys[arguments->layout][0], (int64_t)elements);
    put_number(sheet, argument_keys[arguments->layout][1], (int64_t)instances);
}

/* NULL, after saying why, when it was not copied. */
static const void *bytes_of(const struct sheet *sheet, const struct dm_read *read)
{
    if (read && !read->refusal)
        return dm_staging_bytes(&read->staging);
    struct phrase why = {""};
    say(&why, "not read back: %s", read ? read->refusal : DM_NOT_NOTED);
    put(sheet, "arguments", why.text);
    return NULL;
}

static void put_indirect(const struct sheet *sheet, const struct dm_execution *execution,
                         const struct dm_part *part, uint32_t index, const struct dm_action *action)
{
    const struct dm_arguments *arguments = &action->arguments;
    uint32_t count = arguments->draw_count;
    if (arguments->is_counted) {
        const uint32_t *wanted = bytes_of(sheet, dm_results_find(execution, part, DM_READ_COUNT, index));
        if (!wanted)
            return;
        count = DM_MIN(count, *wanted);
    }
    if (action->class != DM_CLASS_DISPATCH)
        put_number(sheet, "draw_count", count);
    const void *bytes =
        count ? bytes_of(sheet, dm_results_find(execution, part, DM_READ_ARGUMENTS, index)) : "";
    if (bytes && count == 1)
        put_words(sheet, arguments->layout, bytes, dm_argument_words(arguments->layout));
    else if (bytes)
        put_totals(sheet, arguments, bytes, count);
}

static void put_direct(const struct sheet *sheet, const struct dm_arguments *arguments)
{
    if (arguments->layout == DM_ARGUMENTS_UNKNOWN) {
        put(sheet, "arguments", "not known for this command");
        return;
    }
    if (arguments->is_multiple)
        put_number(sheet, "draw_count", arguments->draw_count);
    put_words(sheet, arguments->layout, arguments->words,
              arguments->is_multiple ? 2 : dm_argument_words(arguments->layout));
}

static void put_rasterization(const struct sheet *sheet, const struct dm_draw_state *state)
{
    static const char *const faces[] = {"none", "front", "back", "front_and_back"};
    struct phrase viewport = {""}, scissor = {""};
    if (state->known & DM_FIELD(viewport)) {
        say(&viewport, "%s %s %s %s", dm_decimal(state->viewport.x).text, dm_decimal(state->viewport.y).text,
            dm_decimal(state->viewport.width).text, dm_decimal(state->viewport.height).text);
        put(sheet, "viewport", viewport.text);
    }
    if (state->known & DM_FIELD(scissor)) {
        say(&scissor, "%d %d %u %u", state->scissor.offset.x, state->scissor.offset.y,
            state->scissor.extent.width, state->scissor.extent.height);
        put(sheet, "scissor", scissor.text);
    }
    if (state->known & DM_FIELD(cull_mode))
        put(sheet, "cull_mode", WORD(faces, state->cull_mode));
    if (state->known & DM_FIELD(front_face))
        put(sheet, "front_face",
            state->front_face == VK_FRONT_FACE_CLOCKWISE ? "clockwise" : "counter_clockwise");
    if (state->known & DM_FIELD(samples))
        put_number(sheet, "samples", state->samples);
}

/* What takes effect: without a depth attachment nothing is tested, and without the test nothing is written.
 */
static void put_depth(const struct sheet *sheet, const struct dm_draw_state *state,
                      const struct dm_target_formats *formats)
{
    static const char *const comparisons[] = {
        "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"};
    if (!formats->depth || state->known & DM_FIELD(tests_depth)) {
        bool tests = formats->depth && state->tests_depth;
        put(sheet, "depth_test", tests ? WORD(comparisons, state->depth_comparison) : "off");
        put(sheet, "depth_write", tests && state->writes_depth ? "on" : "off");
    }
    if (formats->stencil && state->known & DM_FIELD(tests_stencil))
        put(sheet, "stencil_test", state->tests_stencil ? "on" : "off");
}

static void say_equation(struct phrase *phrase, VkBlendFactor source, VkBlendFactor destination,
                         VkBlendOp operation)
{
    /* clang-format off */
    static const char *const factors[] = {
        "zero", "one", "src_color", "one_minus_src_color", "dst_color", "one_minus_dst_color", "src_alpha",
        "one_minus_src_alpha", "dst_alpha", "one_minus_dst_alpha", "constant_color", "one_minus_constant_color",
        "constant_alpha", "one_minus_constant_alpha", "src_alpha_saturate", "src1_color", "one_minus_src1_color",
        "src1_alpha", "one_minus_src1_alpha"};
    /* clang-format on */
    if (operation == VK_BLEND_OP_ADD || operation == VK_BLEND_OP_SUBTRACT)
        say(phrase, "src * %s %c dst * %s", WORD(factors, source), operation == VK_BLEND_OP_ADD ? '+' : '-',
            WORD(factors, destination));
    else if (operation == VK_BLEND_OP_REVERSE_SUBTRACT)
        say(phrase, "dst * %s - src * %s", WORD(factors, destination), WORD(factors, source));
    else if (operation == VK_BLEND_OP_MIN || operation == VK_BLEND_OP_MAX)
        say(phrase, "%s(src, dst)", operation == VK_BLEND_OP_MIN ? "min" : "max");
    else
        say(phrase, "advanced");
}

static void put_blending(const struct sheet *sheet, const struct dm_draw_state *state)
{
    const VkColorBlendEquationEXT *equation = &state->equation;
    struct phrase color = {""}, alpha = {""}, mask = {""};
    if (state->blends && state->known & DM_FIELD(equation)) {
        say_equation(&color, equation->srcColorBlendFactor, equation->dstColorBlendFactor,
                     equation->colorBlendOp);
        say_equation(&alpha, equation->srcAlphaBlendFactor, equation->dstAlphaBlendFactor,
                     equation->alphaBlendOp);
        if (strcmp(color.text, alpha.text) != 0)
            say(&color, "; alpha: %s", alpha.text);
    }
    if (state->known & DM_FIELD(blends))
        put(sheet, "blend", *color.text ? color.text : state->blends ? "on" : "off");
    if (!(state->known & DM_FIELD(write_mask)) || state->write_mask == 0xf)
        return;
    for (int i = 0; i < 4; i++)
        say(&mask, "%.*s", (int)(state->write_mask >> i & 1), &"rgba"[i]);
    put(sheet, "color_write_mask", *mask.text ? mask.text : "none");
}

static void put_formats(const struct sheet *sheet, const struct dm_target_formats *formats)
{
    struct phrase colors = {""};
    for (int i = 0; i < DM_COLOR_LIMIT; i++) {
        if (formats->colors[i])
            say(&colors, "%s%s", *colors.text ? ", " : "", dm_format_name(formats->colors[i]).text);
    }
    if (*colors.text)
        put(sheet, "color_formats", colors.text);
    if (formats->depth || formats->stencil)
        put(sheet, "depth_format", dm_format_name(formats->depth ? formats->depth : formats->stencil).text);
}

static void put_state(const struct sheet *sheet, const struct dm_action *action)
{
    /* clang-format off */
    static const char *const topologies[] = {
        "point_list", "line_list", "line_strip", "triangle_list", "triangle_strip", "triangle_fan",
        "line_list_with_adjacency", "line_strip_with_adjacency", "triangle_list_with_adjacency",
        "triangle_strip_with_adjacency", "patch_list"};
    /* clang-format on */
    const struct dm_draw_state *state = &action->state;
    if (action->class == DM_CLASS_DRAW && state->known & DM_FIELD(topology))
        put(sheet, "topology", WORD(topologies, state->topology));
    if (state->known & DM_FIELD(discards) && state->discards) {
        put(sheet, "rasterizer_discard", "on");
    } else {
        put_rasterization(sheet, state);
        put_depth(sheet, state, &action->formats);
        if (dm_formats_have_color(&action->formats))
            put_blending(sheet, state);
    }
    put_formats(sheet, &action->formats);
}

static void put_image(const struct sheet *sheet, const struct dm_bound_image *image)
{
    const struct dm_image_facts *facts = &image->facts;
    struct phrase key = {""}, value = {""};
    say(&key, "image.%u.%u", image->set, image->binding);
    if (!facts->mips) {
        say(&value, "an array of up to %u images", image->array_size);
        put(sheet, key.text, value.text);
        return;
    }
    if (image->array_size > 1)
        say(&key, ".%u", image->element);
    say(&value, "%ux%u", facts->extent.width, facts->extent.height);
    if (facts->extent.depth > 1)
        say(&value, "x%u", facts->extent.depth);
    say(&value, " %s, %u mip%s", dm_format_name(facts->format).text, facts->mips, facts->mips > 1 ? "s" : "");
    if (facts->layers > 1)
        say(&value, ", %u layers", facts->layers);
    put(sheet, key.text, value.text);
}

void dm_properties_action_harvested(struct dm_reading *reading, const struct dm_part *part, uint32_t index,
                                    struct dm_record_place place)
{
    const struct dm_notes *notes = dm_notes_of(part->recording);
    struct sheet sheet = {reading->device->writer, place};
    if (!notes || index >= notes->actions.count) {
        put(&sheet, "state", notes ? "not known: memory ran out" : "not known: " DM_NOT_NOTED);
        return;
    }
    const struct dm_action *action = &notes->actions.items[index];
    if (action->arguments.is_indirect)
        put_indirect(&sheet, reading->execution, part, index, action);
    else
        put_direct(&sheet, &action->arguments);
    if (action->class != DM_CLASS_DISPATCH)
        put_state(&sheet, action);
    for (uint32_t i = action->first_image; i < action->end_image; i++)
        put_image(&sheet, &notes->images.items[i]);
    for (unsigned stage = 0; stage < DM_STAGE_COUNT; stage++) {
        if (action->shaders[stage])
            dm_shader_write(reading->device, action->shaders[stage], stage, place.frame);
    }
}
