/* Runs each pass of the PMU counters that match a glob for a few samples; with "each", every counter alone.
 * With "status", prints each counter's over twelve samples that come in less than 50 ms.
 */
#include <string.h>

#include "base/thread.h"
#include "tests/pmu/rig.h"

static void run_passes(const struct dm_selection *selection, int samples)
{
    DM_EACH (step, &selection->steps) {
        puts("pass");
        struct dm_stream *stream = rig_start(*step);
        for (int i = 0; i < samples; i++) {
            unsigned rounds = 0;
            for (uint64_t time = dm_now(); !dm_stream_has_reached(stream, time);)
                dm_back_off(&rounds);
        }
        dm_stream_stop(stream);
    }
}

static void print_status(const struct rig *rig)
{
    struct dm_step *step = rig->selection->steps.items[0];
    struct dm_stream *stream = rig_start(step);
    uint64_t begin, end;
    do {
        begin = end = dm_now();
        for (int i = 0; i < 12; i++, end = dm_now()) {
            for (unsigned rounds = 0; !dm_stream_has_reached(stream, end);)
                dm_back_off(&rounds);
        }
    } while (end - begin >= 50 * DM_MILLISECOND);
    for (unsigned rounds = 0; !dm_stream_has_reached(stream, end);)
        dm_back_off(&rounds);
    dm_stream_sum(stream, begin, end, &step->deltas);
    dm_stream_stop(stream);
    DM_EACH (counter, &rig->chosen)
        printf("%s %u\n", (*counter)->info.id, step->deltas.status[(*counter)->providers->input]);
}

int main(int argc, char **argv)
{
    struct rig rig;
    rig_init(&rig, dm_pmu_probe, argc > 1 ? argv[1] : "*");
    if (argc > 2 && !strcmp(argv[2], "each")) {
        DM_EACH (counter, &rig.chosen) {
            printf("counter %s\n", (*counter)->info.id);
            struct dm_selection *alone = dm_selection_create(counter, 1);
            if (alone)
                run_passes(alone, 0);
            dm_selection_destroy(alone);
        }
    } else if (argc > 2 && !strcmp(argv[2], "status")) {
        print_status(&rig);
    } else {
        run_passes(rig.selection, 3);
    }
    rig_finish(&rig);
    return 0;
}
