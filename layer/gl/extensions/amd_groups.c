#include <float.h>
#include <string.h>

#include "layer/gl/extensions/amd.h"
#include "layer/gl/measure/meter.h"

static bool add_native_groups(struct dm_gl_amd *amd)
{
    GLint count = 0;
    DM_NEXT(glGetPerfMonitorGroupsAMD)(&count, 0, NULL);
    GLuint *ids = calloc((size_t)count + 1, sizeof(*ids));
    bool added = ids;
    if (ids)
        DM_NEXT(glGetPerfMonitorGroupsAMD)(NULL, count, ids);
    for (GLint i = 0; added && i < count; i++)
        added = DM_PUSH(&amd->groups, (struct dm_amd_group){.native = ids[i]});
    free(ids);
    return added;
}

/* A catalog lists each source's counters together. */
static bool list_groups(const struct dm_gl_kind *kind, struct dm_gl_amd *amd)
{
    for (uint32_t first = 0, end = 0; first < kind->catalog.listed.count; first = end) {
        const struct dm_source *source = kind->catalog.listed.items[first]->source;
        while (end < kind->catalog.listed.count && kind->catalog.listed.items[end]->source == source)
            end++;
        if (!DM_PUSH(&amd->groups, (struct dm_amd_group){source, 0, first, end - first}))
            return false;
    }
    return !kind->is_native[DM_GL_AMD] || add_native_groups(amd);
}

struct dm_gl_context *dm_amd_context(void)
{
    struct dm_gl_context *context = dm_gl_context();
    if (!context || context->amd)
        return context;
    context->amd = calloc(1, sizeof(*context->amd));
    if (context->amd && list_groups(context->kind, context->amd))
        return context;
    dm_gl_amd_forget(context);
    dm_gl_raise(context, GL_OUT_OF_MEMORY);
    return NULL;
}

const struct dm_amd_group *dm_amd_group(struct dm_gl_context *context, GLuint id)
{
    if (context && id < context->amd->groups.count)
        return &context->amd->groups.items[id];
    if (context)
        dm_gl_raise(context, GL_INVALID_VALUE);
    return NULL;
}

static const struct dm_counter_info *find_counter(struct dm_gl_context *context,
                                                  const struct dm_amd_group *group, GLuint id)
{
    if (id < group->count)
        return &context->kind->catalog.listed.items[group->first + id]->info;
    dm_gl_raise(context, GL_INVALID_VALUE);
    return NULL;
}

static void give_ids(uint32_t total, GLint *count, GLsizei room, GLuint *ids)
{
    if (count)
        *count = (GLint)total;
    for (GLsizei i = 0; ids && i < room && (uint32_t)i < total; i++)
        ids[i] = (GLuint)i;
}

/* apitrace passes exactly the length that we reported, so a name that just fits goes without its NUL. */
static void give_text(const char *text, GLsizei room, GLsizei *length, GLchar *out)
{
    size_t whole = strlen(text), written = out && room > 0 ? DM_MIN(whole, (size_t)room) : 0;
    if (out && room > 0)
        memcpy(out, text, written + (written < (size_t)room));
    if (length)
        *length = (GLsizei)(room > 0 && out ? written : whole);
}

void glGetPerfMonitorGroupsAMD(GLint *numGroups, GLsizei groupsSize, GLuint *groups)
{
    const struct dm_gl_context *context = dm_amd_context();
    if (context)
        give_ids(context->amd->groups.count, numGroups, groupsSize, groups);
}

void glGetPerfMonitorCountersAMD(GLuint group, GLint *numCounters, GLint *maxActiveCounters,
                                 GLsizei counterSize, GLuint *counters)
{
    const struct dm_amd_group *found = dm_amd_group(dm_amd_context(), group);
    if (found && !found->source) {
        DM_NEXT(glGetPerfMonitorCountersAMD)
        (found->native, numCounters, maxActiveCounters, counterSize, counters);
    } else if (found) {
        give_ids(found->count, numCounters, counterSize, counters);
        give_ids(found->count, maxActiveCounters, 0, NULL);
    }
}

void glGetPerfMonitorGroupStringAMD(GLuint group, GLsizei bufSize, GLsizei *length, GLchar *groupString)
{
    const struct dm_amd_group *found = dm_amd_group(dm_amd_context(), group);
    if (found && !found->source)
        DM_NEXT(glGetPerfMonitorGroupStringAMD)(found->native, bufSize, length, groupString);
    else if (found)
        give_text(found->source->name, bufSize, length, groupString);
}

void glGetPerfMonitorCounterStringAMD(GLuint group, GLuint counter, GLsizei bufSize, GLsizei *length,
                                      GLchar *counterString)
{
    struct dm_gl_context *context = dm_amd_context();
    const struct dm_amd_group *found = dm_amd_group(context, group);
    if (found && !found->source)
        DM_NEXT(glGetPerfMonitorCounterStringAMD)(found->native, counter, bufSize, length, counterString);
    const struct dm_counter_info *info =
        found && found->source ? find_counter(context, found, counter) : NULL;
    if (info)
        give_text(info->id, bufSize, length, counterString);
}

void glGetPerfMonitorCounterInfoAMD(GLuint group, GLuint counter, GLenum pname, void *data)
{
    struct dm_gl_context *context = dm_amd_context();
    const struct dm_amd_group *found = dm_amd_group(context, group);
    if (found && !found->source)
        DM_NEXT(glGetPerfMonitorCounterInfoAMD)(found->native, counter, pname, data);
    const struct dm_counter_info *info =
        found && found->source ? find_counter(context, found, counter) : NULL;
    if (!info)
        return;

    /* Never GL_PERCENTAGE_AMD, which promises at most 100. */
    bool is_real = info->type == DM_TYPE_FLOAT64;
    if (pname != GL_COUNTER_TYPE_AMD && pname != GL_COUNTER_RANGE_AMD)
        dm_gl_raise(context, GL_INVALID_ENUM);
    else if (data && pname == GL_COUNTER_TYPE_AMD)
        *(GLenum *)data = is_real ? GL_FLOAT : GL_UNSIGNED_INT64_AMD;
    else if (data && is_real)
        memcpy(data, (float[]){0, FLT_MAX}, 2 * sizeof(float));
    else if (data)
        memcpy(data, (uint64_t[]){0, UINT64_MAX}, 2 * sizeof(uint64_t));
}

size_t dm_amd_native_size(GLuint group, GLuint counter)
{
    GLenum type = 0;
    DM_NEXT(glGetPerfMonitorCounterInfoAMD)(group, counter, GL_COUNTER_TYPE_AMD, &type);
    return type == GL_UNSIGNED_INT64_AMD ? sizeof(uint64_t) : sizeof(GLuint);
}
