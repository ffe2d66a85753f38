#include "cli/run/explanation.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/installation.h"

static bool find_program(char path[PATH_MAX], const char *program)
{
    if (strchr(program, '/'))
        return snprintf(path, PATH_MAX, "%s", program) < PATH_MAX;
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        if (snprintf(path, PATH_MAX, "%.*s/%s", length, at, program) < PATH_MAX && !access(path, X_OK))
            return true;
        at += length;
    }
    return false;
}

/* The loaders ignore the environment of such a program. */
static const char *privilege_of(const char *program)
{
    char path[PATH_MAX];
    struct stat status;
    if (!find_program(path, program) || stat(path, &status))
        return NULL;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        return "is set-user-ID";
    if (status.st_mode & S_ISGID && status.st_gid != getgid())
        return "is set-group-ID";
    return getuid() && getxattr(path, "security.capability", NULL, 0) > 0 ? "has file capabilities" : NULL;
}

void dm_explain_empty_run(const struct dm_outcome *outcome, enum dm_reach reach)
{
    const char *program = outcome->program, *privilege = privilege_of(program);
    const char *narrow = dm_lacks_32_bit_layer() ? "a 32-bit program needs the 32-bit layer, and " : "";
    if (reach == DM_REACHED_DEVICE)
        dm_cli_warn("%s used %s, but no GPU work was captured%s", program,
                    outcome->has_gl ? "the GPU" : "Vulkan", outcome->limit);
    else if (privilege && reach == DM_REACHED_NOTHING)
        dm_cli_warn("nothing was captured: %s %s, so the system hides Drawmeter's settings from it; run a "
                    "plain copy of it",
                    program, privilege);
    else if (outcome->has_leftovers)
        dm_cli_warn("nothing was captured while %s ran, but processes that it started are still running; run "
                    "the game itself to capture it",
                    program);
    else if (outcome->ending.signal)
        dm_cli_warn("nothing was captured: %s was ended before any GPU work reached the file", program);
    else if (reach == DM_REACHED_INSTANCE)
        dm_cli_warn("nothing was captured: %s started Vulkan, but it made no device or could not make one%s",
                    program, outcome->has_gl ? "" : "; OpenGL needs --gl");
    else if (outcome->has_gl)
        dm_cli_warn("nothing was captured: Drawmeter saw no OpenGL or Vulkan work from %s; %s\"drawmeter "
                    "doctor\" checks this machine",
                    program, narrow);
    else
        dm_cli_warn("%s never used Vulkan%s, so nothing was captured; OpenGL needs --gl, %s\"drawmeter "
                    "doctor\" checks the rest",
                    program, outcome->ending.status ? " or could not start it" : "",
                    *narrow ? narrow : "and ");
}
