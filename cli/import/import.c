#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/import/storage.h"
#include "metrics/store.h"

static void print_table(const struct dm_imported_table *table, const char *directory)
{
    const struct dm_table *image = table->image;
    printf("%s: ", table->name);
    if (json_object_get(table->definition, "sets"))
        printf("%u set%s, ", image->sets.count, image->sets.count == 1 ? "" : "s");
    printf("%u counter%s, in %s/%s.%s.dmtable\n", image->members.count, image->members.count == 1 ? "" : "s",
           directory, table->source, table->name);
}

static bool are_pci_ids(const char *text)
{
    regex_t pattern;
    dm_cli_need_memory(
        !regcomp(&pattern, "^((0x)?[0-9a-f]{4}(-(0x)?[0-9a-f]{4})?( +|$))+$", REG_EXTENDED | REG_ICASE));
    bool matches = !regexec(&pattern, text, 0, NULL, 0);
    regfree(&pattern);
    return matches;
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    static const struct option options[] = {{"cpu", required_argument, NULL, 'c'},
                                            {"kernel", required_argument, NULL, 'k'},
                                            {"pci-ids", required_argument, NULL, 'p'},
                                            DM_HELP_OPTION,
                                            {0}};
    struct dm_import import = {.options.warn = dm_cli_warn};
    for (int option; (option = dm_cli_next_option(command, argc, argv, "", options)) != -1;)
        *(option == 'c'   ? &import.options.cpu
          : option == 'k' ? &import.options.kernel
                          : &import.options.pci_ids) = optarg;
    const char *kernel = import.options.kernel;
    if (kernel && strcmp(kernel, "i915") != 0 && strcmp(kernel, "xe") != 0)
        return dm_cli_misuse(command, "--kernel is i915 or xe, not \"%s\"", kernel);
    const char *ids = import.options.pci_ids;
    if (ids && !are_pci_ids(ids))
        return dm_cli_misuse(command, "--pci-ids takes IDs like \"b080 b08c-b08f\", not \"%s\"", ids);
    if (ids && argc - optind > 1)
        return dm_cli_misuse(command, "--pci-ids is for one file");
    if (optind == argc)
        return dm_cli_misuse(command, "name the files to import");
    char directory[PATH_MAX];
    if (!dm_store_directory(directory, sizeof(directory)))
        return dm_cli_fail("there is no place for tables: set XDG_DATA_HOME or HOME");

    struct dm_error error;
    bool imported = dm_import_files(&import, argv + optind, (size_t)(argc - optind), &error) &&
                    dm_import_store(&import, directory, &error);
    for (uint32_t i = 0; imported && i < import.tables.count; i++)
        print_table(&import.tables.items[i], directory);
    dm_import_finish(&import);
    return imported ? DM_EXIT_OK : dm_cli_fail("%s", error.message);
}

const struct dm_command dm_import_command = {
    .name = "import",
    .usage = "[--cpu PATTERN] [--kernel i915|xe] [--pci-ids IDS] FILE...",
    .summary = "Compile vendors' counter definitions into tables.",
    .details =
        "  --cpu PATTERN     the processors that perf event files are for\n"
        "  --kernel i915|xe  the kernel driver that Intel OA files are for\n"
        "  --pci-ids IDS     the devices that an Intel OA file is for, if its chip is newer than Drawmeter\n"
        "\n"
        "Tables go to $XDG_DATA_HOME/drawmeter/tables. An import adds to earlier ones, and\n"
        "changes nothing if one of its files is refused.\n"
        "\n"
        "Example:\n"
        "  drawmeter import igt-gpu-tools/lib/i915/perf-configs/oa-tglgt2.xml\n",
    .run = run,
};
