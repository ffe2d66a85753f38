#include "layer/vulkan/compiler/names.h"

#include <strings.h>

const char *dm_common_statistic(VkDriverId driver, const char *name)
{
    /* RADV's come first, then ANV's old and new, NVK's, Turnip's, V3DV's, and those of NVIDIA's driver. */
    static const struct {
        const char *common, *names[8];
    } table[] = {
        {"registers", {"VGPRs", "Max live registers", "Number of GPRs", "Registers used", "Register Count"}},
        {"scalar_registers", {"SGPRs"}},
        {"spills", {"Spilled VGPRs", "Spill Count", "Spills", "Spills to memory", "STP Count", "TMU Spills"}},
        {"scalar_spills", {"Spilled SGPRs"}},
        {"fills", {"Fill Count", "Fills", "Fills from memory", "LDP Count", "TMU Fills"}},
        {"scratch_bytes", {"Scratch size", "Scratch Memory Size", "Spill Size"}},
        {"occupancy", {"Subgroups per SIMD", "Max warps/SM", "Max Waves Per Core", "Thread Count"}},
        {"instructions", {"Instructions", "Instruction Count"}},
        {"cycles", {"Latency", "Cycle Count", "Cycles", "Static cycle count"}},
        {"code_bytes", {"Code size", "Binary Size"}},
    };
    /* It counts words. */
    if (driver == VK_DRIVER_ID_MESA_TURNIP && !strcasecmp(name, "Code size"))
        return NULL;
    for (size_t i = 0; i < DM_COUNT_OF(table); i++) {
        for (const char *const *known = table[i].names; *known; known++) {
            if (!strcasecmp(name, *known))
                return table[i].common;
        }
    }
    return NULL;
}
