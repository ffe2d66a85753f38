/*
 * The kernel's side of perf_event_open, preloaded. PMUs of type 4000 and up are its own, and as strict as
 * the uncore driver. Each read of an event adds a million times its weight: 1 + event + 2 * umask.
 * The core's hardware events become the real task clock.
 *
 * DM_TEST_PERF may be "deny", "busy", "vanish", "multiplex" or "log", which prints each event that counts.
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma GCC visibility push(default)

enum {
    FIRST_TYPE = 4000,
    ARB_TYPE = 4100,
    XE_TYPE = 4200,
    FILE_LIMIT = 1 << 14,
    MEMBER_LIMIT = 64,
    STEP = 1000000,
};

struct group {
    uint32_t type, count, programmable;
    int cpu;
    uint64_t reads, configs[MEMBER_LIMIT];
};

static struct group *_Atomic groups[FILE_LIMIT];

static bool is_mode(const char *mode)
{
    const char *chosen = getenv("DM_TEST_PERF");
    return chosen && !strcmp(chosen, mode);
}

static long refuse(int cause)
{
    errno = cause;
    return -1;
}

static bool is_xe_valid(uint64_t config)
{
    unsigned gt = config >> 60, class = config >> 20 & 0xff, instance = config >> 12 & 0xff;
    return !gt && (!class ? !instance : class == 2 && instance < 2);
}

static bool can_join(const struct group *group, const struct perf_event_attr *attributes, int cpu)
{
    if (!group || group->type != attributes->type || group->cpu != cpu || group->count == MEMBER_LIMIT)
        return false;
    if (group->type >= XE_TYPE || (attributes->config & 0xff) == 0xff)
        return true;
    for (uint32_t i = 0; group->type == ARB_TYPE && i < group->count; i++) {
        if ((group->configs[i] & 0xff) == 0x80 && (attributes->config & 0xff) == 0x80)
            return false;
    }
    return group->programmable < (group->type == ARB_TYPE ? 2 : 4);
}

static long open_fake(const struct perf_event_attr *attributes, int thread, int cpu, int leader)
{
    if (thread != -1 || cpu < 0 || attributes->sample_period || attributes->exclude_kernel ||
        attributes->exclude_user || attributes->exclude_hv || attributes->exclude_idle ||
        attributes->read_format !=
            (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING))
        return refuse(EINVAL);
    if (attributes->type == XE_TYPE && !is_xe_valid(attributes->config))
        return refuse(ENOENT);
    if (is_mode("busy"))
        return refuse(EBUSY);
    if (leader >= 0 && !can_join(groups[leader], attributes, cpu)) {
        puts("refused");
        return refuse(EINVAL);
    }
    int file = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (file < 0 || file >= FILE_LIMIT)
        return refuse(EMFILE);
    if (leader < 0)
        groups[file] = calloc(1, sizeof(struct group));
    struct group *group = groups[leader < 0 ? file : leader];
    group->type = attributes->type;
    group->cpu = cpu;
    group->configs[group->count++] = attributes->config;
    group->programmable += (attributes->config & 0xff) != 0xff;
    if (is_mode("log") && !attributes->disabled)
        printf("open %u %d %llu %llu\n", attributes->type, cpu, attributes->config, attributes->config1);
    return file;
}

/* The caller may have passed fewer than six. */
__attribute__((no_sanitize("address"))) long syscall(long number, ...)
{
    long (*next)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number != SYS_perf_event_open)
        return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);

    struct perf_event_attr attributes = *(const struct perf_event_attr *)words[0];
    if (is_mode("deny"))
        return refuse(EACCES);
    if (attributes.type >= FIRST_TYPE)
        return open_fake(&attributes, (int)words[1], (int)words[2], (int)words[3]);
    if (attributes.type == PERF_TYPE_HARDWARE) {
        attributes.type = PERF_TYPE_SOFTWARE;
        attributes.config = PERF_COUNT_SW_TASK_CLOCK;
    }
    return next(number, &attributes, words[1], words[2], words[3], words[4]);
}

static ssize_t read_fake(struct group *group, uint64_t *words, size_t size)
{
    size_t needed = (3 + group->count) * sizeof(uint64_t);
    if (size < needed)
        return refuse(ENOSPC);
    if (++group->reads > 1 && is_mode("vanish"))
        return refuse(ENODEV);
    words[0] = group->count;
    words[1] = group->reads * STEP;
    words[2] = is_mode("multiplex") ? words[1] / 2 : words[1];
    for (uint32_t i = 0; i < group->count; i++)
        words[3 + i] = words[2] * (1 + (group->configs[i] & 0xff) + 2 * (group->configs[i] >> 8 & 0xff));
    return (ssize_t)needed;
}

ssize_t read(int file, void *buffer, size_t size)
{
    struct group *group = file >= 0 && file < FILE_LIMIT ? groups[file] : NULL;
    if (group)
        return read_fake(group, buffer, size);
    return ((ssize_t(*)(int, void *, size_t))dlsym(RTLD_NEXT, "read"))(file, buffer, size);
}

int close(int file)
{
    if (file >= 0 && file < FILE_LIMIT)
        free(atomic_exchange(&groups[file], NULL));
    return ((int (*)(int))dlsym(RTLD_NEXT, "close"))(file);
}
