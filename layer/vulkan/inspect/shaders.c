#include "layer/vulkan/inspect/shaders.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#include "layer/session/naming.h"

enum {
    HEADER_WORDS = 5
};

static void destroy(void *shader)
{
    free(((struct dm_kept_shader *)shader)->bindings.items);
    free(shader);
}

static bool note_decoration(struct dm_kept_shader *shader, uint32_t variable, uint32_t decoration,
                            uint32_t value)
{
    /* Compilers put a variable's decorations together, so this search is short. */
    uint32_t end = shader->bindings.count;
    while (end && shader->bindings.items[end - 1].variable != variable)
        end--;
    if (!end && !DM_PUSH(&shader->bindings, (struct dm_declared_binding){.variable = variable}))
        return false;
    struct dm_declared_binding *declared = &shader->bindings.items[(end ? end : shader->bindings.count) - 1];
    *(decoration == SpvDecorationBinding ? &declared->binding : &declared->set) = value;
    return true;
}

static bool find_bindings(struct dm_kept_shader *shader)
{
    size_t count = shader->size / sizeof(uint32_t);
    for (size_t at = HEADER_WORDS, length; at < count; at += length) {
        const uint32_t *words = &shader->words[at];
        uint32_t opcode = words[0] & SpvOpCodeMask;
        length = words[0] >> SpvWordCountShift;
        if (!length || length > count - at || opcode == SpvOpFunction)
            break;
        if (opcode == SpvOpDecorate && length == 4 &&
            (words[2] == SpvDecorationBinding || words[2] == SpvDecorationDescriptorSet) &&
            !note_decoration(shader, words[1], words[2], words[3]))
            return false;
    }
    return true;
}

/* Two threads may both add one shader, which the map allows. */
struct dm_kept_shader *dm_shader_keep(const struct dm_device *device, struct dm_shader_code code)
{
    struct dm_map *shaders = &dm_inspect_of(device)->shaders;
    struct dm_kept_shader *shader = dm_map_pointer(shaders, code.hash);
    if (shader || !code.hash || !(shader = calloc(1, sizeof(*shader) + (code.words ? code.size : 0))))
        return shader;
    shader->hash = code.hash;
    if (code.words)
        memcpy(shader->words, code.words, shader->size = code.size);
    if (find_bindings(shader) && dm_map_insert(shaders, code.hash, (uintptr_t)shader))
        return dm_map_pointer(shaders, code.hash);
    destroy(shader);
    return NULL;
}

void dm_shader_write(const struct dm_device *device, struct dm_kept_shader *shader, unsigned stage,
                     uint32_t frame)
{
    if (shader->written_stages >> stage & 1)
        return;
    shader->written_stages |= 1U << stage;
    uint64_t hashes[DM_STAGE_COUNT] = {0};
    hashes[stage] = shader->hash;
    struct dm_capture_blob blob = {
        .kind = DM_BLOB_SPIRV,
        .frame = frame,
        .name = dm_writer_string(device->writer, dm_name_shaders(hashes, ~0U).text),
        .note =
            dm_writer_string(device->writer, shader->size ? NULL : "the program did not give it as SPIR-V"),
    };
    dm_writer_blob(device->writer, blob, shader->size ? shader->words : NULL, shader->size);
}

void dm_kept_shaders_finish(struct dm_device *device)
{
    dm_map_finish(&dm_inspect_of(device)->shaders, destroy);
}
