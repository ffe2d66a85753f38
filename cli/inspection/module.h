/* What a SPIR-V module says of its own source. The module may be damaged in any way. */
#pragma once

#include "cli/inspection/source.h"

struct dm_module_text {
    const char *name;
    DM_ARRAY(char) text; /* Not terminated. */
};

struct dm_module {
    DM_ARRAY(struct dm_module_text) texts;
    /* The first entry point of the shader's stage, or of any. */
    const char *entry_name;
    uint32_t entry_model, entry_id;
    const char *entry_function; /* Its debug name, or "". */
};

/* Either way, the caller finishes the module, whose names point into the code. */
bool dm_module_read(struct dm_module *module, const struct dm_shader_code *code, struct dm_error *error);
void dm_module_finish(struct dm_module *module);

/* GLSL, which the caller frees, with a #line for each OpLine. NULL on failure. */
char *dm_module_decompile(const struct dm_module *module, const struct dm_shader_code *code,
                          struct dm_error *error);
