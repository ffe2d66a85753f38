#include "layer/spirv/writer.h"

void dm_spirv_writer_init(struct dm_spirv_writer *writer, const struct dm_spirv_module *module)
{
    *writer = (struct dm_spirv_writer){.module = module, .bound = module->bound};
    writer->bool_type = dm_spirv_basic_type(writer, SpvOpTypeBool, NULL, 0);
    writer->uint_type = DM_BASIC_TYPE(writer, Int, 32, 0);
    writer->uvec2_type = DM_BASIC_TYPE(writer, Vector, writer->uint_type, 2);
    writer->private_type = DM_TYPE(writer, Pointer, SpvStorageClassPrivate, writer->uint_type);
}

void dm_spirv_writer_finish(struct dm_spirv_writer *writer)
{
    for (int section = 0; section < DM_SECTION_COUNT; section++)
        free(writer->sections[section].items);
    free(writer->interface.items);
}

void dm_spirv_append(struct dm_spirv_writer *writer, enum dm_spirv_section section, const uint32_t *words,
                     size_t count)
{
    __typeof__(*writer->sections) *target = &writer->sections[section];
    if (writer->failed || !DM_RESERVE(target, count)) {
        writer->failed = true;
    } else if (count) {
        memcpy(target->items + target->count, words, count * sizeof(*words));
        target->count += count;
    }
}

void dm_spirv_begin(struct dm_spirv_writer *writer, enum dm_spirv_section section, uint32_t op,
                    size_t operand_count)
{
    writer->failed |= operand_count >= UINT16_MAX;
    dm_spirv_append(writer, section, DM_WORDS((uint32_t)(operand_count + 1) << SpvWordCountShift | op));
}

void dm_spirv_emit(struct dm_spirv_writer *writer, enum dm_spirv_section section, uint32_t op,
                   const uint32_t *operands, size_t count)
{
    dm_spirv_begin(writer, section, op, count);
    dm_spirv_append(writer, section, operands, count);
}

uint32_t dm_spirv_emit_result(struct dm_spirv_writer *writer, enum dm_spirv_section section, uint32_t op,
                              uint32_t type, const uint32_t *operands, size_t count)
{
    uint32_t head[] = {type, dm_spirv_new_id(writer)}, head_count = type ? 2 : 1;
    dm_spirv_begin(writer, section, op, head_count + count);
    dm_spirv_append(writer, section, head + 2 - head_count, head_count);
    dm_spirv_append(writer, section, operands, count);
    return head[1];
}

uint32_t dm_spirv_basic_type(struct dm_spirv_writer *writer, uint32_t op, const uint32_t *operands,
                             size_t count)
{
    DM_SPIRV_EACH (type, writer->module->globals, writer->module->code) {
        if (dm_spirv_op(type) == op && dm_spirv_length(type) == count + 2 &&
            (!count || !memcmp(type + 2, operands, count * sizeof(*operands)))) {
            dm_spirv_append(writer, DM_SECTION_BASIC_TYPES, type, count + 2);
            return type[1];
        }
    }
    return dm_spirv_emit_result(writer, DM_SECTION_BASIC_TYPES, op, 0, operands, count);
}

bool dm_spirv_was_moved(const struct dm_spirv_writer *writer, const uint32_t *instruction)
{
    if (writer->failed || dm_spirv_op(instruction) < SpvOpTypeBool ||
        dm_spirv_op(instruction) > SpvOpTypeVector)
        return false;
    const uint32_t *types = writer->sections[DM_SECTION_BASIC_TYPES].items;
    DM_SPIRV_EACH (type, types, types + writer->sections[DM_SECTION_BASIC_TYPES].count)
        if (type[1] == instruction[1])
            return true;
    return false;
}

/* Constants may be declared twice, so a collision costs only four words. */
uint32_t dm_spirv_uint(struct dm_spirv_writer *writer, uint32_t value)
{
    __typeof__(*writer->constants) *cached = &writer->constants[value % 251];
    if (!cached->id || cached->value != value) {
        cached->value = value;
        cached->id = DM_GLOBAL(writer, Constant, writer->uint_type, value);
    }
    return cached->id;
}

uint32_t dm_spirv_private(struct dm_spirv_writer *writer)
{
    uint32_t variable =
        DM_GLOBAL(writer, Variable, writer->private_type, SpvStorageClassPrivate, dm_spirv_uint(writer, 0));
    dm_spirv_list(writer, variable, SpvStorageClassPrivate);
    return variable;
}

void dm_spirv_list(struct dm_spirv_writer *writer, uint32_t variable, uint32_t storage)
{
    if (storage == SpvStorageClassInput || writer->module->version >= DM_SPIRV_VERSION(1, 4))
        writer->failed |= !DM_PUSH(&writer->interface, variable);
}

uint32_t *dm_spirv_writer_join(struct dm_spirv_writer *writer, uint32_t version, size_t *word_count)
{
    size_t count = DM_SPIRV_HEADER_WORDS;
    for (int section = 0; section < DM_SECTION_COUNT; section++)
        count += writer->sections[section].count;
    uint32_t *words = writer->failed ? NULL : malloc(count * sizeof(*words));
    if (!words)
        return NULL;

    const uint32_t header[] = {SpvMagicNumber, version, writer->module->words[2], writer->bound, 0};
    uint32_t *next = mempcpy(words, header, sizeof(header));
    for (int section = 0; section < DM_SECTION_COUNT; section++)
        if (writer->sections[section].count)
            next = mempcpy(next, writer->sections[section].items,
                           writer->sections[section].count * sizeof(*words));
    *word_count = count;
    return words;
}
