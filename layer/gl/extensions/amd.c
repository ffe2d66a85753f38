#include "layer/gl/extensions/amd.h"

#include <string.h>

#include "layer/gl/measure/meter.h"

struct monitor {
    GLuint native; /* Made when one of the driver's counters is first selected. */
    bool is_active, has_run;
    struct dm_gl_range range; /* Its selection is NULL until it is needed, and after each change. */
    bool is_selected[];       /* Per listed counter. */
};

static void drop_selection(struct monitor *monitor)
{
    dm_selection_destroy(monitor->range.selection);
    free(monitor->range.values);
    monitor->range = (struct dm_gl_range){0};
}

static void free_monitor(void *monitor)
{
    drop_selection(monitor);
    free(monitor);
}

void dm_gl_amd_forget(struct dm_gl_context *context)
{
    if (!context->amd)
        return;
    dm_map_finish(&context->amd->monitors, free_monitor);
    free(context->amd->groups.items);
    free(context->amd);
    context->amd = NULL;
}

/* Raises GL_INVALID_VALUE for an unknown ID. */
static struct monitor *find_monitor(struct dm_gl_context *context, GLuint id)
{
    struct monitor *monitor = context ? dm_map_pointer(&context->amd->monitors, id) : NULL;
    if (context && !monitor)
        dm_gl_raise(context, GL_INVALID_VALUE);
    return monitor;
}

static bool is_count(struct dm_gl_context *context, GLint count)
{
    if (context && count < 0)
        dm_gl_raise(context, GL_INVALID_VALUE);
    return context && count >= 0;
}

void glGenPerfMonitorsAMD(GLsizei n, GLuint *monitors)
{
    struct dm_gl_context *context = dm_amd_context();
    for (GLsizei i = 0, count = is_count(context, n) && monitors ? n : 0; i < count; i++) {
        struct monitor *monitor = calloc(1, sizeof(*monitor) + context->kind->catalog.listed.count);
        if (!monitor ||
            !dm_map_insert(&context->amd->monitors, context->amd->last_monitor + 1, (uintptr_t)monitor)) {
            free(monitor);
            dm_gl_raise(context, GL_OUT_OF_MEMORY);
            return;
        }
        monitors[i] = ++context->amd->last_monitor;
    }
}

void glDeletePerfMonitorsAMD(GLsizei n, GLuint *monitors)
{
    struct dm_gl_context *context = dm_amd_context();
    GLsizei count = is_count(context, n) && monitors ? n : 0;
    for (GLsizei i = 0; i < count; i++) {
        if (!find_monitor(context, monitors[i]))
            return;
    }
    for (GLsizei i = 0; i < count; i++) {
        struct monitor *monitor = (void *)dm_map_remove(&context->amd->monitors, monitors[i]);
        if (!monitor)
            continue;
        if (monitor->native)
            DM_NEXT(glDeletePerfMonitorsAMD)(1, &monitor->native);
        dm_gl_range_cancel(context, &monitor->range);
        free_monitor(monitor);
    }
}

static GLenum begin_range(struct dm_gl_context *context, struct monitor *monitor)
{
    const struct dm_catalog *catalog = &context->kind->catalog;
    if (!monitor->range.selection) {
        const struct dm_counter **counters = calloc(catalog->listed.count, sizeof(struct dm_counter *));
        uint32_t count = 0;
        for (uint32_t i = 0; counters && i < catalog->listed.count; i++) {
            if (monitor->is_selected[i])
                counters[count++] = catalog->listed.items[i];
        }
        monitor->range.values = counters ? calloc(count + 1, sizeof(union dm_value)) : NULL;
        monitor->range.selection = monitor->range.values ? dm_selection_create(counters, count) : NULL;
        free(counters);
    }
    if (!monitor->range.selection) {
        drop_selection(monitor);
        return GL_OUT_OF_MEMORY;
    }
    return monitor->range.selection->pass_count > 1 ? GL_INVALID_OPERATION
                                                    : dm_gl_range_begin(context, &monitor->range, true);
}

static bool select_native(struct dm_gl_context *context, struct monitor *monitor, GLboolean enable,
                          GLuint group, GLint count, GLuint *counters)
{
    dm_gl_take_error(context);
    if (!monitor->native) {
        DM_NEXT(glGenPerfMonitorsAMD)(1, &monitor->native);
        if (monitor->is_active)
            DM_NEXT(glBeginPerfMonitorAMD)(monitor->native);
    }
    DM_NEXT(glSelectPerfMonitorCountersAMD)(monitor->native, enable, group, count, counters);
    return !dm_gl_take_error(context);
}

static bool select_ours(struct dm_gl_context *context, struct monitor *monitor, GLboolean enable,
                        const struct dm_amd_group *group, GLint count, const GLuint *counters)
{
    for (GLint i = 0; i < count; i++) {
        if (!counters || counters[i] >= group->count) {
            dm_gl_raise(context, GL_INVALID_VALUE);
            return false;
        }
    }
    for (GLint i = 0; i < count; i++)
        monitor->is_selected[group->first + counters[i]] = enable;
    return true;
}

void glSelectPerfMonitorCountersAMD(GLuint monitor, GLboolean enable, GLuint group, GLint numCounters,
                                    GLuint *counterList)
{
    struct dm_gl_context *context = dm_amd_context();
    struct monitor *found = find_monitor(context, monitor);
    const struct dm_amd_group *chosen = found ? dm_amd_group(context, group) : NULL;
    if (!chosen || !is_count(context, numCounters) ||
        !(chosen->source ? select_ours(context, found, enable, chosen, numCounters, counterList)
                         : select_native(context, found, enable, chosen->native, numCounters, counterList)))
        return;

    /* Results so far are void, and an active monitor goes on with the new counters. */
    dm_gl_range_cancel(context, &found->range);
    drop_selection(found);
    found->has_run = false;
    GLenum error = found->is_active ? begin_range(context, found) : GL_NO_ERROR;
    if (error)
        dm_gl_raise(context, error);
}

void glBeginPerfMonitorAMD(GLuint monitor)
{
    struct dm_gl_context *context = dm_amd_context();
    struct monitor *found = find_monitor(context, monitor);
    if (!found)
        return;
    GLenum error = found->is_active ? GL_INVALID_OPERATION : begin_range(context, found);
    if (!error && found->native) {
        dm_gl_take_error(context);
        DM_NEXT(glBeginPerfMonitorAMD)(found->native);
        if ((error = dm_gl_take_error(context)))
            dm_gl_range_cancel(context, &found->range);
    }
    if (error) {
        dm_gl_raise(context, error);
        return;
    }
    found->is_active = true;
    found->has_run = false;
}

void glEndPerfMonitorAMD(GLuint monitor)
{
    struct dm_gl_context *context = dm_amd_context();
    struct monitor *found = find_monitor(context, monitor);
    if (found && !found->is_active)
        dm_gl_raise(context, GL_INVALID_OPERATION);
    if (!found || !found->is_active)
        return;
    if (found->native)
        DM_NEXT(glEndPerfMonitorAMD)(found->native);
    found->is_active = false;
    found->has_run = found->range.state == DM_GL_OPEN;
    if (found->has_run)
        dm_gl_range_end(context, &found->range);
}

static GLuint native_fact(const struct monitor *monitor, GLenum name)
{
    GLuint value = 0;
    DM_NEXT(glGetPerfMonitorCounterDataAMD)(monitor->native, name, sizeof(value), &value, NULL);
    return value;
}

static bool is_available(struct dm_gl_context *context, struct monitor *monitor)
{
    if (monitor->has_run && monitor->range.state == DM_GL_ENDED)
        dm_gl_collect(context, NULL);
    return monitor->has_run && monitor->range.state == DM_GL_DONE &&
           (!monitor->native || native_fact(monitor, GL_PERFMON_RESULT_AVAILABLE_AMD));
}

/* Writes as many whole results as fit, and returns their words. With no `words`, it only measures. */
static size_t write_ours(const struct dm_gl_context *context, const struct monitor *monitor, GLuint *words,
                         size_t room)
{
    const union dm_value *value = monitor->range.values;
    size_t used = 0;
    DM_EACH (group, &context->amd->groups) {
        for (GLuint counter = 0; counter < group->count; counter++) {
            if (!monitor->is_selected[group->first + counter])
                continue;
            bool is_real =
                context->kind->catalog.listed.items[group->first + counter]->info.type == DM_TYPE_FLOAT64;
            GLuint result[4] = {(GLuint)(group - context->amd->groups.items), counter};
            size_t length = is_real ? 3 : 4;
            if (used + length > room)
                return used;
            memcpy(result + 2, is_real ? (const void *)&(float){(float)value->real} : value,
                   (length - 2) * sizeof(GLuint));
            if (words)
                memcpy(words + used, result, length * sizeof(GLuint));
            used += length;
            value++;
        }
    }
    return used;
}

static size_t write_native(const struct dm_gl_context *context, const struct monitor *monitor, GLuint *words,
                           size_t room)
{
    GLint bytes = 0;
    if (monitor->native && room >= 3)
        (DM_NEXT(glGetPerfMonitorCounterDataAMD))(monitor->native, GL_PERFMON_RESULT_AMD,
                                                  (GLsizei)(room * sizeof(GLuint)), words, &bytes);
    size_t length = (size_t)bytes / sizeof(GLuint);
    for (size_t at = 0, next; at + 2 < length; at = next) {
        next = at + 2 + dm_amd_native_size(words[at], words[at + 1]) / sizeof(GLuint);
        const struct dm_amd_group *group = context->amd->groups.items + context->amd->groups.count - 1;
        while (!group->source && group->native != words[at])
            group--;
        words[at] = (GLuint)(group - context->amd->groups.items);
    }
    return length;
}

void glGetPerfMonitorCounterDataAMD(GLuint monitor, GLenum pname, GLsizei dataSize, GLuint *data,
                                    GLint *bytesWritten)
{
    struct dm_gl_context *context = dm_amd_context();
    struct monitor *found = find_monitor(context, monitor);
    bool is_known = pname == GL_PERFMON_RESULT_AVAILABLE_AMD || pname == GL_PERFMON_RESULT_SIZE_AMD ||
                    pname == GL_PERFMON_RESULT_AMD;
    if (found && (!data || !is_known))
        dm_gl_raise(context, data ? GL_INVALID_ENUM : GL_INVALID_OPERATION);
    if (!found || !data || !is_known)
        return;

    size_t room = dataSize > 0 ? (size_t)dataSize / sizeof(GLuint) : 0, used = DM_MIN(room, 1);
    if (room && pname == GL_PERFMON_RESULT_SIZE_AMD && found->has_run) {
        *data = (GLuint)(write_ours(context, found, NULL, SIZE_MAX) * sizeof(GLuint)) +
                (found->native ? native_fact(found, pname) : 0);
    } else if (room && pname == GL_PERFMON_RESULT_AMD && is_available(context, found)) {
        used = write_ours(context, found, data, room);
        used += write_native(context, found, data + used, room - used);
    } else if (room) {
        *data = pname == GL_PERFMON_RESULT_AVAILABLE_AMD && is_available(context, found);
    }
    if (bytesWritten)
        *bytesWritten = (GLint)(used * sizeof(GLuint));
}
