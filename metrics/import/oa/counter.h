/* The counters of one <set>, as table definitions. */
#pragma once

#include "metrics/import/oa/postfix.h"

/* An attribute that becomes part of an ID or a file name. */
bool dm_oa_read_symbol(const struct dm_xml_element *element, const char *attribute, const char **symbol,
                       struct dm_error *error);
/* A new string of an attribute, or else of `fallback`, cut to what a table holds. */
json_t *dm_oa_read_text(const struct dm_xml_element *element, const char *attribute, const char *fallback);

/* Lets the equations of the set refer to this <counter>. */
bool dm_oa_declare_counter(const struct dm_oa_scope *scope, const struct dm_xml_element *element,
                           struct dm_error *error);
/* Appends the definition of a declared <counter>. */
bool dm_oa_define_counter(const struct dm_oa_scope *scope, const struct dm_xml_element *element,
                          json_t *counters, struct dm_error *error);
/* Appends each counter of the cross-vendor Hardware family that the set's counters can give. */
bool dm_oa_add_hardware_family(json_t *counters);
