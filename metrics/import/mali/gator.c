/* gator's event files have names and descriptions but no slots, which another table must therefore know. */
#include <string.h>

#include "metrics/import/mali/import.h"
#include "metrics/store.h"

#define PREFIX "ARM_Mali-"

/* Names that later releases gave to T6xx's counters. They also put TI_ before the tiler's. */
static const char *const renamed[][2] = {
    {"FRAG_PRIMITIVES", "FRAG_PRIMATIVES"},
    {"FRAG_PRIMITIVES_DROPPED", "FRAG_PRIMATIVES_DROPPED"},
    {"FRAG_CYCLES_DESC", "FRAG_CYCLE_DESC"},
    {"FRAG_CYCLES_NO_TILE", "FRAG_CYCLE_NO_TILE"},
    {"FRAG_CYCLES_FPKQ_ACTIVE", "FRAG_CYCLES_PLR"},
    {"FRAG_CYCLES_EZS_ACTIVE", "FRAG_CYCLES_RAST"},
    {"FRAG_THREADS_LZS_TEST", "FRAG_QUADS_LZS_TEST"},
    {"FRAG_THREADS_LZS_KILLED", "FRAG_QUADS_LZS_KILLED"},
    {"TEX_ISSUES", "TEX_THREADS"},
    {"AXI_TLB_MISS", "AXI_TLB_MIESS"},
    {"L2_EXT_WRITE_BEATS", "L2_WRITE_BEATS"},
    {"L2_EXT_READ_BEATS", "L2_READ_BEATS"},
    {"TI_COMMAND_5_7", "COMMAND_4_7"},
};

struct gator {
    struct dm_mali_table table;
    const char *path;
    const struct dm_xml_element *root;
    const char *prefix; /* Of this GPU's counters. */
    struct dm_store store;
};

struct place {
    long slot, shift;
    const char *unit;
};

static const char *first_name(const char *symbol)
{
    for (size_t i = 0; i < DM_COUNT_OF(renamed); i++) {
        if (!strcmp(symbol, renamed[i][0]))
            return renamed[i][1];
    }
    return strncmp(symbol, "TI_", 3) ? symbol : symbol + 3;
}

static bool find_in_table(const struct dm_table *table, const char *id, struct place *place)
{
    const struct dm_table_node *nodes = dm_table_nodes(table);
    for (uint32_t i = 0; i < table->members.count; i++) {
        const struct dm_table_member *member = &dm_table_members(table)[i];
        const struct dm_table_counter *counter = &dm_table_counters(table)[member->counter];
        if (strcmp(id, dm_table_text(table, counter->id)) != 0)
            continue;
        const struct dm_table_node *node = &nodes[member->value];
        bool is_shifted = node->operation == DM_OP_SHIFT_LEFT;
        const struct dm_table_node *input = is_shifted ? &nodes[node->operands[0]] : node;
        if (input->operation != DM_OP_INPUT)
            return false;
        *place = (struct place){input->operands[0] % DM_MALI_SLOTS,
                                is_shifted ? nodes[node->operands[1]].operands[0] : 0,
                                dm_unit_name(counter->unit)};
        return true;
    }
    return false;
}

static bool find_place(struct gator *gator, enum dm_mali_block block, const char *symbol, struct place *place)
{
    const char *id = DM_MALI_FORMAT(gator->table.import, "mali.%s.%s", dm_mali_block_name(block), symbol);
    uint32_t product = (uint32_t)strtoul(gator->table.products, NULL, 16);
    DM_EACH (table, &gator->store.tables) {
        if (dm_mali_table_serves(*table, product) && find_in_table(*table, id, place))
            return true;
    }
    return false;
}

/* A name alone is not enough: the tiler and the L2 cache share five. */
static void add_event(struct gator *gator, enum dm_mali_block block, const struct dm_xml_element *event)
{
    struct dm_mali_import *import = gator->table.import;
    const char *symbol = dm_mali_attribute(event, "counter");
    struct place place = {.slot = -1};
    if (strncmp(symbol, gator->prefix, strlen(gator->prefix)) != 0) {
        import->job->warn("%s:%lu: skipping \"%s\": its counter does not start with %s", gator->path,
                          event->line, *symbol ? symbol : dm_mali_attribute(event, "name"), gator->prefix);
        return;
    }
    symbol += strlen(gator->prefix);
    if (block != DM_MALI_BLOCK_COUNT && !find_place(gator, block, symbol, &place))
        find_place(gator, block, first_name(symbol), &place);
    if (!dm_mali_check_slot(import, gator->path, event->line, symbol, place.slot))
        return;
    struct dm_mali_counter counter = dm_mali_describe_event(event, block, symbol);
    counter.unit = place.unit;
    counter.equation = dm_mali_slot_equation(import, block, place.slot, place.shift);
    dm_mali_table_add(&gator->table, &counter);
}

static const struct dm_xml_element *first_mali_event(const struct dm_xml_element *root)
{
    DM_XML_EACH (category, root, "category") {
        DM_XML_EACH (event, category, "event") {
            if (!strncmp(dm_mali_attribute(event, "counter"), PREFIX, strlen(PREFIX)))
                return event;
        }
    }
    return NULL;
}

static bool identify(struct gator *gator)
{
    struct dm_mali_import *import = gator->table.import;
    const struct dm_xml_element *event = first_mali_event(gator->root);
    if (!event) {
        const struct dm_xml_element *category = dm_xml_find(gator->root->first_child, "category");
        return DM_FAIL(import->error,
                       "%s: a gator file for \"%s\", not for a Mali GPU: no counter starts with " PREFIX,
                       gator->path, category ? dm_mali_attribute(category, "name") : "");
    }
    const char *gpu = dm_mali_attribute(event, "counter") + strlen(PREFIX);
    gpu = DM_MALI_FORMAT(import, "%.*s", (int)strcspn(gpu, "_"), gpu);
    const struct dm_mali_product *product = dm_mali_find_product(gpu);
    if (!product)
        return DM_FAIL(import->error, "%s:%lu: Mali-%s is not a GPU whose hardware counters are known",
                       gator->path, event->line, gpu);
    gator->prefix = DM_MALI_FORMAT(import, PREFIX "%s_", gpu);
    gator->table.gpu = product->name;
    gator->table.products = product->ids;
    return true;
}

static void ignore(const char *message)
{
}

static bool load_slots(struct gator *gator)
{
    struct dm_error *error = gator->table.import->error;
    if (!dm_store_load(&gator->store, "mali", ignore))
        return DM_FAIL_MEMORY(error);
    DM_EACH (table, &gator->store.tables) {
        if (dm_mali_table_serves(*table, (uint32_t)strtoul(gator->table.products, NULL, 16)))
            return true;
    }
    return DM_FAIL(error,
                   "%s: gator's files have no slots, and no table has those of Mali-%s; "
                   "first import its file from libGPUCounters or Mesa",
                   gator->path, gator->table.gpu);
}

bool dm_mali_import_gator(struct dm_mali_import *import, const struct dm_mali_document *document)
{
    const struct dm_xml_element *events = dm_xml_find(document->top->first_child, "events");
    struct gator gator = {.table = {.import = import, .origin = "gator"},
                          .path = document->path,
                          .root = events ? events : document->top};
    bool imported = identify(&gator) && load_slots(&gator);
    if (imported) {
        gator.table.counters = json_object();
        DM_XML_EACH (category, gator.root, "category") {
            enum dm_mali_block block = dm_mali_find_block(dm_mali_attribute(category, "name"));
            DM_XML_EACH (event, category, "event")
                add_event(&gator, block, event);
        }
        imported = dm_mali_table_finish(&gator.table, gator.path);
    }
    dm_store_finish(&gator.store);
    return imported;
}
