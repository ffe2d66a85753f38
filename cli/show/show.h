/* Each of these adds sections to a document. */
#pragma once

#include "cli/analysis/document.h"
#include "cli/inspection/inspection.h"

void dm_show_draw(json_t *document, const struct dm_inspection *inspection,
                  const struct dm_inspected_frame *frame, const struct dm_inspected_draw *draw);
/* What the capture lacks of a record and its frame, or else of a shader. */
void dm_show_missing(json_t *document, const struct dm_inspection *inspection,
                     const struct dm_capture_record *record, const char *shader);
/* The costliest draws of the inspected frames that use the shader. */
void dm_show_uses(json_t *document, const struct dm_inspection *inspection, const char *id);
/* Compiler statistics, functions and source. Only those of the pipeline with these `shaders`, unless 0. */
void dm_show_shader(json_t *document, const struct dm_inspection *inspection, const char *id,
                    uint32_t shaders);
