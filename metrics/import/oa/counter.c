#include "metrics/import/oa/counter.h"

#include <string.h>

#include "base/array.h"
#include "base/value.h"

enum {
    SYMBOL_LIMIT = 120 /* So that oa.<Set>.<Symbol> fits in an ID. */
};

/* Any other unit is something that is counted, such as pixels or messages. */
static const struct {
    const char *intel, *own;
} units[] = {
    {"ns", "ns"},         {"us", "us"},       {"hz", "Hz"},     {"mhz", "MHz"},
    {"cycles", "cycles"}, {"bytes", "bytes"}, {"gbps", "GB/s"}, {"percent", "percent"},
};

static const struct hardware_counter {
    const char *id, *name, *description, *unit;
    bool is_real;
    const char *equation; /* Of the first of `origins` that a set has. */
    const char *origins[3];
} hardware_family[] = {
    {"gpu.cycles", "GPU cycles", "Cycles of the GPU's core clock.", "cycles", false, "%s", {"GpuCoreClocks"}},
    {"gpu.busy",
     "GPU busy",
     "Share of cycles in which the GPU had work.",
     "percent",
     true,
     "%s",
     {"GpuBusy", "GPU_BUSY"}},
    /* Intel's own frequency multiplies integers, which wrap after some seconds. */
    {"gpu.frequency",
     "GPU frequency",
     "Mean rate of the GPU's core clock.",
     "Hz",
     true,
     "%s / @GPU_TIME * $GpuTimestampFrequency",
     {"GpuCoreClocks"}},
    {"shader.busy",
     "Shader cores busy",
     "Share of cycles in which a shader core executed, averaged over the cores.",
     "percent",
     true,
     "%s",
     {"XveActive", "EuActive", "XVE_ACTIVE"}},
    {"memory.bytes_read",
     "Memory bytes read",
     "Bytes that the GPU read from beyond its own caches.",
     "bytes",
     false,
     "%s",
     {"GtiReadThroughput", "GPU_MEMORY_BYTE_READ"}},
    {"memory.bytes_written",
     "Memory bytes written",
     "Bytes that the GPU wrote beyond its own caches.",
     "bytes",
     false,
     "%s",
     {"GtiWriteThroughput", "GPU_MEMORY_BYTE_WRITE"}},
};

bool dm_oa_read_symbol(const struct dm_xml_element *element, const char *attribute, const char **symbol,
                       struct dm_error *error)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return dm_xml_require(element, attribute, symbol, error) &&
           ((!(*symbol)[strspn(*symbol, allowed)] && strlen(*symbol) <= SYMBOL_LIMIT) ||
            DM_FAIL(error, "%s \"%.200s\" must be at most %d letters, digits and \"_\"", attribute, *symbol,
                    SYMBOL_LIMIT));
}

json_t *dm_oa_read_text(const struct dm_xml_element *element, const char *attribute, const char *fallback)
{
    const char *text = dm_xml_attribute(element, attribute);
    if (!text || !*text)
        text = fallback;
    return json_stringn(text, dm_fitting_length(text));
}

bool dm_oa_declare_counter(const struct dm_oa_scope *scope, const struct dm_xml_element *element,
                           struct dm_error *error)
{
    const char *symbol, *type;
    if (!dm_oa_read_symbol(element, "symbol_name", &symbol, error) ||
        !dm_xml_require(element, "data_type", &type, error))
        return false;
    bool is_real = !strcmp(type, "float") || !strcmp(type, "double");
    if (!is_real && strcmp(type, "uint64") != 0 && strcmp(type, "uint32") != 0)
        return DM_FAIL(error, "unknown data_type \"%s\"", type);
    if (json_object_get(scope->is_real, symbol))
        return DM_FAIL(error, "its set has it twice");
    return !json_object_set_new(scope->is_real, symbol, json_boolean(is_real)) || DM_FAIL_MEMORY(error);
}

static const char *read_unit(const struct dm_xml_element *element, bool is_real)
{
    const char *unit = dm_xml_attribute(element, "units");
    for (size_t i = 0; unit && i < DM_COUNT_OF(units); i++) {
        if (!strcasecmp(unit, units[i].intel))
            return units[i].own;
    }
    const char *kind = dm_xml_attribute(element, "semantic_type");
    return is_real && !(kind && !strcmp(kind, "event")) ? "ratio" : "count";
}

bool dm_oa_define_counter(const struct dm_oa_scope *scope, const struct dm_xml_element *element,
                          json_t *counters, struct dm_error *error)
{
    const char *symbol = dm_xml_attribute(element, "symbol_name"), *equation, *available, *maximum;
    bool is_real = json_is_true(json_object_get(scope->is_real, symbol));
    if (!dm_xml_require(element, "equation", &equation, error) ||
        !dm_oa_translate(scope, element, "equation", !is_real, &equation, error) ||
        !dm_oa_translate(scope, element, "availability", false, &available, error) ||
        !dm_oa_translate(scope, element, "max_equation", !is_real, &maximum, error))
        return false;

    json_t *counter = json_pack(
        "{s:s+ s:o s:o s:o s:s s:s* s:s s:s* s:s*}", "id", "oa.", symbol, "name",
        dm_oa_read_text(element, "name", symbol), "category", dm_oa_read_text(element, "mdapi_group", "GPU"),
        "description", dm_oa_read_text(element, "description", symbol), "unit", read_unit(element, is_real),
        "type", is_real ? "float64" : NULL, "equation", equation, "available", available, "maximum", maximum);
    return !json_array_append_new(counters, counter) || DM_FAIL_MEMORY(error);
}

static json_t *find_origin(const json_t *counters, const struct hardware_counter *wanted, const char **symbol)
{
    size_t i;
    json_t *counter;
    json_array_foreach (counters, i, counter) {
        *symbol = strchr(json_string_value(json_object_get(counter, "id")), '.') + 1;
        for (size_t j = 0; j < DM_COUNT_OF(wanted->origins) && wanted->origins[j]; j++) {
            if (!strcmp(*symbol, wanted->origins[j]) &&
                (wanted->is_real || !json_object_get(counter, "type")))
                return counter;
        }
    }
    return NULL;
}

bool dm_oa_add_hardware_family(json_t *counters)
{
    for (size_t i = 0; i < DM_COUNT_OF(hardware_family); i++) {
        const struct hardware_counter *entry = &hardware_family[i];
        const char *symbol;
        json_t *origin = find_origin(counters, entry, &symbol);
        if (origin &&
            json_array_append_new(counters, json_pack("{s:s s:s s:s s:s s:s s:s* s:o s:O*}", "id", entry->id,
                                                      "name", entry->name, "category", "Hardware",
                                                      "description", entry->description, "unit", entry->unit,
                                                      "type", entry->is_real ? "float64" : NULL, "equation",
                                                      json_sprintf(entry->equation, symbol), "available",
                                                      json_object_get(origin, "available"))))
            return false;
    }
    return true;
}
