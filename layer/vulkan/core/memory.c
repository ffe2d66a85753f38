#include "layer/vulkan/core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"
#include "layer/vulkan/core/device.h"

#define HANDLE_TYPE VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT
/* The most that minImportedHostPointerAlignment may be. */
#define ALIGNMENT 65536

static const VkExternalMemoryBufferCreateInfo importing = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = HANDLE_TYPE};

bool dm_memory_request(struct dm_device_request *request)
{
    const struct dm_gpu *gpu = request->gpu;
    bool imports = gpu->instance->has_memory_guard_below &&
                   dm_gpu_has_extension(gpu, VK_KHR_EXTERNAL_MEMORY_EXTENSION_NAME) &&
                   dm_gpu_has_extension(gpu, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    if (imports) {
        dm_device_request_add_extension(request, VK_KHR_EXTERNAL_MEMORY_EXTENSION_NAME);
        dm_device_request_add_extension(request, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    }
    return imports;
}

static VkResult import_pages(const struct dm_device *device, VkBuffer buffer, const void *chain,
                             VkDeviceMemory *memory, void **pages)
{
    VkMemoryRequirements needs;
    device->next.GetBufferMemoryRequirements(device->handle, buffer, &needs);
    VkDeviceSize size = (needs.size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    *pages = size == (size_t)size ? aligned_alloc(ALIGNMENT, (size_t)size) : NULL;
    if (!*pages)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    VkMemoryHostPointerPropertiesEXT types = {.sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    VkImportMemoryHostPointerInfoEXT import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, chain,
                                               HANDLE_TYPE, *pages};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &import, size, 0};
    VkDeviceMemory imported;
    if (device->next.GetMemoryHostPointerPropertiesEXT(device->handle, HANDLE_TYPE, *pages, &types) ||
        !dm_gpu_find_memory_type(device->gpu, needs.memoryTypeBits & types.memoryTypeBits,
                                 VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, &info.memoryTypeIndex) ||
        device->next.AllocateMemory(device->handle, &info, NULL, &imported))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    *memory = imported;
    return device->next.BindBufferMemory(device->handle, buffer, imported, 0);
}

/* The kernel reports a guarded page, where our own read would reach the guard's signal handler. */
static bool is_guarded(const void *bytes)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return true;
    bool faults = write(ends[1], bytes, 1) < 0 && errno == EFAULT;
    close(ends[0]);
    close(ends[1]);
    return faults;
}

static VkResult map_unguarded(const struct dm_device *device, VkDeviceMemory memory, void **bytes)
{
    VkResult result = device->next.MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, bytes);
    /* When address space runs out, Mesa 26's lavapipe reports success and passes on what mmap gave it. */
    if (result == VK_SUCCESS && *bytes == MAP_FAILED)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS || !device->instance->has_memory_guard_below || !is_guarded(*bytes))
        return result;
    dm_warn("GFXReconstruct's page guard hides this driver's results; put that layer above Drawmeter, or set "
            "GFXRECON_MEMORY_TRACKING_MODE=unassisted");
    return VK_ERROR_MEMORY_MAP_FAILED;
}

/* Shaders' atomics are many times slower across a bus, and so are the host's reads of uncached memory. */
static VkResult allocate(struct dm_buffer *buffer, const struct dm_device *device, unsigned use,
                         const void *chain)
{
    VkPhysicalDeviceMemoryProperties types;
    VkMemoryRequirements needs;
    device->instance->next.GetPhysicalDeviceMemoryProperties(device->gpu->handle, &types);
    device->next.GetBufferMemoryRequirements(device->handle, buffer->buffer, &needs);
    VkMemoryPropertyFlags needed =
        use & DM_BUFFER_MAPPED ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                               : 0;
    VkMemoryPropertyFlags best =
        use & DM_BUFFER_ADDRESSED ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT : VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (uint32_t attempt = 0; attempt < 2 * types.memoryTypeCount; attempt++) {
        uint32_t type = attempt % types.memoryTypeCount, flags = types.memoryTypes[type].propertyFlags;
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, chain, needs.size, type};
        VkDeviceMemory memory;
        if (!(needs.memoryTypeBits >> type & 1) || flags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD ||
            ~flags & (attempt == type ? needed | best : needed))
            continue;
        if ((result = device->next.AllocateMemory(device->handle, &info, NULL, &memory)) == VK_SUCCESS)
            return device->next.BindBufferMemory(device->handle, buffer->buffer, buffer->memory = memory, 0);
    }
    return result;
}

VkResult dm_buffer_init(struct dm_buffer *buffer, const struct dm_device *device, VkDeviceSize size,
                        unsigned use)
{
    static const VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const void *chain = use & DM_BUFFER_ADDRESSED ? &addressed : NULL;
    buffer->is_imported = use & DM_BUFFER_MAPPED && device->imports_memory;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = buffer->is_imported ? &importing : NULL,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (use & DM_BUFFER_PREDICATE ? VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT : 0) |
                 (chain ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                              VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
                        : 0),
        .sharingMode = device->families.count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = device->families.count,
        .pQueueFamilyIndices = device->families.items,
    };
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO};
    VkResult result = device->next.CreateBuffer(device->handle, &info, NULL, &address.buffer);
    if (result != VK_SUCCESS)
        return result;
    buffer->buffer = address.buffer;
    result = buffer->is_imported
                 ? import_pages(device, buffer->buffer, chain, &buffer->memory, &buffer->bytes)
                 : allocate(buffer, device, use, chain);
    if (result == VK_SUCCESS && chain)
        buffer->address = device->next.GetBufferDeviceAddress(device->handle, &address);
    if (result == VK_SUCCESS && use & DM_BUFFER_MAPPED && !buffer->is_imported)
        result = map_unguarded(device, buffer->memory, &buffer->bytes);
    return result;
}

void dm_buffer_finish(const struct dm_buffer *buffer, const struct dm_device *device)
{
    device->next.DestroyBuffer(device->handle, buffer->buffer, NULL);
    device->next.FreeMemory(device->handle, buffer->memory, NULL);
    if (buffer->is_imported)
        free(buffer->bytes);
}
