/* The ways in which a program finds a GL function: each must lead to our hook. */
#include "layer/gl/functions.h"

#include <dlfcn.h>
#include <string.h>

#include "layer/gl/context.h"

_Atomic dm_function dm_gl_next_functions[DM_FUNCTION_COUNT];

static const struct entry {
    const char *name;
    dm_function hook;
    bool is_own;
} entries[DM_FUNCTION_COUNT] = {
#define HOOKED(result, name, parameters) {#name, (dm_function)name, false},
#define CALLED(result, name, parameters) {#name, NULL, false},
#define DM_GL_HOOKED HOOKED
#define DM_GL_CALLED CALLED
#define DM_GL_OWN(result, name, parameters) {#name, (dm_function)name, true},
#include "layer/gl/each_command.inc"
    DM_WINDOW_SYSTEM_HOOKS(HOOKED) DM_WINDOW_SYSTEM_CALLS(CALLED)};

typedef void *dlsym_function(void *handle, const char *name);

/* A sanitizer looks functions up before it is ready to check any. */
__attribute__((no_sanitize("address", "undefined", "thread"))) static dlsym_function *next_dlsym(void)
{
    /* glibc 2.34's version, then the first one of x86-64, AArch64, i386 and 32-bit Arm. */
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.0",
                                           "GLIBC_2.4"};
    static dlsym_function *_Atomic found;
    for (size_t i = 0; !found && i < DM_COUNT_OF(versions); i++)
        found = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    return found;
}

/* A library that the program opened for itself alone is not "next". Our handle keeps it loaded. */
static dm_function find_exported(const char *name)
{
    static const char *const libraries[] = {"libGL.so.1", "libGLX.so.0", "libEGL.so.1", "libGLESv2.so.2",
                                            "libOpenGL.so.0"};
    void *found = next_dlsym()(RTLD_NEXT, name);
    for (size_t i = 0; !found && i < DM_COUNT_OF(libraries); i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        found = library ? next_dlsym()(library, name) : NULL;
        if (library && !found)
            dlclose(library);
    }
    dlerror();
    return (dm_function)found;
}

dm_function dm_gl_find_next(enum dm_gl_function function)
{
    const char *name = entries[function].name;
    dm_function next = find_exported(name);
    if (!next && !strstr(name, "GetProcAddress")) {
        bool is_egl = name[0] == 'e' || (dm_gl_current && dm_gl_current->is_egl && name[2] != 'X');
        glXGetProcAddressARB_function look_up = is_egl ? NULL : DM_NEXT(glXGetProcAddressARB);
        look_up = look_up ? look_up : DM_NEXT(eglGetProcAddress);
        next = look_up ? look_up(name) : NULL;
    }
    dm_gl_next_functions[function] = next;
    return next;
}

const char *dm_gl_function_name(enum dm_gl_function function)
{
    return entries[function].name;
}

static const struct entry *find_hook(const char *name)
{
    for (size_t i = 0; name && i < DM_COUNT_OF(entries); i++) {
        if (entries[i].hook && !strcmp(entries[i].name, name))
            return &entries[i];
    }
    return NULL;
}

static bool share_a_library(const void *a, const void *b)
{
    Dl_info first, second;
    return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

/* An interposer below us that is looking for its own next function must not be given ours. */
static dm_function choose(const char *name, dm_function found, const void *caller)
{
    const struct entry *entry = find_hook(name);
    if (!entry || (!found && !entry->is_own))
        return found;
    dm_function next = entry->is_own ? NULL : dm_gl_next((enum dm_gl_function)(entry - entries));
    return !entry->is_own && (!next || share_a_library((void *)next, caller)) ? found : entry->hook;
}

#define GET_PROC_ADDRESS(function) \
    dm_function function(const char *name) \
    { \
        function##_function next = DM_NEXT(function); \
        return next ? choose(name, next(name), __builtin_return_address(0)) : NULL; \
    }

GET_PROC_ADDRESS(glXGetProcAddress)
GET_PROC_ADDRESS(glXGetProcAddressARB)
GET_PROC_ADDRESS(eglGetProcAddress)

/* False when the look-up should go on as if we were not there. */
__attribute__((noinline)) static bool look_up_gl(void *handle, const char *name, const void *caller,
                                                 void **result)
{
    if (!find_hook(name))
        return false;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        void *found = next_dlsym()(handle, name);
        *result = found ? (void *)choose(name, (dm_function)found, caller) : NULL;
        return true;
    }
    /* These searches reach our exports by themselves, which must not pass for a GL library. */
    *result = next_dlsym()(RTLD_NEXT, name);
    return !*result;
}

static _Thread_local void *looked_up __attribute__((tls_model("initial-exec")));

/* glibc takes the scope of a search from the return address, so this must end in a jump, not a call. */
DM_EXPORT __attribute__((no_sanitize("address", "undefined", "thread"))) void *
dlsym(void *restrict handle, const char *restrict name)
{
    /* A sanitizer that is still starting asks for "glob", and could not yet bear a call to strcmp. */
    const char *rest = name + (name[0] == 'e');
    bool could_be_gl = rest[0] == 'g' && rest[1] == 'l' && rest[2] >= 'A' && rest[2] <= 'Z';
    if (could_be_gl && look_up_gl(handle, name, __builtin_return_address(0), &looked_up))
        return looked_up;
    return next_dlsym()(handle, name);
}
