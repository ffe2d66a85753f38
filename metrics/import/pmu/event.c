#include "metrics/import/pmu/event.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

struct encoding {
    struct dm_arena *arena;
    const json_t *entry;
    const char *name, *pmu, *terms, *counters;
    struct dm_error *error;
};

static const char *pmu_of(struct dm_arena *arena, const char *unit)
{
    static const char *const exceptions[][2] = {
        {"", "cpu"},
        {"QPI LL", "uncore_qpi"},
        {"UPI LL", "uncore_upi"},
        {"CBO", "uncore_cbox"},
        {"SBO", "uncore_sbox"},
        {"HAC_CBO", "uncore_hac_cbox"},
        {"iMPH-U", "uncore_arb"},
        {"NCU", "uncore_ncu|uncore_cncu|uncore_clock"},
        {"L3PMC", "amd_l3"},
        {"DFPMC", "amd_df"},
        {"UMCPMC", "amd_umc"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(exceptions); i++) {
        if (!strcasecmp(unit, exceptions[i][0]))
            return exceptions[i][1];
    }
    if (!strncmp(unit, "cpu", strlen("cpu")))
        return unit;
    return dm_pmu_print(arena, "uncore_%s", dm_pmu_lower(arena, unit));
}

const char *dm_pmu_usual_counters(const char *pmu)
{
    if (strstr(pmu, "free_running") || !strcmp(pmu, "power") || !strcmp(pmu, "msr") || strstr(pmu, "cstate_"))
        return NULL;
    return strstr(pmu, "_arb") ? "0,1" : "0,1,2,3";
}

static const char *field(const struct encoding *encoding, const char *key)
{
    return dm_pmu_field(encoding->arena, encoding->entry, key);
}

/* An absent field is 0. Of a list, the first is taken. */
static bool read_number(const struct encoding *encoding, const char *key, uint64_t *number)
{
    const char *text = field(encoding, key);
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    /* Some exports write 1 as 1.0. */
    if (*end == '.')
        end += 1 + strspn(end + 1, "0");
    end += strspn(end, " ");
    return !*text || (isdigit((unsigned char)*text) && !errno && (!*end || *end == ',')) ||
           DM_FAIL(encoding->error, "its %s \"%.64s\" is not a number", key, text);
}

static void add_term(struct encoding *encoding, const char *term, uint64_t value)
{
    if (value)
        encoding->terms = dm_pmu_print(encoding->arena, "%s,%s=%#" PRIx64, encoding->terms, term, value);
}

/* The name says which controller and which counter. The order of "Counter" differs between CPUs. */
static bool encode_free_running(struct encoding *encoding)
{
    static const char *const kinds[] = {"*MC[0-9]_TOTAL_*", "*MC[0-9]_RDCAS_*", "*MC[0-9]_WRCAS_*"};
    for (unsigned i = 0; i < DM_COUNT_OF(kinds); i++) {
        if (fnmatch(kinds[i], encoding->name, 0) != 0)
            continue;
        const char *box = strpbrk(strstr(encoding->name, "MC"), "0123456789");
        encoding->pmu = dm_pmu_print(encoding->arena, "uncore_imc_free_running_%c", *box);
        encoding->terms = dm_pmu_print(encoding->arena, "event=0xff,umask=%#x", (i + 1) << 4);
        return true;
    }
    return DM_FAIL(encoding->error, "its name does not say which free-running counter it is");
}

/* Intel's files give the core's fixed counters codes that the kernel knows by their programmable twins. */
static const char *fixed_core_terms(const char *name)
{
    static const char *const twins[][2] = {
        {"INST_RETIRED.ANY", "event=0xc0"},
        {"CPU_CLK_UNHALTED.THREAD", "event=0x3c"},
        {"CPU_CLK_UNHALTED.CORE", "event=0x3c"},
        {"CPU_CLK_UNHALTED.THREAD_ANY", "event=0x3c,any=1"},
        {"CPU_CLK_UNHALTED.REF", "event=0,umask=0x3"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(twins); i++) {
        if (!strcasecmp(name, twins[i][0]))
            return twins[i][1];
    }
    return NULL;
}

static bool encode_register(struct encoding *encoding)
{
    static const struct {
        uint64_t index;
        const char *term;
    } registers[] = {{0x1a6, "offcore_rsp"}, {0x1a7, "offcore_rsp"}, {0x3f6, "ldlat"}, {0x3f7, "frontend"}};
    uint64_t index, value;
    if (!read_number(encoding, "MSRIndex", &index) || !read_number(encoding, "MSRValue", &value))
        return false;
    for (size_t i = 0; i < DM_COUNT_OF(registers); i++) {
        if (index == registers[i].index) {
            add_term(encoding, registers[i].term, value);
            return true;
        }
    }
    return !index || DM_FAIL(encoding->error, "no term is known for its MSRIndex %#" PRIx64, index);
}

/* Linux's filters are terms. Intel's mostly name a register and give no value, and perf drops them too. */
static bool encode_filter(struct encoding *encoding)
{
    const char *filter = field(encoding, "Filter");
    uint64_t value = 0;
    if (strchr(filter, '='))
        encoding->terms = dm_pmu_print(encoding->arena, "%s,%s", encoding->terms, filter);
    else if (!strcmp(filter, "Filter1") && !read_number(encoding, "FILTER_VALUE", &value))
        return false;
    add_term(encoding, "config1", value << 32);
    return true;
}

static bool encode_fields(struct encoding *encoding)
{
    static const char *const fields[][2] = {
        {"CounterMask", "cmask"}, {"EdgeDetect", "edge"},       {"Invert", "inv"},
        {"AnyThread", "any"},     {"PortMask", "ch_mask"},      {"FCMask", "fc_mask"},
        {"RdWrMask", "rdwrmask"}, {"EnAllCores", "enallcores"}, {"EnAllSlices", "enallslices"},
        {"SliceId", "sliceid"},   {"ThreadMask", "threadmask"}, {"Equal", "eq"},
    };
    uint64_t event, extension, umask, umask_extension, ports, flows, config;
    if (!read_number(encoding, "EventCode", &event) || !read_number(encoding, "ExtSel", &extension) ||
        !read_number(encoding, "UMask", &umask) || !read_number(encoding, "UMaskExt", &umask_extension) ||
        !read_number(encoding, "PortMask", &ports) || !read_number(encoding, "FCMask", &flows) ||
        !read_number(encoding, "ConfigCode", &config))
        return false;
    encoding->terms = dm_pmu_print(encoding->arena, "%s=%#" PRIx64, config ? "config" : "event",
                                   config ? config : event | extension << 8);
    add_term(encoding, "umask", ports || flows ? umask : umask | umask_extension << 8);
    for (size_t i = 0; i < DM_COUNT_OF(fields); i++) {
        uint64_t value;
        if (!read_number(encoding, fields[i][0], &value))
            return false;
        add_term(encoding, fields[i][1], value);
    }
    return encode_register(encoding) && encode_filter(encoding);
}

static bool choose_counters(struct encoding *encoding)
{
    const char *listed = field(encoding, "Counter");
    encoding->counters = dm_pmu_usual_counters(encoding->pmu);
    /* Fixed counters are one to an event. Some files number the core's from 32. */
    if (!encoding->counters || strcasestr(listed, "fixed") || strtoul(listed, NULL, 10) >= 32)
        encoding->counters = NULL;
    else if (*listed)
        encoding->counters = listed;
    else if (!strcmp(encoding->pmu, "uncore_arb") &&
             !strncmp(encoding->terms, "event=0x80", strlen("event=0x80")))
        encoding->counters = "0"; /* The kernel's constraint, which older files leave out. */
    return !encoding->counters || !encoding->counters[strspn(encoding->counters, "0123456789, ")] ||
           DM_FAIL(encoding->error, "its Counter \"%.64s\" is not a list of numbers", listed);
}

static bool encode(struct encoding *encoding)
{
    for (const char *at = encoding->pmu; *at; at++) {
        if (!isascii(*at))
            return DM_FAIL(encoding->error, "its Unit is not ASCII, so no PMU has that name");
    }
    const char *type = field(encoding, "CounterType");
    bool is_core = !strncmp(encoding->pmu, "cpu", strlen("cpu"));
    /* A free-running event has no code, so a type that was misread would count event 0. */
    if (*type && strcasecmp(type, "PGMABLE") != 0 && strcasecmp(type, "FIXED") != 0 &&
        strcasecmp(type, "FREERUN") != 0)
        return DM_FAIL(encoding->error, "its CounterType \"%.64s\" is not PGMABLE, FIXED or FREERUN", type);
    if (!strcasecmp(type, "FREERUN") && !strstr(encoding->pmu, "free_running"))
        return encode_free_running(encoding);
    if (!is_core && (!strcasecmp(type, "FIXED") || !strcasecmp(field(encoding, "Counter"), "FIXED"))) {
        encoding->terms = "event=0xff";
        return true;
    }
    if (is_core && (encoding->terms = fixed_core_terms(encoding->name)))
        return true;
    if (is_core && !*field(encoding, "EventCode") && !*field(encoding, "ConfigCode") &&
        !*field(encoding, "UMask"))
        return DM_FAIL(encoding->error, "it has no EventCode");
    return encode_fields(encoding) && choose_counters(encoding);
}

bool dm_pmu_import_event(struct dm_pmu_table *table, const json_t *entry, const char *unit,
                         struct dm_error *error)
{
    struct encoding encoding = {table->arena, entry, .pmu = pmu_of(table->arena, unit), .error = error};
    encoding.name = field(&encoding, "EventName");
    const char *symbol = dm_pmu_symbol(table->arena, unit, encoding.name);
    if (strlen(symbol) > DM_PMU_NAME_LIMIT || *symbol == '_')
        return DM_FAIL(error, "a name starts with a letter or a digit, and has at most %d",
                       DM_PMU_NAME_LIMIT);
    const char *brief = field(&encoding, "BriefDescription");
    struct dm_pmu_counter counter = {
        .symbol = symbol,
        .name = encoding.name,
        .category = *unit ? unit : "CPU",
        .description = *brief ? brief : field(&encoding, "PublicDescription"),
        .value = dm_pmu_print(table->arena, "@%s", symbol),
        .scale_unit = field(&encoding, "ScaleUnit"),
    };
    if (!encode(&encoding) || !dm_pmu_table_add_counter(table, &counter, error))
        return false;
    dm_pmu_table_add_input(table, symbol, encoding.pmu, encoding.terms, encoding.counters);
    return true;
}
