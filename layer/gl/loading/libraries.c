/* This runs before any constructor, perhaps a sanitizer's too, so it allocates nothing and calls no dlopen.
 */
#include "layer/gl/loading/libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "base/array.h"
#include "base/lock.h"
#include "layer/gl/loading/elf_object.h"
#include "layer/gl/loading/thunks.h"

enum {
    LIBRARY_LIMIT = 32
};

static struct library {
    _Atomic dm_gl_library id; /* Its remainder by LIBRARY_LIMIT is the place here. */
    bool is_interposer, is_seen;
    uintptr_t begin, end;
    dm_function exports[DM_FUNCTION_COUNT];
} libraries[LIBRARY_LIMIT];

#define EACH_LIBRARY(library) \
    for (struct library *library = libraries; library < libraries + LIBRARY_LIMIT; library++) \
        if (library->id)

static struct dm_lock lock;
static unsigned long long loads_seen;
static _Atomic bool has_failed, has_met_osmesa;

/*
 * Any other definition of a GL name is the program's own, or belongs to a renderer whose contexts we never
 * see, such as OSMesa or ANGLE. The last two export none, but hold what GetProcAddress returns.
 */
static bool is_gl_library(const char *soname)
{
    static const char *const patterns[] = {"libGL.so.1",  "libGLX.so.0",        "libOpenGL.so.0",
                                           "libEGL.so.1", "libGLESv2.so.2",     "libGLESv1_CM.so.1",
                                           "lib[Mm]ali*", "libGLdispatch.so.0", "libglapi.so.0"};
    for (size_t i = 0; i < DM_COUNT_OF(patterns); i++) {
        if (!fnmatch(patterns[i], soname, 0))
            return true;
    }
    return false;
}

static bool is_preloaded(const char *path)
{
    const char *name = basename(path), *list = getenv("LD_PRELOAD");
    size_t length = strlen(name);
    for (const char *at = list; at && length && (at = strstr(at, name)); at++) {
        if ((at == list || strchr("/: ", at[-1])) && strchr(": ", at[length]))
            return true;
    }
    return false;
}

static enum dm_gl_function function_called(const char *name)
{
    const char *rest = name + (name[0] == 'e');
    return rest[0] == 'g' && rest[1] == 'l' ? dm_gl_find_function(name) : DM_FUNCTION_COUNT;
}

struct scan {
    bool is_start_up, has_new_library;
    const struct dm_elf_object *object;
    struct library *library; /* The object's. */
    bool is_fresh;           /* Its symbols were still its own, so it was loaded anew. */
};

static uintptr_t redirect_definition(void *context, const char *name, uintptr_t address)
{
    struct scan *scan = context;
    enum dm_gl_function function = function_called(name);
    if (function == DM_FUNCTION_COUNT || address < scan->object->begin || address >= scan->object->end)
        return address;
    bool was_known = scan->library->exports[function];
    scan->library->exports[function] = (dm_function)address;
    uintptr_t thunk = (uintptr_t)dm_gl_thunk(function, (dm_function)address);
    scan->is_fresh |= thunk != address || !was_known;
    return thunk;
}

static uintptr_t redirect_reference(void *context, const char *name, uintptr_t address)
{
    enum dm_gl_function function = function_called(name);
    EACH_LIBRARY(library)
    {
        if (function != DM_FUNCTION_COUNT && address && (uintptr_t)library->exports[function] == address)
            return (uintptr_t)dm_gl_thunk(function, (dm_function)address);
    }
    return address;
}

static struct library *library_at(const struct dm_elf_object *object)
{
    EACH_LIBRARY(library)
    {
        if (library->begin == object->begin && library->end == object->end)
            return library;
    }
    return NULL;
}

static int mark_seen(struct dl_phdr_info *info, size_t size, void *context)
{
    struct dm_elf_object object;
    struct library *library = dm_elf_read(info, &object) ? library_at(&object) : NULL;
    if (library)
        library->is_seen = library->is_interposer || is_gl_library(object.soname);
    return 0;
}

static void forget_unloaded(void)
{
    EACH_LIBRARY(library)
    library->is_seen = false;
    dl_iterate_phdr(mark_seen, NULL);
    EACH_LIBRARY(library)
    {
        if (!library->is_seen) {
            dm_gl_thunks_release(library->begin, library->end);
            library->id = 0;
        }
    }
}

static struct library *unused_library(void)
{
    for (struct library *library = libraries; library < libraries + LIBRARY_LIMIT; library++) {
        if (!library->id) {
            memset(library->exports, 0, sizeof(library->exports));
            return library;
        }
    }
    has_failed = true;
    return NULL;
}

static void load_hook(void);

/* A program that was built for gprof has its own __gmon_start__, which it calls without a look-up. */
static uintptr_t redirect_load_hook(void *context, const char *name, uintptr_t address)
{
    return strcmp(name, "__gmon_start__") != 0 ? address : (uintptr_t)load_hook;
}

/* A preloaded library that has GL's names stands between the program and GL, and we stand above it. */
static int adopt(struct dl_phdr_info *info, size_t size, void *context)
{
    static uint32_t loadings;
    struct scan *scan = context;
    struct dm_elf_object object;
    if (!dm_elf_read(info, &object))
        return 0;
    if (scan->is_start_up && !*info->dlpi_name)
        dm_elf_redirect_definitions(&object, redirect_load_hook, NULL);
    if (!fnmatch("libOSMesa*", object.soname, 0))
        has_met_osmesa = true;
    bool is_gl = is_gl_library(object.soname);
    if (!is_gl && !(scan->is_start_up && is_preloaded(info->dlpi_name)))
        return 0;

    struct library *library = library_at(&object);
    if (!library && !(library = unused_library()))
        return 0;
    *scan = (struct scan){scan->is_start_up, scan->has_new_library, &object, library, is_gl && !library->id};
    if (!dm_elf_redirect_definitions(&object, redirect_definition, scan))
        has_failed = true;
    if (scan->is_fresh) {
        library->begin = object.begin;
        library->end = object.end;
        library->is_interposer = !is_gl;
        library->id = ++loadings * LIBRARY_LIMIT + (uint32_t)(library - libraries);
        scan->has_new_library = true;
    }
    return 0;
}

/* What was loaded together with a library may have been bound to it before its symbols were changed. */
static int rebind(struct dl_phdr_info *info, size_t size, void *context)
{
    struct dm_elf_object object;
    if (dm_elf_read(info, &object) && !dm_elf_redirect_references(&object, redirect_reference, NULL))
        has_failed = true;
    return 0;
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

__attribute__((constructor)) static void load_hook(void)
{
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads == loads_seen)
        return;
    int error = errno;
    /* The drawmeter command opens us only to ask about a context, which concerns no interposer. */
    Dl_info self;
    struct scan scan = {.is_start_up =
                            !loads_seen && dladdr(libraries, &self) && is_preloaded(self.dli_fname)};
    loads_seen = loads;
    dm_lock(&lock, DM_LOCK_MAP);
    forget_unloaded();
    dl_iterate_phdr(adopt, &scan);
    if (scan.has_new_library)
        dl_iterate_phdr(rebind, NULL);
    dm_unlock(&lock, DM_LOCK_MAP);
    errno = error;
}

/*
 * The start-up code of every shared object calls this, if anything defines it: after all that one dlopen
 * loads is relocated, before any of it runs, and with other threads' dlopen and dlclose locked out.
 */
DM_EXPORT void __gmon_start__(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
void __gmon_start__(void)            /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
{
    load_hook();
}

static enum dm_gl_function look_up_of(bool is_egl)
{
    return is_egl ? DM_FUNCTION_eglGetProcAddress : DM_FUNCTION_glXGetProcAddressARB;
}

dm_gl_library dm_gl_library_of(dm_function make_current, bool is_egl)
{
    dm_gl_library found = 0;
    dm_lock(&lock, DM_LOCK_MAP);
    EACH_LIBRARY(library)
    {
        bool has_it = (uintptr_t)make_current >= library->begin && (uintptr_t)make_current < library->end;
        if (!library->is_interposer && library->exports[look_up_of(is_egl)] && (has_it || !found))
            found = library->id;
    }
    dm_unlock(&lock, DM_LOCK_MAP);
    return found;
}

bool dm_gl_library_is_known(dm_gl_library library)
{
    return library && libraries[library % LIBRARY_LIMIT].id == library;
}

bool dm_gl_library_is_loaded(dm_gl_library library)
{
    dm_lock(&lock, DM_LOCK_MAP);
    forget_unloaded();
    dm_unlock(&lock, DM_LOCK_MAP);
    return dm_gl_library_is_known(library);
}

static dm_function any_export(enum dm_gl_function function, bool of_interposer)
{
    EACH_LIBRARY(library)
    {
        if (library->is_interposer == of_interposer && library->exports[function])
            return library->exports[function];
    }
    return NULL;
}

dm_function dm_gl_library_function(dm_gl_library library, bool is_egl, enum dm_gl_function function)
{
    if (!dm_gl_library_is_loaded(library))
        return NULL;
    dm_lock(&lock, DM_LOCK_MAP);
    const dm_function *exports = libraries[library % LIBRARY_LIMIT].exports;
    dm_function found = any_export(function, true), elsewhere = any_export(function, false);
    eglGetProcAddress_function look_up = (eglGetProcAddress_function)exports[look_up_of(is_egl)];
    found = found ? found : exports[function];
    dm_unlock(&lock, DM_LOCK_MAP);
    found = found ? found : dm_gl_thunk_target(function, look_up(dm_gl_function_name(function)));
    /* Before version 1.5, EGL's look-up need not know core functions. */
    return found ? found : elsewhere;
}

/* From version 2, which is glibc 2.35's, the debugger's list of objects leads on to other namespaces'. */
struct namespace_list {
    struct r_debug objects;
    const struct namespace_list *next;
};

/* Called for the program itself, which comes first, with the dynamic linker's lock held. */
static int find_other_namespaces_gl(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct namespace_list *list = NULL;
    const ElfW(Dyn) *entry = NULL;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    }
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_DEBUG)
            list = (const struct namespace_list *)entry->d_un.d_ptr;
    }
    while (list && list->objects.r_version >= 2 && (list = list->next)) {
        for (const struct link_map *map = list->objects.r_map; map; map = map->l_next)
            *(bool *)context |= is_gl_library(basename(map->l_name));
    }
    return 1;
}

const char *dm_gl_libraries_unseen(void)
{
    bool is_elsewhere = false;
    dl_iterate_phdr(find_other_namespaces_gl, &is_elsewhere);
    return is_elsewhere     ? "OpenGL that is loaded with dlmopen cannot be captured"
           : has_met_osmesa ? "OSMesa cannot be captured; EGL's surfaceless platform can"
                            : NULL;
}

const char *dm_gl_libraries_trouble(void)
{
    return has_failed               ? "an OpenGL library could not be hooked"
           : dm_gl_thunks_ran_out() ? "too many OpenGL libraries are loaded at once"
                                    : NULL;
}
