#include "layer/vulkan/inspect/descriptor_sets.h"

#include <string.h>

struct pool {
    struct dm_object object;
    struct dm_device *device;
    struct dm_descriptor_set *sets;
};

struct template
{
    struct dm_object object;
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[];
};

/* An update may run on into the following bindings. */
struct cursor {
    const struct dm_descriptor_set *set;
    const struct dm_set_binding *binding;
    uint32_t element;
};

bool dm_descriptor_is_image(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER || type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE || type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
}

struct dm_image_facts dm_image_facts_of(const struct dm_device *device, VkImageView view)
{
    const struct dm_surface *surface = dm_surface_of_view(device, view);
    return surface ? (struct dm_image_facts){surface->extent, surface->format, surface->mips, surface->layers}
                   : (struct dm_image_facts){0};
}

static int compare_bindings(const void *left, const void *right)
{
    uint32_t a = ((const struct dm_set_binding *)left)->number,
             b = ((const struct dm_set_binding *)right)->number;
    return (a > b) - (a < b);
}

const struct dm_set_binding *dm_set_find_binding(const struct dm_descriptor_set *set, uint32_t number)
{
    return bsearch(&(struct dm_set_binding){.number = number}, set->bindings, set->binding_count,
                   sizeof(*set->bindings), compare_bindings);
}

static size_t size_without_images(uint32_t binding_count)
{
    return sizeof(struct dm_descriptor_set) + binding_count * sizeof(struct dm_set_binding);
}

static void *describe_layout(struct dm_device *device, const VkDescriptorSetLayoutCreateInfo *info)
{
    struct dm_descriptor_set *layout =
        dm_object_create(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, size_without_images(info->bindingCount));
    if (!layout)
        return NULL;
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
        bool holds_images = dm_descriptor_is_image(binding->descriptorType);
        layout->bindings[layout->binding_count++] = (struct dm_set_binding){
            binding->binding, binding->descriptorCount, layout->image_count, holds_images};
        if (holds_images && binding->descriptorCount <= DM_LISTED_ELEMENTS)
            layout->image_count += binding->descriptorCount;
    }
    qsort(layout->bindings, layout->binding_count, sizeof(*layout->bindings), compare_bindings);
    return layout;
}

static void forget_sets(struct dm_object *object)
{
    struct pool *pool = (struct pool *)object;
    while (pool->sets) {
        struct dm_descriptor_set *set = pool->sets;
        pool->sets = set->next;
        set->link = NULL;
        dm_object_forget(pool->device, VK_OBJECT_TYPE_DESCRIPTOR_SET, set->object.handle);
    }
}

static void *describe_pool(struct dm_device *device, const VkDescriptorPoolCreateInfo *info)
{
    struct pool *pool = dm_object_create(VK_OBJECT_TYPE_DESCRIPTOR_POOL, sizeof(*pool));
    if (pool) {
        pool->object.finish = forget_sets;
        pool->device = device;
    }
    return pool;
}

static void *describe_template(struct dm_device *device, const VkDescriptorUpdateTemplateCreateInfo *info)
{
    struct template *template =
        dm_object_create(VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE,
                         sizeof(*template) + info->descriptorUpdateEntryCount * sizeof(*template->entries));
    for (uint32_t i = 0; template && i < info->descriptorUpdateEntryCount; i++) {
        if (dm_descriptor_is_image(info->pDescriptorUpdateEntries[i].descriptorType))
            template->entries[template->count++] = info->pDescriptorUpdateEntries[i];
    }
    return template;
}

/* Without memory, the images that depend on the object only go unlisted. */
#define TRACK(Kind, type, describe) \
    static VkResult create_##Kind(VkDevice owner, const Vk##Kind##CreateInfo *info, \
                                  const VkAllocationCallbacks *allocator, Vk##Kind *handle) \
    { \
        struct dm_device *device = dm_device_of(owner); \
        VkResult result = dm_inspect_of(device)->below.Create##Kind(owner, info, allocator, handle); \
        if (result == VK_SUCCESS) \
            dm_object_add(device, describe(device, info), DM_KEY(*handle), info); \
        return result; \
    } \
    static void destroy_##Kind(VkDevice owner, Vk##Kind handle, const VkAllocationCallbacks *allocator) \
    { \
        struct dm_device *device = dm_device_of(owner); \
        dm_object_forget(device, type, DM_KEY(handle)); \
        dm_inspect_of(device)->below.Destroy##Kind(owner, handle, allocator); \
    }

TRACK(DescriptorSetLayout, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, describe_layout)
TRACK(DescriptorPool, VK_OBJECT_TYPE_DESCRIPTOR_POOL, describe_pool)
TRACK(DescriptorUpdateTemplate, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, describe_template)

static VkResult reset_pool(VkDevice owner, VkDescriptorPool handle, VkDescriptorPoolResetFlags flags)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_object *pool = dm_object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_POOL, DM_KEY(handle));
    if (pool)
        forget_sets(pool);
    return dm_inspect_of(device)->below.ResetDescriptorPool(owner, handle, flags);
}

static void leave_pool(struct dm_object *object)
{
    struct dm_descriptor_set *set = (struct dm_descriptor_set *)object;
    if (!set->link)
        return;
    *set->link = set->next;
    if (set->next)
        set->next->link = set->link;
}

static void add_set(struct pool *pool, const struct dm_descriptor_set *layout, VkDescriptorSet handle)
{
    size_t size = size_without_images(layout->binding_count);
    struct dm_descriptor_set *set = dm_object_create(
        VK_OBJECT_TYPE_DESCRIPTOR_SET, size + layout->image_count * sizeof(struct dm_image_facts));
    if (!set)
        return;
    set->object.finish = leave_pool;
    set->images = (struct dm_image_facts *)((char *)set + size);
    set->binding_count = layout->binding_count;
    memcpy(set->bindings, layout->bindings, layout->binding_count * sizeof(*set->bindings));
    set->link = &pool->sets;
    set->next = pool->sets;
    if (set->next)
        set->next->link = &set->next;
    pool->sets = set;
    dm_object_add(pool->device, set, DM_KEY(handle), NULL);
}

static VkResult allocate_sets(VkDevice owner, const VkDescriptorSetAllocateInfo *info,
                              VkDescriptorSet *handles)
{
    struct dm_device *device = dm_device_of(owner);
    struct pool *pool = dm_object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_POOL, DM_KEY(info->descriptorPool));
    VkResult result = dm_inspect_of(device)->below.AllocateDescriptorSets(owner, info, handles);
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->descriptorSetCount; i++) {
        const struct dm_descriptor_set *layout =
            dm_object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, DM_KEY(info->pSetLayouts[i]));
        bool holds_images = false;
        for (uint32_t j = 0; layout && j < layout->binding_count; j++)
            holds_images |= layout->bindings[j].holds_images;
        if (holds_images)
            add_set(pool, layout, handles[i]);
    }
    return result;
}

static VkResult free_sets(VkDevice owner, VkDescriptorPool pool, uint32_t count,
                          const VkDescriptorSet *handles)
{
    struct dm_device *device = dm_device_of(owner);
    for (uint32_t i = 0; i < count; i++)
        dm_object_forget(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, DM_KEY(handles[i]));
    return dm_inspect_of(device)->below.FreeDescriptorSets(owner, pool, count, handles);
}

static struct cursor cursor_at(const struct dm_device *device, VkDescriptorSet handle, uint32_t binding,
                               uint32_t element)
{
    const struct dm_descriptor_set *set =
        dm_object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, DM_KEY(handle));
    const struct dm_set_binding *first = set ? dm_set_find_binding(set, binding) : NULL;
    return (struct cursor){set, first && first->holds_images ? first : NULL, element};
}

/* NULL for a descriptor that has no place. */
static struct dm_image_facts *advance(struct cursor *cursor)
{
    while (cursor->binding && cursor->element >= cursor->binding->count) {
        cursor->element -= cursor->binding->count;
        if (++cursor->binding == cursor->set->bindings + cursor->set->binding_count)
            cursor->binding = NULL;
    }
    uint32_t element = cursor->element++;
    return cursor->binding && cursor->binding->holds_images && cursor->binding->count <= DM_LISTED_ELEMENTS
               ? &cursor->set->images[cursor->binding->first_image + element]
               : NULL;
}

static void write_images(const struct dm_device *device, struct cursor cursor, uint32_t count,
                         const void *infos, size_t stride)
{
    for (uint32_t i = 0; cursor.binding && i < count; i++) {
        struct dm_image_facts *facts = advance(&cursor);
        VkDescriptorImageInfo info;
        memcpy(&info, (const char *)infos + i * stride, sizeof(info));
        if (facts)
            *facts = dm_image_facts_of(device, info.imageView);
    }
}

static void copy_images(const struct dm_device *device, const VkCopyDescriptorSet *copy)
{
    struct cursor from = cursor_at(device, copy->srcSet, copy->srcBinding, copy->srcArrayElement),
                  to = cursor_at(device, copy->dstSet, copy->dstBinding, copy->dstArrayElement);
    for (uint32_t i = 0; to.binding && i < copy->descriptorCount; i++) {
        struct dm_image_facts *source = advance(&from), *facts = advance(&to);
        if (facts)
            *facts = source ? *source : (struct dm_image_facts){0};
    }
}

static void update_sets(VkDevice owner, uint32_t write_count, const VkWriteDescriptorSet *writes,
                        uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
    struct dm_device *device = dm_device_of(owner);
    for (uint32_t i = 0; i < write_count; i++) {
        const VkWriteDescriptorSet *write = &writes[i];
        if (dm_descriptor_is_image(write->descriptorType))
            write_images(device, cursor_at(device, write->dstSet, write->dstBinding, write->dstArrayElement),
                         write->descriptorCount, write->pImageInfo, sizeof(*write->pImageInfo));
    }
    for (uint32_t i = 0; i < copy_count; i++)
        copy_images(device, &copies[i]);
    dm_inspect_of(device)->below.UpdateDescriptorSets(owner, write_count, writes, copy_count, copies);
}

static void update_with_template(VkDevice owner, VkDescriptorSet set, VkDescriptorUpdateTemplate handle,
                                 const void *data)
{
    struct dm_device *device = dm_device_of(owner);
    const struct template *template =
        dm_object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, DM_KEY(handle));
    for (uint32_t i = 0; template && i < template->count; i++) {
        const VkDescriptorUpdateTemplateEntry *entry = &template->entries[i];
        write_images(device, cursor_at(device, set, entry->dstBinding, entry->dstArrayElement),
                     entry->descriptorCount, (const char *)data + entry->offset, entry->stride);
    }
    dm_inspect_of(device)->below.UpdateDescriptorSetWithTemplate(owner, set, handle, data);
}

const struct dm_hook dm_descriptor_set_hooks[] = {
    DM_TRACKING_HOOKS(DescriptorSetLayout),
    DM_TRACKING_HOOKS(DescriptorPool),
    DM_TRACKING_HOOKS(DescriptorUpdateTemplate),
    DM_HOOK(ResetDescriptorPool, reset_pool),
    DM_HOOK(AllocateDescriptorSets, allocate_sets),
    DM_HOOK(FreeDescriptorSets, free_sets),
    DM_HOOK(UpdateDescriptorSets, update_sets),
    DM_HOOK(UpdateDescriptorSetWithTemplate, update_with_template),
    {0},
};
