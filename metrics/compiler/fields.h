/* Reading the fields of a JSON definition, with errors that name the field. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* Checks an object against a json_unpack format and extracts its fields. */
bool dm_fields_unpack(json_t *object, struct dm_error *error, const char *format, ...);
bool dm_fields_check_length(const char *field, const char *text, struct dm_error *error);
/* Accepts an absent field. */
bool dm_fields_check_type(const char *field, const json_t *value, json_type type, struct dm_error *error);
