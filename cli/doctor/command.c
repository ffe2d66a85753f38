#include <string.h>

#include "cli/command.h"
#include "cli/installation.h"
#include "cli/inventory/inventory.h"
#include "layer/vulkan/core/inspection.h"

static void print_finding(const struct dm_finding *finding)
{
    printf("  %-4s %s: %s\n", finding->works ? "ok" : "no", finding->subject, finding->detail);
    if (!finding->works && finding->fix)
        printf("       fix: %s\n", finding->fix);
}

static void check_visibility(void)
{
    const char *data = dm_data_directory();
    char fix[4200];
    snprintf(fix, sizeof(fix), "export XDG_DATA_DIRS=\"%s:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}\"",
             data ? data : "<prefix>/share");
    bool is_found = dm_loader_finds_layer(DM_IMPLICIT_LAYER_NAME);
    print_finding(&(struct dm_finding){"layer", is_found,
                                       is_found ? "the Vulkan loader finds it; DRAWMETER=1 turns it on"
                                                : "other programs will not find it",
                                       fix});
    if (dm_lacks_32_bit_layer())
        print_finding(&(struct dm_finding){"32-bit programs", false,
                                           "their layer is not installed beside this one",
                                           "install drawmeter-layer:i386, or see install.md in the manual"});
}

static void check_switches(void)
{
    const char *enabled = getenv("DRAWMETER");
    if (getenv("DRAWMETER_DISABLE"))
        print_finding(&(struct dm_finding){"activation", false,
                                           "DRAWMETER_DISABLE is set, which beats DRAWMETER=1",
                                           "unset DRAWMETER_DISABLE"});
    if (enabled && strcmp(enabled, "1") != 0)
        print_finding(&(struct dm_finding){"activation", false,
                                           "DRAWMETER is set, but the loader takes only the value 1",
                                           "export DRAWMETER=1"});
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    static const struct option options[] = {DM_HELP_OPTION, {0}};
    dm_cli_next_option(command, argc, argv, "", options);
    if (optind < argc)
        return dm_cli_misuse(command, "unexpected argument \"%s\"", argv[optind]);

    printf("Drawmeter %s\n", DRAWMETER_VERSION);
    check_visibility();
    check_switches();

    struct dm_inventory inventory = {.tries_locks = true};
    struct dm_error error;
    bool has_vulkan = dm_inventory_add_vulkan(&inventory, &error);
    print_finding(&(struct dm_finding){"Vulkan", has_vulkan,
                                       has_vulkan ? "see the devices below" : error.message, NULL});
    bool has_gl = dm_inventory_add_gl(&inventory, &error);
    print_finding(&(struct dm_finding){"OpenGL", has_gl,
                                       has_gl ? "\"drawmeter run --gl\" turns it on" : error.message, NULL});
    DM_EACH (device, &inventory.devices) {
        printf("\n%s (%s): %u counters\n", device->name, device->driver, device->counters.count);
        DM_EACH (finding, &device->findings)
            print_finding(finding);
    }
    dm_inventory_finish(&inventory);
    return has_vulkan || has_gl ? DM_EXIT_OK : dm_cli_fail("there is no Vulkan or OpenGL device to measure");
}

const struct dm_command dm_doctor_command = {
    .name = "doctor",
    .usage = "",
    .summary = "Say what works on this machine, why the rest does not, and the fix.",
    .details = "It exits with 2 when nothing can be measured.\n"
               "\n"
               "Example:\n"
               "  drawmeter doctor\n",
    .run = run,
};
