/* Evaluates a recording of raw samples, with nothing but what the file holds. */
#include "cli/decode/decoder.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "cli/command.h"
#include "metrics/samples_format.h"
#include "metrics/selection.h"

struct decoding {
    FILE *file;
    uint64_t offset, next_offset; /* Of this chunk and of the next. */
    DM_ARRAY(uint8_t) chunk;
    uint32_t at;
    bool is_damaged;

    struct dm_source source;
    struct dm_step step;
    DM_ARRAY(const char *) ids;
    union dm_value *results;
    struct dm_arena arena;
    bool is_running;
    uint64_t time;
};

enum {
    REGISTER_LIMIT = 1 << 17 /* Far above any table's. It bounds the evaluator's memory. */
};

enum chunk_state {
    CHUNK_WHOLE,
    CHUNK_ABSENT,
    CHUNK_CUT,
    CHUNK_TOO_LARGE,
    CHUNK_DAMAGED
};

static enum chunk_state read_chunk(struct decoding *decoding)
{
    struct dm_samples_chunk head;
    decoding->offset = decoding->next_offset;
    decoding->at = decoding->chunk.count = 0;
    size_t got = fread(&head, 1, sizeof(head), decoding->file);
    if (got < sizeof(head))
        return got ? CHUNK_CUT : CHUNK_ABSENT;
    if (head.size > DM_SAMPLES_CHUNK_LIMIT)
        return CHUNK_TOO_LARGE;
    dm_cli_need_memory(DM_RESERVE(&decoding->chunk, head.size + 1));
    if (fread(decoding->chunk.items, 1, head.size, decoding->file) < head.size)
        return CHUNK_CUT;
    decoding->chunk.count = head.size;
    decoding->next_offset += sizeof(head) + head.size;
    return dm_samples_checksum(decoding->chunk.items, head.size) == head.checksum ? CHUNK_WHOLE
                                                                                  : CHUNK_DAMAGED;
}

static bool refuse_size(const struct decoding *decoding, struct dm_error *error)
{
    return DM_FAIL(error, "the chunk at byte %" PRIu64 " is damaged, or larger than the limit of %d MiB",
                   decoding->offset, DM_SAMPLES_CHUNK_LIMIT >> 20);
}

static uint64_t take(struct decoding *decoding)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && decoding->at < decoding->chunk.count; shift += 7) {
        uint8_t byte = decoding->chunk.items[decoding->at++];
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    decoding->is_damaged = true;
    return 0;
}

static uint32_t take_below(struct decoding *decoding, uint32_t limit)
{
    uint64_t number = take(decoding);
    decoding->is_damaged |= number >= limit;
    return decoding->is_damaged ? 0 : (uint32_t)number;
}

/* Whatever is counted takes a byte or more, which bounds what a file can make us allocate. */
static uint32_t take_count(struct decoding *decoding)
{
    return take_below(decoding, decoding->chunk.count - decoding->at);
}

static const char *take_text(struct decoding *decoding)
{
    uint32_t length = take_below(decoding, DM_TEXT_LIMIT + 1);
    decoding->is_damaged |= length > decoding->chunk.count - decoding->at;
    if (decoding->is_damaged)
        return "";
    const char *text = (const char *)decoding->chunk.items + decoding->at;
    decoding->at += length;
    return dm_cli_need(dm_arena_printf(&decoding->arena, "%.*s", (int)length, text));
}

/* The evaluator relies on each register having one origin, which follows those of its operands. */
static uint32_t take_target(struct decoding *decoding, struct dm_program *program, uint32_t least)
{
    uint32_t target = take_below(decoding, program->registers.count);
    decoding->is_damaged = decoding->is_damaged || target < least || !program->is_constant.items[target];
    if (!decoding->is_damaged)
        program->is_constant.items[target] = false;
    return target;
}

static void take_program(struct decoding *decoding, struct dm_program *program)
{
    for (uint32_t left = take_count(decoding); left; left--)
        dm_cli_need_memory(DM_PUSH(&program->registers, dm_integer(take(decoding))) &&
                           DM_PUSH(&program->status, 0) && DM_PUSH(&program->is_constant, true));
    decoding->is_damaged |= program->registers.count > REGISTER_LIMIT;
    for (uint32_t left = take_count(decoding); left && !decoding->is_damaged; left--) {
        struct dm_load load = {.target = take_target(decoding, program, 0)};
        load.input = take_below(decoding, decoding->source.input_count);
        dm_cli_need_memory(DM_PUSH(&program->loads, load));
    }
    for (uint32_t left = take_count(decoding), least = 0; left && !decoding->is_damaged; left--) {
        struct dm_instruction instruction = {.operation = take_below(decoding, DM_OP_COUNT)};
        least = instruction.target = take_target(decoding, program, least);
        for (size_t i = 0; i < DM_COUNT_OF(instruction.operands); i++)
            instruction.operands[i] = take_below(decoding, instruction.target);
        dm_cli_need_memory(DM_PUSH(&program->instructions, instruction));
    }
}

/* Every ID is, so the heading needs no quotes and cannot steer a terminal. */
static bool is_plain_word(const char *text)
{
    const char *at = text;
    while (isgraph((unsigned char)*at) && *at != ',' && *at != '"')
        at++;
    return at != text && !*at;
}

static void take_columns(struct decoding *decoding, struct dm_step *step)
{
    uint32_t count = take_count(decoding);
    for (uint32_t i = 0; i < count && !decoding->is_damaged; i++) {
        const char *id = take_text(decoding);
        decoding->is_damaged |= !is_plain_word(id);
        take(decoding); /* The unit. */
        struct dm_output output = {.position = i, .type = take_below(decoding, DM_TYPE_COUNT)};
        output.value = take_below(decoding, step->program.registers.count);
        dm_cli_need_memory(DM_PUSH(&decoding->ids, id) && DM_PUSH(&step->outputs, output));
    }
    decoding->results = dm_cli_need(dm_arena_alloc(&decoding->arena, count * sizeof(union dm_value)));
}

static void take_description(struct decoding *decoding)
{
    struct dm_source *source = &decoding->source;
    struct dm_step *step = &decoding->step;
    source->name = take_text(decoding);
    take_text(decoding); /* The set, the vendor and the device are for people. */
    take(decoding);
    take(decoding);
    source->status = (uint8_t)take_below(decoding, DM_SAMPLE_STARTS_RUN);
    source->input_count = take_count(decoding);
    for (uint32_t i = 0; i < source->input_count; i++)
        take(decoding);

    step->source = source;
    step->deltas.values =
        dm_cli_need(dm_arena_alloc(&decoding->arena, source->input_count * sizeof(uint64_t)));
    step->deltas.status =
        dm_cli_need(dm_arena_alloc(&decoding->arena, source->input_count + DM_STATUS_PADDING));
    take_program(decoding, &step->program);
    take_columns(decoding, step);
    if (!decoding->is_damaged)
        step->evaluator = dm_cli_need(
            dm_evaluator_create(&step->program, &step->deltas, step->outputs.items, step->outputs.count));
}

static void print_row(struct decoding *decoding, uint64_t duration, uint8_t status)
{
    status |= dm_step_evaluate(&decoding->step, decoding->results);
    printf("%" PRIu64 ",%" PRIu64 ",%u", decoding->time, decoding->time + duration, status);
    DM_EACH (output, &decoding->step.outputs) {
        char text[DM_NUMBER_SIZE + 1] = ",";
        size_t length = dm_format_value(text + 1, output->type, decoding->results[output->position]);
        fwrite(text, 1, length + 1, stdout);
    }
    putchar('\n');
}

static void decode_sample(struct decoding *decoding)
{
    uint8_t status = (uint8_t)take_below(decoding, DM_SAMPLE_STARTS_RUN + 1);
    uint64_t duration = take(decoding);
    if (status == DM_SAMPLE_STARTS_RUN) {
        decoding->is_running = true;
        decoding->time = duration;
        return;
    }
    for (uint32_t i = 0; i < decoding->source.input_count; i++) {
        decoding->step.deltas.values[i] = take(decoding);
        decoding->step.deltas.status[i] = status;
    }
    decoding->is_damaged |= !decoding->is_running;
    if (!decoding->is_damaged)
        print_row(decoding, duration, status);
    decoding->time += duration;
}

static bool decode_samples(struct decoding *decoding, const char *path, struct dm_error *error)
{
    enum chunk_state state = CHUNK_WHOLE;
    while (!decoding->is_damaged && (state = read_chunk(decoding)) == CHUNK_WHOLE) {
        while (!decoding->is_damaged && decoding->at < decoding->chunk.count)
            decode_sample(decoding);
    }
    if (ferror(decoding->file))
        return DM_FAIL(error, "%s", strerror(errno));
    if (state == CHUNK_TOO_LARGE)
        return refuse_size(decoding, error);
    if (state == CHUNK_CUT)
        dm_cli_warn("%s is cut short; the samples before byte %" PRIu64 " were decoded", path,
                    decoding->offset);
    return state == CHUNK_CUT || state == CHUNK_ABSENT ||
           DM_FAIL(error, "the samples at byte %" PRIu64 " are damaged", decoding->offset);
}

static bool decode_description(struct decoding *decoding, struct dm_error *error)
{
    struct {
        char magic[DM_SAMPLES_MAGIC_SIZE];
        uint32_t version;
    } head;
    if (!fread(&head, sizeof(head), 1, decoding->file))
        return DM_FAIL(error, "it is cut short inside its header");
    if (head.version != DM_SAMPLES_VERSION)
        return DM_FAIL(error, "it has format version %u, and this Drawmeter reads version %d", head.version,
                       DM_SAMPLES_VERSION);
    decoding->next_offset = sizeof(head);
    enum chunk_state state = read_chunk(decoding);
    if (state == CHUNK_ABSENT || state == CHUNK_CUT)
        return DM_FAIL(error, "it is cut short inside the description of its counters");
    if (state == CHUNK_TOO_LARGE)
        return refuse_size(decoding, error);
    if (state == CHUNK_WHOLE)
        take_description(decoding);
    if (state == CHUNK_DAMAGED || decoding->is_damaged)
        return DM_FAIL(error, "the description of its counters is damaged");

    fputs("begin_ns,end_ns,status", stdout);
    DM_EACH (id, &decoding->ids)
        printf(",%s", *id);
    putchar('\n');
    return true;
}

static bool decode(FILE *file, const char *path, struct dm_error *error)
{
    struct decoding decoding = {.file = file};
    bool decoded = decode_description(&decoding, error) && decode_samples(&decoding, path, error);
    free(decoding.chunk.items);
    free(decoding.ids.items);
    free(decoding.step.outputs.items);
    dm_evaluator_destroy(decoding.step.evaluator);
    dm_program_finish(&decoding.step.program);
    dm_arena_finish(&decoding.arena);
    return decoded;
}

static bool recognises(const void *start, size_t size)
{
    return size >= DM_SAMPLES_MAGIC_SIZE && !memcmp(start, DM_SAMPLES_MAGIC, DM_SAMPLES_MAGIC_SIZE);
}

const struct dm_decoder dm_samples_decoder = {"a Drawmeter recording of raw samples", recognises, decode};
