#include "layer/vulkan/core/answers.h"

#include <string.h>

#include "layer/vulkan/core/gpu.h"
#include "layer/vulkan/core/inspection.h"

static void offer(VkExtensionProperties extension, VkExtensionProperties *properties, uint32_t room,
                  uint32_t *total)
{
    if (properties && *total < room)
        properties[*total] = extension;
    ++*total;
}

static VkResult enumerate_extensions(VkPhysicalDevice handle, const char *layer, uint32_t *count,
                                     VkExtensionProperties *properties)
{
    const struct dm_instance *instance = dm_instance_of(handle);
    bool is_our_layer =
        layer && (!strcmp(layer, DM_EXPLICIT_LAYER_NAME) || !strcmp(layer, DM_IMPLICIT_LAYER_NAME));
    if (layer && *layer && !is_our_layer)
        return instance->next.EnumerateDeviceExtensionProperties(handle, layer, count, properties);

    VkExtensionProperties *below = NULL;
    uint32_t below_count = 0, total = 0, room = properties ? *count : UINT32_MAX;
    VkResult result = is_our_layer ? VK_SUCCESS : dm_read_extensions(handle, &below, &below_count);
    if (result == VK_SUCCESS) {
        for (uint32_t i = 0; i < below_count; i++)
            offer(below[i], properties, room, &total);
        DM_EACH_DOWN (feature, &instance->features) {
            VkExtensionProperties ours = {.specVersion = 1};
            if (!feature->extension || dm_extensions_include(below, below_count, feature->extension))
                continue;
            snprintf(ours.extensionName, sizeof(ours.extensionName), "%s", feature->extension);
            offer(ours, properties, room, &total);
        }
        *count = DM_MIN(room, total);
        result = room < total ? VK_INCOMPLETE : VK_SUCCESS;
    }
    free(below);
    return result;
}

static const struct dm_answer *find_answer(const struct dm_instance *instance, VkStructureType type)
{
    DM_EACH_UP (feature, &instance->features) {
        for (const struct dm_answer *answer = feature->answers; answer && answer->fill; answer++) {
            if (answer->type == type)
                return answer;
        }
    }
    return NULL;
}

/* An output chain is writable, so each node of ours is hidden from the driver, and then put back. */
static void ask(VkPhysicalDevice handle, VkBaseOutStructure *head, PFN_vkVoidFunction next)
{
    for (VkBaseOutStructure *previous = head, *node; (node = previous->pNext); previous = node) {
        const struct dm_answer *answer = find_answer(dm_instance_of(handle), node->sType);
        if (answer) {
            previous->pNext = node->pNext;
            ask(handle, head, next);
            previous->pNext = node;
            answer->fill(handle, node);
            return;
        }
    }
    ((void(VKAPI_PTR *)(VkPhysicalDevice, void *))next)(handle, head);
}

#define ASK(name, Structure) \
    static void ask_##name(VkPhysicalDevice handle, Structure *head) \
    { \
        ask(handle, (VkBaseOutStructure *)head, \
            (PFN_vkVoidFunction)dm_instance_of(handle)->next.GetPhysicalDevice##name); \
    }

ASK(Features2, VkPhysicalDeviceFeatures2)
ASK(Features2KHR, VkPhysicalDeviceFeatures2)
ASK(Properties2, VkPhysicalDeviceProperties2)
ASK(Properties2KHR, VkPhysicalDeviceProperties2)

/* An instance may have either name alone, so here each alias has its own hook, which comes first. */
const struct dm_hook dm_answer_hooks[] = {
    DM_OWN_HOOK(EnumerateDeviceExtensionProperties, enumerate_extensions),
    DM_HOOK(GetPhysicalDeviceFeatures2KHR, ask_Features2KHR),
    DM_HOOK(GetPhysicalDeviceFeatures2, ask_Features2),
    DM_HOOK(GetPhysicalDeviceProperties2KHR, ask_Properties2KHR),
    DM_HOOK(GetPhysicalDeviceProperties2, ask_Properties2),
    {0},
};
