#include "layer/vulkan/objects/swapchain.h"

#include "layer/vulkan/objects/targets.h"

struct swapchain {
    struct dm_object object;
    struct dm_device *device;
    DM_ARRAY(VkImage) images;
};

static void forget_images(struct dm_object *object)
{
    struct swapchain *swapchain = (struct swapchain *)object;
    DM_EACH (image, &swapchain->images)
        dm_object_forget(swapchain->device, VK_OBJECT_TYPE_IMAGE, DM_KEY(*image));
    free(swapchain->images.items);
}

static void *describe(struct dm_device *device, const VkSwapchainCreateInfoKHR *info)
{
    struct swapchain *swapchain = dm_object_create(VK_OBJECT_TYPE_SWAPCHAIN_KHR, sizeof(*swapchain));
    if (swapchain) {
        swapchain->object.finish = forget_images;
        swapchain->device = device;
    }
    return swapchain;
}

/* Without memory an image only goes without a name. */
static VkResult get_images(VkDevice owner, VkSwapchainKHR handle, uint32_t *count, VkImage *images)
{
    struct dm_device *device = dm_device_of(owner);
    struct swapchain *swapchain = dm_object_find(device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, DM_KEY(handle));
    VkResult result = device->next.GetSwapchainImagesKHR(owner, handle, count, images);
    for (uint32_t i = 0; swapchain && images && result >= 0 && i < *count; i++) {
        if (i < swapchain->images.count || !DM_PUSH(&swapchain->images, images[i]))
            continue;
        struct dm_image *image = dm_object_create(VK_OBJECT_TYPE_IMAGE, sizeof(*image));
        if (image)
            image->samples = 1;
        dm_object_add(device, image, DM_KEY(images[i]), NULL);
    }
    return result;
}

DM_CREATE_HOOK(SwapchainKHR, SwapchainKHR, VkSwapchainCreateInfoKHR, describe)
DM_DESTROY_HOOK(SwapchainKHR, VK_OBJECT_TYPE_SWAPCHAIN_KHR)

const struct dm_hook dm_swapchain_hooks[] = {
    DM_TRACKING_HOOKS(SwapchainKHR), DM_HOOK(GetSwapchainImagesKHR, get_images), {0}};
