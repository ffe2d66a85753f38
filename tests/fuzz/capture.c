/* The input is a capture, whose blocks get right checksums. The header's unused word chooses the command. */
#include <jansson.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "capture_file/format.h"
#include "tests/fuzz/commands.h"

extern const struct dm_command dm_diff_command, dm_export_command, dm_report_command, dm_show_command,
    dm_top_command;

enum use {
    CSV,
    JSON_LINES,
    TRACE,
    REPORT,
    PAGE,
    REPORT_AS_JSON,
    SHOW,
    TOP,
    DIFF_WITH_ITSELF,
    DIFF_WITH_ITS_START,
    USE_COUNT
};

static void seal(uint8_t *bytes, size_t size)
{
    struct dm_block_header header;
    for (size_t at = sizeof(struct dm_capture_header); at + sizeof(header) <= size;) {
        memcpy(&header, bytes + at, sizeof(header));
        if (header.size > size - at - sizeof(header))
            return;
        header.checksum = dm_hash(bytes + at + sizeof(header), header.size, header.type);
        memcpy(bytes + at, &header, sizeof(header));
        at += sizeof(header) + header.size + -header.size % 8;
    }
}

static void check_csv(const char *text)
{
    size_t columns = 0, commas = 0;
    bool is_quoted = false;
    for (; *text; text++) {
        is_quoted ^= *text == '"';
        commas += !is_quoted && *text == ',';
        if (is_quoted || *text != '\n')
            continue;
        PROMISE(!columns || commas + 1 == columns);
        columns = commas + 1;
        commas = 0;
    }
    PROMISE(!is_quoted && !commas);
}

static void check_json(const char *text)
{
    json_t *object = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    PROMISE(json_is_object(object));
    json_decref(object);
}

static void check_json_lines(char *text)
{
    for (const char *line; (line = strtok_r(text, "\n", &text));)
        check_json(line);
}

static int run(enum use use, const char *path, const char *start, const char *frames, const char *rows)
{
    switch (use) {
    case CSV:
    case JSON_LINES:
        return RUN(dm_export_command, "--format", use == CSV ? "csv" : "jsonl", "--rows", rows, path);
    case TRACE:
        return RUN(dm_export_command, "--format", "perfetto", path);
    case REPORT:
        return frames ? RUN(dm_report_command, frames, path) : RUN(dm_report_command, path);
    case PAGE:
        return RUN(dm_report_command, "--html", write_memory_file(OUTPUT_FILE, "", 0), path);
    case REPORT_AS_JSON:
        return RUN(dm_report_command, "--format", "json", path);
    case SHOW:
        return RUN(dm_show_command, path, frames ? "2:1" : "fs=0123");
    case TOP:
        return RUN(dm_top_command, "--once", path);
    default:
        return RUN(dm_diff_command, "--each", "--fail-over", frames ? "gpu.time=0" : "fs.invocations=0",
                   use == DIFF_WITH_ITSELF ? path : start, path);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const rows[] = {"records", "frames",   "hot-spots", "inspected",
                                       "events",  "compiler", "sensors",   "gaps"};
    uint8_t *bytes = copy_input(data, size);
    seal(bytes, size);
    size_t place = offsetof(struct dm_capture_header, reserved);
    unsigned choice = size > place ? bytes[place] : 0, variant = choice / USE_COUNT;
    enum use use = choice % USE_COUNT;
    int status = run(use, write_memory_file(FIRST_INPUT, bytes, size),
                     write_memory_file(SECOND_INPUT, bytes, size - size / 4),
                     variant % 2 ? "--frames=1-" : NULL, rows[variant % DM_COUNT_OF(rows)]);
    free(bytes);
    PROMISE(status == DM_EXIT_OK || status == DM_EXIT_ERROR || use == DIFF_WITH_ITS_START);

    char *output = read_memory_file(STANDARD_OUTPUT, &size);
    if (use == CSV)
        check_csv(output);
    else if (use == JSON_LINES)
        check_json_lines(output);
    else if (use == REPORT_AS_JSON && status == DM_EXIT_OK)
        check_json(output);
    else if (use != TRACE)
        PROMISE(is_safe_to_show(output, size));
    free(output);
    return 0;
}
