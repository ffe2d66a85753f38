/* i915's ioctls: perf strictly, and of the rest what ANV needs in order to run. */
#include <fcntl.h>
#include <i915_drm.h>

#include "tests/oa/fake_internal.h"

static int get_parameter(const struct drm_i915_getparam *request)
{
    const int values[][2] = {{I915_PARAM_CHIPSET_ID, (int)machine.pci_id},
                             {I915_PARAM_REVISION, 4},
                             {I915_PARAM_MMAP_GTT_VERSION, 4},
                             {I915_PARAM_CS_TIMESTAMP_FREQUENCY, CLOCK_FREQUENCY},
                             {I915_PARAM_PERF_REVISION, 5},
                             {57, CLOCK_FREQUENCY * (int)machine.oa_ratio}};
    /* Protected content is absent, and Tiger Lake plays a kernel from before the OA frequency. */
    if (request->param == 58 || (request->param == 57 && machine.pci_id == FAKE_TIGER_LAKE))
        return request->param == 58 ? -ENODEV : -EINVAL;
    *request->value = 1;
    for (size_t i = 0; i < DM_COUNT_OF(values); i++) {
        if (values[i][0] == request->param)
            *request->value = values[i][1];
    }
    return 0;
}

static int answer(const struct drm_i915_query_item *item, const void *bytes, size_t size)
{
    if (item->length && (size_t)item->length < size)
        return -EINVAL;
    if (item->length)
        memcpy(POINTER(item->data_ptr), bytes, size);
    return (int)size;
}

static int query_topology(const struct drm_i915_query_item *item)
{
    uint16_t words[17] = {0, 1, (uint16_t)machine.cores, 16, 1, 1, 2, 2};
    words[8] = (uint16_t)(1 | ((1 << machine.cores) - 1) << 8);
    memset(words + 9, 0xff, 16);
    return answer(item, words, 18 + 2 * (size_t)machine.cores);
}

static int query_config(const struct drm_i915_query_item *item)
{
    struct drm_i915_query_perf_config *query = POINTER(item->data_ptr);
    int size = sizeof(*query) + sizeof(struct drm_i915_perf_oa_config);
    if (!item->length || item->length < size || item->flags != DRM_I915_QUERY_PERF_CONFIG_DATA_FOR_UUID)
        return item->length ? -EINVAL : size;
    const struct config *config = machine.configs;
    while (!config->writes || memcmp(config->guid, query->uuid, 36) != 0) {
        if (++config == machine.configs + CONFIG_LIMIT)
            return -ENOENT;
    }
    /* After the structure's padding, which is not where `data` is. */
    struct drm_i915_perf_oa_config *out = (void *)(query + 1);
    uint32_t *counts[] = {&out->n_mux_regs, &out->n_boolean_regs, &out->n_flex_regs};
    const uint64_t lists[] = {out->mux_regs_ptr, out->boolean_regs_ptr, out->flex_regs_ptr};
    for (size_t i = 0, first = 0; i < 3; first += config->counts[i++]) {
        if (*counts[i] && *counts[i] < config->counts[i])
            return -EINVAL;
        if (*counts[i])
            memcpy(POINTER(lists[i]), config->writes + 2 * first, 8 * (size_t)config->counts[i]);
        *counts[i] = config->counts[i];
    }
    memcpy(out->uuid, config->guid, 36);
    return size;
}

static int query_item(const struct drm_i915_query_item *item)
{
    static const uint32_t one_render_engine[18] = {1};
    static const uint64_t system_memory[13] = {1, 0, 0, UINT64_C(8) << 30, UINT64_C(8) << 30};
    switch (item->query_id) {
    case DRM_I915_QUERY_TOPOLOGY_INFO:
    case DRM_I915_QUERY_GEOMETRY_SUBSLICES:
        return query_topology(item);
    case DRM_I915_QUERY_ENGINE_INFO:
        return answer(item, one_render_engine, sizeof(one_render_engine));
    case DRM_I915_QUERY_MEMORY_REGIONS:
        return answer(item, system_memory, sizeof(system_memory));
    case DRM_I915_QUERY_PERF_CONFIG:
        return query_config(item);
    default:
        return -EINVAL;
    }
}

static int query(const struct drm_i915_query *request)
{
    struct drm_i915_query_item *items = POINTER(request->items_ptr);
    for (uint32_t i = 0; i < request->num_items; i++)
        items[i].length = query_item(&items[i]);
    return 0;
}

static int add_config(const struct drm_i915_perf_oa_config *config)
{
    const uint32_t counts[] = {config->n_mux_regs, config->n_boolean_regs, config->n_flex_regs};
    const uint64_t lists[] = {config->mux_regs_ptr, config->boolean_regs_ptr, config->flex_regs_ptr};
    size_t total = (size_t)counts[0] + counts[1] + counts[2];
    if (fake_gpu.is_paranoid || !total)
        return fake_gpu.is_paranoid ? -EACCES : -EINVAL;
    for (unsigned i = 0; i < 3; i++) {
        if (!are_valid(POINTER(lists[i]), counts[i], 1 << i))
            return -EINVAL;
    }
    uint32_t *writes = calloc(total, 8);
    for (size_t i = 0, first = 0; i < 3; first += counts[i++]) {
        if (counts[i])
            memcpy(writes + 2 * first, POINTER(lists[i]), 8 * (size_t)counts[i]);
    }
    return config_add(config->uuid, counts, writes);
}

static int open_stream(const struct drm_i915_perf_open_param *request)
{
    uint64_t values[DRM_I915_PERF_PROP_MAX] = {0};
    const uint64_t *pair = POINTER(request->properties_ptr);
    for (uint32_t i = 0; i < request->num_properties; i++, pair += 2) {
        if (!pair[0] || pair[0] > DRM_I915_PERF_PROP_POLL_OA_PERIOD ||
            (pair[0] == DRM_I915_PERF_PROP_POLL_OA_PERIOD && pair[1] < 100000))
            return -EINVAL;
        values[pair[0]] = pair[1];
    }
    if (request->flags & ~7u || !values[DRM_I915_PERF_PROP_SAMPLE_OA] ||
        values[DRM_I915_PERF_PROP_OA_FORMAT] != (machine.pci_id == FAKE_METEOR_LAKE ? 12u : 10u))
        return -EINVAL;
    /* The caller has no CAP_PERFMON, so oa_max_sample_rate holds. */
    uint64_t exponent = values[DRM_I915_PERF_PROP_OA_EXPONENT];
    if (exponent < 32 && (uint64_t)CLOCK_FREQUENCY * machine.oa_ratio / (2ull << exponent) > 100000)
        return -EACCES;
    return stream_open(values[DRM_I915_PERF_PROP_OA_METRICS_SET], exponent,
                       !(request->flags & I915_PERF_FLAG_DISABLED),
                       request->flags & I915_PERF_FLAG_FD_NONBLOCK ? O_NONBLOCK : 0);
}

static int create_buffer(struct drm_i915_gem_create *request)
{
    if (machine.handles + 1 == DM_COUNT_OF(machine.offsets))
        return -ENOMEM;
    request->size = (request->size + 4095) & ~4095ull;
    request->handle = ++machine.handles;
    machine.offsets[request->handle] = machine.allocated;
    machine.allocated += request->size;
    return 0;
}

static int read_register(struct drm_i915_reg_read *request)
{
    request->val = gpu_clock() & ((UINT64_C(1) << 36) - 1);
    return (request->offset & ~UINT64_C(1)) == 0x2358 ? 0 : -EINVAL;
}

static int serve_anv(unsigned number, void *argument)
{
    struct drm_i915_gem_mmap_offset *mapping = argument;
    struct drm_i915_gem_context_param *parameter = argument;
    static uint32_t names;
    switch (number) {
    case _IOC_NR(DRM_IOCTL_I915_GEM_CREATE):
    case _IOC_NR(DRM_IOCTL_I915_GEM_CREATE_EXT):
        return create_buffer(argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_MMAP_OFFSET):
        mapping->offset = machine.offsets[mapping->handle];
        break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_GET_APERTURE):
        *(struct drm_i915_gem_get_aperture *)argument =
            (struct drm_i915_gem_get_aperture){1ull << 32, 1ull << 32};
        break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM):
        if (parameter->param == I915_CONTEXT_PARAM_GTT_SIZE)
            parameter->value = 1ull << 48;
        break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_CREATE):
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE):
        *(uint32_t *)argument = ++names;
        break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_VM_CREATE):
        ((struct drm_i915_gem_vm_control *)argument)->vm_id = ++names;
        break;
    case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD):
        return -ENOSYS;
    case _IOC_NR(DRM_IOCTL_GET_CAP):
        ((struct drm_get_cap *)argument)->value = 1;
        break;
    default:
        /* A batch has ended by the time its submission returns, so every wait succeeds. */
        break;
    }
    return 0;
}

int i915_ioctl(unsigned long request, void *argument)
{
    switch (request) {
    case DRM_IOCTL_I915_GETPARAM:
        return get_parameter(argument);
    case DRM_IOCTL_I915_QUERY:
        return query(argument);
    case DRM_IOCTL_I915_REG_READ:
        return read_register(argument);
    case DRM_IOCTL_I915_PERF_ADD_CONFIG:
        return add_config(argument);
    case DRM_IOCTL_I915_PERF_REMOVE_CONFIG:
        return config_remove(*(uint64_t *)argument);
    case DRM_IOCTL_I915_PERF_OPEN:
        return open_stream(argument);
    default:
        return serve_anv(_IOC_NR(request), argument);
    }
}
