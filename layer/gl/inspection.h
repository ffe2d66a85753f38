/* How the drawmeter command asks the GL library what a context can count. Private: both come from one
 * release. */
#pragma once

#include "metrics/catalog.h"

#define DM_GL_LIBRARY "libdrawmeter_gl.so"

struct dm_gl_inspection {
    void *context;
    void (*on_device)(void *context, const char *name, const char *driver);
    void (*on_counter)(void *context, const struct dm_counter_info *info, const char *source);
    void (*on_finding)(void *context, const struct dm_finding *finding);
};

/* With an EGL context current. The Vulkan layer also takes this symbol as the sign that the library is
 * loaded. */
typedef bool dm_gl_inspect_function(const struct dm_gl_inspection *inspection);
