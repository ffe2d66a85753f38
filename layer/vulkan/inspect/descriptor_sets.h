/* Remembers which images descriptor sets hold. Copies of the facts, since a view may be destroyed first. */
#pragma once

#include "layer/vulkan/inspect/notes.h"

enum {
    DM_LISTED_ELEMENTS = 16 /* In a longer array, which the shader indexes freely, only the size is kept. */
};

struct dm_set_binding {
    uint32_t number, count;
    uint32_t first_image; /* Among the set's, if it has a place there. */
    bool holds_images;
};

/* A layout is one of these without images. */
struct dm_descriptor_set {
    struct dm_object object;
    struct dm_descriptor_set **link, *next; /* In its pool. */
    struct dm_image_facts *images;
    uint32_t binding_count, image_count;
    struct dm_set_binding bindings[]; /* By number. */
};

extern const struct dm_hook dm_descriptor_set_hooks[];

bool dm_descriptor_is_image(VkDescriptorType type);
struct dm_image_facts dm_image_facts_of(const struct dm_device *device, VkImageView view);
/* NULL when absent. */
const struct dm_set_binding *dm_set_find_binding(const struct dm_descriptor_set *set, uint32_t number);
