/*
 * A test application, through the real loader. DM_TEST_VALIDATION puts the validation layer "above" or
 * "below" ours, and VK_ICD_FILENAMES chooses the driver. Any validation error fails the test.
 */
#pragma once

#include <vulkan/vulkan.h>

#include "base/arena.h"
#include "tests/check.h"
#include "tests/fakes/faults.h"
#include "tests/fakes/mock_driver.h"

/* A call that a fault made fail has changed nothing, so it is made again. */
#define OK(call) \
    for (bool may_fail = faults.countdown > 0; must_repeat(call, &may_fail, #call, __FILE__, __LINE__);) \
    continue
#define INSTANCE_CALL(app, name) ((PFN_##name)vkGetInstanceProcAddr((app)->instance, #name))
#define DEVICE_CALL(app, name) ((PFN_##name)vkGetDeviceProcAddr((app)->device, #name))

enum activation {
    EXPLICIT_LAYER,
    IMPLICIT_LAYER,
    BOTH_LAYERS,
    NO_LAYER
};

struct options {
    uint32_t api_version; /* 0 for 1.3. Below 1.2 no feature is enabled. */
    enum activation activation;
    bool test_sources;
    bool can_fail; /* Allocations and driver calls heed `faults`. */
    bool no_timelines, no_extension, no_validation;
    bool statistics; /* The application enables query features for itself. */
    bool mesh, addresses;
    const char *extensions[4], *instance_extensions[3];
    const void *instance_chain;
    void *device_chain; /* Goes first; its last pNext is set for it. */
};

struct app {
    struct options options;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice gpu;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    bool is_locked;
    struct dm_arena arena;
    struct owned *owned;
};

struct counters {
    uint32_t count;
    VkPerformanceCounterKHR *values;
    VkPerformanceCounterDescriptionKHR *texts;
};

/* Fails the test unless the call succeeded, or ran out of memory at the one fault that `may_fail` allows. */
bool must_repeat(VkResult result, bool *may_fail, const char *call, const char *file, int line);

/* Give each test `struct app *app = *state`. */
int app_setup(void **state);
int app_teardown(void **state);
#define APP_TEST(test) cmocka_unit_test_setup_teardown(test, app_setup, app_teardown)

void app_start_instance(struct app *app, struct options options);
/* The profiling lock is held afterwards. */
void app_start_device(struct app *app);
void app_start(struct app *app, struct options options);
void app_stop(struct app *app);

/* Tolerates validation messages that contain this text, which the test provokes on purpose. */
void allow_message(const char *text);
int validation_errors(void);
bool validation_is_above(void);
bool validation_is_below(void);
bool app_has_extension(const struct app *app, const char *name);
VkResult app_lock(struct app *app, uint64_t timeout);
void app_unlock(struct app *app);

/* Has the object destroyed with the device. */
#define OWN(app, type, handle) app_own(app, (PFN_vkVoidFunction)vkDestroy##type, (uint64_t)(handle))
void app_own(struct app *app, PFN_vkVoidFunction destroy, uint64_t handle);
/* For family 0, with buffers that can be reset singly. The caller destroys it. */
VkCommandPool app_create_command_pool(const struct app *app);
/* Destroys those objects now, and the command pool. */
void app_destroy_objects(struct app *app);

struct counters app_counters(struct app *app, uint32_t family);
/* -1 when it is not listed. */
int counter_index(struct counters counters, const char *id);
bool app_lists(struct app *app, const char *id);
