#include "cli/inspection/source.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/number.h"
#include "cli/command.h"
#include "cli/inspection/module.h"

enum {
    TAB_WIDTH = 4
};

struct position {
    uint32_t file, line; /* Indices. */
};

struct layout {
    struct dm_source *source;
    /* From a compiler's file and line to 1 + an index into `positions`. */
    struct dm_map places;
    DM_ARRAY(struct position) positions;
};

static uint64_t place_key(const char *file, uint32_t line)
{
    return dm_hash(file, strlen(file), line);
}

/* Ties a compiler's line to the line that is added next. */
static void mark_place(struct layout *layout, const char *file, uint32_t line)
{
    uint32_t index = layout->source->files.count - 1;
    struct position position = {index, layout->source->files.items[index].lines.count};
    dm_cli_need_memory(DM_PUSH(&layout->positions, position));
    dm_map_remove(&layout->places, place_key(file, line));
    dm_cli_need_memory(dm_map_insert(&layout->places, place_key(file, line), layout->positions.count));
}

/* Copies the line at `*text`, and steps over it. */
static char *take_line(struct dm_arena *arena, const char **text, const char *end)
{
    const char *start = *text, *stop = memchr(start, '\n', (size_t)(end - start));
    *text = stop ? stop + 1 : end;
    stop = stop ? stop : end;
    stop -= stop > start && stop[-1] == '\r';
    size_t size = 1, length = 0;
    for (const char *each = start; each < stop; each++)
        size += *each == '\t' ? TAB_WIDTH : 1;
    char *line = dm_cli_need(dm_arena_alloc(arena, size));
    for (const char *each = start; each < stop; each++) {
        do
            line[length++] = (char)(*each == '\t' ? ' ' : *each);
        while (*each == '\t' && length % TAB_WIDTH);
    }
    return line;
}

/* Reads `#line NUMBER` or `#line NUMBER "FILE"`. */
static bool read_directive(struct dm_arena *arena, const char *line, uint32_t *number, const char **file)
{
    int start = 0;
    sscanf(line, " # line %n", &start);
    if (!start || !isdigit((unsigned char)line[start]))
        return false;
    *number = (uint32_t)strtoul(line + start, NULL, 10);
    const char *open = strchr(line, '"'), *close = strrchr(line, '"');
    if (open != close)
        *file = dm_cli_need(dm_arena_printf(arena, "%.*s", (int)(close - open - 1), open + 1));
    return true;
}

static struct dm_source_file *add_file(struct dm_source *source, const char *name)
{
    struct dm_source_file file = {.name = dm_cli_need(dm_arena_printf(&source->arena, "%s", name))};
    dm_cli_need_memory(DM_PUSH(&source->files, file));
    return &source->files.items[source->files.count - 1];
}

static void add_own_text(struct layout *layout, const char *name, const char *text, size_t size)
{
    struct dm_arena *arena = &layout->source->arena;
    struct dm_source_file *file = add_file(layout->source, name);
    uint32_t next = 1;
    bool has_preamble = false;
    for (const char *end = text + size; text < end;) {
        struct dm_source_line line = {.text = take_line(arena, &text, end), .number = next++};
        /* glslang puts its options before the text, and ends them with a #line. */
        if (!file->lines.count && strstr(line.text, "// OpModuleProcessed ") == line.text) {
            has_preamble = true;
            continue;
        }
        if (!read_directive(arena, line.text, &next, &name))
            mark_place(layout, name, line.number);
        else if (has_preamble && !file->lines.count)
            continue;
        dm_cli_need_memory(DM_PUSH(&file->lines, line));
    }
}

/* The directives are left out. A source line's work goes to the first statement that came from it. */
static void add_decompiled_text(struct layout *layout, const char *text)
{
    struct dm_arena *arena = &layout->source->arena;
    struct dm_source_file *file = add_file(layout->source, "");
    const char *end = text + strlen(text);
    while (end > text && end[-1] == '\n')
        end--;
    while (text < end) {
        struct dm_source_line line = {.text = take_line(arena, &text, end), .number = file->lines.count + 1};
        const char *name = "";
        uint32_t number;
        /* A function's heading, which is not indented, gets the directive of its first statement too. */
        bool precedes_heading = isalpha((unsigned char)*text);
        if (!read_directive(arena, line.text, &number, &name))
            dm_cli_need_memory(strstr(line.text, "GL_GOOGLE_cpp_style_line_directive") ||
                               DM_PUSH(&file->lines, line));
        else if (!precedes_heading && !dm_map_get(&layout->places, place_key(name, number)))
            mark_place(layout, name, number);
    }
}

static void add_module(struct layout *layout, const struct dm_module *module,
                       const struct dm_shader_code *code)
{
    struct dm_source *source = layout->source;
    DM_EACH (text, &module->texts) {
        add_own_text(layout, text->name, text->text.items, text->text.count);
        source->origin = DM_SOURCE_OWN;
    }
    char *decompiled = module->texts.count ? NULL : dm_module_decompile(module, code, &source->absence);
    if (decompiled) {
        add_decompiled_text(layout, decompiled);
        source->origin = DM_SOURCE_DECOMPILED;
    }
    free(decompiled);
}

static void spread_over_lines(struct layout *layout, const struct dm_shader_place *places, uint32_t count)
{
    for (const struct dm_shader_place *place = places; count; place++, count--) {
        uintptr_t found = place->line ? dm_map_get(&layout->places, place_key(place->file, place->line)) : 0;
        if (!found || !layout->positions.items)
            continue;
        struct position position = layout->positions.items[found - 1];
        struct dm_source_file *file = &layout->source->files.items[position.file];
        if (position.line >= file->lines.count)
            continue;
        dm_shader_work_add(&file->lines.items[position.line].work, place->work);
        file->lines.items[position.line].place = place;
        layout->source->has_work_by_line = true;
    }
}

/* Such as `vec3 shade(vec3 normal)`, unindented. */
static bool starts_function(const char *line, const char *name)
{
    const char *open = strchr(line, '(');
    size_t length = strlen(name);
    return open && isalpha((unsigned char)*line) && line[strlen(line) - 1] != ';' &&
           (size_t)(open - line) > length && open[-(ptrdiff_t)length - 1] == ' ' &&
           !strncmp(open - length, name, length);
}

static void put_on_first_line(struct dm_source *source, const struct dm_source_function *function)
{
    DM_EACH (file, &source->files) {
        DM_EACH (line, &file->lines) {
            if (starts_function(line->text, function->name)) {
                dm_shader_work_add(&line->work, function->work);
                line->place = function->place;
                return;
            }
        }
    }
}

/* The decompiler calls the entry point "main", and the function that hot spots call %12 "_12". */
static const char *name_in_text(struct dm_source *source, const struct dm_module *module, const char *name)
{
    bool is_renamed = source->origin == DM_SOURCE_DECOMPILED && *name;
    if (is_renamed &&
        (!strcmp(name, module->entry_function) || !strcmp(name, dm_words("%%%u", module->entry_id).text)))
        name = "main";
    char *copy = dm_cli_need(dm_arena_printf(&source->arena, "%s", name));
    if (is_renamed && *copy == '%')
        *copy = '_';
    return copy;
}

static int compare_functions(const void *left, const void *right)
{
    const struct dm_source_function *a = left, *b = right;
    double difference = dm_shader_work_cost(b->work) - dm_shader_work_cost(a->work);
    return difference ? (difference > 0) - (difference < 0) : strcmp(a->name, b->name);
}

static void add_functions(struct dm_source *source, const struct dm_module *module,
                          const struct dm_shader_place *places, uint32_t count)
{
    struct dm_map numbers = {0};
    for (const struct dm_shader_place *place = places; count; place++, count--) {
        uint64_t key = dm_hash_text(place->function);
        if (!dm_map_get(&numbers, key)) {
            struct dm_source_function function = {.name = name_in_text(source, module, place->function),
                                                  .place = place};
            dm_cli_need_memory(DM_PUSH(&source->functions, function) &&
                               dm_map_insert(&numbers, key, source->functions.count));
        }
        dm_shader_work_add(&source->functions.items[dm_map_get(&numbers, key) - 1].work, place->work);
        dm_shader_work_add(&source->total, place->work);
    }
    dm_map_finish(&numbers, NULL);
    if (source->functions.count)
        qsort(source->functions.items, source->functions.count, sizeof(struct dm_source_function),
              compare_functions);
}

void dm_source_init(struct dm_source *source, const struct dm_shader_code *code,
                    const struct dm_shader_place *places, uint32_t place_count)
{
    *source = (struct dm_source){0};
    struct layout layout = {.source = source};
    struct dm_module module = {.entry_function = ""};
    if (!code->bytes) {
        dm_error_set(&source->absence, "its code is missing");
    } else if (!code->is_spirv) {
        add_own_text(&layout, "", code->bytes, strnlen(code->bytes, code->size));
        source->origin = DM_SOURCE_OWN;
    } else if (dm_module_read(&module, code, &source->absence)) {
        add_module(&layout, &module, code);
    }
    add_functions(source, &module, places, place_count);
    spread_over_lines(&layout, places, place_count);
    for (uint32_t i = 0; !source->has_work_by_line && i < source->functions.count; i++)
        put_on_first_line(source, &source->functions.items[i]);
    dm_module_finish(&module);
    dm_map_finish(&layout.places, NULL);
    free(layout.positions.items);
}

void dm_source_finish(struct dm_source *source)
{
    DM_EACH (file, &source->files)
        free(file->lines.items);
    free(source->files.items);
    free(source->functions.items);
    dm_arena_finish(&source->arena);
}
