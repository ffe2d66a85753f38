#include "metrics/sources/oa/device.h"

#include <i915_drm.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

static const struct dm_oa_chip chips[] = {
    {"hsw", NULL, 75, 7, "402-42e a02-a2e c02-c2e d02-d2e"},
    {"bdw", NULL, 80, 7, "1602-163e"},
    {"chv", NULL, 80, 7, "22b0-22b3"},
    {"sklgt2", NULL, 90, 7, "1912 1916 191a 191b 191d 191e 1921"},
    {"sklgt3", NULL, 90, 7, "1923 1926 1927 192a 192b 192d"},
    {"sklgt4", NULL, 90, 7, "1932 193a 193b 193d"},
    {"kblgt2", NULL, 90, 7, "5912 5916 5917 591a-591e 5921 87c0"},
    {"kblgt3", NULL, 90, 7, "5923 5926 5927"},
    {"cflgt2", NULL, 90, 7,
     "3e91 3e92 3e94 3e96 3e98 3e9a 3e9b 3ea0 3ea3 3ea9 87ca 9b41 9bc2 9bc4-9bc6 9bc8 9bca 9bcc 9be6 9bf6"},
    {"cflgt3", NULL, 90, 7, "3ea2 3ea5-3ea8"},
    {"bxt", NULL, 90, 6, "a84 1a84 1a85 5a84 5a85"},
    {"glk", NULL, 90, 6, "3184 3185"},
    {"cnl", NULL, 100, 7, "5a40-5a5c"},
    {"icl", NULL, 110, 7, "8a50-8a5d 8a70 8a71"},
    {"ehl", NULL, 110, 7, "4541 4551 4555 4557 4570 4571 4e51 4e55 4e57 4e61 4e71"},
    {"tglgt1", NULL, 120, 7, "9a60 9a68 9a70"},
    {"tglgt2", NULL, 120, 7, "9a40 9a49 9a59 9a78 9ac0 9ac9 9ad9 9af8"},
    {"rkl", NULL, 120, 7, "4c80 4c8a-4c8c 4c90 4c9a"},
    {"dg1", NULL, 120, 7, "4905-4909"},
    {"adl", NULL, 120, 7,
     "4626 4628 462a 4680 4682 4688 468a 468b 4690 4692 4693 46a0-46a3 46a6 46a8 46aa 46b0-46b3 46c0-46c3 "
     "46d0-46d4 a720 a721 a780-a783 a788-a78b a7a0 a7a1 a7a8-a7ad"},
    {"acmgt1", NULL, 125, 8, "5693-5695 56a5 56a6 56b0 56b1 56ba-56bd 56c1"},
    {"acmgt2", NULL, 125, 8, "5696 5697 56a3 56a4 56b2 56b3"},
    {"acmgt3", NULL, 125, 8, "5690-5692 56a0-56a2 56be 56bf 56c0 56c2"},
    {"mtlgt2", NULL, 125, 8, "7d40 7d45 7d60"},
    {"mtlgt3", NULL, 125, 8, "7d55 7dd5"},
    {"arlgt1", "mtlgt2", 125, 8, "7d41 7d67 b640"},
    {"arlgt2", "mtlgt3", 125, 8, "7d51 7dd1"},
    {"lnl", NULL, 200, 8, "6420 64a0 64b0"},
    {"bmg", NULL, 200, 8, "e202 e209 e20b-e20d e210-e212 e216 e220-e223"},
    {"ptl", NULL, 300, 10, "b080-b087 b08f b090 b0a0 b0b0 fd80 fd81"},
};

bool dm_oa_ids_include(const char *pci_ids, uint32_t pci_id)
{
    for (char *end;; pci_ids = end) {
        unsigned long first = strtoul(pci_ids, &end, 16);
        if (end == pci_ids)
            return false;
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 16) : first;
        if (first <= pci_id && pci_id <= last)
            return true;
    }
}

const struct dm_oa_chip *dm_oa_chip_by_id(uint32_t pci_id)
{
    for (size_t i = 0; i < DM_COUNT_OF(chips); i++) {
        if (dm_oa_ids_include(chips[i].pci_ids, pci_id))
            return &chips[i];
    }
    return NULL;
}

const struct dm_oa_chip *dm_oa_chip_by_name(const char *name)
{
    for (size_t i = 0; i < DM_COUNT_OF(chips); i++) {
        if (!strcmp(chips[i].name, name))
            return &chips[i];
    }
    return NULL;
}

/* Mesa has dropped Cannon Lake. */
const char *dm_oa_chip_origin(const struct dm_oa_chip *chip)
{
    return chip->generation == 100 ? "lib/i915/perf-configs in IGT's source"
                                   : "src/intel/perf in Mesa's source";
}

enum dm_oa_format dm_oa_chip_format(const struct dm_oa_chip *chip)
{
    if (chip->generation >= 125)
        return chip->generation >= 200 ? DM_OA_FORMAT_PEC64 : DM_OA_FORMAT_A24U40;
    return chip->generation >= 80 ? DM_OA_FORMAT_A32U40 : DM_OA_FORMAT_A45;
}

static void add_core(struct dm_oa_device *device, uint32_t slice, uint32_t core, uint32_t eu_count)
{
    if (slice < DM_OA_SLICE_LIMIT && core < 8)
        device->cores[slice] |= (uint8_t)(1u << core);
    device->eu_count += eu_count;
}

void dm_oa_device_add_core(struct dm_oa_device *device, uint32_t index, uint32_t eu_count)
{
    uint32_t per_slice = device->chip->generation >= 125 ? DM_OA_CORES_PER_SLICE : 8;
    add_core(device, index / per_slice, index % per_slice, eu_count);
}

static bool has_bit(const uint8_t *bits, size_t index)
{
    return bits[index / 8] >> index % 8 & 1;
}

static bool is_within(const struct drm_i915_query_topology_info *info, size_t size)
{
    size_t slices = info->max_slices, cores = slices * info->max_subslices;
    return slices && slices <= DM_OA_SLICE_LIMIT && (slices + 7) / 8 <= size &&
           info->max_subslices <= DM_MIN(8 * info->subslice_stride, 256) &&
           info->max_eus_per_subslice <= 8 * info->eu_stride &&
           info->subslice_offset + slices * info->subslice_stride <= size &&
           info->eu_offset + cores * info->eu_stride <= size;
}

bool dm_oa_device_read_topology(struct dm_oa_device *device, const void *topology, size_t size,
                                struct dm_error *error)
{
    struct drm_i915_query_topology_info info = {0};
    memcpy(&info, topology, DM_MIN(size, sizeof(info)));
    if (size < sizeof(info) || !is_within(&info, size - sizeof(info)))
        return DM_FAIL(error, "the GPU's topology is damaged: its bitmaps do not fit in its %zu bytes", size);

    const uint8_t *bits = (const uint8_t *)topology + sizeof(info);
    device->eu_count = 0;
    memset(device->cores, 0, sizeof(device->cores));
    for (size_t i = 0; i < (size_t)info.max_slices * info.max_subslices; i++) {
        size_t slice = i / info.max_subslices, core = i % info.max_subslices;
        if (!has_bit(bits, slice) ||
            !has_bit(bits + info.subslice_offset + slice * info.subslice_stride, core))
            continue;
        uint32_t eu_count = 0;
        for (size_t eu = 0; eu < info.max_eus_per_subslice; eu++)
            eu_count += has_bit(bits + info.eu_offset + i * info.eu_stride, eu);
        /* From DG2 on, i915 reports every core in one slice. */
        if (info.max_slices == 1)
            dm_oa_device_add_core(device, (uint32_t)core, eu_count);
        else
            add_core(device, (uint32_t)slice, (uint32_t)core, eu_count);
    }
    return true;
}

/* GtSlice<s>, GtSlice<s>XeCore<c> and GtXeCore<n>. */
static bool read_presence(const struct dm_oa_device *device, const char *name, uint64_t *value)
{
    unsigned long slice, cores = 0xff;
    char *end;
    if (!strncmp(name, "GtXeCore", 8)) {
        unsigned long index = strtoul(name + 8, &end, 10);
        slice = index / DM_OA_CORES_PER_SLICE;
        cores = 1ul << index % DM_OA_CORES_PER_SLICE;
    } else if (!strncmp(name, "GtSlice", 7)) {
        slice = strtoul(name + 7, &end, 10);
        if (!strncmp(end, "XeCore", 6)) {
            unsigned long core = strtoul(end + 6, &end, 10);
            cores = core < 8 ? 1ul << core : 0;
        }
    } else {
        return false;
    }
    *value = slice < DM_OA_SLICE_LIMIT && device->cores[slice] & cores;
    return !*end;
}

bool dm_oa_device_variable(const struct dm_oa_device *device, const char *name, uint64_t *value)
{
    uint64_t slice_mask = 0, core_mask = 0, slices = 0, cores = 0;
    for (unsigned slice = 0; slice < DM_OA_SLICE_LIMIT; slice++) {
        unsigned shift = slice * (device->chip->generation < 110 ? 3 : 8);
        slice_mask |= (uint64_t) !!device->cores[slice] << slice;
        core_mask |= shift < 64 ? (uint64_t)device->cores[slice] << shift : 0;
        slices += !!device->cores[slice];
        cores += (unsigned)__builtin_popcount(device->cores[slice]);
    }
    const struct {
        const char *names[3];
        uint64_t value;
    } variables[] = {
        {{"EuCoresTotalCount", "VectorEngineTotalCount"}, device->eu_count},
        {{"EuSlicesTotalCount", "SliceTotalCount", "SqidiTotalCount"}, slices},
        {{"EuSubslicesTotalCount", "EuDualSubslicesTotalCount", "XeCoreTotalCount"}, cores},
        {{"SliceMask"}, slice_mask},
        {{"SubsliceMask", "DualSubsliceMask", "XeCoreMask"}, core_mask},
        {{"EuThreadsCount", "VectorEngineThreadsCount"},
         device->threads ? device->threads : device->chip->threads},
        {{"GpuTimestampFrequency"}, device->timestamp_frequency},
        {{"GpuMinFrequency"}, device->min_frequency},
        {{"GpuMaxFrequency"}, device->max_frequency},
        {{"SkuRevisionId"}, device->revision},
        {{"QueryMode"}, device->query_mode},
        {{"L3BankTotalCount"}, device->l3_banks},
        {{"L3NodeTotalCount"}, device->l3_banks / 4},
        {{"ComputeEngineTotalCount"}, device->compute_engines},
        {{"CopyEngineTotalCount"}, device->copy_engines},
        {{"ColorPipeTotalCount", "DepthPipeTotalCount"}, slices * device->pixel_pipes},
        {{"GeometryPipeTotalCount"}, slices * device->geometry_pipes},
    };
    for (size_t i = 0; i < DM_COUNT_OF(variables); i++) {
        for (size_t n = 0; n < DM_COUNT_OF(variables[i].names) && variables[i].names[n]; n++) {
            if (!strcmp(name, variables[i].names[n])) {
                *value = variables[i].value;
                return true;
            }
        }
    }
    return read_presence(device, name, value);
}

union dm_value dm_oa_variable(const void *device, const char *name)
{
    uint64_t value;
    return (union dm_value){.integer = dm_oa_device_variable(device, name, &value) ? value : 0};
}
