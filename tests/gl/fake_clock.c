/*
 * Preloaded over llvmpipe: a clock of 36 bits, as Intel's has in Mesa 22.3. Each timestamp is a microsecond
 * after the last, and the fourth is the first after the wrap. With DM_TEST_STALLED, no result ever comes.
 */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#include <dlfcn.h>
#include <stdlib.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define MASK ((1ULL << 36) - 1)

static GLuint64 ticks = MASK - 3500, stamps[4096];

void glQueryCounter(GLuint id, GLenum target)
{
    stamps[id] = ticks += 1000;
    NEXT(glQueryCounter)(id, target);
}

void glGetQueryObjectui64v(GLuint id, GLenum name, GLuint64 *value)
{
    if (getenv("DM_TEST_STALLED"))
        abort();
    NEXT(glGetQueryObjectui64v)(id, name, value);
    *value = stamps[id] ? stamps[id] & MASK : *value;
}

void glGetQueryObjectuiv(GLuint id, GLenum name, GLuint *value)
{
    NEXT(glGetQueryObjectuiv)(id, name, value);
    *value = getenv("DM_TEST_STALLED") ? GL_FALSE : *value;
}

void glGetInteger64v(GLenum name, GLint64 *value)
{
    NEXT(glGetInteger64v)(name, value);
    *value = name == GL_TIMESTAMP ? (GLint64)(ticks & MASK) : *value;
}

void glGetQueryiv(GLenum target, GLenum name, GLint *value)
{
    NEXT(glGetQueryiv)(target, name, value);
    *value = target == GL_TIMESTAMP && name == GL_QUERY_COUNTER_BITS ? 36 : *value;
}
