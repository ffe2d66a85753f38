/* Modules that must be declined with their reason, damaged modules, and failing allocations. */
#include "layer/spirv/module.h"
#include "tests/check.h"
#include "tests/spirv/modules.h"
#include "tests/spirv/program.h"

/* The fuzz target, which is linked in. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct dm_spirv_options compute = {"main", DM_SPIRV_COMPUTE, .push_offset = 16,
                                                .subgroups = true, .place_tallies = place_anywhere};

static unsigned allocations_until_failure; /* 0 for never. */

#define FAILING(name, parameters, arguments) \
    void *__real_##name parameters; \
    void *__wrap_##name parameters \
    { \
        return allocations_until_failure && !--allocations_until_failure ? NULL : __real_##name arguments; \
    }
FAILING(malloc, (size_t size), (size))
FAILING(calloc, (size_t count, size_t size), (count, size))
FAILING(realloc, (void *old, size_t size), (old, size))

static void assert_declined(struct words module, const struct dm_spirv_options *options, const char *reason)
{
    struct dm_spirv_result result;
    struct dm_error error;
    if (dm_spirv_instrument(module.items, module.count, options, &result, &error))
        fail_msg("not declined: %s", reason);
    assert_contains(error.message, reason);
    assert_null(result.words);
}

static struct words module_of(const char *decorations, const char *globals, const char *body)
{
    char text[4096];
    snprintf(
        text, sizeof(text),
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %%main \"main\"\n%s\n"
        "%%void = OpTypeVoid\n%%type = OpTypeFunction %%void\n%%uint = OpTypeInt 32 0\n%s\n"
        "%%main = OpFunction %%void None %%type\n%%entry = OpLabel\n%s\nOpReturn\nOpFunctionEnd\n",
        decorations, globals, body);
    return assemble(text, "spv1.3");
}

static struct words random_module(uint32_t seed)
{
    static struct program program;
    program_generate(&program, seed);
    char *text = program_print(&program);
    struct words module = assemble(text, "spv1.5");
    free(text);
    return module;
}

static void a_bad_header_is_named(void **state)
{
    static const struct {
        uint32_t word, value;
        const char *reason;
    } cases[] = {
        {0, 0x03022307, "lacks the header"},
        {1, 0x00010700, "SPIR-V 1.7, not 1.0 to 1.6"},
        {3, 0xffffffff, "bound of 4294967295"},
        {3, 2, "beyond the bound"},
        {5, SpvOpCapability, "word 5 has an impossible length"},
        {5, 0xffff0000 | SpvOpCapability, "word 5 has an impossible length"},
        {5, 0x00020000 | 60000, "opcode 60000"},
        {5, 0x00020000 | SpvOpTypeCooperativeMatrixNV, "cooperative matrices"},
        {5, 0x00020000 | SpvOpBranch, "out of place"},
        {8, SpvAddressingModelPhysical64, "addressing model"},
    };
    struct words module = module_of("", "", "");
    for (size_t i = 0; i < DM_COUNT_OF(cases); i++) {
        uint32_t old = module.items[cases[i].word];
        module.items[cases[i].word] = cases[i].value;
        assert_declined(module, &compute, cases[i].reason);
        module.items[cases[i].word] = old;
    }
    assert_declined(module, &(struct dm_spirv_options){"other", DM_SPIRV_COMPUTE},
                    "no entry point \"other\"");
    assert_declined(module, &(struct dm_spirv_options){"main", DM_SPIRV_VERTEX}, "no entry point \"main\"");
    assert_declined((struct words){module.items, (size_t)1 << 29}, &compute, "larger than 2 GiB");
    while (module.count--)
        assert_declined(module, &compute, "malformed SPIR-V");
    free(module.items);
}

static void what_cannot_be_counted_is_named(void **state)
{
    static const char push[] = "%Push = OpTypeStruct %uint\n%pointer = OpTypePointer PushConstant %Push\n"
                               "%push = OpVariable %pointer PushConstant";
    static const char sized[] = "%n = OpSpecConstant %uint 4\n%array = OpTypeArray %uint %n\n"
                                "%pointer = OpTypePointer StorageBuffer %array\n"
                                "%data = OpVariable %pointer StorageBuffer";
    static const struct {
        const char *decorations, *globals, *body, *reason;
    } cases[] = {
        {"", "", "%r = OpFunctionCall %void %main", "recursive"},
        {"", "", "%r = OpFunctionCall %void %uint", "not a function"},
        {"", "", "OpBranch %uint\n%next = OpLabel", "branches to no block"},
        {"", "", "%r = OpUndef %uint\n%r = OpUndef %uint", "defined twice"},
        {"", "", "OpIgnoreIntersectionKHR\n%next = OpLabel", "opcode 4448"},
        {"%set = OpExtInstImport \"OpenCL.std\"", "", "", "unknown instruction set"},
        {"OpMemberDecorate %Push 0 Offset 16", push, "%r = OpLoad %Push %push", "reach past byte 16"},
        {"OpMemberDecorate %Push 0 Offset 0", push, "%r = OpCopyObject %pointer %push",
         "whole push constant"},
        {"", sized, "%r = OpLoad %array %data", "before specialization"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(cases); i++) {
        struct words module = module_of(cases[i].decorations, cases[i].globals, cases[i].body);
        assert_declined(module, &compute, cases[i].reason);
        free(module.items);
    }
}

static void any_allocation_may_fail(void **state)
{
    struct words module = random_module(10);
    unsigned failing = 1;
    for (;; failing++) {
        struct dm_spirv_result result;
        struct dm_error error;
        allocations_until_failure = failing;
        bool is_done = dm_spirv_instrument(module.items, module.count, &compute, &result, &error);
        bool has_failed = !allocations_until_failure;
        allocations_until_failure = 0;
        dm_spirv_result_finish(&result);
        assert_true(is_done != has_failed);
        if (is_done)
            break;
        assert_contains(error.message, "out of memory");
    }
    assert_true(failing > 20);
    free(module.items);
}

/* Most changes keep the instructions whole, since the others are turned away at once. */
static void mutate(struct words module, uint64_t *seed)
{
    uint32_t *instruction = module.items + DM_SPIRV_HEADER_WORDS, *end = module.items + module.count;
    uint32_t *word = instruction + random_below(seed, end - instruction);
    while (dm_spirv_length(instruction) && instruction + dm_spirv_length(instruction) <= word)
        instruction += dm_spirv_length(instruction);
    uint32_t choice = random_below(seed, 16);
    if (choice == 0) {
        *word ^= 1U << random_below(seed, 32);
    } else if (word == instruction) {
        *word = (*word & ~SpvOpCodeMask) | random_below(seed, 256);
    } else if (choice < 4 && dm_spirv_length(instruction)) { /* Cut it short, and pad with OpNop. */
        uint32_t *next = DM_MIN(instruction + dm_spirv_length(instruction), end);
        *instruction = (uint32_t)(word - instruction) << SpvWordCountShift | dm_spirv_op(instruction);
        while (word < next)
            *word++ = 1U << SpvWordCountShift;
    } else {
        *word = choice == 4 ? UINT32_MAX : random_below(seed, module.items[3] + 2);
    }
}

/* DM_TEST_MUTATIONS asks for a longer run. The sanitizers' build is the one that sees most. */
static void damaged_modules_do_no_harm(void **state)
{
    static const char text[] =
        "#version 450\n"
        "struct Part { vec2 a[2]; };\n"
        "layout(push_constant) uniform Push { mat2 m; Part part; };\n"
        "layout(location = 0) out vec4 color;\n"
        "float f(float x) { if (x > 2) discard; return sin(x); }\n"
        "void main() { for (int i = 0; i < 3; i++) color.xy += m * part.a[i] * f(i); }\n";
    struct words seeds[] = {random_module(1), random_module(2), random_module(3),
                            compile(text, "frag", "-gV"), compile(text, "frag", "-g")};
    const char *wanted = getenv("DM_TEST_MUTATIONS");
    uint64_t seed = 1;
    for (unsigned long round = wanted ? strtoul(wanted, NULL, 10) : 10000; round--;) {
        struct words original = seeds[round % DM_COUNT_OF(seeds)];
        size_t size = original.count * sizeof(uint32_t);
        struct words damaged = {malloc(size), original.count};
        assert_non_null(damaged.items);
        memcpy(damaged.items, original.items, size);
        damaged.items[2] = random_below(&seed, 16);
        for (uint32_t changes = 1 + random_below(&seed, 6); changes--;)
            mutate(damaged, &seed);
        assert_int_equal(LLVMFuzzerTestOneInput((const uint8_t *)damaged.items, size), 0);
        free(damaged.items);
    }
    for (size_t i = 0; i < DM_COUNT_OF(seeds); i++)
        free(seeds[i].items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_header_is_named),
        cmocka_unit_test(what_cannot_be_counted_is_named),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(damaged_modules_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
