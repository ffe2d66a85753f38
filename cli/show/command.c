#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "cli/analysis/options.h"
#include "cli/inspection/shader_ids.h"
#include "cli/output_file.h"
#include "cli/show/show.h"

struct request {
    const char *subject, *output;
    enum dm_format format;
};

static bool parse_number(const char **text, char follower, uint32_t *number)
{
    char *end;
    unsigned long long parsed = strtoull(*text, &end, 10);
    bool is_right = isdigit((unsigned char)**text) && *end == follower && parsed < UINT32_MAX;
    *number = (uint32_t)parsed;
    *text = end + 1;
    return is_right;
}

static int print(json_t *document, const struct request *request)
{
    dm_document_write(document, request->format);
    json_decref(document);
    return DM_EXIT_OK;
}

static int show_draw(struct dm_inspection *inspection, struct dm_reader *reader,
                     const struct request *request)
{
    const char *text = request->subject, *path = dm_reader_path(reader);
    uint32_t number, position;
    if (!parse_number(&text, ':', &number) || !parse_number(&text, '\0', &position))
        return dm_cli_fail("\"%s\" is not FRAME:POSITION, such as 300:12", request->subject);
    dm_inspection_load_frame(inspection, reader, number);
    dm_reader_warn(reader);
    const struct dm_inspected_frame *frame = inspection->frames.items;
    if (!frame->draws.count)
        return dm_cli_fail("%s has no work in frame %" PRIu32, path, number);
    if (position >= frame->draws.count)
        return dm_cli_fail("frame %" PRIu32 " of %s has positions 0 to %" PRIu32 ", not %" PRIu32, number,
                           path, frame->draws.count - 1, position);
    json_t *document = dm_document_create();
    dm_show_draw(document, inspection, frame, &frame->draws.items[position]);
    return print(document, request);
}

/* The shaders whose ID, or hash, starts as the user wrote. */
struct search {
    const char *start;
    struct dm_words found, other;
};

static void consider(struct search *search, const char *shaders)
{
    for (struct dm_words id; dm_next_shader(&shaders, &id);) {
        const char *equals = strchr(id.text, '=');
        const char *compared = equals && !strchr(search->start, '=') ? equals + 1 : id.text;
        if (strncasecmp(compared, search->start, strlen(search->start)) != 0)
            continue;
        if (!*search->found.text)
            search->found = id;
        else if (strcmp(search->found.text, id.text) != 0)
            search->other = id;
    }
}

static void consider_records(struct search *search, struct dm_reader *reader)
{
    struct dm_map seen = {0};
    dm_reader_rewind(reader);
    for (struct dm_entries entries; dm_reader_next(reader, &entries);) {
        for (uint32_t i = 0; entries.type == DM_BLOCK_RECORDS && i < entries.count; i++) {
            uint32_t shaders = ((const struct dm_capture_record *)dm_entry_at(&entries, i))->shaders;
            if (!shaders || dm_map_get(&seen, shaders))
                continue;
            dm_cli_need_memory(dm_map_insert(&seen, shaders, true));
            consider(search, dm_reader_text(reader, shaders));
        }
    }
    dm_map_finish(&seen, NULL);
}

static int save_code(const struct dm_inspection *inspection, const char *id, const char *path)
{
    struct dm_error error;
    void *code = dm_inspection_code(inspection, id, &error);
    if (!code)
        return dm_cli_fail("cannot save %s: %s", id, error.message);
    bool is_saved = dm_output_file_save(path, code, dm_inspection_shader(inspection, id)->code.size, &error);
    free(code);
    return is_saved ? DM_EXIT_OK : dm_cli_fail("%s", error.message);
}

static int show_shader(struct dm_inspection *inspection, struct dm_reader *reader,
                       const struct request *request)
{
    struct search search = {.start = request->subject};
    dm_inspection_load(inspection, reader, NULL);
    dm_reader_warn(reader);
    DM_EACH (shader, &inspection->shaders)
        consider(&search, shader->id);
    DM_EACH (statistic, &inspection->statistics)
        consider(&search, dm_reader_text(reader, statistic->shaders));
    if (!*search.found.text)
        consider_records(&search, reader);
    if (!*search.found.text)
        return dm_cli_fail("%s has no shader \"%s\"; name one as the report does, such as fs=e4b92d8d",
                           dm_reader_path(reader), request->subject);
    if (*search.other.text)
        return dm_cli_fail("\"%s\" fits several shaders, such as %s and %s", request->subject,
                           search.found.text, search.other.text);
    if (request->output)
        return save_code(inspection, search.found.text, request->output);
    json_t *document = dm_document_create();
    dm_show_missing(document, inspection, NULL, search.found.text);
    dm_show_uses(document, inspection, search.found.text);
    dm_show_shader(document, inspection, search.found.text, 0);
    return print(document, request);
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            DM_HELP_OPTION,
                                            {0}};
    struct request request = {0};
    for (int option; (option = dm_cli_next_option(command, argc, argv, "o:", options)) != -1;) {
        if (option == 'f')
            request.format = dm_format_option(command, optarg);
        else
            request.output = optarg;
    }
    if (argc - optind != 2 || !*argv[optind + 1])
        return dm_cli_misuse(command, "name a capture, and then a draw or a shader");
    request.subject = argv[optind + 1];
    bool is_draw = strchr(request.subject, ':');
    if (is_draw && request.output)
        return dm_cli_misuse(command, "-o saves a shader's code, so name a shader");

    struct dm_error error;
    struct dm_reader *reader = dm_reader_open(argv[optind], &error);
    if (!reader)
        return dm_cli_fail("%s", error.message);
    struct dm_inspection inspection = {0};
    int status = (is_draw ? show_draw : show_shader)(&inspection, reader, &request);
    dm_inspection_finish(&inspection);
    dm_reader_close(reader);
    return status;
}

const struct dm_command dm_show_command = {
    .name = "show",
    .usage = "[--format markdown|json] [-o OUT] FILE FRAME:POSITION|SHADER",
    .summary = "Print all that is known of one draw, or of one shader.",
    .details =
        "A position counts a frame's records from 0. A shader is named as in the report, or by the start\n"
        "of its hash. Pixels, state and source need run --inspect; work by line needs run --shaders.\n"
        "\n"
        "  --format FORMAT  text (the default), markdown or json\n"
        "  -o OUT           save the shader's SPIR-V, or OpenGL's GLSL, instead\n"
        "\n"
        "Examples:\n"
        "  drawmeter show game.dmc 300:12\n"
        "  drawmeter show game.dmc fs=e4b92d8d\n"
        "  drawmeter show -o water.spv game.dmc fs=e4b92d8d\n",
    .run = run,
};
