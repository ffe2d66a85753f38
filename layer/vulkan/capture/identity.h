/* What a record calls things: the application's names for its objects, and hashes of its shaders. */
#pragma once

#include "layer/vulkan/capture/capture.h"
#include "layer/vulkan/command_buffer.h"

extern const struct dm_hook dm_identity_hooks[];

/* A string's number: the object's name, else that of what it stands on, else 0. */
uint32_t dm_name_of(const struct dm_capture *capture, VkObjectType type, uint64_t handle);

/* These do nothing without capture. One that runs out of memory only leaves an object nameless. */
void dm_identity_name(struct dm_device *device, VkObjectType type, uint64_t handle, const char *name);
void dm_identity_add_view(struct dm_device *device, VkImageView view, VkImage image);
void dm_identity_add_pipeline(struct dm_device *device, VkPipeline pipeline,
                              const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
                              const VkPipelineLibraryCreateInfoKHR *libraries);
void dm_identity_forget(struct dm_device *device, VkObjectType type, uint64_t handle);

/* For a captured command buffer. */
void dm_identity_bind_pipeline(struct dm_command_buffer *buffer, VkPipelineBindPoint point,
                               VkPipeline pipeline);
void dm_identity_bind_shaders(struct dm_command_buffer *buffer, uint32_t count,
                              const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders);

void dm_identity_finish(struct dm_capture *capture);
