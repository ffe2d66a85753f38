/*
 * Preloaded after our library, over llvmpipe. It has both extensions, with one counter, "Native", worth 100
 * a draw, under IDs that only it knows. DM_TEST_RENDERER replaces GL_RENDERER. Its display takes 20 ms to
 * refresh.
 */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TYPE = 40,
    HANDLE = 50,
    GROUP = 60,
    COUNTER = 70,
    MONITOR = 80
};

static GLuint work, query_work, monitor_work;

static void need(GLuint id, GLuint expected)
{
    if (id != expected)
        abort();
}

void glDrawArrays(GLenum mode, GLint first, GLsizei count)
{
    work += 100;
    ((__typeof__(&glDrawArrays))dlsym(dlopen("libGL.so.1", RTLD_LAZY), "glDrawArrays"))(mode, first, count);
}

const GLubyte *glGetString(GLenum name)
{
    const char *renderer = name == GL_RENDERER ? getenv("DM_TEST_RENDERER") : NULL;
    return renderer ? (const GLubyte *)renderer
                    : ((__typeof__(&glGetString))dlsym(RTLD_NEXT, "glGetString"))(name);
}

int glXWaitVideoSyncSGI(int divisor, int remainder, unsigned *count)
{
    *count = (unsigned)(divisor + remainder);
    return usleep(20000);
}

void glGetFirstPerfQueryIdINTEL(GLuint *queryId)
{
    *queryId = TYPE;
}
void glGetNextPerfQueryIdINTEL(GLuint queryId, GLuint *nextQueryId)
{
    need(queryId, TYPE);
    *nextQueryId = 0;
}
void glGetPerfQueryInfoINTEL(GLuint queryId, GLuint length, GLchar *name, GLuint *size, GLuint *counters,
                             GLuint *instances, GLuint *caps)
{
    need(queryId, TYPE);
    if (counters)
        *counters = 1;
}
void glGetPerfCounterInfoINTEL(GLuint queryId, GLuint counterId, GLuint length, GLchar *name,
                               GLuint description_length, GLchar *description, GLuint *offset, GLuint *size,
                               GLuint *kind, GLuint *type, GLuint64 *maximum)
{
    need(queryId, TYPE);
    snprintf(name, length, "Native");
    *offset = 0;
}
void glCreatePerfQueryINTEL(GLuint queryId, GLuint *queryHandle)
{
    need(queryId, TYPE);
    *queryHandle = HANDLE;
}
void glBeginPerfQueryINTEL(GLuint queryHandle)
{
    need(queryHandle, HANDLE);
    query_work = work;
}
void glEndPerfQueryINTEL(GLuint queryHandle)
{
    need(queryHandle, HANDLE);
    query_work = work - query_work;
}
void glGetPerfQueryDataINTEL(GLuint queryHandle, GLuint flags, GLsizei size, void *data, GLuint *written)
{
    need(queryHandle, HANDLE);
    *(uint64_t *)data = query_work;
    *written = sizeof(uint64_t);
}

void glGetPerfMonitorGroupsAMD(GLint *count, GLsizei size, GLuint *groups)
{
    if (count)
        *count = 1;
    if (size)
        *groups = GROUP;
}
void glGetPerfMonitorCountersAMD(GLuint group, GLint *count, GLint *most, GLsizei size, GLuint *counters)
{
    need(group, GROUP);
    *count = 1;
    *counters = COUNTER;
}
void glGetPerfMonitorCounterStringAMD(GLuint group, GLuint counter, GLsizei size, GLsizei *length,
                                      GLchar *name)
{
    need(group + counter, GROUP + COUNTER);
    if (length)
        *length = sizeof("Native");
    snprintf(name, (size_t)size, "Native");
}
void glGetPerfMonitorCounterInfoAMD(GLuint group, GLuint counter, GLenum name, void *data)
{
    need(group, GROUP);
    *(GLenum *)data = GL_UNSIGNED_INT;
}
void glGenPerfMonitorsAMD(GLsizei count, GLuint *monitors)
{
    *monitors = MONITOR;
}
void glSelectPerfMonitorCountersAMD(GLuint monitor, GLboolean enable, GLuint group, GLint count,
                                    GLuint *counters)
{
    need(monitor + group + *counters, MONITOR + GROUP + COUNTER);
}
void glBeginPerfMonitorAMD(GLuint monitor)
{
    need(monitor, MONITOR);
    monitor_work = work;
}
void glEndPerfMonitorAMD(GLuint monitor)
{
    need(monitor, MONITOR);
    monitor_work = work - monitor_work;
}
void glGetPerfMonitorCounterDataAMD(GLuint monitor, GLenum name, GLsizei size, GLuint *data, GLint *written)
{
    const GLuint result[] = {GROUP, COUNTER, monitor_work};
    need(monitor, MONITOR);
    *data = name == GL_PERFMON_RESULT_SIZE_AMD ? sizeof(result) : 1;
    if (name == GL_PERFMON_RESULT_AMD) {
        memcpy(data, result, sizeof(result));
        *written = sizeof(result);
    }
}
