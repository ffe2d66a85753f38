/* The XML that dm_xml_read does not cover: gator's has no root, and libGPUCounters' keeps its data in text.
 */
#include <ctype.h>
#include <expat.h>
#include <string.h>

#include "metrics/import/mali/import.h"

struct node {
    struct dm_xml_element element;
    const char *text;
};

struct tree {
    XML_Parser parser;
    struct dm_arena *arena;
    struct dm_xml_element *open;
    DM_ARRAY(char) text; /* Since the last start tag. */
};

static void open_node(void *context, const char *name, const char **attributes)
{
    struct tree *tree = context;
    size_t count = 0;
    while (attributes[count])
        count++;
    struct node *node = dm_arena_alloc(tree->arena, sizeof(*node));
    const char **copies = dm_arena_alloc(tree->arena, (count + 1) * sizeof(*copies));
    while (copies && count--)
        copies[count] = dm_arena_printf(tree->arena, "%s", attributes[count]);
    name = dm_arena_printf(tree->arena, "%s", name);
    if (tree->arena->failed)
        return;

    struct dm_xml_element *parent = tree->open;
    node->element =
        (struct dm_xml_element){name, copies, XML_GetCurrentLineNumber(tree->parser), .parent = parent};
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = &node->element;
    tree->open = parent->last_child = &node->element;
    tree->text.count = 0;
}

static void add_text(void *context, const char *text, int length)
{
    struct tree *tree = context;
    for (int i = 0; i < length; i++) {
        bool is_space = isspace((unsigned char)text[i]);
        if (!is_space || (tree->text.count && tree->text.items[tree->text.count - 1] != ' '))
            tree->arena->failed |= !DM_PUSH(&tree->text, (char)(is_space ? ' ' : text[i]));
    }
}

static void close_node(void *context, const char *name)
{
    struct tree *tree = context;
    if (tree->arena->failed)
        return;
    int length = (int)tree->text.count;
    if (length && !tree->open->first_child)
        ((struct node *)tree->open)->text = dm_arena_printf(
            tree->arena, "%.*s", length - (tree->text.items[length - 1] == ' '), tree->text.items);
    tree->open = tree->open->parent;
}

/* XML's own name for content without a root is an external entity. */
static enum XML_Error parse(struct dm_mali_import *import, const struct dm_import_file *file, bool has_root,
                            struct dm_mali_document *document)
{
    XML_Parser outer = XML_ParserCreate(NULL);
    struct node *top = dm_arena_alloc(&import->arena, sizeof(*top));
    struct tree tree = {.parser =
                            has_root || !outer ? outer : XML_ExternalEntityParserCreate(outer, "", NULL),
                        .arena = &import->arena};
    enum XML_Error code = XML_ERROR_NO_MEMORY;
    dm_error_set(import->error, "out of memory");
    if (tree.parser && top) {
        document->top = tree.open = &top->element;
        XML_SetUserData(tree.parser, &tree);
        XML_SetElementHandler(tree.parser, open_node, close_node);
        XML_SetCharacterDataHandler(tree.parser, add_text);
        XML_Parse(tree.parser, file->bytes, (int)file->size, XML_TRUE);
        code = import->arena.failed ? XML_ERROR_NO_MEMORY : XML_GetErrorCode(tree.parser);
        bool is_cut = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
                      code == XML_ERROR_ASYNC_ENTITY;
        if (code)
            dm_error_set(import->error, "%s:%lu:%lu: bad XML: %s", file->path,
                         XML_GetCurrentLineNumber(tree.parser), XML_GetCurrentColumnNumber(tree.parser) + 1,
                         is_cut ? "the file is truncated" : XML_ErrorString(code));
    }
    if (tree.parser != outer)
        XML_ParserFree(tree.parser);
    XML_ParserFree(outer);
    free(tree.text.items);
    return code;
}

bool dm_mali_parse(struct dm_mali_import *import, const struct dm_import_file *file,
                   struct dm_mali_document *document)
{
    document->path = file->path;
    enum XML_Error code = parse(import, file, true, document);
    if (code == XML_ERROR_JUNK_AFTER_DOC_ELEMENT)
        code = parse(import, file, false, document);
    return code == XML_ERROR_NONE;
}

const char *dm_mali_text(const struct dm_xml_element *element)
{
    return element ? dm_mali_or_empty(((const struct node *)element)->text) : "";
}

const char *dm_mali_child_text(const struct dm_xml_element *element, const char *name)
{
    return dm_mali_text(dm_xml_find(element->first_child, name));
}

const char *dm_mali_attribute(const struct dm_xml_element *element, const char *name)
{
    return dm_mali_or_empty(dm_xml_attribute(element, name));
}

long dm_mali_number(const struct dm_xml_element *element, const char *name, long absent)
{
    const char *text = dm_xml_attribute(element, name);
    if (!text)
        return absent;
    char *end;
    long number = strtol(text, &end, 10);
    return end != text && !end[strspn(end, " ")] && number >= 0 && number <= INT32_MAX ? number : -1;
}
