/* The input is a table image, which gets a right size and checksum. */
#include <string.h>

#include "metrics/sources/mali/inputs.h"
#include "metrics/sources/oa/tables.h"
#include "tests/fuzz/evaluation.h"
#include "tests/fuzz/target.h"

static void read_properties(const struct dm_table *table, struct dm_slice properties)
{
    const char *value = dm_table_property(table, properties, "absent");
    PROMISE(!value || strlen(value) < table->size);
}

/* What only the sources read. */
static void read_hardware_facts(const struct dm_table *table)
{
    for (uint32_t i = 0; i < table->banks.count; i++) {
        const struct dm_table_bank *bank = &dm_table_banks(table)[i];
        PROMISE(dm_table_bank(table, dm_table_text(table, bank->name)) <= bank);
        PROMISE(bank->inputs.first < table->input_count);
        read_properties(table, bank->properties);
    }
    for (uint32_t i = 0; i < table->sets.count; i++) {
        const struct dm_table_set *set = &dm_table_sets(table)[i];
        read_properties(table, set->properties);
        for (uint32_t k = 0; k < set->register_lists.count; k++) {
            struct dm_slice list = dm_table_register_lists(table)[set->register_lists.first + k].registers;
            PROMISE(!list.count || dm_table_registers(table)[list.first + list.count - 1].address % 4 == 0);
        }
    }
    dm_mali_table_serves(table, 0x620);

    struct dm_oa_tables tables = {0};
    PROMISE(DM_PUSH(&tables.store.tables, table));
    struct dm_oa_device device = {.chip = dm_oa_tables_chip(&tables, 0x7d55)};
    PROMISE(device.chip && dm_oa_tables_bind(&tables, device.chip, DM_OA_KERNEL_XE, &device));
    dm_oa_tables_finish(&tables);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dm_table *table = copy_input(data, size);
    if (size >= sizeof(*table)) {
        table->size = (uint32_t)size;
        table->checksum = dm_table_checksum(table);
    }
    struct dm_error error = {""};
    if (evaluate_image(table, size, &error))
        read_hardware_facts(table);
    else
        PROMISE(*error.message);
    free(table);
    return 0;
}
