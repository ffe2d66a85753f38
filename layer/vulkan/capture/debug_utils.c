#include "layer/vulkan/capture/debug_utils.h"

#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/capture/marks.h"
#include "layer/vulkan/capture/records.h"
#include "layer/vulkan/core/queue.h"

static const struct dm_device *mark_label(VkCommandBuffer handle, const char *text)
{
    struct dm_command_buffer *buffer = dm_command_buffer_find(handle);
    if (buffer && dm_marker_of(buffer))
        dm_marks_label(buffer, text);
    return dm_device_of(handle);
}

static void begin_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    mark_label(handle, label->pLabelName ? label->pLabelName : "")
        ->instance->next.CmdBeginDebugUtilsLabelEXT(handle, label);
}

static void end_label(VkCommandBuffer handle)
{
    mark_label(handle, NULL)->instance->next.CmdEndDebugUtilsLabelEXT(handle);
}

/* Two threads may use a queue at once, under VK_KHR_internally_synchronized_queues. */
static const struct dm_instance_functions *mark_queue_label(VkQueue handle, const char *text)
{
    struct dm_device *device = dm_device_of(handle);
    if (dm_capture_of(device)) {
        uint32_t index = dm_queue_index(device, handle);
        struct dm_lock *lock = &dm_schedule_of(device)->lanes.items[index].lock;
        dm_lock(lock, DM_LOCK_QUEUE);
        dm_label_change(dm_records_queue_labels(dm_capture_of(device), index), text);
        dm_unlock(lock, DM_LOCK_QUEUE);
    }
    return &device->instance->next;
}

static void begin_queue_label(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
    mark_queue_label(handle, label->pLabelName ? label->pLabelName : "")
        ->QueueBeginDebugUtilsLabelEXT(handle, label);
}

static void end_queue_label(VkQueue handle)
{
    mark_queue_label(handle, NULL)->QueueEndDebugUtilsLabelEXT(handle);
}

static void give_name(const struct dm_device *device, VkObjectType type, uint64_t handle, const char *name)
{
    bool is_shown = type == VK_OBJECT_TYPE_PIPELINE || type == VK_OBJECT_TYPE_RENDER_PASS ||
                    type == VK_OBJECT_TYPE_FRAMEBUFFER || type == VK_OBJECT_TYPE_IMAGE_VIEW ||
                    type == VK_OBJECT_TYPE_IMAGE || type == VK_OBJECT_TYPE_COMMAND_BUFFER ||
                    type == DM_OBJECT_TYPE_SHADER;
    if (!dm_capture_of(device) || !is_shown)
        return;
    struct dm_command_buffer *buffer =
        type == VK_OBJECT_TYPE_COMMAND_BUFFER ? dm_command_buffer_find((void *)(uintptr_t)handle) : NULL;
    struct dm_object *object = buffer ? &buffer->object : dm_object_find(device, type, handle);
    if (object)
        dm_identity_name(device, object, name);
    if (buffer && dm_marker_of(buffer)->marks)
        dm_marker_of(buffer)->marks->name = dm_name_of(device, object);
}

static VkResult set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct dm_device *device = dm_device_of(handle);
    give_name(device, info->objectType, info->objectHandle, info->pObjectName);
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

static void begin_marker(VkCommandBuffer handle, const VkDebugMarkerMarkerInfoEXT *marker)
{
    mark_label(handle, marker->pMarkerName ? marker->pMarkerName : "")
        ->next.CmdDebugMarkerBeginEXT(handle, marker);
}

static void end_marker(VkCommandBuffer handle)
{
    mark_label(handle, NULL)->next.CmdDebugMarkerEndEXT(handle);
}

/* The two enumerations agree on Vulkan 1.0's objects, and only those are shown. */
static VkResult set_marker_name(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
    struct dm_device *device = dm_device_of(handle);
    give_name(device, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return device->next.DebugMarkerSetObjectNameEXT(handle, info);
}

const struct dm_hook dm_debug_marker_hooks[] = {
    DM_HOOK(CmdDebugMarkerBeginEXT, begin_marker),
    DM_HOOK(CmdDebugMarkerEndEXT, end_marker),
    DM_HOOK(DebugMarkerSetObjectNameEXT, set_marker_name),
    {0},
};
