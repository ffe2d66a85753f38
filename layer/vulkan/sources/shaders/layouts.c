#include "layer/vulkan/sources/shaders/layouts.h"

#include "base/hash.h"

enum {
    STAGES = DM_SPIRV_STAGE_COUNT /* The first bits of VkShaderStageFlags. */
};

/* What a set takes of the device's limits, of which the spare set needs one uniform buffer in each stage. */
struct demand {
    uint64_t uniforms, dynamic_uniforms, stage_uniforms[STAGES], stage_resources[STAGES];
};

struct set_layout {
    uint64_t definition;
    VkDescriptorSetLayoutCreateFlags flags;
    uint32_t dynamic_offsets;
    struct demand demand;
};

static void add_binding(struct set_layout *set, const VkDescriptorSetLayoutBinding *binding)
{
    VkDescriptorType type = binding->descriptorType;
    uint32_t count = binding->descriptorCount;
    bool is_dynamic_uniform = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    uint32_t uniforms = is_dynamic_uniform || type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ? count : 0;
    bool is_resource = type != VK_DESCRIPTOR_TYPE_SAMPLER && type != VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    /* A sum, since the bindings may come in any order. */
    set->definition += dm_hash(binding, offsetof(VkDescriptorSetLayoutBinding, pImmutableSamplers), 0);
    set->dynamic_offsets +=
        is_dynamic_uniform || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC ? count : 0;
    set->demand.dynamic_uniforms += is_dynamic_uniform ? count : 0;
    /* Such sets count only against limits that are far higher. */
    if (set->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT)
        return;
    set->demand.uniforms += uniforms;
    for (int stage = 0; stage < STAGES; stage++) {
        if (binding->stageFlags >> stage & 1) {
            set->demand.stage_uniforms[stage] += uniforms;
            set->demand.stage_resources[stage] += is_resource ? count : 0;
        }
    }
}

static VkResult create_set_layout(VkDevice owner, const VkDescriptorSetLayoutCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *handle)
{
    struct dm_counting *counting = dm_counting_of(dm_device_of(owner));
    VkResult result = counting->below.CreateDescriptorSetLayout(owner, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct set_layout *set = calloc(1, sizeof(*set));
    if (set && dm_map_insert(&counting->set_layouts, DM_KEY(*handle), (uintptr_t)set)) {
        set->definition = set->flags = info->flags;
        for (uint32_t i = 0; i < info->bindingCount; i++)
            add_binding(set, &info->pBindings[i]);
        return VK_SUCCESS;
    }
    free(set);
    counting->below.DestroyDescriptorSetLayout(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_set_layout(VkDevice owner, VkDescriptorSetLayout handle,
                               const VkAllocationCallbacks *allocator)
{
    struct dm_counting *counting = dm_counting_of(dm_device_of(owner));
    free((void *)dm_map_remove(&counting->set_layouts, DM_KEY(handle)));
    counting->below.DestroyDescriptorSetLayout(owner, handle, allocator);
}

static const struct set_layout *set_layout_of(const struct dm_counting *counting,
                                              VkDescriptorSetLayout handle)
{
    static const struct set_layout absent;
    const struct set_layout *set = dm_map_pointer(&counting->set_layouts, DM_KEY(handle));
    return set ? set : &absent;
}

bool dm_widen_ranges(const struct dm_counting *counting, uint32_t *count, const VkPushConstantRange **ranges)
{
    for (uint32_t i = 0; i < *count; i++) {
        if ((*ranges)[i].offset + (*ranges)[i].size > dm_address_offset(counting))
            return false;
    }
    *count = 1;
    *ranges = &counting->range;
    return true;
}

static void describe_sets(const struct dm_counting *counting, const VkPipelineLayoutCreateInfo *info,
                          struct dm_layout *layout)
{
    uint64_t compatibility = 0;
    for (uint32_t i = 0; i < info->pushConstantRangeCount; i++)
        compatibility += dm_hash(&info->pPushConstantRanges[i], sizeof(VkPushConstantRange), 0);
    layout->has_independent_sets = info->flags & VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT;
    layout->set_count = info->setLayoutCount;
    for (uint32_t i = 0; i < DM_MIN(info->setLayoutCount, DM_FOLLOWED_SETS); i++) {
        const struct set_layout *set = set_layout_of(counting, info->pSetLayouts[i]);
        compatibility = dm_hash(&set->definition, sizeof(set->definition), compatibility);
        layout->sets[i].compatibility = compatibility;
        layout->sets[i].dynamic_offsets = set->dynamic_offsets;
    }
}

static bool has_spare_uniform(const struct dm_counting *counting, const VkPipelineLayoutCreateInfo *info)
{
    const VkPhysicalDeviceLimits *limits = &counting->device->gpu->properties.limits;
    struct demand total = {0};
    bool fits = true;
    for (uint32_t i = 0; i < info->setLayoutCount; i++) {
        const struct demand *demand = &set_layout_of(counting, info->pSetLayouts[i])->demand;
        total.uniforms += demand->uniforms;
        total.dynamic_uniforms += demand->dynamic_uniforms;
        for (int stage = 0; stage < STAGES; stage++) {
            total.stage_uniforms[stage] += demand->stage_uniforms[stage];
            total.stage_resources[stage] += demand->stage_resources[stage];
            fits &= total.stage_uniforms[stage] < limits->maxPerStageDescriptorUniformBuffers &&
                    total.stage_resources[stage] != limits->maxPerStageResources;
        }
    }
    return fits && total.uniforms < limits->maxDescriptorSetUniformBuffers &&
           total.dynamic_uniforms < limits->maxDescriptorSetUniformBuffersDynamic;
}

#define FULL_AND(what) "its layout fills the push constants and " what

static const char *add_spare_set(const struct dm_counting *counting, VkPipelineLayoutCreateInfo info,
                                 struct dm_layout *layout)
{
    const struct dm_device *device = counting->device;
    if (info.setLayoutCount >=
        DM_MIN(device->gpu->properties.limits.maxBoundDescriptorSets, DM_FOLLOWED_SETS))
        return FULL_AND("has no descriptor set to spare");
    if (layout->has_independent_sets)
        return FULL_AND("has independent sets");
    if (!has_spare_uniform(counting, &info))
        return FULL_AND("has no uniform buffer to spare");
    VkDescriptorSetLayout sets[DM_FOLLOWED_SETS];
    for (uint32_t i = 0; i < info.setLayoutCount; i++) {
        sets[i] = info.pSetLayouts[i];
        if (set_layout_of(counting, sets[i])->flags &
            VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT)
            return FULL_AND("uses descriptor buffers");
    }
    sets[info.setLayoutCount++] = counting->spare_set_layout;
    info.pSetLayouts = sets;
    VkPipelineLayout spare;
    if (device->next.CreatePipelineLayout(device->handle, &info, NULL, &spare) != VK_SUCCESS)
        return FULL_AND("the driver refused it another descriptor set");
    layout->spare = spare;
    return NULL;
}

static VkResult create_layout(VkDevice owner, const VkPipelineLayoutCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkPipelineLayout *handle)
{
    struct dm_counting *counting = dm_counting_of(dm_device_of(owner));
    VkPipelineLayoutCreateInfo widened = *info;
    bool has_room = dm_widen_ranges(counting, &widened.pushConstantRangeCount, &widened.pPushConstantRanges);
    VkResult result = dm_below_counting(counting)->CreatePipelineLayout(owner, &widened, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct dm_layout *layout = calloc(1, sizeof(*layout));
    if (layout && dm_map_insert(&counting->layouts, DM_KEY(*handle), (uintptr_t)layout)) {
        layout->device = counting->device;
        layout->references = 1;
        layout->has_room = has_room;
        describe_sets(counting, &widened, layout);
        layout->obstacle = has_room ? NULL : add_spare_set(counting, *info, layout);
        return VK_SUCCESS;
    }
    free(layout);
    dm_below_counting(counting)->DestroyPipelineLayout(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

void dm_layout_release(void *pointer)
{
    struct dm_layout *layout = pointer;
    if (!layout || --layout->references)
        return;
    if (layout->spare)
        layout->device->next.DestroyPipelineLayout(layout->device->handle, layout->spare, NULL);
    free(layout);
}

static void destroy_layout(VkDevice owner, VkPipelineLayout handle, const VkAllocationCallbacks *allocator)
{
    struct dm_counting *counting = dm_counting_of(dm_device_of(owner));
    dm_layout_release((void *)dm_map_remove(&counting->layouts, DM_KEY(handle)));
    dm_below_counting(counting)->DestroyPipelineLayout(owner, handle, allocator);
}

VkResult dm_layouts_init(struct dm_counting *counting)
{
    const struct dm_device *device = counting->device;
    counting->range = (VkPushConstantRange){
        VK_SHADER_STAGE_ALL, 0,
        DM_MIN(device->gpu->properties.limits.maxPushConstantsSize, DM_PUSH_LIMIT) & ~7U};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &counting->range};
    VkPipelineLayout layout;
    VkResult result = device->next.CreatePipelineLayout(device->handle, &info, NULL, &layout);
    if (result != VK_SUCCESS)
        return result;
    counting->layout = layout;

    VkDescriptorSetLayoutBinding ticket = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1,
                                           VK_SHADER_STAGE_ALL, NULL};
    VkDescriptorSetLayoutCreateInfo spare = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                             .bindingCount = 1,
                                             .pBindings = &ticket};
    VkDescriptorSetLayout set_layout;
    result = counting->below.CreateDescriptorSetLayout(device->handle, &spare, NULL, &set_layout);
    if (result == VK_SUCCESS)
        counting->spare_set_layout = set_layout;
    return result;
}

void dm_layouts_finish(struct dm_counting *counting)
{
    const struct dm_device *device = counting->device;
    dm_map_finish(&counting->layouts, dm_layout_release);
    dm_map_finish(&counting->set_layouts, free);
    counting->below.DestroyDescriptorSetLayout(device->handle, counting->spare_set_layout, NULL);
    device->next.DestroyPipelineLayout(device->handle, counting->layout, NULL);
}

const struct dm_hook dm_layout_hooks[] = {
    DM_HOOK(CreateDescriptorSetLayout, create_set_layout),
    DM_HOOK(DestroyDescriptorSetLayout, destroy_set_layout),
    DM_HOOK(CreatePipelineLayout, create_layout),
    DM_HOOK(DestroyPipelineLayout, destroy_layout),
    {0},
};
