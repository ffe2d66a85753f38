#include "layer/vulkan/sources/shaders/memory.h"

#include "layer/vulkan/core/host_memory.h"

static const VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                    .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};

/* Atomics across a bus are many times slower, so the GPU's own memory comes first while it lasts. */
static VkResult allocate(struct dm_addressed_buffer *buffer, const struct dm_device *device,
                         VkMemoryPropertyFlags needed)
{
    VkPhysicalDeviceMemoryProperties types;
    VkMemoryRequirements needs;
    device->gpu->instance->next.GetPhysicalDeviceMemoryProperties(device->gpu->handle, &types);
    device->next.GetBufferMemoryRequirements(device->handle, buffer->buffer, &needs);
    const VkMemoryPropertyFlags preferences[] = {needed | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, needed};
    for (size_t i = 0; i < DM_COUNT_OF(preferences); i++) {
        for (uint32_t type = 0; type < types.memoryTypeCount; type++) {
            VkMemoryPropertyFlags flags = types.memoryTypes[type].propertyFlags;
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressed, needs.size,
                                         type};
            VkDeviceMemory memory;
            if (needs.memoryTypeBits >> type & 1 && (flags & preferences[i]) == preferences[i] &&
                !(flags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD) &&
                device->next.AllocateMemory(device->handle, &info, NULL, &memory) == VK_SUCCESS) {
                buffer->memory = memory;
                return device->next.BindBufferMemory(device->handle, buffer->buffer, memory, 0);
            }
        }
    }
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

VkResult dm_addressed_buffer_init(struct dm_addressed_buffer *buffer, const struct dm_device *device,
                                  VkDeviceSize size, bool is_mapped)
{
    buffer->is_imported = is_mapped && device->imports_memory;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = buffer->is_imported ? &dm_importing_buffer : NULL,
        .size = size,
        .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .sharingMode = device->families.count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = device->families.count,
        .pQueueFamilyIndices = device->families.items,
    };
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO};
    VkResult result = device->next.CreateBuffer(device->handle, &info, NULL, &address.buffer);
    if (result != VK_SUCCESS)
        return result;
    buffer->buffer = address.buffer;
    if (buffer->is_imported)
        result = dm_host_memory_import(device, buffer->buffer, &addressed, &buffer->memory, &buffer->bytes);
    else
        result = allocate(
            buffer, device,
            is_mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0);
    if (result == VK_SUCCESS)
        buffer->address = device->next.GetBufferDeviceAddress(device->handle, &address);
    if (result == VK_SUCCESS && is_mapped && !buffer->is_imported)
        result = dm_host_memory_map(device, buffer->memory, &buffer->bytes);
    return result;
}

void dm_addressed_buffer_finish(const struct dm_addressed_buffer *buffer, const struct dm_device *device)
{
    device->next.DestroyBuffer(device->handle, buffer->buffer, NULL);
    device->next.FreeMemory(device->handle, buffer->memory, NULL);
    if (buffer->is_imported)
        free(buffer->bytes);
}
