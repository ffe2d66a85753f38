#include "layer/gl/registry.h"

#include "layer/gl/capture/capture.h"
#include "layer/gl/extensions/amd.h"
#include "layer/gl/extensions/intel.h"
#include "layer/gl/lists.h"

static struct dm_gl_context *contexts;

/* Issues no GL command: the context's objects go with it. */
static void free_context(struct dm_gl_context *context)
{
    dm_gl_meter_destroy(context);
    dm_gl_capture_forget(context);
    dm_gl_intel_forget(context);
    dm_gl_amd_forget(context);
    dm_gl_lists_forget(context);
    dm_map_finish(&context->real_names, NULL);
    dm_map_finish(&context->application_names, NULL);
    free(context->extensions);
    free(context);
    dm_gl_context_count--;
}

/* With the lock held. */
static void sweep(void)
{
    for (struct dm_gl_context **link = &contexts; *link;) {
        struct dm_gl_context *context = *link;
        context->is_destroyed |= !dm_gl_library_is_known(context->library);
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

static struct dm_gl_context *find_or_add(const struct dm_gl_binding *binding, dm_gl_library library)
{
    struct dm_gl_context *context = contexts;
    while (context && (context->handle != binding->handle || !dm_gl_library_is_known(context->library) ||
                       (context->is_destroyed && context != dm_gl_current)))
        context = context->next;
    if (!context && (context = calloc(1, sizeof(*context)))) {
        context->next = contexts;
        context->display = binding->display;
        context->handle = binding->handle;
        context->is_egl = binding->is_egl;
        context->library = library;
        contexts = context;
        dm_gl_context_count++;
    }
    return context;
}

void dm_gl_after_switch(struct dm_gl_binding binding)
{
    /* Releasing one API's context leaves the other's alone. */
    if (!binding.handle && dm_gl_current && dm_gl_current->is_egl != binding.is_egl)
        return;
    dm_gl_library library = binding.handle ? dm_gl_library_of(binding.make_current, binding.is_egl) : 0;
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    struct dm_gl_context *context = library ? find_or_add(&binding, library) : NULL;
    if (dm_gl_current)
        dm_gl_current->is_current = false;
    if (context)
        context->is_current = true;
    dm_gl_current = context;
    sweep();
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);

    dm_gl_watched = NULL;
    if (context) {
        dm_gl_note_drawable(context, binding.drawable);
        context->is_captured = dm_gl_capture_is_wanted();
        dm_gl_update_watch(context);
    }
}

/* A NULL handle stands for all of the display's. */
static void forget(void *display, void *handle)
{
    if (dm_gl_current && (handle ? dm_gl_current->handle == handle : dm_gl_current->display == display))
        dm_gl_capture_drain(dm_gl_current);
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    for (struct dm_gl_context *context = contexts; context; context = context->next)
        context->is_destroyed |= handle ? context->handle == handle : context->display == display;
    sweep();
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}

void *dm_gl_doomed(void *display, void *handle)
{
    if (handle)
        forget(display, handle);
    return handle;
}

unsigned dm_gl_ReleaseThread(eglReleaseThread_function real)
{
    if (dm_gl_current && dm_gl_current->is_egl)
        dm_gl_before_switch(NULL);
    dm_gl_after_switch((struct dm_gl_binding){.is_egl = true});
    return real();
}

unsigned dm_gl_Terminate(eglTerminate_function real, void *display)
{
    forget(display, NULL);
    return real(display);
}
