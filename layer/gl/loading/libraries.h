/*
 * How calls reach us. We export no GL name and take no part in any look-up. Instead, as each GL library is
 * loaded, its own symbols are pointed at thunks. The dynamic linker then finds what it would have found
 * anyway, from any scope or handle, and gives the thunk of that very function. Thread-safe.
 */
#pragma once

#include "layer/gl/loading/functions.h"

/* One loading of a library. 0 is none. */
typedef uint32_t dm_gl_library;

/* The library that serves a context, given the function that made it current. */
dm_gl_library dm_gl_library_of(dm_function make_current, bool is_egl);
bool dm_gl_library_is_loaded(dm_gl_library library);
/* False from the first loading of any library after this one went. Quick. */
bool dm_gl_library_is_known(dm_gl_library library);
/* What a call of the program's to that library would run. NULL if there is nothing. Call it inside a hook. */
dm_function dm_gl_library_function(dm_gl_library library, bool is_egl, enum dm_gl_function function);
/* Why the program's OpenGL may be out of our sight altogether, or NULL. */
const char *dm_gl_libraries_unseen(void);
/* Why some calls cannot reach us, or NULL. */
const char *dm_gl_libraries_trouble(void);
