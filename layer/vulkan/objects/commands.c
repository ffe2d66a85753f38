#include "layer/vulkan/objects/commands.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/objects/render_pass.h"

/* The class is a constant in each hook, so all but one branch disappear. */
static DM_ALWAYS_INLINE void count_command(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    uint32_t *count = dm_count_of(buffer, class);
    if (count)
        ++*count;
    else if (class == DM_CLASS_OPAQUE)
        buffer->has_opaque_work = true;
}

static inline bool changes_scope(enum dm_command_class class)
{
    return class >= DM_CLASS_END_PASS;
}

static DM_ALWAYS_INLINE void watch_before(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    if (changes_scope(class))
        DM_TELL(DOWN, buffer->device, scope_ending, buffer, class == DM_CLASS_BAR_QUERIES);
    else
        DM_TELL_WATCHERS(buffer->watchers, command_coming, buffer, class);
}

static DM_ALWAYS_INLINE void watch_after(struct dm_command_buffer *buffer, enum dm_command_class class,
                                         enum dm_command_index command)
{
    if (class == DM_CLASS_END_PASS)
        dm_render_pass_ended(buffer);
    else if (changes_scope(class))
        dm_scope_begin(buffer, class == DM_CLASS_BAR_QUERIES);
    else
        DM_TELL_WATCHERS(buffer->late_watchers, command_recorded, buffer, class, command);
}

#define INTEGER(value) _Generic(value, const void * : 0, default : value)
#define PADDED(...) __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0
#define SIX_AFTER_FIRST(first, a, b, c, d, e, f, ...) \
    INTEGER(a), INTEGER(b), INTEGER(c), INTEGER(d), INTEGER(e), INTEGER(f)
#define APPLY(macro, ...) macro(__VA_ARGS__)

static DM_ALWAYS_INLINE void note_arguments(struct dm_command_buffer *buffer, enum dm_command_class class,
                                            const uint64_t *arguments)
{
#pragma GCC unroll 6
    for (size_t i = 0; i < DM_COUNT_OF(buffer->arguments); i++) {
        if (class <= DM_CLASS_DISPATCH)
            buffer->arguments[i] = arguments[i];
    }
}

/*
 * The watched half stands apart so that the hook itself saves no registers and ends in a jump. It gets our
 * object in place of the handle.
 */
#define DM_COMMAND(name, class, parameters, arguments) \
    typedef void(VKAPI_PTR * name##_function) parameters; \
    __attribute__((noinline)) static void watch_##name parameters \
    { \
        struct dm_command_buffer *buffer = (struct dm_command_buffer *)handle; \
        watch_before(buffer, DM_CLASS_##class); \
        handle = buffer->handle; \
        do \
            ((name##_function)buffer->next_commands[DM_COMMAND_##name]) arguments; \
        while (DM_CLASS_##class < DM_CLASS_DISPATCH && DM_UNLIKELY(buffer->repeats) && \
               buffer->repeats(buffer)); \
        if (buffer->late_watchers) \
            note_arguments(buffer, DM_CLASS_##class, \
                           (uint64_t[]){APPLY(SIX_AFTER_FIRST, PADDED arguments)}); \
        watch_after(buffer, DM_CLASS_##class, DM_COMMAND_##name); \
    } \
    static void hook_##name parameters \
    { \
        struct dm_command_buffer *buffer = dm_command_buffer_of(handle); \
        count_command(buffer, DM_CLASS_##class); \
        if (changes_scope(DM_CLASS_##class) || DM_UNLIKELY(buffer->watchers)) { \
            handle = (VkCommandBuffer)buffer; \
            watch_##name arguments; \
        } else { \
            ((name##_function)buffer->next_commands[DM_COMMAND_##name]) arguments; \
        } \
    }
#define DM_PLAIN_COMMAND(name)
#include "layer/vulkan/core/generated/commands.inc"
#undef DM_COMMAND
#undef DM_PLAIN_COMMAND

static const struct known_command {
    const char *name;
    PFN_vkVoidFunction hook;
    enum dm_command_index index;
} known_commands[] = {
#define DM_COMMAND(name, ...) {#name, (PFN_vkVoidFunction)hook_##name, DM_COMMAND_##name},
#define DM_PLAIN_COMMAND(name) {#name, NULL, DM_COMMAND_COUNT},
#include "layer/vulkan/core/generated/commands.inc"
#undef DM_COMMAND
#undef DM_PLAIN_COMMAND
};

void dm_commands_load(struct dm_device *device)
{
    for (size_t i = 0; i < DM_COUNT_OF(known_commands); i++) {
        const struct known_command *command = &known_commands[i];
        if (command->hook)
            dm_objects_of(device)->next_commands[command->index] =
                device->next.GetDeviceProcAddr(device->handle, command->name);
    }
}

const char *dm_command_name(enum dm_command_index index)
{
    const struct known_command *command = known_commands;
    while (command->index != index)
        command++;
    return command->name;
}

static int compare_name(const void *name, const void *command)
{
    return strcmp(name, ((const struct known_command *)command)->name);
}

PFN_vkVoidFunction dm_command_find_hook(struct dm_device *device, const char *name)
{
    if (strncmp(name, "vkCmd", strlen("vkCmd")) != 0)
        return NULL;
    const struct known_command *command =
        bsearch(name, known_commands, DM_COUNT_OF(known_commands), sizeof(*command), compare_name);
    if (!command) {
        device->has_unknown_commands = true;
        dm_warn("%s is newer than this layer; counts that it could affect are flagged partial", name);
    }
    return command ? command->hook : NULL;
}
