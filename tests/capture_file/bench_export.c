/* Records per CPU second, and peak memory, of writing, reading and exporting a capture at two sizes. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture_file/reader.h"
#include "capture_file/writer.h"

#define PATH BUILD_DIRECTORY "/bench_export.dmc"

enum {
    COLUMNS = 25,
    RATIOS = 6,
    DRAWS = 2000,
    LATE_SHARE = 60, /* As the last minute is of an hour. */
};

static void write_columns(struct dm_writer *writer)
{
    struct dm_counter counters[COLUMNS] = {0};
    const struct dm_counter *list[COLUMNS];
    uint32_t passes[COLUMNS];
    char ids[COLUMNS][16];
    for (int i = 0; i < COLUMNS; i++) {
        snprintf(ids[i], sizeof(ids[i]), "counter.%d", i);
        counters[i].info.id = ids[i];
        counters[i].info.type = i < RATIOS ? DM_TYPE_FLOAT64 : DM_TYPE_UINT64;
        list[i] = &counters[i];
        passes[i] = DM_EVERY_PASS;
    }
    dm_writer_columns(writer, list, passes, COLUMNS);
}

/* No value repeats from one record to the next, and the ratios need all 17 digits. */
static void write_draw(struct dm_writer *writer, uint32_t n)
{
    char label[32];
    snprintf(label, sizeof(label), "Scene/Opaque/Mesh %u", n % DRAWS);
    struct dm_capture_record record = {
        .begin = 1000000000000 + n * UINT64_C(5000),
        .end = 1000000000000 + n * UINT64_C(5000) + 4000,
        .frame = n / DRAWS,
        .pass = 1,
        .name = dm_writer_string(writer, "vkCmdDrawIndexed"),
        .label = dm_writer_string(writer, label),
        .shaders = dm_writer_string(writer, "vs=0123456789abcdef fs=fedcba9876543210"),
    };
    union dm_value values[COLUMNS];
    for (uint32_t i = 0; i < COLUMNS; i++) {
        values[i].integer = (n + i) * 2654435761U >> 12;
        if (i < RATIOS)
            values[i].real = (double)values[i].integer / 104729;
    }
    dm_writer_record(writer, &record, values);
    if (n % DRAWS == DRAWS - 1)
        dm_writer_frame(writer,
                        &(struct dm_capture_frame){record.frame, 1, record.end - DRAWS * 5000, record.end});
}

static bool write_capture(uint32_t records)
{
    struct dm_error error;
    struct dm_writer *writer = dm_writer_create(PATH, &error);
    if (!writer)
        return false;
    write_columns(writer);
    for (uint32_t n = 0; n < records; n++) {
        write_draw(writer, n);
        /* Outrunning the disk would drop records. */
        if (n % 10000 == 0)
            dm_writer_flush(writer, UINT64_MAX);
    }
    dm_writer_destroy(writer);
    return true;
}

static bool read_capture(uint32_t records)
{
    struct dm_error error;
    struct dm_reader *reader = dm_reader_open(PATH, &error);
    for (struct dm_entries entries; reader && dm_reader_next(reader, &entries);)
        records -= entries.type == DM_BLOCK_RECORDS ? entries.count : 0;
    dm_reader_close(reader);
    return !records;
}

static bool read_late_frames(uint32_t records)
{
    struct dm_error error;
    struct dm_reader *reader = dm_reader_open(PATH, &error);
    uint32_t frames = records / DRAWS, last = 0;
    if (reader)
        dm_reader_choose_frames(reader,
                                &(struct dm_frame_list){1, {{frames - frames / LATE_SHARE - 1, frames}}});
    for (struct dm_entries entries; reader && dm_reader_next(reader, &entries);)
        last = entries.type == DM_BLOCK_RECORDS ? ((const struct dm_capture_record *)entries.first)->frame
                                                : last;
    dm_reader_close(reader);
    return last + 1 >= frames;
}

/* With no function, the name is a format to export. */
static bool measure(const char *name, bool (*work)(uint32_t), uint32_t records)
{
    fflush(stdout);
    pid_t child = fork();
    if (!child && !work)
        execl(BUILD_DIRECTORY "/bin/drawmeter", "drawmeter", "export", "--format", name, "-o", "/dev/null",
              PATH, NULL);
    if (!child)
        _exit(!work || !work(records));
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status)
        return false;
    double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
    printf("%-9s %9u %14.0f %8.1f\n", name, records, records / seconds, (double)usage.ru_maxrss / 1024);
    return true;
}

int main(int argc, char **argv)
{
    uint32_t most = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 10000000, sizes[] = {most / 10, most};
    printf("%-9s %9s %14s %8s\n", "capture", "records", "per CPU second", "peak MB");
    bool works = true;
    for (size_t i = 0; works && i < DM_COUNT_OF(sizes); i++) {
        unlink(PATH);
        works = measure("write", write_capture, sizes[i]) && measure("read", read_capture, sizes[i]) &&
                measure("last 1/60", read_late_frames, sizes[i]) && measure("csv", NULL, sizes[i]) &&
                measure("jsonl", NULL, sizes[i]) && measure("perfetto", NULL, sizes[i]);
    }
    unlink(PATH);
    return !works;
}
