/*
 * Expands the generated list. Define DM_GL_HOOKED(result, name, parameters) for every command that we
 * export, and DM_GL_CALLED for the rest, or define single kinds. This file is included many times.
 */
#ifndef DM_GL_HOOKED
#define DM_GL_HOOKED(...)
#endif
#ifndef DM_GL_CALLED
#define DM_GL_CALLED(...)
#endif
#ifndef DM_GL_OWN
#define DM_GL_OWN DM_GL_HOOKED
#endif
#ifndef DM_GL_COUNTED
#define DM_GL_COUNTED(result, name, parameters, ...) DM_GL_HOOKED(result, name, parameters)
#define DM_GL_TAKES_QUERY DM_GL_COUNTED
#define DM_GL_HANDLED DM_GL_COUNTED
#endif

#include "layer/gl/generated/commands.inc"

#undef DM_GL_HOOKED
#undef DM_GL_CALLED
#undef DM_GL_OWN
#undef DM_GL_COUNTED
#undef DM_GL_TAKES_QUERY
#undef DM_GL_HANDLED
