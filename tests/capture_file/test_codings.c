/* What version 2 packs comes back bit for bit. */
#include <math.h>

#include "base/hash.h"
#include "capture_file/blobs.h"
#include "capture_file/writer.h"
#include "tests/capture_file/directory.h"

enum {
    TIME,
    FRAGMENTS,
    PRIMITIVES,
    RATIO,
    COLUMNS,
    DRAWS = 500
};

struct row {
    struct dm_capture_record record;
    union dm_value values[COLUMNS];
};

static struct dm_writer *start(void)
{
    static const struct dm_counter counters[] = {
        {.info = {.id = "time", .unit = DM_UNIT_NANOSECONDS}},
        {.info = {.id = "fragments"}},
        {.info = {.id = "primitives"}},
        {.info = {.id = "ratio", .type = DM_TYPE_FLOAT64}},
    };
    struct dm_error error;
    struct dm_writer *writer = dm_writer_create(PATH, &error);
    assert_non_null(writer);
    dm_writer_columns(writer,
                      (const struct dm_counter *[]){counters, counters + 1, counters + 2, counters + 3},
                      (uint32_t[COLUMNS]){0}, COLUMNS);
    return writer;
}

static uint64_t noise(uint32_t n, unsigned seed)
{
    return dm_hash(&n, sizeof(n), seed);
}

/* The same draws in every frame, with times and fragments that wander. */
static struct row steady_row(uint32_t n)
{
    uint32_t draw = n % DRAWS;
    uint64_t begin = n * UINT64_C(4000), time = 3000 + noise(n, 0) % 1000,
             fragments = 1000 * draw + noise(n, 1) % 100;
    return (struct row){
        {.begin = begin,
         .end = begin + time,
         .frame = n / DRAWS,
         .count = 3 * draw + 3,
         .instances = 1,
         .geometry = noise(draw, 2)},
        {{time}, {fragments}, {draw + 1}, {.real = (double)fragments / (draw + 1)}},
    };
}

static struct row wild_row(uint32_t n)
{
    static const double awkward[] = {0.0,       -0.0, 5e-324,  1e-310,   INFINITY,
                                     -INFINITY, NAN,  1.0 / 3, -1.0 / 3, 1e300};
    struct row row = {
        {noise(n, 0), noise(n, 1), (uint32_t)noise(n, 2), (uint32_t)noise(n, 3), (uint32_t)noise(n, 4),
         (uint16_t)n, n % DM_RECORD_KIND_COUNT, (uint8_t)n, .count = (uint32_t)noise(n, 5), .instances = n,
         .geometry = noise(n, 6)},
        {{noise(n, 7)}, {n % 3 ? 1 : UINT64_MAX}, {noise(n, 8) >> n % 64}, {noise(n, 9)}},
    };
    if (n % 2)
        row.values[RATIO].real = awkward[n / 2 % DM_COUNT_OF(awkward)];
    return row;
}

static off_t write_rows(struct row (*make)(uint32_t), uint32_t count)
{
    struct dm_writer *writer = start();
    for (uint32_t n = 0; n < count; n++) {
        struct row row = make(n);
        dm_writer_record(writer, &row.record, row.values);
        if (n % 100000 == 0)
            dm_writer_flush(writer, UINT64_MAX);
    }
    dm_writer_destroy(writer);
    struct stat status;
    assert_int_equal(stat(PATH, &status), 0);
    return status.st_size;
}

static void expect_rows(struct row (*make)(uint32_t), uint32_t count)
{
    struct dm_reader *reader = open_capture(PATH);
    for (int reading = 0; reading < 2; reading++, dm_reader_rewind(reader)) {
        uint32_t n = 0;
        for (struct dm_entries entries; dm_reader_next(reader, &entries);) {
            for (uint32_t i = 0; i < entries.count; i++) {
                struct row row = make(n++);
                assert_memory_equal(dm_entry_at(&entries, i), &row, sizeof(row));
            }
        }
        assert_int_equal(n, count);
    }
    dm_reader_close(reader);
}

static void any_bits_come_back(void **state)
{
    write_rows(wild_row, 20000);
    expect_rows(wild_row, 20000);
}

static void a_steady_draw_costs_only_what_changed(void **state)
{
    /* A step back, four masks, the values' size, and two bytes each for the gap, the time and the fragments.
     */
    enum {
        COUNT = 200 * DRAWS,
        BYTES = 1 + 4 + 1 + 3 * 2
    };
    assert_in_range(write_rows(steady_row, COUNT), COUNT, COUNT * (BYTES + 1));
    expect_rows(steady_row, COUNT);
}

static void chosen_frames_are_reached_without_the_rest(void **state)
{
    enum {
        FRAMES = 1300 /* Past two fresh starts. */
    };
    write_rows(steady_row, FRAMES * DRAWS);
    struct dm_reader *reader = open_capture(PATH);
    struct dm_frame_list frames;
    assert_true(dm_frame_list_parse(&frames, "3,200,1299", &(struct dm_error){0}));
    dm_reader_choose_frames(reader, &frames);
    uint32_t chosen = 0, others = 0;
    for (struct dm_entries entries; dm_reader_next(reader, &entries);) {
        for (uint32_t i = 0; i < entries.count; i++) {
            const struct dm_capture_record *record = dm_entry_at(&entries, i);
            struct row row = steady_row((uint32_t)(record->begin / 4000));
            assert_memory_equal(record, &row, sizeof(row));
            ++*(dm_frame_list_has(&frames, record->frame) ? &chosen : &others);
        }
    }
    assert_true(dm_reader_is_finished(reader));
    assert_int_equal(chosen, 3 * DRAWS);
    assert_in_range(others, 0, 3 * 2 * 1000);
    dm_reader_close(reader);
}

static void pictures_and_code_come_back(void **state)
{
    enum {
        WIDTH = 1001,
        HEIGHT = 900
    };
    static uint32_t pixels[WIDTH * HEIGHT];
    for (uint32_t i = 0; i < DM_COUNT_OF(pixels); i++) {
        static const uint32_t masks[] = {0, 0x010101, 0x070707, 0xffffff, 0xffffffff};
        uint32_t band = i / WIDTH / 150;
        pixels[i] = band < 5 ? 0xfffefdfc + ((uint32_t)noise(i, 0) & masks[band]) : pixels[i - WIDTH];
    }
    struct dm_writer *writer = start();
    dm_writer_image(
        writer, (struct dm_capture_blob){.width = 2 * WIDTH - 1, .height = 2 * HEIGHT, .scale = 2}, pixels);
    dm_writer_blob(writer, (struct dm_capture_blob){.kind = DM_BLOB_SPIRV}, pixels, sizeof(pixels) - 3);
    dm_writer_image(writer, (struct dm_capture_blob){.note = dm_writer_string(writer, "protected")}, NULL);
    dm_writer_destroy(writer);

    struct dm_reader *reader = open_capture(PATH);
    struct dm_capture_blob blobs[3];
    struct dm_entries entries;
    for (size_t i = 0; i < DM_COUNT_OF(blobs); i++) {
        assert_true(dm_reader_next(reader, &entries) && entries.type == DM_BLOCK_BLOB);
        blobs[i] = *(const struct dm_capture_blob *)entries.first;
    }
    struct dm_error error;
    void *picture = dm_blob_pixels(reader, &blobs[0], &error),
         *code = dm_blob_load(reader, &blobs[1], &error);
    assert_true(picture && code);
    assert_memory_equal(picture, pixels, sizeof(pixels));
    assert_memory_equal(code, pixels, sizeof(pixels) - 3);
    assert_in_range(blobs[0].size, 1, WIDTH * 150 * (1 + 2 + 4 + 5) * 11 / 10);
    assert_int_equal(blobs[2].size, 0);
    assert_string_equal(dm_reader_text(reader, blobs[2].note), "protected");
    free(picture);
    free(code);
    dm_reader_close(reader);
}

static const uint32_t stored_pixels[] = {1, 1, 0x0f0a05, 0xff804020, 1, 1, 0x0f0a05, 0x123456};

static void write_one_of_each(void)
{
    struct dm_writer *writer = start();
    for (uint32_t n = 0; n < 6; n++) {
        struct row row = steady_row(n / 3 * DRAWS + n % 3);
        dm_writer_record(writer, &row.record, row.values);
    }
    uint32_t text = dm_writer_string(writer, "text");
    dm_writer_frame(writer, &(struct dm_capture_frame){.cpu_time = 7, .queued_time = 8});
    dm_writer_gap(writer, &(struct dm_capture_gap){.subject = text});
    dm_writer_event(writer, &(struct dm_capture_event){.shaders = text});
    dm_writer_property(writer, 1, 2, "key", "text");
    dm_writer_statistic(writer, &(struct dm_capture_statistic){.description = text});
    dm_writer_sensor(writer, &(struct dm_capture_sensor){.id = text});
    dm_writer_image(writer, (struct dm_capture_blob){.width = 4, .height = 2}, stored_pixels);
    dm_writer_destroy(writer);
}

static const void *next_of(struct dm_reader *reader, enum dm_block_type type)
{
    struct dm_entries entries;
    assert_true(dm_reader_next(reader, &entries));
    assert_int_equal(entries.type, type);
    return entries.first;
}

#define EXPECT_TEXT(entry, type, field) \
    assert_string_equal( \
        dm_reader_text(reader, ((const struct dm_capture_##entry *)next_of(reader, type))->field), "text")

static void expect_one_of_each(const char *path)
{
    struct dm_reader *reader = open_capture(path);
    struct dm_entries entries;
    for (uint32_t n = 0; dm_reader_next(reader, &entries) && entries.type == DM_BLOCK_RECORDS;) {
        for (uint32_t i = 0; i < entries.count; i++, n++) {
            struct row row = steady_row(n / 3 * DRAWS + n % 3);
            assert_memory_equal(dm_entry_at(&entries, i), &row, sizeof(row));
        }
    }
    assert_int_equal(((const struct dm_capture_frame *)entries.first)->cpu_time, 7);
    assert_int_equal(((const struct dm_capture_frame *)entries.first)->queued_time, 8);
    EXPECT_TEXT(gap, DM_BLOCK_GAPS, subject);
    EXPECT_TEXT(event, DM_BLOCK_EVENTS, shaders);
    EXPECT_TEXT(property, DM_BLOCK_PROPERTIES, value);
    EXPECT_TEXT(statistic, DM_BLOCK_STATISTICS, description);
    EXPECT_TEXT(sensor, DM_BLOCK_SENSORS, id);
    uint32_t *pixels = dm_blob_pixels(reader, next_of(reader, DM_BLOCK_BLOB), &(struct dm_error){0});
    assert_non_null(pixels);
    assert_memory_equal(pixels, stored_pixels, sizeof(stored_pixels));
    free(pixels);
    dm_reader_close(reader);
}

static void the_stored_version_2_capture_reads_like_a_new_one(void **state)
{
    write_one_of_each();
    expect_one_of_each(PATH);
    expect_one_of_each(SOURCE_DIRECTORY "/tests/capture_file/version-2.dmc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(any_bits_come_back),
        TEST(a_steady_draw_costs_only_what_changed),
        TEST(chosen_frames_are_reached_without_the_rest),
        TEST(pictures_and_code_come_back),
        TEST(the_stored_version_2_capture_reads_like_a_new_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
