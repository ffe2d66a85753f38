/* usage: bench_overhead [PART...] */
#include <malloc.h>

#include "tests/bench/bench.h"
#include "tests/check.h"

int main(int argc, char **argv)
{
    /* The first three fork, so they come before any driver is loaded. */
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"unused", bench_unused},       {"scale", bench_scale},     {"frame", bench_frame},
                 {"recording", bench_recording}, {"threads", bench_threads}, {"events", bench_events},
                 {"gpu-time", bench_gpu_time}};
    /* Or the side that happens to own the top of the heap would fault its pages in again each round. */
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    for (size_t part = 0; part < DM_COUNT_OF(parts); part++) {
        bool is_wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            is_wanted |= !strcmp(argv[i], parts[part].name);
        if (is_wanted)
            parts[part].run();
        fflush(stdout);
    }
    return 0;
}
