#include "metrics/import/xml.h"

#include <ctype.h>
#include <expat.h>
#include <string.h>

#include "base/array.h"

enum {
    NESTING_LIMIT = 32,
    ELEMENT_LIMIT = 1 << 20,
};

struct reader {
    XML_Parser parser;
    struct dm_arena *arena;
    struct dm_xml_element *document, *open;
    unsigned depth, element_count;
    DM_ARRAY(char) text; /* Since the last start tag. */
    bool peeks, is_stopped;
    struct dm_error *error;
};

/* Expat may still call a handler afterwards. */
static void stop(struct reader *reader)
{
    reader->is_stopped = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

/* Entities and default attributes let a small file stand for a huge one. No vendor uses them. */
static void start_doctype(void *context, const char *name, const char *system, const char *public,
                          int has_declarations)
{
    struct reader *reader = context;
    if (has_declarations) {
        dm_error_set(reader->error, "its DOCTYPE has declarations, such as entities, which are not read");
        stop(reader);
    }
}

static const char *keep(struct reader *reader, const char *text)
{
    return dm_arena_copy(reader->arena, text, strlen(text) + 1);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    struct reader *reader = context;
    if (++reader->depth > NESTING_LIMIT) {
        dm_error_set(reader->error, "its elements nest more than %d deep", NESTING_LIMIT);
        stop(reader);
        return;
    }
    if (++reader->element_count > ELEMENT_LIMIT) {
        dm_error_set(reader->error, "it has more than %d elements", ELEMENT_LIMIT);
        stop(reader);
        return;
    }
    size_t count = (size_t)XML_GetSpecifiedAttributeCount(reader->parser);
    const char **kept = dm_arena_alloc(reader->arena, (count + 1) * sizeof(*kept));
    for (size_t i = 0; kept && i < count; i++)
        kept[i] = keep(reader, attributes[i]);

    struct dm_xml_element *parent = reader->open;
    struct dm_xml_element read = {keep(reader, name), kept, "", XML_GetCurrentLineNumber(reader->parser),
                                  .parent = parent == reader->document ? NULL : parent};
    struct dm_xml_element *element = dm_arena_copy(reader->arena, &read, sizeof(read));
    if (reader->arena->failed || (reader->peeks && reader->depth > 1))
        stop(reader);
    if (reader->arena->failed)
        return;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = element;
    reader->open = parent->last_child = element;
    reader->text.count = 0;
}

static void add_text(void *context, const char *text, int length)
{
    struct reader *reader = context;
    for (int i = 0; i < length; i++) {
        bool is_space = isspace((unsigned char)text[i]);
        if (!is_space || (reader->text.count && reader->text.items[reader->text.count - 1] != ' '))
            reader->arena->failed |= !DM_PUSH(&reader->text, (char)(is_space ? ' ' : text[i]));
    }
}

static void end_element(void *context, const char *name)
{
    struct reader *reader = context;
    if (reader->is_stopped)
        return;
    struct dm_xml_element *element = reader->open;
    int length = (int)reader->text.count;
    if (length && !element->first_child)
        element->text = dm_arena_printf(reader->arena, "%.*s",
                                        length - (reader->text.items[length - 1] == ' '), reader->text.items);
    reader->open = element->parent ? element->parent : reader->document;
    reader->depth--;
}

static void explain(const struct reader *reader, enum XML_Error code, const char *path)
{
    bool is_cut = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
                  code == XML_ERROR_PARTIAL_CHAR || code == XML_ERROR_ASYNC_ENTITY;
    if (is_cut && reader->open != reader->document)
        dm_error_set(reader->error, "the file is truncated: the <%s> of line %lu never ends",
                     reader->open->name, reader->open->line);
    else if (!reader->is_stopped)
        dm_error_set(reader->error, "bad XML: %s", is_cut ? "the file is truncated" : XML_ErrorString(code));
    dm_error_prefix(reader->error, "%s:%lu:%lu", path, XML_GetCurrentLineNumber(reader->parser),
                    XML_GetCurrentColumnNumber(reader->parser) + 1);
}

/* XML's own name for content without a root is an external entity. */
static enum XML_Error parse(struct reader *reader, const struct dm_import_file *file, bool has_root)
{
    XML_Parser outer = XML_ParserCreate(NULL);
    reader->parser = has_root || !outer ? outer : XML_ExternalEntityParserCreate(outer, "", NULL);
    reader->open = reader->document = dm_arena_alloc(reader->arena, sizeof(*reader->document));
    enum XML_Error code = XML_ERROR_NO_MEMORY;
    if (reader->parser && reader->document) {
        *reader->document = (struct dm_xml_element){"", .text = ""};
        XML_SetUserData(reader->parser, reader);
        XML_SetStartDoctypeDeclHandler(reader->parser, start_doctype);
        XML_SetElementHandler(reader->parser, start_element, end_element);
        XML_SetCharacterDataHandler(reader->parser, add_text);
        XML_Parse(reader->parser, file->bytes, (int)file->size, XML_TRUE);
        code = reader->arena->failed ? XML_ERROR_NO_MEMORY : XML_GetErrorCode(reader->parser);
    }
    if (code == XML_ERROR_NO_MEMORY)
        dm_error_set(reader->error, "out of memory");
    else if (code)
        explain(reader, code, file->path);
    if (reader->parser != outer)
        XML_ParserFree(reader->parser);
    XML_ParserFree(outer);
    free(reader->text.items);
    return code;
}

const struct dm_xml_element *dm_xml_read(const struct dm_import_file *file, struct dm_arena *arena,
                                         struct dm_error *error)
{
    struct reader reader = {.arena = arena, .error = error};
    return parse(&reader, file, true) ? NULL : reader.document->first_child;
}

const struct dm_xml_element *dm_xml_read_all(const struct dm_import_file *file, struct dm_arena *arena,
                                             struct dm_error *error)
{
    struct reader reader = {.arena = arena, .error = error};
    enum XML_Error code = parse(&reader, file, true);
    if (code == XML_ERROR_JUNK_AFTER_DOC_ELEMENT) {
        reader = (struct reader){.arena = arena, .error = error};
        code = parse(&reader, file, false);
    }
    return code ? NULL : reader.document;
}

const struct dm_xml_element *dm_xml_peek(const struct dm_import_file *file, struct dm_arena *arena)
{
    struct dm_error ignored;
    struct reader reader = {.arena = arena, .peeks = true, .error = &ignored};
    parse(&reader, file, true);
    return reader.document ? reader.document->first_child : NULL;
}

const char *dm_xml_attribute(const struct dm_xml_element *element, const char *name)
{
    for (const char **attribute = element->attributes; *attribute; attribute += 2) {
        if (!strcmp(*attribute, name))
            return attribute[1];
    }
    return NULL;
}

bool dm_xml_require(const struct dm_xml_element *element, const char *name, const char **value,
                    struct dm_error *error)
{
    *value = dm_xml_attribute(element, name);
    return (*value && **value) || DM_FAIL(error, "<%s> has no \"%s\"", element->name, name);
}

const struct dm_xml_element *dm_xml_find(const struct dm_xml_element *element, const char *name)
{
    while (element && strcmp(element->name, name) != 0)
        element = element->next;
    return element;
}
