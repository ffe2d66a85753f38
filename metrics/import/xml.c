#include "metrics/import/xml.h"

#include <expat.h>
#include <string.h>

struct reader {
    XML_Parser parser;
    struct dm_arena *arena;
    struct dm_xml_element document, *open;
    bool peeks;
};

static const char *keep(struct reader *reader, const char *text)
{
    return dm_arena_copy(reader->arena, text, strlen(text) + 1);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    struct reader *reader = context;
    size_t count = (size_t)XML_GetSpecifiedAttributeCount(reader->parser);
    const char **kept = dm_arena_alloc(reader->arena, (count + 1) * sizeof(*kept));
    for (size_t i = 0; kept && i < count; i++)
        kept[i] = keep(reader, attributes[i]);

    struct dm_xml_element *parent = reader->open;
    struct dm_xml_element read = {keep(reader, name), kept, XML_GetCurrentLineNumber(reader->parser),
                                  .parent = parent};
    struct dm_xml_element *element = dm_arena_copy(reader->arena, &read, sizeof(read));
    if (reader->arena->failed || (reader->peeks && parent != &reader->document))
        XML_StopParser(reader->parser, XML_FALSE);
    if (reader->arena->failed)
        return;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = element;
    reader->open = parent->last_child = element;
}

static void end_element(void *context, const char *name)
{
    struct reader *reader = context;
    if (!reader->arena->failed)
        reader->open = reader->open->parent;
}

static bool explain(const struct reader *reader, const char *path, struct dm_error *error)
{
    if (reader->arena->failed)
        return DM_FAIL_MEMORY(error);
    enum XML_Error code = XML_GetErrorCode(reader->parser);
    if (reader->open != &reader->document &&
        (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN || code == XML_ERROR_PARTIAL_CHAR))
        dm_error_set(error, "the file is truncated: the <%s> of line %lu never ends", reader->open->name,
                     reader->open->line);
    else
        dm_error_set(error, "bad XML: %s", XML_ErrorString(code));
    return DM_FAIL_IN(error, "%s:%lu:%lu", path, XML_GetCurrentLineNumber(reader->parser),
                      XML_GetCurrentColumnNumber(reader->parser) + 1);
}

static const struct dm_xml_element *parse(const struct dm_import_file *file, struct dm_arena *arena,
                                          bool peeks, struct dm_error *error)
{
    struct reader reader = {XML_ParserCreate(NULL), arena, .open = &reader.document, .peeks = peeks};
    if (!reader.parser) {
        dm_error_set(error, "out of memory");
        return NULL;
    }
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, start_element, end_element);
    bool parsed = XML_Parse(reader.parser, file->bytes, (int)file->size, XML_TRUE) == XML_STATUS_OK ||
                  peeks || explain(&reader, file->path, error);
    XML_ParserFree(reader.parser);
    struct dm_xml_element *root = reader.document.first_child;
    if (root)
        root->parent = NULL;
    return parsed ? root : NULL;
}

const struct dm_xml_element *dm_xml_read(const struct dm_import_file *file, struct dm_arena *arena,
                                         struct dm_error *error)
{
    return parse(file, arena, false, error);
}

const struct dm_xml_element *dm_xml_peek(const struct dm_import_file *file, struct dm_arena *arena)
{
    struct dm_error ignored;
    return parse(file, arena, true, &ignored);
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
