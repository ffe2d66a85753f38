#include "layer/gl/registry.h"

#include "layer/gl/amd.h"
#include "layer/gl/capture.h"
#include "layer/gl/intel.h"

static struct dm_gl_context *contexts;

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

/* With the lock held. */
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
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    struct dm_gl_context *context = handle ? find_or_add(display, handle, is_egl) : NULL;
    if (dm_gl_current)
        dm_gl_current->is_current = false;
    if (context)
        context->is_current = true;
    dm_gl_current = context;
    sweep();
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);

    dm_gl_watched = NULL;
    if (context) {
        context->is_captured = dm_gl_capture_is_wanted();
        dm_gl_update_watch(context);
    }
}

void dm_gl_destroyed(void *display, void *handle)
{
    if (dm_gl_current && (handle ? dm_gl_current->handle == handle : dm_gl_current->display == display))
        dm_gl_capture_drain(dm_gl_current);
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    for (struct dm_gl_context *context = contexts; context; context = context->next)
        context->is_destroyed |= handle ? context->handle == handle : context->display == display;
    sweep();
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}
