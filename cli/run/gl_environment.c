#include "cli/run/gl_environment.h"

#include <string.h>

#include "cli/installation.h"

/* It goes first, so that it sees the program's calls before any other interposer does. */
bool dm_gl_environment_prepare(struct dm_error *error)
{
    const char *library = dm_gl_preload(error);
    if (library && strpbrk(library, " :"))
        return DM_FAIL(error, "LD_PRELOAD cannot name %s, whose path has a space or a colon; move Drawmeter",
                       library);
    if (library)
        dm_prepend_path("LD_PRELOAD", library, "");
    return library;
}
