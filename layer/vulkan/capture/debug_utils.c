#include "layer/vulkan/capture/debug_utils.h"

#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/capture/marks.h"
#include "layer/vulkan/capture/records.h"

static const struct dm_device *mark_label(VkCommandBuffer handle, const char *text)
{
    struct dm_command_buffer *buffer = dm_command_buffer_find(handle);
    if (buffer && buffer->is_captured)
        dm_marks_label(buffer, text);
    return dm_device_of(handle);
}

static VKAPI_ATTR void VKAPI_CALL begin_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    mark_label(handle, label->pLabelName ? label->pLabelName : "")
        ->instance->next.CmdBeginDebugUtilsLabelEXT(handle, label);
}

static VKAPI_ATTR void VKAPI_CALL end_label(VkCommandBuffer handle)
{
    mark_label(handle, NULL)->instance->next.CmdEndDebugUtilsLabelEXT(handle);
}

/* Two threads may use a queue at once, under VK_KHR_internally_synchronized_queues. */
static const struct dm_instance_functions *mark_queue_label(VkQueue handle, const char *text)
{
    struct dm_device *device = dm_device_of(handle);
    if (device->capture) {
        struct dm_queue *queue = dm_queue_of(device, handle);
        pthread_mutex_lock(&queue->submitting);
        if (text)
            dm_label_push(dm_records_queue_labels(queue), text);
        else
            dm_label_pop(dm_records_queue_labels(queue));
        pthread_mutex_unlock(&queue->submitting);
    }
    return &device->instance->next;
}

static VKAPI_ATTR void VKAPI_CALL begin_queue_label(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
    mark_queue_label(handle, label->pLabelName ? label->pLabelName : "")
        ->QueueBeginDebugUtilsLabelEXT(handle, label);
}

static VKAPI_ATTR void VKAPI_CALL end_queue_label(VkQueue handle)
{
    mark_queue_label(handle, NULL)->QueueEndDebugUtilsLabelEXT(handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct dm_device *device = dm_device_of(handle);
    dm_identity_name(device, info->objectType, info->objectHandle, info->pObjectName);
    return device->instance->next.SetDebugUtilsObjectNameEXT(handle, info);
}

const struct dm_hook dm_debug_utils_hooks[] = {
    DM_HOOK(CmdBeginDebugUtilsLabelEXT, begin_label),
    DM_HOOK(CmdEndDebugUtilsLabelEXT, end_label),
    DM_HOOK(QueueBeginDebugUtilsLabelEXT, begin_queue_label),
    DM_HOOK(QueueEndDebugUtilsLabelEXT, end_queue_label),
    DM_HOOK(SetDebugUtilsObjectNameEXT, set_name),
    {0},
};

static VKAPI_ATTR void VKAPI_CALL begin_marker(VkCommandBuffer handle,
                                               const VkDebugMarkerMarkerInfoEXT *marker)
{
    mark_label(handle, marker->pMarkerName ? marker->pMarkerName : "")
        ->next.CmdDebugMarkerBeginEXT(handle, marker);
}

static VKAPI_ATTR void VKAPI_CALL end_marker(VkCommandBuffer handle)
{
    mark_label(handle, NULL)->next.CmdDebugMarkerEndEXT(handle);
}

/* The two enumerations agree on Vulkan 1.0's objects, and only those are shown. */
static VKAPI_ATTR VkResult VKAPI_CALL set_marker_name(VkDevice handle,
                                                      const VkDebugMarkerObjectNameInfoEXT *info)
{
    struct dm_device *device = dm_device_of(handle);
    dm_identity_name(device, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return device->next.DebugMarkerSetObjectNameEXT(handle, info);
}

const struct dm_hook dm_debug_marker_hooks[] = {
    DM_HOOK(CmdDebugMarkerBeginEXT, begin_marker),
    DM_HOOK(CmdDebugMarkerEndEXT, end_marker),
    DM_HOOK(DebugMarkerSetObjectNameEXT, set_marker_name),
    {0},
};
