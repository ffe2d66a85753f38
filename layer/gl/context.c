#include "layer/gl/context.h"

#include "base/log.h"
#include "layer/gl/amd.h"
#include "layer/gl/capabilities.h"
#include "layer/gl/capture.h"
#include "layer/gl/intel.h"
#include "layer/gl/meter.h"

DM_THREAD_LOCAL struct dm_gl_context *dm_gl_current;
DM_THREAD_LOCAL struct dm_gl_context *dm_gl_watched;

static pthread_mutex_t registry_mutex;
static struct dm_gl_context *contexts;
static struct dm_settings settings;

static void warn(const char *message)
{
    dm_warn("%s", message);
}

static void load_settings(void)
{
    dm_settings_init(&settings, warn);
    dm_settings_load(&settings);
    dm_log_set_level((enum dm_log_level)dm_setting_number(&settings, DM_SETTING_LOG));
}

const struct dm_settings *dm_gl_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_settings);
    return &settings;
}

/* Issues no GL command: the context's objects go with it. */
static void free_context(struct dm_gl_context *context)
{
    dm_gl_meter_destroy(context);
    dm_gl_capture_forget(context);
    dm_gl_intel_forget(context);
    dm_gl_amd_forget(context);
    dm_map_finish(&context->real_names, NULL);
    dm_map_finish(&context->application_names, NULL);
    free(context->extensions);
    free(context);
}

/* With the mutex held. */
static void sweep(void)
{
    for (struct dm_gl_context **link = &contexts; *link;) {
        struct dm_gl_context *context = *link;
        if (context->is_destroyed && !context->is_current) {
            *link = context->next;
            free_context(context);
        } else {
            link = &context->next;
        }
    }
}

void dm_gl_before_switch(void *handle)
{
    if (dm_gl_current && dm_gl_current->handle != handle)
        dm_gl_capture_drain(dm_gl_current);
}

static struct dm_gl_context *find_or_add(void *display, void *handle, bool is_egl)
{
    struct dm_gl_context *context = contexts;
    while (context && (context->handle != handle || (context->is_destroyed && context != dm_gl_current)))
        context = context->next;
    if (!context && (context = calloc(1, sizeof(*context)))) {
        *context =
            (struct dm_gl_context){.next = contexts, .display = display, .handle = handle, .is_egl = is_egl};
        contexts = context;
    }
    return context;
}

void dm_gl_after_switch(void *display, void *handle, bool is_egl)
{
    /* Releasing one API's context leaves the other's alone. */
    if (!handle && dm_gl_current && dm_gl_current->is_egl != is_egl)
        return;
    pthread_mutex_lock(&registry_mutex);
    struct dm_gl_context *context = handle ? find_or_add(display, handle, is_egl) : NULL;
    if (dm_gl_current)
        dm_gl_current->is_current = false;
    if (context)
        context->is_current = true;
    dm_gl_current = context;
    sweep();
    pthread_mutex_unlock(&registry_mutex);

    dm_gl_watched = NULL;
    if (context)
        dm_gl_update_watch(context);
}

void dm_gl_destroyed(void *display, void *handle)
{
    if (dm_gl_current && (handle ? dm_gl_current->handle == handle : dm_gl_current->display == display))
        dm_gl_capture_drain(dm_gl_current);
    pthread_mutex_lock(&registry_mutex);
    for (struct dm_gl_context *context = contexts; context; context = context->next)
        context->is_destroyed |= handle ? context->handle == handle : context->display == display;
    sweep();
    pthread_mutex_unlock(&registry_mutex);
}

struct dm_gl_context *dm_gl_context(void)
{
    struct dm_gl_context *context = dm_gl_current;
    if (!context || context->is_inside_begin)
        return NULL;
    if (!context->is_examined) {
        context->is_examined = true;
        context->kind = dm_gl_examine(&context->queries);
        if (context->kind && !dm_gl_meter_create(context))
            context->kind = NULL;
        if (!context->kind)
            dm_warn("out of memory: an OpenGL context goes unmeasured");
    }
    return context->kind ? context : NULL;
}

void dm_gl_update_watch(struct dm_gl_context *context)
{
    dm_gl_watched = dm_gl_is_measuring(context) || dm_gl_capture_is_wanted() ? context : NULL;
}

GLenum dm_gl_take_error(struct dm_gl_context *context)
{
    GLenum error = DM_NEXT(glGetError)();
    if (!context->error)
        context->error = error;
    return error;
}

void dm_gl_raise(struct dm_gl_context *context, GLenum error)
{
    dm_gl_take_error(context);
    if (!context->error)
        context->error = error;
}

GLint dm_gl_integer(GLenum name)
{
    GLint value = 0;
    DM_NEXT(glGetIntegerv)(name, &value);
    return value;
}
