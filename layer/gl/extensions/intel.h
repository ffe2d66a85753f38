/* GL_INTEL_performance_query. Our query types come first; the driver's own follow, renumbered. */
#pragma once

#include "layer/gl/measure/context.h"

/* After the context's meter is destroyed. */
void dm_gl_intel_forget(struct dm_gl_context *context);
