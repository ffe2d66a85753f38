#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/spirv/program.h"

/* Ids end in the line of their statement. */
struct printer {
    const struct program *program;
    FILE *file;
};

static const char declarations[] =
    "%file = OpString \"random.glsl\"\n"
    "OpDecorate %words ArrayStride 4\nOpDecorate %Data Block\nOpMemberDecorate %Data 0 Offset 0\n"
    "OpDecorate %data DescriptorSet 0\nOpDecorate %data Binding 0\n"
    "OpDecorate %texture DescriptorSet 0\nOpDecorate %texture Binding 1\n"
    "OpDecorate %Push Block\nOpMemberDecorate %Push 0 Offset 0\nOpMemberDecorate %Push 1 Offset 8\n"
    "OpDecorate %spare SpecId 0\n";

static const char types[] =
    "%void = OpTypeVoid\n%procedure = OpTypeFunction %void\n%bool = OpTypeBool\n%uint = OpTypeInt 32 0\n"
    "%float = OpTypeFloat 32\n%vec2 = OpTypeVector %float 2\n%vec4 = OpTypeVector %float 4\n"
    "%uvec3 = OpTypeVector %uint 3\n%uvec4 = OpTypeVector %uint 4\n%mat2x4 = OpTypeMatrix %vec4 2\n"
    "%f1 = OpConstant %float 1\n%v2 = OpConstantComposite %vec2 %f1 %f1\n"
    "%v4 = OpConstantComposite %vec4 %f1 %f1 %f1 %f1\n%m = OpConstantComposite %mat2x4 %v4 %v4\n"
    "%pitch = OpConstant %uint 2048\n%golden = OpConstant %uint 2654435761\n"
    "%factor = OpConstant %uint 1664525\n%spare = OpSpecConstant %uint 60000\n"
    "%words = OpTypeRuntimeArray %uint\n%Data = OpTypeStruct %words\n"
    "%data_pointer = OpTypePointer StorageBuffer %Data\n%data = OpVariable %data_pointer StorageBuffer\n"
    "%cell = OpTypePointer StorageBuffer %uint\n"
    "%image = OpTypeImage %float 2D 0 0 0 1 Unknown\n%sampled = OpTypeSampledImage %image\n"
    "%texture_pointer = OpTypePointer UniformConstant %sampled\n"
    "%texture = OpVariable %texture_pointer UniformConstant\n"
    "%Push = OpTypeStruct %vec2 %uint\n%push_pointer = OpTypePointer PushConstant %Push\n"
    "%push = OpVariable %push_pointer PushConstant\n%pushed_uint = OpTypePointer PushConstant %uint\n"
    "%private = OpTypePointer Private %uint\n%x = OpVariable %private Private\n"
    "%index = OpVariable %private Private\n";

/* In the text, $ stands for the line, and # for the next argument. */
static void print(const struct printer *printer, uint32_t line, const char *text, ...)
{
    va_list arguments;
    va_start(arguments, text);
    if (line)
        fprintf(printer->file, "OpLine %%file %u 0\n", line);
    for (; *text; text++) {
        if (*text == '$' || *text == '#')
            fprintf(printer->file, "%u", *text == '$' ? line : va_arg(arguments, uint32_t));
        else
            fputc(*text, printer->file);
    }
    fputc('\n', printer->file);
    va_end(arguments);
}

static void print_list(const struct printer *printer, uint32_t line, uint32_t loop);

static void print_loop(const struct printer *printer, uint32_t line)
{
    const struct statement *loop = &printer->program->statements[line];
    print(printer, line,
          "OpBranch %before$\n%before$ = OpLabel\nOpBranch %header$\n%header$ = OpLabel\n"
          "%i$ = OpPhi %uint %u0 %before$ %more$ %continue$");
    if (loop->kind == WHILE)
        print(printer, line,
              "%c$ = OpULessThan %bool %i$ %bits$\nOpLoopMerge %merge$ %continue$ None\n"
              "OpBranchConditional %c$ %body$ %merge$\n%body$ = OpLabel");
    else
        print(printer, line, "OpLoopMerge %merge$ %continue$ None\nOpBranch %body$\n%body$ = OpLabel");
    print_list(printer, loop->body, line);
    print(printer, line, "OpBranch %continue$\n%continue$ = OpLabel");
    print(printer, line, "%more$ = OpIAdd %uint %i$ %u1");
    if (loop->kind == WHILE)
        print(printer, line, "OpBranch %header$\n%merge$ = OpLabel");
    else
        print(printer, line,
              "%c$ = OpULessThan %bool %more$ %bits$\nOpBranchConditional %c$ %header$ %merge$\n"
              "%merge$ = OpLabel");
}

static void print_jump(const struct printer *printer, uint32_t line, uint32_t loop)
{
    const struct statement *jump = &printer->program->statements[line];
    print(printer, line,
          "%c$ = OpIEqual %bool %bits$ %u0\nOpSelectionMerge %merge$ None\n"
          "OpBranchConditional %c$ %body$ %merge$\n%body$ = OpLabel");
    if (jump->kind == BREAK || jump->kind == CONTINUE)
        print(printer, line, jump->kind == BREAK ? "OpBranch %merge#" : "OpBranch %continue#", loop);
    else if (jump->kind == RETURN)
        print(printer, line, "OpReturn");
    else if (jump->kind == KILL)
        print(printer, line, printer->program->minor_version < 6 ? "OpKill" : "OpTerminateInvocation");
    else /* What follows a demotion runs, but must not count. */
        print(printer, line, "OpDemoteToHelperInvocation\n%r$ = OpFAdd %vec4 %v4 %v4\nOpBranch %merge$");
    print(printer, 0, "%merge# = OpLabel", line);
}

static void print_decision(const struct printer *printer, uint32_t line, uint32_t loop)
{
    const struct statement *statement = &printer->program->statements[line];
    print(printer, line,
          "%a$ = OpLoad %uint %x\n%b$ = OpShiftRightLogical %uint %a$ %u#\n"
          "%bits$ = OpBitwiseAnd %uint %b$ %u3",
          statement->shift);
    if (statement->kind == IF) {
        print(printer, line,
              "%c$ = OpULessThan %bool %bits$ %u2\nOpSelectionMerge %merge$ None\n"
              "OpBranchConditional %c$ %body$ %other$\n%body$ = OpLabel");
        print_list(printer, statement->body, loop);
        print(printer, line, "OpBranch %yes$\n%yes$ = OpLabel\nOpBranch %merge$\n%other$ = OpLabel");
        print_list(printer, statement->other, loop);
        print(printer, line,
              "OpBranch %no$\n%no$ = OpLabel\nOpBranch %merge$\n%merge$ = OpLabel\n"
              "%p$ = OpPhi %uint %u# %yes$ %u1 %no$",
              statement->value);
        print(printer, line, "%d$ = OpLoad %uint %x\n%e$ = OpBitwiseXor %uint %d$ %p$\nOpStore %x %e$");
    } else if (statement->kind == SWITCH) {
        print(printer, line,
              "OpSelectionMerge %merge$ None\nOpSwitch %bits$ %merge$ 0 %body$ 1 %other$\n"
              "%body$ = OpLabel");
        print_list(printer, statement->body, loop);
        print(printer, line, "OpBranch %other$\n%other$ = OpLabel");
        print_list(printer, statement->other, loop);
        print(printer, line, "OpBranch %merge$\n%merge$ = OpLabel");
    } else if (statement->kind == WHILE || statement->kind == DO_WHILE) {
        print_loop(printer, line);
    } else {
        print_jump(printer, line, loop);
    }
}

static void print_list(const struct printer *printer, uint32_t line, uint32_t loop)
{
    for (; line; line = printer->program->statements[line].next) {
        const struct statement *statement = &printer->program->statements[line];
        if (statement->kind == STEP)
            print(printer, line,
                  "%a$ = OpLoad %uint %x\n%b$ = OpIMul %uint %a$ %factor\n"
                  "%c$ = OpIAdd %uint %b$ %u#\nOpStore %x %c$",
                  statement->value);
        else if (statement->kind == WORK)
            print(printer, line, program_works[statement->value].text);
        else if (statement->kind == STORE)
            print(printer, line,
                  "%a$ = OpLoad %uint %x\n%b$ = OpLoad %uint %index\n"
                  "%c$ = OpAccessChain %cell %data %u0 %b$\nOpStore %c$ %a$");
        else if (statement->kind == CALL)
            print(printer, line, "%r$ = OpFunctionCall %void %function#", statement->value);
        else
            print_decision(printer, line, loop);
    }
}

static void print_preamble(const struct printer *printer)
{
    const struct program *program = printer->program;
    bool is_fragment = program->stage == DM_SPIRV_FRAGMENT;
    FILE *file = printer->file;
    fputs("OpCapability Shader\nOpCapability DemoteToHelperInvocation\n"
          "OpExtension \"SPV_EXT_demote_to_helper_invocation\"\n"
          "OpExtension \"SPV_KHR_storage_buffer_storage_class\"\n"
          "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n",
          file);
    fprintf(file, "OpEntryPoint %s %%function0 \"main\" %%position", is_fragment ? "Fragment" : "GLCompute");
    if (program->minor_version >= 4)
        fprintf(file, " %%data %%texture %%x %%index %s", program->push_block ? "%push" : "");
    print(printer, 0,
          is_fragment ? "\nOpExecutionMode %function0 OriginUpperLeft"
                      : "\nOpExecutionMode %function0 LocalSize # 1 1",
          PROGRAM_LOCAL_SIZE);
    fprintf(file, "%sOpDecorate %%position BuiltIn %s\n%s", declarations,
            is_fragment ? "FragCoord" : "GlobalInvocationId", types);
    fprintf(file, "%%input = OpTypePointer Input %s\n%%position = OpVariable %%input Input\n",
            is_fragment ? "%vec4" : "%uvec3");
    for (uint32_t value = 0; value < 32; value++)
        print(printer, 0, "%u# = OpConstant %uint #", value, value);
}

static void print_prologue(const struct printer *printer)
{
    static const char *const pushes[] = {
        [NO_PUSH_BLOCK] = "%pushed = OpCopyObject %uint %u0",
        [PUSH_BLOCK_BY_MEMBER] =
            "%member = OpAccessChain %pushed_uint %push %u1\n%pushed = OpLoad %uint %member",
        [PUSH_BLOCK_AS_A_WHOLE] = "%whole = OpLoad %Push %push\n%pushed = OpCompositeExtract %uint %whole 1",
    };
    print(printer, 0, pushes[printer->program->push_block]);
    print(printer, 0,
          printer->program->stage == DM_SPIRV_FRAGMENT
              ? "%real = OpLoad %vec4 %position\n%at = OpConvertFToU %uvec4 %real"
              : "%at = OpLoad %uvec3 %position");
    print(printer, 0,
          "%column = OpCompositeExtract %uint %at 0\n%row = OpCompositeExtract %uint %at 1\n"
          "%start = OpIMul %uint %row %pitch\n%own = OpIAdd %uint %start %column\nOpStore %index %own\n"
          "%mixed = OpIAdd %uint %own %pushed\n%seed = OpIMul %uint %mixed %golden\nOpStore %x %seed");
}

char *program_print(const struct program *program)
{
    char *text;
    size_t size;
    struct printer printer = {program, open_memstream(&text, &size)};
    if (!printer.file)
        abort();
    print_preamble(&printer);
    for (uint32_t function = 0; function < PROGRAM_FUNCTIONS; function++) {
        print(&printer, 0, "%function# = OpFunction %void None %procedure\n%entry# = OpLabel", function,
              function);
        if (!function)
            print_prologue(&printer);
        print_list(&printer, program->functions[function], 0);
        print(&printer, 0, "OpReturn\nOpFunctionEnd");
    }
    fclose(printer.file);
    return text;
}
