#include "layer/gl/measure/context.h"

#include "base/log.h"
#include "base/thread.h"

DM_THREAD_LOCAL struct dm_gl_context *dm_gl_current;
DM_THREAD_LOCAL struct dm_gl_context *dm_gl_watched;
_Atomic uint32_t dm_gl_context_count;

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

uint64_t dm_gl_wait_limit(void)
{
    return (uint64_t)dm_setting_number(dm_gl_settings(), DM_SETTING_WAIT_LIMIT_MS) * DM_MILLISECOND;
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

const char *dm_gl_string(GLenum name)
{
    const char *text = (const char *)DM_NEXT(glGetString)(name);
    return text ? text : "";
}
