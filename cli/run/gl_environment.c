#include "cli/run/gl_environment.h"

#include <string.h>

#include "cli/installation.h"

bool dm_gl_environment_prepare(struct dm_error *error)
{
    const char *library = dm_gl_preload(error);
    if (library && strpbrk(library, " :"))
        return DM_FAIL(error, "LD_PRELOAD cannot name %s, whose path has a space or a colon; move Drawmeter",
                       library);
    if (!library)
        return false;
    dm_prepend_path("LD_PRELOAD", library, "");
    /* AddressSanitizer fears that a library before it replaces what it intercepts. Ours replaces nothing. */
    dm_prepend_path("ASAN_OPTIONS", "verify_asan_link_order=0", "");
    return true;
}
