#include "metrics/sources/oa/configuration.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/hash.h"

enum {
    SLOWEST_EXPONENT = 31,
    SETTLING_NANOSECONDS = 500000,
};

static bool add_list(struct dm_oa_registers *registers, const struct dm_binding *binding,
                     const struct dm_table_register_list *list, size_t kind)
{
    bool is_available;
    if (!dm_binding_test(binding, list->available, &is_available) ||
        !DM_RESERVE(&registers->writes, list->registers.count))
        return false;
    for (uint32_t i = 0; is_available && i < list->registers.count; i++, registers->counts[kind]++)
        registers->writes.items[registers->writes.count++] =
            dm_table_registers(binding->table)[list->registers.first + i];
    return true;
}

static bool gather(struct dm_oa_registers *registers, const struct dm_config *config)
{
    static const char *const kinds[] = {"mux", "boolean", "flex"};
    const struct dm_table *table = config->binding->table;
    const struct dm_table_register_list *lists =
        dm_table_register_lists(table) + config->set->register_lists.first;
    for (size_t kind = 0; kind < DM_COUNT_OF(kinds); kind++) {
        for (uint32_t i = 0; i < config->set->register_lists.count; i++) {
            if (!strcmp(dm_table_text(table, lists[i].kind), kinds[kind]) &&
                !add_list(registers, config->binding, &lists[i], kind))
                return false;
        }
    }
    return DM_RESERVE(&registers->writes, 1);
}

/* Intel has changed a set's registers and kept its GUID, so ours come from the content. */
static void name_by_content(const struct dm_oa_registers *registers, char guid[DM_OA_GUID_LENGTH + 1])
{
    uint64_t first = dm_hash(registers->counts, sizeof(registers->counts), 0);
    uint64_t second =
        dm_hash(registers->writes.items, registers->writes.count * sizeof(struct dm_table_register), first);
    snprintf(guid, DM_OA_GUID_LENGTH + 1, "%08x-%04x-%04x-%04x-%012" PRIx64, (uint32_t)first,
             (uint16_t)(first >> 32), (uint16_t)(first >> 48), (uint16_t)second, second >> 16);
}

static uint64_t find(const struct dm_oa_unit *unit, const char *guid)
{
    char name[64];
    snprintf(name, sizeof(name), "metrics/%s/id", guid);
    return dm_oa_unit_read_number(unit, name);
}

int dm_oa_configuration_replace(const struct dm_oa_unit *unit, const struct dm_config *config,
                                const char *guid)
{
    struct dm_oa_registers registers = {0};
    int id = gather(&registers, config) ? unit->ops->add_configuration(unit, guid, &registers) : -ENOMEM;
    if (id == -EADDRINUSE && !unit->ops->remove_configuration(unit, find(unit, guid)))
        id = unit->ops->add_configuration(unit, guid, &registers);
    free(registers.writes.items);
    return id;
}

int dm_oa_configuration_open(const struct dm_oa_unit *unit, const struct dm_config *config, uint32_t exponent,
                             bool is_enabled)
{
    struct dm_oa_registers registers = {0};
    char guid[DM_OA_GUID_LENGTH + 1];
    int added = -ENOMEM;
    if (gather(&registers, config)) {
        name_by_content(&registers, guid);
        added = unit->ops->add_configuration(unit, guid, &registers);
    }
    free(registers.writes.items);

    /* Another process has uploaded the same registers, and it is for that one to remove them. */
    uint64_t id = added == -EADDRINUSE ? find(unit, guid) : (uint64_t)DM_MAX(added, 0);
    int stream = id ? unit->ops->open_stream(unit, id, exponent, is_enabled) : added;
    if (added > 0)
        unit->ops->remove_configuration(unit, id);
    return stream < 0 ? stream : dm_descriptor_keep(stream);
}

void dm_oa_configuration_settle(void)
{
    struct timespec rest = {.tv_nsec = SETTLING_NANOSECONDS};
    while (nanosleep(&rest, &rest) && errno == EINTR)
        continue;
}

int dm_oa_configuration_try(const struct dm_oa_unit *unit, const struct dm_config *config)
{
    int stream = dm_oa_configuration_open(unit, config, SLOWEST_EXPONENT, false);
    if (stream >= 0)
        close(stream);
    return DM_MIN(stream, 0);
}
