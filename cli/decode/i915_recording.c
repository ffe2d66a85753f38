/* The files of IGT's i915-perf-recorder: the kernel's records, after some that describe the GPU. */
#include <errno.h>
#include <i915_drm.h>
#include <inttypes.h>
#include <string.h>

#include "cli/command.h"
#include "cli/decode/decoder.h"
#include "cli/decode/oa_rows.h"

enum {
    RECORD_VERSION = 1 << 16,
    RECORD_DEVICE,
    RECORD_TOPOLOGY,
    KNOWN_VERSION = 1,
};

struct device_record {
    uint64_t timestamp_frequency;
    uint32_t pci_id, revision, min_frequency, max_frequency, engine_class, engine_instance, format;
    char set[256], guid[40];
    uint32_t pad;
};

struct recording {
    uint64_t offset; /* Of the current record. */
    uint8_t payload[UINT16_MAX];
    size_t size;

    struct device_record described;
    bool has_topology;
    enum dm_oa_format format;
    struct dm_oa_device device;
    struct dm_oa_tables tables;
    struct dm_oa_rows rows;
};

static bool read_version(const struct recording *recording, struct dm_error *error)
{
    uint32_t version = 0;
    memcpy(&version, recording->payload, DM_MIN(recording->size, sizeof(version)));
    return version == KNOWN_VERSION ||
           DM_FAIL(error, "it has format version %u, and this Drawmeter reads version %d", version,
                   KNOWN_VERSION);
}

static bool find_format(struct recording *recording, struct dm_error *error)
{
    uint32_t number = recording->described.format;
    for (recording->format = 0; recording->format < DM_OA_FORMAT_COUNT; recording->format++) {
        if (number && number == dm_oa_format_for_i915(recording->format))
            return true;
    }
    return DM_FAIL(error, "its reports have i915's format %u, and only 5, 10 and 12 are understood", number);
}

static bool read_device(struct recording *recording, struct dm_error *error)
{
    struct device_record *described = &recording->described;
    if (recording->device.chip)
        return DM_FAIL(error, "it describes a second GPU; decode each recording by itself");
    if (recording->size < sizeof(*described))
        return DM_FAIL(error, "the GPU's description has %zu bytes, not %zu", recording->size,
                       sizeof(*described));
    memcpy(described, recording->payload, sizeof(*described));
    described->set[sizeof(described->set) - 1] = '\0';
    if (!described->timestamp_frequency || described->timestamp_frequency > UINT32_MAX)
        return DM_FAIL(error, "no GPU has a timestamp frequency of %" PRIu64 " Hz",
                       described->timestamp_frequency);

    recording->device =
        (struct dm_oa_device){.chip = dm_oa_tables_chip(&recording->tables, described->pci_id),
                              .revision = described->revision,
                              .timestamp_frequency = described->timestamp_frequency,
                              .min_frequency = described->min_frequency,
                              .max_frequency = described->max_frequency};
    if (!recording->device.chip)
        return DM_FAIL(error, "no table is for PCI ID %04x; import the chip's file with --pci-ids",
                       described->pci_id);
    return find_format(recording, error);
}

static bool read_topology(struct recording *recording, struct dm_error *error)
{
    struct dm_oa_device *device = &recording->device;
    if (!device->chip || recording->has_topology)
        return DM_FAIL(error, "a topology does not follow the GPU's description");
    if (!dm_oa_device_read_topology(device, recording->payload, recording->size, error))
        return false;
    recording->has_topology = true;

    const struct dm_oa_chip *chip =
        device->chip->in_igt ? dm_oa_chip_by_name(device->chip->in_igt) : device->chip;
    dm_cli_need_memory(dm_oa_tables_bind(&recording->tables, chip, DM_OA_KERNEL_I915, device));
    const struct dm_oa_set *set = dm_oa_tables_set(&recording->tables, recording->described.set);
    if (!set)
        return DM_FAIL(error, "no table for %s has the set \"%s\"; run drawmeter import oa-%s.xml, from %s",
                       chip->name, recording->described.set, chip->name, dm_oa_chip_origin(chip));
    return dm_oa_rows_start(&recording->rows, &recording->tables, set, recording->format,
                            device->timestamp_frequency, error);
}

static bool read_sample(struct recording *recording, struct dm_error *error)
{
    if (!recording->has_topology)
        return DM_FAIL(error, "a sample comes before the GPU's description and topology");
    if (recording->size != dm_oa_report_size(recording->format))
        return DM_FAIL(error, "a sample has %zu bytes, not %zu", recording->size,
                       dm_oa_report_size(recording->format));
    dm_oa_rows_add(&recording->rows, recording->payload);
    return true;
}

static bool read_record(struct recording *recording, uint32_t type, struct dm_error *error)
{
    switch (type) {
    case RECORD_VERSION:
        return read_version(recording, error);
    case RECORD_DEVICE:
        return read_device(recording, error);
    case RECORD_TOPOLOGY:
        return read_topology(recording, error);
    case DRM_I915_PERF_RECORD_SAMPLE:
        return read_sample(recording, error);
    case DRM_I915_PERF_RECORD_OA_REPORT_LOST:
    case DRM_I915_PERF_RECORD_OA_BUFFER_LOST:
        recording->rows.status = DM_STATUS_SAMPLES_LOST;
        return true;
    default:
        return true;
    }
}

static bool read_records(struct recording *recording, FILE *file, const char *path, struct dm_error *error)
{
    struct drm_i915_perf_record_header header;
    size_t got;
    for (; (got = fread(&header, 1, sizeof(header), file)) == sizeof(header);
         recording->offset += header.size) {
        if (header.size < sizeof(header))
            return DM_FAIL(error, "at byte %" PRIu64 ": a record cannot have %u bytes", recording->offset,
                           header.size);
        recording->size = header.size - sizeof(header);
        if (fread(recording->payload, 1, recording->size, file) < recording->size)
            break;
        if (!read_record(recording, header.type, error))
            return DM_FAIL_IN(error, "at byte %" PRIu64, recording->offset);
    }
    if (ferror(file))
        return DM_FAIL(error, "%s", strerror(errno));
    if (!recording->has_topology)
        return DM_FAIL(error, "it is cut short before the GPU's description and topology are complete");
    if (got)
        dm_cli_warn("%s is cut short; the samples before byte %" PRIu64 " were decoded", path,
                    recording->offset);
    return true;
}

static void complain(const char *message)
{
    dm_cli_warn("%s", message);
}

static bool decode(FILE *file, const char *path, struct dm_error *error)
{
    struct recording *recording = dm_cli_need(calloc(1, sizeof(*recording)));
    dm_cli_need_memory(dm_oa_tables_load(&recording->tables, complain));
    bool decoded = read_records(recording, file, path, error);
    dm_oa_rows_finish(&recording->rows);
    dm_oa_tables_finish(&recording->tables);
    free(recording);
    return decoded;
}

static bool recognises(const void *start, size_t size)
{
    const uint32_t type = RECORD_VERSION;
    return size >= sizeof(type) && !memcmp(start, &type, sizeof(type));
}

const struct dm_decoder dm_i915_decoder = {"an i915-perf-recorder file", recognises, decode};
