/* What the rewriter makes of compiled shaders, judged by spirv-val and by the manual's weights. */
#include "tests/check.h"
#include "tests/spirv/modules.h"

#define GLSL "#version 460\n"
#define MESH GLSL "#extension GL_EXT_mesh_shader : require\n"

static struct dm_spirv_result instrument(struct words module, struct dm_spirv_options options,
                                         const char *environment)
{
    struct dm_spirv_result result;
    struct dm_error error;
    if (!options.entry_point)
        choose_first_entry_point(module, &options);
    if (!dm_spirv_instrument(module.items, module.count, &options, &result, &error))
        fail_msg("declined: %s", error.message);
    assert_true(is_valid(words_of(&result), environment));
    return result;
}

static struct dm_spirv_result instrument_text(const char *text, const char *stage, const char *flags,
                                              struct dm_spirv_options options)
{
    struct words module = compile(text, stage, flags);
    struct dm_spirv_result result = instrument(module, options, "vulkan1.3");
    free(module.items);
    return result;
}

static const struct dm_spirv_options everything = {
    .push_offset = 128, .subgroups = true, .early_tests = true, .place_tallies = place_anywhere};

static void every_stage_stays_valid(void **state)
{
    static const char *const shaders[][2] = {
        {"vert", GLSL "layout(push_constant) uniform P { layout(row_major) mat2x4 m; };\n"
                      "void main() { gl_Position = m * vec2(gl_VertexIndex); }"},
        {"tesc", GLSL
         "layout(vertices = 3) out;\nvoid main() { barrier(); gl_TessLevelOuter[gl_InvocationID] = 2; }"},
        {"tese", GLSL "layout(triangles) in;\nvoid main() { gl_Position = gl_TessCoord.xyzz * 2; }"},
        {"geom", GLSL "layout(points) in; layout(points, max_vertices = 4) out;\n"
                      "void main() { for (int i = 0; i < 4; i++) EmitVertex(); }"},
        {"frag", GLSL "void main() { if (gl_HelperInvocation || gl_FragCoord.x > 1) discard; }"},
        {"comp",
         GLSL "#pragma use_vulkan_memory_model\n#extension GL_KHR_memory_scope_semantics : require\n"
              "layout(local_size_x_id = 0) in; layout(constant_id = 1) const int n = 2; shared uint s[n];\n"
              "void main() { for (int i = 0; i < n; i++) s[i] = gl_WorkGroupID.x; }"},
        {"comp", GLSL "#extension GL_EXT_buffer_reference : require\n"
                      "layout(buffer_reference) buffer Node;\nlayout(buffer_reference) buffer Node { Node "
                      "next; int v; };\n"
                      "layout(push_constant) uniform P { Node first; };\nvoid main() { first.next.v++; }"},
        {"task", MESH
         "void main() { if (gl_WorkGroupID.x > 1) EmitMeshTasksEXT(0, 0, 0); EmitMeshTasksEXT(2, 1, 1); }"},
        {"mesh", MESH "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n"
                      "void main() { SetMeshOutputsEXT(gl_WorkGroupID.x & 3, 0); }"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(shaders); i++) {
        /* From 1.4 on, the entry point lists every variable. Mesh shaders need 1.4. */
        bool is_mesh = !strncmp(shaders[i][1], MESH, strlen(MESH));
        struct dm_spirv_result old = instrument_text(
            shaders[i][1], shaders[i][0], is_mesh ? "--target-env spirv1.4" : "--target-env spirv1.3",
            (struct dm_spirv_options){.push_offset = 32});
        struct dm_spirv_result new =
            instrument_text(shaders[i][1], shaders[i][0], "--target-env vulkan1.3", everything);
        dm_spirv_result_finish(&old);
        dm_spirv_result_finish(&new);

        struct dm_spirv_options ticketed = everything;
        ticketed.purpose = DM_SPIRV_COUNTS_AND_FOOTPRINTS;
        ticketed.uses_set = true;
        new = instrument_text(shaders[i][1], shaders[i][0], "--target-env vulkan1.3", ticketed);
        dm_spirv_result_finish(&new);
    }
}

static void marking_footprints_stays_valid(void **state)
{
    /* With no FragCoord or float of its own, and with both. */
    static const char *const shaders[] = {GLSL "void main() {}",
                                          GLSL "void main() { if (gl_FragCoord.x > 1) discard; }"};
    for (size_t i = 0; i < DM_COUNT_OF(shaders); i++) {
        struct words module = compile(shaders[i], "frag", "");
        for (int choices = 0; choices < 4; choices++) {
            struct dm_spirv_options options = {.purpose = choices & 1 ? DM_SPIRV_FOOTPRINTS
                                                                      : DM_SPIRV_COUNTS_AND_FOOTPRINTS,
                                               .uses_set = choices & 2};
            struct dm_spirv_result result = instrument(module, options, "vulkan1.0");
            assert_true(disassembly_has(words_of(&result), "OpAtomicCompareExchange"));
            assert_int_equal(disassembly_has(words_of(&result), "PushConstant"), !options.uses_set);
            dm_spirv_result_finish(&result);
        }
        free(module.items);
    }
}

static void a_vulkan_1_0_module_stays_one(void **state)
{
    struct words module = compile(GLSL "void main() { if (gl_FragCoord.x > 1) discard; }", "frag", "");
    struct dm_spirv_result result = instrument(module, (struct dm_spirv_options){0}, "vulkan1.0");
    assert_false(disassembly_has(words_of(&result), "Int64"));
    dm_spirv_result_finish(&result);
    free(module.items);
}

static uint32_t cost_of(const struct dm_spirv_result *result, const char *function, uint32_t line,
                        int counter)
{
    uint32_t sum = 0;
    for (const struct dm_spirv_site *site = result->sites; site < result->sites + result->site_count; site++)
        if (site->line == line && !strcmp(site->function, function))
            sum += site->cost[counter];
    return sum;
}

static void each_line_weighs_what_the_manual_says(void **state)
{
    static const struct {
        const char *text;
        uint32_t alu, texture, atomics, read, written;
    } lines[] = {
        {"v4 = v4 * f + v4;", .alu = 8},
        {"f = dot(v3, v3);", .alu = 3},
        {"v3 = m4x3 * v4;", .alu = 12},
        {"v4 = v3 * m4x3;", .alu = 12},
        {"m2x3 = m4x3 * m2x4;", .alu = 3 * 4 * 2},
        {"m4x3 = outerProduct(v3, v4);", .alu = 12},
        {"m4x3 = m4x3 * f;", .alu = 12},
        {"v3 = normalize(v3);", .alu = 3},
        {"f = distance(v4, v4);", .alu = 4},
        {"v4 = unpackUnorm4x8(u);", .alu = 4},
        {"b = any(lessThan(v3, v3));", .alu = 6},
        {"f = float(u);", .alu = 1},
        {"u = uaddCarry(u, u, u);", .alu = 1},
        {"v4 = vec4(v3.zyx, uintBitsToFloat(u));"},
        {"v4 = textureLod(image, v3.xy, 0);", .texture = 1},
        {"v4 = textureGather(image, v3.xy);", .texture = 1},
        {"imageStore(target, textureSize(image, 0), v4);", .texture = 1},
        {"u = atomicAdd(counter, 1);", .atomics = 1},
        {"m4x3 = uniforms;", .read = 48},
        {"pairs[u] = pairs[0];", .read = 16, .written = 16},
        {"local[u] = pushed;"},
    };
    char text[4096] =
        GLSL "#extension GL_GOOGLE_cpp_style_line_directive : require\n"
             "layout(binding = 0) uniform sampler2D image;\n"
             "layout(binding = 1, rgba8) uniform image2D target;\n"
             "layout(binding = 2) uniform U { mat4x3 uniforms; };\n"
             "struct Pair { float a; vec3 b; };\n"
             "layout(binding = 3) buffer B { uint counter; Pair pairs[]; };\n"
             "layout(push_constant) uniform P { float pushed; }; shared float local[4];\n"
             "bool b; uint u; float f; vec3 v3; vec4 v4; mat4x3 m4x3; mat2x3 m2x3; mat2x4 m2x4;\n"
             "void weigh(int unused) {\n#line 100\n";
    char *end = text + strlen(text);
    for (size_t i = 0; i < DM_COUNT_OF(lines); i++)
        end += sprintf(end, "%s\n", lines[i].text);
    sprintf(end, "}\n#line 200\nvoid main() { weigh(0); f = -f; }\n");

    static const char *const kinds_of_lines[] = {"-g", "-gV"};
    for (size_t kind = 0; kind < DM_COUNT_OF(kinds_of_lines); kind++) {
        struct dm_spirv_result result = instrument_text(text, "comp", kinds_of_lines[kind], everything);
        for (uint32_t i = 0; i < DM_COUNT_OF(lines); i++) {
            const uint32_t expected[] = {
                0, lines[i].alu, lines[i].texture, 0, lines[i].atomics, lines[i].read, lines[i].written, 0};
            for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
                if (cost_of(&result, "weigh", 100 + i, counter) != expected[counter])
                    fail_msg("%s: %s adds %u to counter %d", kinds_of_lines[kind], lines[i].text,
                             cost_of(&result, "weigh", 100 + i, counter), counter);
        }
        assert_int_equal(cost_of(&result, "main", 200, DM_SPIRV_ALU_OPS), 1);
        dm_spirv_result_finish(&result);
    }
}

static void tests_move_early_only_when_nothing_can_tell(void **state)
{
    static const struct {
        const char *text;
        bool is_allowed, is_early, has_extra_fragments;
    } cases[] = {
        {"void main() {}", true, true, false},
        {"void main() {}", false, false, true},
        {"int m; void main() { m = gl_SampleMaskIn[0]; }", true, true, false},
        {"void f() { discard; } void main() { f(); }", true, false, true},
        {"void main() { gl_FragDepth = 0; }", true, false, true},
        {"void main() { gl_SampleMask[0] = 1; }", true, false, true},
        {"layout(input_attachment_index = 0, binding = 0) uniform subpassInput z;"
         "void main() { subpassLoad(z); }",
         true, false, true},
        {"layout(input_attachment_index = 0, binding = 0) uniform usubpassInputMS s;"
         "void main() { subpassLoad(s, 1); }",
         true, false, true},
        {"layout(binding = 0) uniform sampler2D t; void main() { texture(t, vec2(0)); }", true, true, false},
        {"layout(early_fragment_tests) in; void main() { discard; }", false, true, false},
        {"layout(binding = 0) buffer B { int b; }; void main() { b = 1; }", true, false, false},
        {"layout(binding = 0, r8) uniform image1D i; void main() { imageStore(i, 0, vec4(0)); }", true, false,
         false},
    };
    for (size_t i = 0; i < DM_COUNT_OF(cases); i++) {
        char text[256];
        snprintf(text, sizeof(text), GLSL "%s", cases[i].text);
        struct dm_spirv_result result =
            instrument_text(text, "frag", "", (struct dm_spirv_options){.early_tests = cases[i].is_allowed});
        if (disassembly_has(words_of(&result), "EarlyFragmentTests") != cases[i].is_early ||
            result.extra_fragments != cases[i].has_extra_fragments)
            fail_msg("case %zu: %s", i, cases[i].text);
        dm_spirv_result_finish(&result);
    }
}

/* Two entry points have one name, and each has its own push block. The blocks share a type with a buffer. */
static void each_entry_point_is_counted_alone(void **state)
{
    static const char text[] =
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %first \"main\"\nOpEntryPoint Fragment %second \"main\"\n"
        "OpEntryPoint GLCompute %third \"größer\"\n"
        "OpExecutionMode %first LocalSize 1 1 1\nOpExecutionMode %second OriginUpperLeft\n"
        "OpExecutionMode %third LocalSize 7 1 1\n%file = OpString \"größer.hlsl\"\n"
        "OpName %common \"common\"\nOpDecorate %Block Block\nOpMemberDecorate %Block 0 Offset 0\n"
        "OpDecorate %buffer DescriptorSet 0\nOpDecorate %buffer Binding 0\n"
        "%void = OpTypeVoid\n%type = OpTypeFunction %void\n%float = OpTypeFloat 32\n%one = OpConstant %float "
        "1\n"
        "%Block = OpTypeStruct %float\n%pushed = OpTypePointer PushConstant %Block\n"
        "%uniform = OpTypePointer Uniform %Block\n%buffer = OpVariable %uniform Uniform\n"
        "%push1 = OpVariable %pushed PushConstant\n%push2 = OpVariable %pushed PushConstant\n"
        "%uint = OpTypeInt 32 0\n"
        "%first = OpFunction %void None %type\n%1 = OpLabel\n%a = OpLoad %Block %push1\n"
        "%b = OpFunctionCall %void %common\nOpReturn\nOpFunctionEnd\n"
        "%second = OpFunction %void None %type\n%2 = OpLabel\n%c = OpLoad %Block %push2\n"
        "%d = OpLoad %Block %buffer\nOpKill\nOpFunctionEnd\n"
        "%third = OpFunction %void None %type\n%3 = OpLabel\n%e = OpFunctionCall %void %common\n"
        "OpReturn\nOpFunctionEnd\n"
        "%common = OpFunction %void None %type\n%4 = OpLabel\nOpLine %file 9 0\n%f = OpFNegate %float %one\n"
        "OpReturn\nOpFunctionEnd\n";
    static const struct {
        const char *name, *mode, *file;
        enum dm_spirv_stage stage;
        uint32_t alu, read;
    } entries[] = {
        {"main", "LocalSize 1", "größer.hlsl", DM_SPIRV_COMPUTE, 1, 0},
        {"main", "OriginUpperLeft", "", DM_SPIRV_FRAGMENT, 0, 4},
        {"größer", "LocalSize 7", "größer.hlsl", DM_SPIRV_COMPUTE, 1, 0},
    };
    struct words module = assemble(text, "spv1.0");
    assert_true(is_valid(module, "vulkan1.0"));
    for (size_t i = 0; i < DM_COUNT_OF(entries); i++) {
        struct dm_spirv_options options = everything;
        options.entry_point = entries[i].name;
        options.stage = entries[i].stage;
        struct dm_spirv_result result = instrument(module, options, "vulkan1.1");
        assert_true(disassembly_has(words_of(&result), entries[i].mode));
        assert_int_equal(result.site_count, 1);
        assert_string_equal(result.sites->file, entries[i].file);
        assert_int_equal(cost_of(&result, "common", 9, DM_SPIRV_ALU_OPS), entries[i].alu);
        assert_int_equal(result.sites->cost[DM_SPIRV_BYTES_READ], entries[i].read);
        dm_spirv_result_finish(&result);
    }
    free(module.items);
}

static void the_address_fits_straight_after_any_block(void **state)
{
    static const struct {
        const char *members;
        uint32_t end;
    } blocks[] = {
        {"float a; vec2 b;", 16}, {"vec3 a[2];", 32},
        {"mat4x2 a;", 32},        {"layout(row_major) mat2x3 a;", 24},
        {"Part a;", 32},          {"layout(offset = 40) vec2 a; layout(offset = 0) float b;", 48},
    };
    for (size_t i = 0; i < DM_COUNT_OF(blocks); i++) {
        char text[256];
        snprintf(text, sizeof(text),
                 GLSL "struct Part { vec4 x; float y; };\nlayout(push_constant) uniform P { %s } p;\n"
                      "void f() { p.a == p.a; }\nvoid main() { f(); }",
                 blocks[i].members);
        struct words module = compile(text, "comp", "");
        struct dm_spirv_options options = {"main", DM_SPIRV_COMPUTE, .push_offset = blocks[i].end};
        struct dm_spirv_result result = instrument(module, options, "vulkan1.0");
        dm_spirv_result_finish(&result);
        options.push_offset -= 8;
        assert_false(
            dm_spirv_instrument(module.items, module.count, &options, &result, &(struct dm_error){""}));
        free(module.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_stage_stays_valid),
        cmocka_unit_test(marking_footprints_stays_valid),
        cmocka_unit_test(a_vulkan_1_0_module_stays_one),
        cmocka_unit_test(each_line_weighs_what_the_manual_says),
        cmocka_unit_test(tests_move_early_only_when_nothing_can_tell),
        cmocka_unit_test(each_entry_point_is_counted_alone),
        cmocka_unit_test(the_address_fits_straight_after_any_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
