#include "layer/vulkan/core/host_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "layer/vulkan/core/device.h"

#define HANDLE_TYPE VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT
/* The most that minImportedHostPointerAlignment may be. */
#define ALIGNMENT 65536

const VkExternalMemoryBufferCreateInfo dm_importing_buffer = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = HANDLE_TYPE};

bool dm_host_memory_request(struct dm_device_request *request)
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

VkResult dm_host_memory_import(const struct dm_device *device, VkBuffer buffer, const void *chain,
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

VkResult dm_host_memory_map(const struct dm_device *device, VkDeviceMemory memory, void **bytes)
{
    VkResult result = device->next.MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, bytes);
    if (result != VK_SUCCESS || !device->instance->has_memory_guard_below || !is_guarded(*bytes))
        return result;
    dm_warn("GFXReconstruct's page guard hides this driver's results; put that layer above Drawmeter, or set "
            "GFXRECON_MEMORY_TRACKING_MODE=unassisted");
    return VK_ERROR_MEMORY_MAP_FAILED;
}
