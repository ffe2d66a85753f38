#include "metrics/sources/pmu/machine.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "metrics/sources/pmu/pattern.h"

#define PMUS "bus/event_source/devices"
#define CPUS "devices/system/cpu"

enum {
    CPU_LIMIT = 1 << 14,
    CPU_LIST_SIZE = 4096,
};

/* Where a term goes: its bits, low one first, fill the set bits of the mask. */
struct dm_pmu_format {
    const char *term;
    uint32_t word;
    uint64_t mask; /* 0 for a term that the PMU lacks. */
};

static const char *sysfs(void)
{
    const char *root = secure_getenv("SYSFS_PATH");
    return root && *root ? root : "/sys";
}

__attribute__((format(printf, 3, 4))) static bool read_line(char *line, size_t size, const char *format, ...)
{
    char name[PATH_MAX / 2], path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof(name), format, arguments);
    va_end(arguments);
    snprintf(path, sizeof(path), "%s/%s", sysfs(), name);

    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, line, size - 1);
    if (file >= 0)
        close(file);
    line[DM_MAX(length, 0)] = '\0';
    line[strcspn(line, "\n")] = '\0';
    return *line;
}

/* Takes "3" or "0-7" from a list that commas separate. */
static bool next_range(const char **text, unsigned long limit, unsigned long *first, unsigned long *last)
{
    char *end;
    *first = *last = strtoul(*text, &end, 10);
    if (end == *text)
        return false;
    if (*end == '-')
        *last = strtoul(end + 1, &end, 10);
    *text = end + (*end == ',');
    return *last < limit;
}

static int compare_names(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *const *list_directory(struct dm_arena *arena, const char *path)
{
    static const char *const none[] = {NULL};
    DM_ARRAY(const char *) names = {0};
    DIR *directory = opendir(path);
    if (!directory)
        return none;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *name = entry->d_name[0] == '.' ? NULL : dm_arena_printf(arena, "%s", entry->d_name);
        arena->failed |= name && !DM_PUSH(&names, name);
    }
    closedir(directory);
    const char **kept = dm_arena_alloc(arena, (names.count + 1) * sizeof(*kept));
    if (kept && names.count) {
        memcpy(kept, names.items, names.count * sizeof(*kept));
        qsort(kept, names.count, sizeof(*kept), compare_names);
    }
    free(names.items);
    return kept ? kept : none;
}

static void read_own_cpu_id(char id[DM_CPU_ID_SIZE])
{
#if defined(__x86_64__) || defined(__i386__)
    unsigned vendor[3], signature, unused[3];
    __cpuid(0, signature, vendor[0], vendor[2], vendor[1]);
    __cpuid(1, signature, unused[0], unused[1], unused[2]);
    unsigned family = signature >> 8 & 0xf, model = signature >> 4 & 0xf;
    if (family == 0xf)
        family += signature >> 20 & 0xff;
    if (family >= 6)
        model |= (signature >> 16 & 0xf) << 4;
    snprintf(id, DM_CPU_ID_SIZE, "%.12s-%u-%X-%X", (const char *)vendor, family, model, signature & 0xf);
#else
    /* Arm's mapfile lists MIDR_EL1 without the variant and the revision. */
    if (read_line(id, DM_CPU_ID_SIZE, CPUS "/cpu0/regs/identification/midr_el1"))
        snprintf(id, DM_CPU_ID_SIZE, "0x%016llx", strtoull(id, NULL, 16) & ~0xf0000fULL);
#endif
}

bool dm_cpu_id_matches(const char *id, const char *pattern)
{
    char whole[DM_CPU_PATTERN_LIMIT + 32];
    snprintf(whole, sizeof(whole), "^(%s)(-[[:xdigit:]]+)?$", pattern);
    regex_t expression;
    struct dm_error ignored;
    if (!dm_cpu_pattern_check(pattern, &ignored) ||
        regcomp(&expression, whole, REG_EXTENDED | REG_NOSUB | REG_ICASE))
        return false;
    bool matches = !regexec(&expression, id, 0, NULL, 0);
    regfree(&expression);
    return matches;
}

static const char *family_of(struct dm_arena *arena, const char *name)
{
    const char *number = strrchr(name, '_');
    if (!number || !number[1] || number[1 + strspn(number + 1, "0123456789")])
        return name;
    return dm_arena_printf(arena, "%.*s", (int)(number - name), name);
}

void dm_machine_read(struct dm_machine *machine)
{
    const char *id = secure_getenv("PERF_CPUID");
    if (id)
        snprintf(machine->cpu_id, sizeof(machine->cpu_id), "%s", id);
    else
        read_own_cpu_id(machine->cpu_id);

    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/" PMUS, sysfs());
    for (const char *const *name = list_directory(&machine->arena, path); *name; name++) {
        struct dm_pmu pmu = {.name = *name, .family = family_of(&machine->arena, *name)};
        machine->arena.failed |= !pmu.family || !DM_PUSH(&machine->pmus, pmu);
    }
}

void dm_machine_finish(struct dm_machine *machine)
{
    DM_EACH (pmu, &machine->pmus) {
        free(pmu->cpus.items);
        free(pmu->formats.items);
    }
    free(machine->pmus.items);
    dm_arena_finish(&machine->arena);
}

uint32_t dm_machine_count(const char *level)
{
    char online[CPU_LIST_SIZE], siblings[DM_SYSFS_LINE];
    read_line(online, sizeof(online), CPUS "/online");
    uint32_t count = 0;
    unsigned long cpu, last;
    for (const char *at = online; next_range(&at, CPU_LIMIT, &cpu, &last);) {
        for (; cpu <= last; cpu++)
            count += !level || (read_line(siblings, sizeof(siblings), CPUS "/cpu%lu/topology/%s_cpus_list",
                                          cpu, level) &&
                                strtoul(siblings, NULL, 10) == cpu);
    }
    return DM_MAX(count, 1);
}

bool dm_pmu_is_called(const struct dm_pmu *pmu, const char *name)
{
    return !strcmp(pmu->name, name) || !strcmp(pmu->family, name) ||
           (!strcmp(name, "cpu") && !strncmp(pmu->name, "armv", strlen("armv")));
}

bool dm_pmu_load(struct dm_machine *machine, struct dm_pmu *pmu)
{
    char line[CPU_LIST_SIZE];
    if (!pmu->is_loaded && read_line(line, sizeof(line), PMUS "/%s/type", pmu->name)) {
        pmu->type = (uint32_t)strtoul(line, NULL, 10);
        if (!read_line(line, sizeof(line), PMUS "/%s/cpumask", pmu->name) &&
            !read_line(line, sizeof(line), PMUS "/%s/cpus", pmu->name))
            read_line(line, sizeof(line), CPUS "/online");
        unsigned long cpu, last;
        for (const char *at = line; next_range(&at, CPU_LIMIT, &cpu, &last);) {
            for (; cpu <= last; cpu++)
                machine->arena.failed |= !DM_PUSH(&pmu->cpus, (int)cpu);
        }
    }
    pmu->is_loaded = true;
    return pmu->cpus.count;
}

/* Reads "config1:0-7,21". The three words are terms too, whole. */
static struct dm_pmu_format read_format(const struct dm_pmu *pmu, const char *term)
{
    static const char *const words[] = {"config", "config1", "config2"};
    char line[DM_SYSFS_LINE];
    if (!read_line(line, sizeof(line), PMUS "/%s/format/%s", pmu->name, term))
        snprintf(line, sizeof(line), "%s:0-63", term);
    char *rest = line;
    const char *word = strsep(&rest, ":"), *bits = rest;
    struct dm_pmu_format format = {0};
    for (uint32_t i = 0; bits && i < DM_COUNT_OF(words); i++) {
        unsigned long bit, last;
        while (!strcmp(word, words[i]) && next_range(&bits, 64, &bit, &last)) {
            format.word = i;
            for (; bit <= last; bit++)
                format.mask |= UINT64_C(1) << bit;
        }
    }
    return format;
}

static struct dm_pmu_format find_format(struct dm_machine *machine, struct dm_pmu *pmu, const char *term)
{
    DM_EACH (format, &pmu->formats) {
        if (!strcmp(format->term, term))
            return *format;
    }
    struct dm_pmu_format format = read_format(pmu, term);
    format.term = dm_arena_printf(&machine->arena, "%s", term);
    machine->arena.failed |= !format.term || !DM_PUSH(&pmu->formats, format);
    return format;
}

/* False if the value has more bits than the format. */
static bool deposit(struct dm_pmu_format format, uint64_t value, struct dm_perf_event *event)
{
    event->config[format.word] &= ~format.mask;
    for (uint64_t mask = format.mask; mask; mask &= mask - 1, value >>= 1)
        event->config[format.word] |= value & 1 ? mask & -mask : 0;
    return !value;
}

static bool encode_term(struct dm_machine *machine, struct dm_pmu *pmu, char *term,
                        struct dm_perf_event *event, struct dm_error *error)
{
    const char *name = strsep(&term, "="), *text = term ? term : "1";
    char *end;
    uint64_t value = strtoull(text, &end, 0);
    struct dm_pmu_format format = find_format(machine, pmu, name);
    /* The older power control units have only a umask's top two bits, under another name. */
    if (!format.mask && !strcmp(name, "umask") && value % 64 == 0) {
        format = find_format(machine, pmu, "occ_sel");
        value /= 64;
    }
    if (!format.mask)
        return DM_FAIL(error, "%s has no term \"%s\"", pmu->name, name);
    return (end != text && !*end && deposit(format, value, event)) ||
           DM_FAIL(error, "%s does not fit the term \"%s\" of %s", text, name, pmu->name);
}

bool dm_pmu_encode(struct dm_machine *machine, struct dm_pmu *pmu, const char *terms,
                   struct dm_perf_event *event, struct dm_error *error)
{
    char list[4 * DM_SYSFS_LINE], named[DM_SYSFS_LINE];
    snprintf(list, sizeof(list), "%s", terms);
    event->type = pmu->type;
    char *rest = list;
    for (char *term; (term = strsep(&rest, ","));) {
        char *parts = !strchr(term, '=') && dm_pmu_read_event(pmu, term, "", named) ? named : term;
        for (char *part; (part = strsep(&parts, ","));) {
            if (!encode_term(machine, pmu, part, event, error))
                return false;
        }
    }
    return true;
}

bool dm_pmu_read_event(const struct dm_pmu *pmu, const char *event, const char *suffix,
                       char line[DM_SYSFS_LINE])
{
    return read_line(line, DM_SYSFS_LINE, PMUS "/%s/events/%s%s", pmu->name, event, suffix);
}

const char *const *dm_pmu_list_events(struct dm_machine *machine, const struct dm_pmu *pmu)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/" PMUS "/%s/events", sysfs(), pmu->name);
    return list_directory(&machine->arena, path);
}
