/* The writer and the reader together, through what can go wrong with a process and a disk. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/thread.h"
#include "capture_file/blobs.h"
#include "capture_file/files.h"
#include "capture_file/paths.h"
#include "capture_file/writer.h"
#include "tests/capture_file/directory.h"

static struct dm_writer *start(const char *path)
{
    static const struct dm_counter counter = {.info = {.id = "square", .description = "Of the frame."}};
    struct dm_error error;
    struct dm_writer *writer = dm_writer_create(path, &error);
    assert_non_null(writer);
    dm_writer_columns(writer, &(const struct dm_counter *){&counter}, &(uint32_t){DM_EVERY_PASS}, 1);
    return writer;
}

/* Record n is in frame n, is labelled n % labels, and holds n squared. */
static void write_records(struct dm_writer *writer, uint32_t first, uint32_t count, uint32_t labels)
{
    for (uint32_t n = first; n < first + count; n++) {
        char label[16];
        snprintf(label, sizeof(label), "%u", n % labels);
        struct dm_capture_record record = {.frame = n, .label = dm_writer_string(writer, label)};
        dm_writer_record(writer, &record, &(union dm_value){(uint64_t)n * n});
    }
}

static uint32_t read_records(struct dm_reader *reader, uint32_t labels)
{
    uint32_t count = 0;
    for (struct dm_entries entries; dm_reader_next(reader, &entries);) {
        for (uint32_t i = 0; entries.type == DM_BLOCK_RECORDS && i < entries.count; i++, count++) {
            const struct dm_capture_record *record = dm_entry_at(&entries, i);
            assert_int_equal(dm_record_values(record)->integer, (uint64_t)record->frame * record->frame);
            assert_int_equal(strtoul(dm_reader_text(reader, record->label), NULL, 10),
                             record->frame % labels);
        }
    }
    return count;
}

static uint32_t count_records(const char *path, uint32_t labels, bool finished)
{
    struct dm_reader *reader = open_capture(path);
    uint32_t count = read_records(reader, labels);
    assert_int_equal(dm_reader_is_finished(reader), finished);
    dm_reader_close(reader);
    return count;
}

static int wait_for(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void *write_a_quarter(void *writer)
{
    write_records(writer, 0, 20000, 1000);
    return NULL;
}

static void threads_share_a_writer(void **state)
{
    struct dm_writer *writer = start(PATH);
    pthread_t threads[4];
    for (size_t i = 0; i < DM_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, write_a_quarter, writer), 0);
    for (size_t i = 0; i < DM_COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    dm_writer_close(writer);
    write_records(writer, 0, 10, 1000);
    dm_writer_destroy(writer);
    assert_int_equal(count_records(PATH, 1000, true), 80000);
}

static void equal_text_reads_as_one_number(void **state)
{
    /* More labels than the writer remembers, so that it stores some twice. */
    enum {
        LABELS = 100000
    };
    struct dm_writer *writer = start(PATH);
    write_records(writer, 0, 2 * LABELS, LABELS);
    assert_true(dm_writer_string(writer, "new") > LABELS + 10);
    dm_writer_fact(writer, "per", "draw");
    dm_writer_fact(writer, "per", "pass");
    dm_writer_destroy(writer);

    struct dm_reader *reader = open_capture(PATH);
    assert_int_equal(read_records(reader, LABELS), 2 * LABELS);
    dm_reader_rewind(reader);
    static uint32_t numbers[LABELS];
    for (struct dm_entries entries; dm_reader_next(reader, &entries);) {
        for (uint32_t i = 0; i < entries.count; i++) {
            const struct dm_capture_record *record = dm_entry_at(&entries, i);
            if (record->frame < LABELS)
                numbers[record->frame] = record->label;
            else
                assert_int_equal(numbers[record->frame - LABELS], record->label);
        }
    }
    assert_true(numbers[LABELS - 1]);
    assert_string_equal(dm_reader_fact(reader, "per"), "pass");
    assert_string_equal(dm_reader_fact(reader, "absent"), "");
    dm_reader_close(reader);
}

static void racing_processes_never_share_a_file(void **state)
{
    pid_t children[12];
    for (uint32_t i = 0; i < DM_COUNT_OF(children); i++) {
        if (!(children[i] = fork())) {
            struct dm_writer *writer = start(PATH);
            write_records(writer, 0, 1 << i, 7);
            dm_writer_destroy(writer);
            _exit(0);
        }
    }
    for (uint32_t i = 0; i < DM_COUNT_OF(children); i++)
        assert_int_equal(wait_for(children[i]), 0);
    uint32_t seen = 0;
    char name[PATH_MAX];
    for (uint32_t i = 0; i < DM_COUNT_OF(children) && dm_capture_name(name, PATH, i + 1); i++)
        seen |= count_records(name, 7, true);
    assert_int_equal(seen, (1 << DM_COUNT_OF(children)) - 1);
}

static void exit_finishes_the_file_and_a_forked_child_adds_nothing(void **state)
{
    fflush(NULL);
    pid_t program = fork();
    if (!program) {
        struct dm_writer *writer = start(PATH);
        write_records(writer, 0, 10, 7);
        pid_t child = fork();
        if (!child) {
            write_records(writer, 100, 1000, 7);
            dm_writer_close(writer);
            exit(0);
        }
        waitpid(child, NULL, 0);
        write_records(writer, 10, 10, 7);
        exit(0);
    }
    assert_int_equal(wait_for(program), 0);
    assert_int_equal(count_records(PATH, 7, true), 20);
}

static void records_reach_the_disk_unasked_and_survive_sigkill(void **state)
{
    pid_t program = fork();
    if (!program) {
        write_records(start(PATH), 0, 10, 7);
        sleep(120);
        _exit(1);
    }
    struct dm_error error;
    struct dm_reader *reader = NULL;
    uint32_t count = 0;
    for (uint64_t limit = dm_deadline(60 * DM_SECOND); count < 10 && dm_now() < limit; usleep(5000)) {
        if (reader || (reader = dm_reader_open(PATH, &error)))
            count += read_records(reader, 7);
    }
    kill(program, SIGKILL);
    assert_true(WIFSIGNALED(wait_for(program)));
    dm_reader_close(reader);
    assert_int_equal(count, 10);
    assert_int_equal(count_records(PATH, 7, false), 10);
}

static void a_failing_disk_stops_only_the_capture(void **state)
{
    enum {
        LIMIT = 300000,
        LARGEST_RECORD = 16, /* Packed: three masks, a step back, the frame, the label and the square. */
        BLOCK = 65536
    };
    pid_t program = fork();
    if (!program) {
        close(STDERR_FILENO);
        open("log", O_WRONLY | O_CREAT, 0600);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, LIMIT});
        const char *paths[] = {PATH, "full"};
        if (symlink("/dev/full", "full"))
            _exit(1);
        for (size_t i = 0; i < DM_COUNT_OF(paths); i++) {
            struct dm_writer *writer = start(paths[i]);
            write_records(writer, 0, 200000, 7);
            dm_writer_destroy(writer);
        }
        _exit(0);
    }
    assert_int_equal(wait_for(program), 0);
    assert_in_range(count_records(PATH, 7, false), (LIMIT - BLOCK - 1000) / LARGEST_RECORD, LIMIT / 3);

    char log[512] = {0};
    int file = open("log", O_RDONLY);
    assert_true(read(file, log, sizeof(log) - 1) > 0);
    close(file);
    assert_string_equal(log, "drawmeter: capture has stopped: cannot write " PATH ": File too large\n"
                             "drawmeter: capture has stopped: cannot write full: No space left on device\n");
}

static void *copy_out(void *pipe_end)
{
    FILE *copy = fopen(PATH, "wb");
    char bytes[1 << 16];
    for (ssize_t size; (size = read(*(int *)pipe_end, bytes, sizeof(bytes))) > 0;)
        fwrite(bytes, 1, (size_t)size, copy);
    fclose(copy);
    return NULL;
}

static void a_stalled_disk_costs_records_and_never_a_wait(void **state)
{
    enum {
        RECORDS = 1200000
    };
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int pipe_end = open("pipe", O_RDONLY | O_NONBLOCK);
    struct dm_writer *writer = start("pipe");
    write_records(writer, 0, RECORDS, 7);

    fcntl(pipe_end, F_SETFL, 0);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, copy_out, &pipe_end), 0);
    dm_writer_destroy(writer);
    pthread_join(thread, NULL);
    close(pipe_end);

    struct dm_reader *reader = open_capture(PATH);
    uint32_t kept = read_records(reader, 7);
    assert_in_range(kept, 1, RECORDS - 1);
    assert_int_equal(strtoul(dm_reader_fact(reader, "dropped"), NULL, 10), RECORDS - kept);
    dm_reader_close(reader);
}

static void a_reader_that_never_comes_back_does_not_hold_the_program(void **state)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int pipe_end = open("pipe", O_RDONLY | O_NONBLOCK);
    struct dm_writer *writer = start("pipe");
    write_records(writer, 0, 100000, 7);
    dm_writer_destroy(writer);
    char magic[8];
    assert_int_equal(read(pipe_end, magic, sizeof(magic)), sizeof(magic));
    assert_memory_equal(magic, DM_CAPTURE_MAGIC, sizeof(magic));
    close(pipe_end);
}

static void text_for_a_closed_stream_stays_out_of_the_file(void **state)
{
    pid_t program = fork();
    if (!program) {
        for (int stream = 0; stream <= STDERR_FILENO; stream++)
            close(stream);
        struct dm_writer *writer = start(PATH);
        for (int stream = 0; stream <= STDERR_FILENO; stream++) {
            if (write(stream, "text", 4) >= 0)
                _exit(1);
        }
        write_records(writer, 0, 10, 7);
        dm_writer_destroy(writer);
        _exit(0);
    }
    assert_int_equal(wait_for(program), 0);
    assert_int_equal(count_records(PATH, 7, true), 10);
}

static void a_file_that_takes_our_descriptor_is_left_alone(void **state)
{
    pid_t program = fork();
    if (!program) {
        int lowest = dup(STDERR_FILENO);
        close(lowest);
        struct dm_writer *writer = start(PATH);
        write_records(writer, 0, 10, 7);
        dm_writer_flush(writer, 60 * DM_SECOND);
        dup2(open("save", O_WRONLY | O_CREAT, 0600), lowest);
        write_records(writer, 10, 10, 7);
        dm_writer_destroy(writer);
        _exit(fcntl(lowest, F_GETFD) < 0);
    }
    assert_int_equal(wait_for(program), 0);
    assert_false(dm_file_has_bytes("save"));
    assert_int_equal(count_records(PATH, 7, false), 10);
}

static void a_forked_child_does_not_keep_the_lock(void **state)
{
    int began[2];
    assert_int_equal(pipe(began), 0);
    struct dm_writer *writer = start(PATH);
    dm_writer_flush(writer, 60 * DM_SECOND);
    pid_t child = fork();
    if (!child)
        _exit(write(began[1], "", 1) != 1 || sleep(120));
    assert_int_equal(read(began[0], &(char){0}, 1), 1);
    bool was_held = dm_file_is_being_written(PATH);
    dm_writer_destroy(writer);
    bool is_held = dm_file_is_being_written(PATH);
    kill(child, SIGKILL);
    wait_for(child);
    assert_true(was_held && !is_held);
}

static size_t load_stored(const char *path, void *bytes, size_t capacity)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    assert_in_range(size, 100, capacity - 1);
    return size;
}

/* Touches all that a command would. Returns whether the file read to its end. */
static bool read_everything(const void *bytes, size_t size)
{
    int file = open(PATH, O_WRONLY | O_CREAT, 0600);
    assert_true(write(file, bytes, size) == (ssize_t)size && !ftruncate(file, (off_t)size) && !close(file));
    struct dm_error error;
    struct dm_reader *reader = dm_reader_open(PATH, &error);
    if (!reader) {
        assert_contains(error.message, PATH);
        return false;
    }
    bool has_blobs = true;
    uint32_t count;
    const struct dm_capture_column *columns = dm_reader_columns(reader, &count);
    for (uint32_t i = 0; i < count; i++)
        assert_true(columns[i].type < DM_TYPE_COUNT && columns[i].unit < DM_UNIT_END);
    for (struct dm_entries entries; dm_reader_next(reader, &entries);) {
        for (uint32_t i = 0; entries.type == DM_BLOCK_RECORDS && i < entries.count; i++) {
            const struct dm_capture_record *record = dm_entry_at(&entries, i);
            assert_int_equal(entries.stride, sizeof(*record) + 8 * count);
            assert_true(record->kind < DM_RECORD_KIND_COUNT);
            assert_true(strlen(dm_reader_text(reader, record->label)) <= DM_CAPTURE_TEXT_LIMIT);
        }
        if (entries.type == DM_BLOCK_BLOB) {
            const struct dm_capture_blob *blob = entries.first;
            void *loaded = blob->kind <= DM_BLOB_FOOTPRINT ? dm_blob_pixels(reader, blob, &error)
                                                           : dm_blob_load(reader, blob, &error);
            has_blobs &= loaded != NULL;
            free(loaded);
        }
    }
    bool finished = dm_reader_is_finished(reader);
    dm_reader_close(reader);
    return finished && has_blobs;
}

static void damage(const char *path)
{
    static uint64_t words[512];
    uint8_t *bytes = (uint8_t *)words;
    size_t size = load_stored(path, words, sizeof(words));
    assert_true(read_everything(bytes, size));
    for (size_t cut = 0; cut < size; cut += 3)
        assert_false(read_everything(bytes, cut));

    for (size_t at = sizeof(struct dm_capture_header); at < size;) {
        struct dm_block_header *header = (void *)(bytes + at), original = *header;
        uint8_t *payload = (uint8_t *)(header + 1);
        for (size_t i = 0; i < original.size; i += 3) {
            payload[i] ^= 0x81;
            assert_false(read_everything(bytes, size));
            header->checksum = dm_hash(payload, header->size, header->type);
            read_everything(bytes, size);
            payload[i] ^= 0x81;
            *header = original;
        }
        for (header->type = 0; header->type <= DM_BLOCK_TYPE_END; header->type++) {
            header->checksum = dm_hash(payload, header->size, header->type);
            read_everything(bytes, size);
        }
        *header = original;
        at += sizeof(*header) + header->size + -header->size % 8;
    }
}

static void damage_is_noticed_and_never_crashes_the_reader(void **state)
{
    damage(SOURCE_DIRECTORY "/tests/capture_file/version-1.dmc");
    damage(SOURCE_DIRECTORY "/tests/capture_file/version-2.dmc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(threads_share_a_writer),
        TEST(equal_text_reads_as_one_number),
        TEST(racing_processes_never_share_a_file),
        TEST(exit_finishes_the_file_and_a_forked_child_adds_nothing),
        TEST(records_reach_the_disk_unasked_and_survive_sigkill),
        TEST(a_failing_disk_stops_only_the_capture),
        TEST(a_stalled_disk_costs_records_and_never_a_wait),
        TEST(a_reader_that_never_comes_back_does_not_hold_the_program),
        TEST(text_for_a_closed_stream_stays_out_of_the_file),
        TEST(a_file_that_takes_our_descriptor_is_left_alone),
        TEST(a_forked_child_does_not_keep_the_lock),
        TEST(damage_is_noticed_and_never_crashes_the_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
