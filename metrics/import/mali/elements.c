/* An element's text and attributes, for files in which any of them may be missing. */
#include <string.h>

#include "metrics/import/mali/import.h"

const char *dm_mali_child_text(const struct dm_xml_element *element, const char *name)
{
    const struct dm_xml_element *child = dm_xml_find(element->first_child, name);
    return child ? child->text : "";
}

const char *dm_mali_attribute(const struct dm_xml_element *element, const char *name)
{
    return dm_mali_or_empty(dm_xml_attribute(element, name));
}

long dm_mali_whole_number(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    /* Some exports write 4 as 4.0. */
    const char *rest = *end == '.' ? end + 1 + strspn(end + 1, "0") : end;
    return end != text && !rest[strspn(rest, " ")] && number >= 0 && number <= INT32_MAX ? number : -1;
}

long dm_mali_number(const struct dm_xml_element *element, const char *name, long absent)
{
    const char *text = dm_xml_attribute(element, name);
    return text ? dm_mali_whole_number(text) : absent;
}
