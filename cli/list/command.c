#include <fnmatch.h>
#include <jansson.h>
#include <string.h>

#include "cli/command.h"
#include "cli/inventory/inventory.h"
#include "cli/text.h"

static uint32_t keep_matches(struct dm_listed_device *device, const char *glob)
{
    uint32_t kept = 0;
    DM_EACH (counter, &device->counters) {
        if (!fnmatch(glob, counter->info.id, 0))
            device->counters.items[kept++] = *counter;
    }
    return device->counters.count = kept;
}

static void print_text(const struct dm_inventory *inventory)
{
    DM_EACH (device, &inventory->devices) {
        char safe[DM_TEXT_SIZE];
        int width = 0;
        DM_EACH (counter, &device->counters)
            width = DM_MAX(width, (int)strlen(counter->info.id));
        if (device->driver)
            printf("%s%s (%s)\n", device == inventory->devices.items ? "" : "\n", device->name,
                   device->driver);
        DM_EACH (counter, &device->counters)
            printf("%s%-*s  %-7s  %s\n", device->driver ? "  " : "", width, counter->info.id,
                   dm_unit_name(counter->info.unit), dm_text_terminal(safe, counter->info.description));
    }
}

static int print_json(const struct dm_inventory *inventory)
{
    json_t *array = dm_cli_need(json_array());
    DM_EACH (device, &inventory->devices) {
        DM_EACH (counter, &device->counters) {
            const struct dm_counter_info *info = &counter->info;
            json_error_t cause;
            json_t *object =
                json_pack_ex(&cause, 0, "{ss ss ss ss ss ss ss ss}", "id", info->id, "name", info->name,
                             "category", info->category, "unit", dm_unit_name(info->unit), "type",
                             dm_type_name(info->type), "source", counter->source, "description",
                             info->description, device->driver ? "device" : "table", device->name);
            if (!object) {
                json_decref(array);
                return dm_cli_fail("cannot write counter %s as JSON: %s", info->id, cause.text);
            }
            if (device->driver)
                json_object_set_new(
                    object, "api",
                    json_string(strstr(device->driver, "OpenGL") == device->driver ? "OpenGL" : "Vulkan"));
            dm_cli_need_memory(!json_array_append_new(array, object));
        }
    }
    json_dumpf(array, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(array);
    return DM_EXIT_OK;
}

static int print_matches(struct dm_inventory *inventory, const char *glob, bool as_json)
{
    uint32_t matches = 0;
    DM_EACH (device, &inventory->devices)
        matches += keep_matches(device, glob);
    if (!matches)
        dm_cli_warn("no counter matches \"%s\"", glob);
    if (as_json)
        return print_json(inventory);
    if (matches)
        print_text(inventory);
    return DM_EXIT_OK;
}

/* A machine may have only one of the two APIs. */
static bool add_devices(struct dm_inventory *inventory, struct dm_error *error)
{
    struct dm_error unused;
    bool has_vulkan = dm_inventory_add_vulkan(inventory, error);
    bool has_gl = dm_inventory_add_gl(inventory, &unused);
    if (has_gl && !has_vulkan)
        dm_cli_warn("%s", error->message);
    return has_vulkan || has_gl;
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"table", required_argument, NULL, 't'}, DM_HELP_OPTION, {0}};
    bool as_json = false;
    const char *table = NULL;
    for (int option; (option = dm_cli_next_option(command, argc, argv, "", options)) != -1;) {
        if (option == 'j')
            as_json = true;
        else
            table = optarg;
    }
    if (argc - optind > 1)
        return dm_cli_misuse(command, "give one pattern, in quotes so that the shell leaves it alone");

    struct dm_inventory inventory = {0};
    struct dm_error error;
    bool found = table ? dm_inventory_add_table(&inventory, table, &error) : add_devices(&inventory, &error);
    int status = found ? print_matches(&inventory, optind < argc ? argv[optind] : "*", as_json)
                       : dm_cli_fail("%s", error.message);
    dm_inventory_finish(&inventory);
    return status;
}

const struct dm_command dm_list_command = {
    .name = "list",
    .usage = "[--json] [--table NAME] [GLOB]",
    .summary = "List the counters of this machine's devices, or of one table.",
    .details = "  --json        print an array of objects\n"
               "  --table NAME  list a table, whether or not this machine has its hardware\n"
               "\n"
               "Examples:\n"
               "  drawmeter list 'fs.*'\n"
               "  drawmeter list --json --table portable\n",
    .run = run,
};
