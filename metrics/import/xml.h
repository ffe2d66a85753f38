/* An XML file as a tree of elements. */
#pragma once

#include "base/arena.h"
#include "metrics/import/importer.h"

struct dm_xml_element {
    const char *name;
    const char **attributes; /* Names and values in turn, then NULL. */
    const char *text;        /* With its white space collapsed. "" for an element with children. */
    unsigned long line;
    struct dm_xml_element *parent, *first_child, *last_child, *next;
};

/* The root, which lives as long as the arena. NULL with an error that names the file and the place. */
const struct dm_xml_element *dm_xml_read(const struct dm_import_file *file, struct dm_arena *arena,
                                         struct dm_error *error);
/* Also takes a file without a root. Its top-level elements are the children of what is returned. */
const struct dm_xml_element *dm_xml_read_all(const struct dm_import_file *file, struct dm_arena *arena,
                                             struct dm_error *error);
/* The root and its first child, as far as the file has them, whatever follows. NULL if it is not XML. */
const struct dm_xml_element *dm_xml_peek(const struct dm_import_file *file, struct dm_arena *arena);

/* NULL when there is none. */
const char *dm_xml_attribute(const struct dm_xml_element *element, const char *name);
/* Fails if the attribute is missing or empty. */
bool dm_xml_require(const struct dm_xml_element *element, const char *name, const char **value,
                    struct dm_error *error);

/* `element` or the first of its later siblings that has this name. */
const struct dm_xml_element *dm_xml_find(const struct dm_xml_element *element, const char *name);

#define DM_XML_EACH(child, element, child_name) \
    for (const struct dm_xml_element *child = dm_xml_find((element)->first_child, child_name); child; \
         child = dm_xml_find(child->next, child_name))
