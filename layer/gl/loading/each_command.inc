/*
 * Expands the lists of commands, whose rows begin (result, name, parameters, arguments). Define DM_GL_HOOKED
 * for every command that we hook and DM_GL_CALLED for the rest, or define each kind. Included many times.
 */
#ifndef DM_GL_CALLED
#define DM_GL_CALLED(...)
#endif
#ifdef DM_GL_HOOKED
#define DM_GL_COUNTED DM_GL_HOOKED
#define DM_GL_TAKES_QUERY DM_GL_HOOKED
#define DM_GL_TIMED DM_GL_HOOKED
#define DM_GL_HANDLED DM_GL_HOOKED
#define DM_GL_SWITCHES DM_GL_HOOKED
#define DM_GL_SWAPS DM_GL_HOOKED
#define DM_GL_AWAITS_DISPLAY DM_GL_HOOKED
#define DM_GL_FLUSHES DM_GL_HOOKED
#ifndef DM_GL_OWN
#define DM_GL_OWN DM_GL_HOOKED
#endif
#endif

/* The first list is sorted by name. */
#include "layer/gl/generated/commands.inc"
#include "layer/gl/loading/window_commands.inc"

#undef DM_GL_HOOKED
#undef DM_GL_CALLED
#undef DM_GL_OWN
#undef DM_GL_COUNTED
#undef DM_GL_TAKES_QUERY
#undef DM_GL_TIMED
#undef DM_GL_HANDLED
#undef DM_GL_SWITCHES
#undef DM_GL_SWAPS
#undef DM_GL_AWAITS_DISPLAY
#undef DM_GL_FLUSHES
