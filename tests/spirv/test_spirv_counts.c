/* Instrumented shaders on a driver. DM_TEST_SEEDS=FIRST-LAST chooses other random programs. */
#include "tests/spirv/program.h"
#include "tests/spirv/runner.h"

static const char *const environments[] = {"spv1.0", "spv1.1", "spv1.2", "spv1.3",
                                           "spv1.4", "spv1.5", "spv1.6"};

/* So close to 2^32 that nearly every count has to carry. */
static const uint64_t head_start = UINT32_MAX - 20;

static struct dm_spirv_result run(struct runner *runner, struct words module, struct dm_spirv_options options)
{
    struct dm_spirv_result result;
    struct dm_error error;
    if (!dm_spirv_instrument(module.items, module.count, &options, &result, &error))
        fail_msg("declined: %s", error.message);
    assert_true(is_valid(words_of(&result), "vulkan1.3"));

    struct runner_memory *memory = runner->memory;
    memset(memory, 0, sizeof(*memory));
    for (uint32_t shard = 0; shard < dm_spirv_shard_count(options.stage); shard++)
        for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
            memory->slot.rows[dm_spirv_row(options.stage, shard)][counter] = head_start;
    for (uint32_t tally = 0; tally < result.tally_count; tally++)
        memory->tallies[tally] = head_start;
    runner_run(runner, runner_record(runner, words_of(&result), options.stage));
    return result;
}

static uint64_t counted(const struct runner *runner, enum dm_spirv_stage stage, int counter)
{
    return dm_spirv_slot_count(&runner->memory->slot, stage, counter) -
           head_start * dm_spirv_shard_count(stage);
}

/* False when the driver gets the program wrong even without counting. */
static bool check_program(struct runner *runner, uint32_t seed)
{
    static struct program program;
    static uint32_t data[RUNNER_DATA_WORDS];
    uint64_t expected[PROGRAM_STATEMENTS][DM_SPIRV_COUNTER_COUNT] = {0};
    uint64_t by_line[PROGRAM_STATEMENTS][DM_SPIRV_COUNTER_COUNT] = {0};
    program_generate(&program, seed);
    memset(data, 0, sizeof(data));
    program_evaluate(&program, expected, data);

    char *text = program_print(&program);
    struct words module = assemble(text, environments[program.minor_version]);
    free(text);
    memset(runner->memory->data, 0, sizeof(data));
    runner_run(runner, runner_record(runner, module, program.stage));
    if (memcmp(runner->memory->data, data, sizeof(data)) != 0) {
        print_message("skipped: seed %u: this driver miscomputes the original shader\n", seed);
        free(module.items);
        return false;
    }

    bool wants_tallies = seed % 3;
    struct dm_spirv_result result =
        run(runner, module, runner_options(runner, program.stage, seed / 2 % 4, wants_tallies));
    if (memcmp(runner->memory->data, data, sizeof(data)) != 0)
        fail_msg("seed %u: the shader computed something else", seed);

    /* Long shaders that discard go without. */
    assert_true(result.tally_count || !wants_tallies || program.stage == DM_SPIRV_FRAGMENT);
    for (const struct dm_spirv_site *site = result.sites; site != result.sites + result.site_count; site++)
        for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
            by_line[site->line][counter] +=
                (runner->memory->tallies[site->tally] - head_start) * site->cost[counter];
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++) {
        uint64_t total = 0;
        for (uint32_t line = 0; line <= program.statement_count; line++) {
            total += expected[line][counter];
            if (result.tally_count && counter != DM_SPIRV_INVOCATIONS &&
                by_line[line][counter] != expected[line][counter])
                fail_msg("seed %u: counter %d of line %u is %ju, not %ju", seed, counter, line,
                         (uintmax_t)by_line[line][counter], (uintmax_t)expected[line][counter]);
        }
        if (counted(runner, program.stage, counter) != total)
            fail_msg("seed %u: counter %d is %ju, not %ju", seed, counter,
                     (uintmax_t)counted(runner, program.stage, counter), (uintmax_t)total);
    }
    dm_spirv_result_finish(&result);
    free(module.items);
    return true;
}

static void random_programs_count_what_the_oracle_counts(void **state)
{
    char *range = getenv("DM_TEST_SEEDS");
    uint32_t first = range ? strtoul(range, &range, 10) : 1,
             last = range ? strtoul(range + !!*range, NULL, 10) : 14;
    struct runner runner;
    runner_init(&runner, *state, (VkExtent2D){PROGRAM_WIDTH, PROGRAM_HEIGHT}, true);
    uint32_t checked = 0;
    last = DM_MAX(first, last);
    for (uint32_t seed = first; seed <= last; seed++)
        checked += check_program(&runner, seed);
    assert_true(checked > (last - first) / 2);
}

/* The driver drops the loads, whose values nothing uses, so this is quick. */
static void one_invocation_counts_past_32_bits(void **state)
{
    static const char text[] = "#version 450\n"
                               "layout(local_size_x = 3) in;\n"
                               "layout(binding = 0) buffer Data { uvec4 page[64]; };\n"
                               "layout(push_constant) uniform Push { uint one; };\n"
                               "#define TEN(x) x x x x x x x x x x\n"
                               "uvec4 copy[64];\n"
                               "void main() {\n"
                               "    for (uint i = 0; i < 50000 * one; i++) { TEN(TEN(copy = page;)) }\n"
                               "}\n";
    struct runner runner;
    runner_init(&runner, *state, (VkExtent2D){2, 1}, true);
    struct words module = compile(text, "comp", "--target-env vulkan1.2");
    for (int subgroups = 0; subgroups < 2; subgroups++) {
        struct dm_spirv_result result =
            run(&runner, module, runner_options(&runner, DM_SPIRV_COMPUTE, subgroups, false));
        assert_int_equal(counted(&runner, DM_SPIRV_COMPUTE, DM_SPIRV_BYTES_READ),
                         UINT64_C(6) * 50000 * 100 * 1024);
        dm_spirv_result_finish(&result);
    }
    free(module.items);
}

static void helper_invocations_do_not_count(void **state)
{
    static const char text[] = "#version 450\n"
                               "layout(binding = 1) uniform sampler2D image;\n"
                               "layout(location = 0) out vec4 color;\n"
                               "void main() { color = texture(image, dFdx(gl_FragCoord.xy)); }\n";
    struct runner runner;
    runner_init(&runner, *state, (VkExtent2D){13, 7}, true);
    struct words module = compile(text, "frag", "");
    for (int subgroups = 0; subgroups < 2; subgroups++) {
        struct dm_spirv_result result =
            run(&runner, module, runner_options(&runner, DM_SPIRV_FRAGMENT, subgroups, false));
        assert_int_equal(counted(&runner, DM_SPIRV_FRAGMENT, DM_SPIRV_INVOCATIONS), 13 * 7);
        assert_int_equal(counted(&runner, DM_SPIRV_FRAGMENT, DM_SPIRV_TEXTURE_OPS), 13 * 7);
        assert_int_equal(counted(&runner, DM_SPIRV_FRAGMENT, DM_SPIRV_ALU_OPS), 13 * 7 * 2);
        dm_spirv_result_finish(&result);
    }
    free(module.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(helper_invocations_do_not_count),
        APP_TEST(one_invocation_counts_past_32_bits),
        APP_TEST(random_programs_count_what_the_oracle_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
