/* Records per CPU second, and peak memory, of report and diff at two sizes and on five shapes of capture. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/thread.h"
#include "capture_file/writer.h"

static char capture[] = BUILD_DIRECTORY "/bench_report.dmc";

enum {
    REPEATS = 3,
    BACKLOG = 1 << 14, /* Records that the writer may be behind, well short of where it drops records. */
};

static const char *const ids[] = {"gpu.time",
                                  "ia.vertices",
                                  "ia.primitives",
                                  "vs.invocations",
                                  "tcs.patches",
                                  "tes.invocations",
                                  "gs.invocations",
                                  "gs.primitives",
                                  "task.invocations",
                                  "mesh.invocations",
                                  "clip.primitives_in",
                                  "clip.primitives_out",
                                  "fs.invocations",
                                  "cs.invocations",
                                  "samples.passed",
                                  "cmd.draws",
                                  "cmd.dispatches",
                                  "cmd.render_passes",
                                  "cmd.barriers",
                                  "cmd.pipeline_binds",
                                  "clip.culled_estimate",
                                  "depth.rejected_estimate",
                                  "vs.reuse",
                                  "fs.overdraw",
                                  "fs.per_primitive"};

enum {
    COLUMNS = DM_COUNT_OF(ids),
    FIRST_RATIO = COLUMNS - 3
};

/* In a game, a draw's time and what it leaves on screen change from frame to frame, and its geometry does
 * not. */
static const struct shape {
    const char *name;
    uint32_t draws, labels; /* In a frame, and in all. */
    bool streams;
    uint32_t steady_columns; /* Bits of those that keep their value for a draw. The others are noise. */
} shapes[] = {{"game", 2000, 2000, false, ~(1U | 1U << 11 | 1U << 12 | 1U << 14 | 1U << 21)},
              {"noise", 2000, 2000},
              {"tiny frames", 1, 1},
              {"many labels", 2000, 200000},
              {"streamed", 2000, 1, true}};

static void write_draws(struct dm_writer *writer, const struct shape *shape, uint32_t records)
{
    struct dm_capture_record record = {
        .name = dm_writer_string(writer, "vkCmdDrawIndexed"),
        .shaders = dm_writer_string(writer, "vs=0123456789abcdef fs=fedcba9876543210")};
    uint32_t *labels = calloc(shape->labels, sizeof(*labels));
    for (uint32_t n = 0; labels && n < records; n++) {
        uint32_t *label = &labels[n % shape->labels], position = n % shape->draws;
        if (!*label) {
            char text[48];
            snprintf(text, sizeof(text), "Scene/Group %u/Mesh %u", n / 100, n);
            *label = dm_writer_string(writer, text);
        }
        union dm_value values[COLUMNS];
        for (uint32_t i = 0; i < FIRST_RATIO; i++)
            values[i].integer =
                ((shape->steady_columns >> i & 1 ? position : n) * 2654435761U + i * 40503U) % 10007;
        for (uint32_t i = FIRST_RATIO; i < COLUMNS; i++)
            values[i].real = (double)values[i - FIRST_RATIO].integer / 997;

        record.begin = record.end + 1;
        record.end = record.begin + values[0].integer;
        record.frame = n / shape->draws;
        record.pass = 1 + position / 250;
        record.label = *label;
        record.count = 3 * (position + 1);
        record.geometry = 1 + (shape->streams ? n : position);
        dm_writer_record(writer, &record, values);
        if (position == shape->draws - 1)
            dm_writer_frame(writer, &(struct dm_capture_frame){.frame = record.frame,
                                                               .end = 10000000 + record.end % 999983,
                                                               .gpu_time = 9000000});
        if (n % BACKLOG == 0)
            dm_writer_flush(writer, 10 * DM_SECOND);
    }
    free(labels);
}

static bool write_capture(const struct shape *shape, uint32_t records)
{
    struct dm_counter counters[COLUMNS] = {0};
    const struct dm_counter *columns[COLUMNS];
    uint32_t passes[COLUMNS];
    for (uint32_t i = 0; i < COLUMNS; i++) {
        counters[i].info =
            (struct dm_counter_info){.id = ids[i], .unit = i ? DM_UNIT_COUNT : DM_UNIT_NANOSECONDS};
        if (i >= FIRST_RATIO)
            counters[i].info =
                (struct dm_counter_info){.id = ids[i], .unit = DM_UNIT_RATIO, .type = DM_TYPE_FLOAT64};
        columns[i] = &counters[i];
        passes[i] = DM_EVERY_PASS;
    }
    unlink(capture);
    struct dm_writer *writer = dm_writer_create(capture, &(struct dm_error){""});
    if (!writer)
        return false;
    dm_writer_fact(writer, "per", "draw");
    dm_writer_columns(writer, columns, passes, COLUMNS);
    write_draws(writer, shape, records);
    dm_writer_destroy(writer);
    return true;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static bool time_command(const char *title, const struct shape *shape, uint32_t records,
                         char *const arguments[])
{
    double fastest = 1e9;
    struct rusage usage;
    for (int i = 0; i < REPEATS; i++) {
        pid_t child = fork();
        if (!child) {
            int sink = open("/dev/null", O_WRONLY);
            dup2(sink, STDOUT_FILENO);
            dup2(sink, STDERR_FILENO);
            _exit(execv(BUILD_DIRECTORY "/bin/drawmeter", arguments));
        }
        int status;
        if (wait4(child, &status, 0, &usage) != child || status)
            return false;
        fastest = DM_MIN(fastest, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    }
    printf("%-14s %-12s %9u %14.0f %8ld\n", title, shape->name, records, records / fastest,
           usage.ru_maxrss / 1024);
    return !fflush(stdout);
}

/* At 60 frames a second. The first frame's cost is what it takes to pass over all the others. */
static bool time_tenth_of_an_hour(void)
{
    uint32_t records = 6 * 3600 * shapes->draws;
    return write_capture(shapes, records) &&
           time_command("report", shapes, records, (char *[]){"drawmeter", "report", capture, NULL}) &&
           time_command("last minute", shapes, records,
                        (char *[]){"drawmeter", "report", "--frames=18000-", capture, NULL}) &&
           time_command("first frame", shapes, records,
                        (char *[]){"drawmeter", "report", "--frames=0", capture, NULL});
}

static bool time_shapes(uint32_t most)
{
    bool works = true;
    for (size_t run = 0; works && run <= DM_COUNT_OF(shapes); run++) {
        const struct shape *shape = &shapes[run ? run - 1 : 0];
        uint32_t records = run ? most : most / 10;
        works = write_capture(shape, records) &&
                time_command("report", shape, records, (char *[]){"drawmeter", "report", capture, NULL});
        if (works && shape == shapes)
            works = time_command("report --html", shape, records,
                                 (char *[]){"drawmeter", "report", "--html", "/dev/null", capture, NULL}) &&
                    time_command("diff", shape, 2 * records,
                                 (char *[]){"drawmeter", "diff", capture, capture, NULL});
    }
    return works;
}

/* The optional argument is the larger number of records, or "hour". */
int main(int argc, char **argv)
{
    printf("%-14s %-12s %9s %14s %8s\n", "command", "capture", "records", "per CPU second", "peak MB");
    const char *size = argc > 1 ? argv[1] : "10000000";
    bool works =
        strcmp(size, "hour") ? time_shapes((uint32_t)strtoul(size, NULL, 10)) : time_tenth_of_an_hour();
    unlink(capture);
    if (!works)
        fprintf(stderr, "bench_report: cannot write or read %s\n", capture);
    return !works;
}
