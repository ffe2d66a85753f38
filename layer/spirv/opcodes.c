#define SPV_ENABLE_UTILITY_CODE
#include "layer/spirv/opcodes.h"

#include "base/array.h"

/* spirv.h has only an inline definition. */
extern inline void SpvHasResultAndType(SpvOp opcode, bool *has_result, bool *has_type);

/* Newer than the oldest headers that we build with. Each has a type and a result. */
enum {
    OP_EXT_INST_WITH_FORWARD_REFS = 4433,
    OP_CONSTANT_COMPOSITE_REPLICATE = 4461,
    OP_SPEC_CONSTANT_COMPOSITE_REPLICATE = 4462,
    OP_COMPOSITE_CONSTRUCT_REPLICATE = 4463,
    OP_GROUP_QUAD_ALL = 5110,
    OP_GROUP_QUAD_ANY = 5111,
};

bool dm_spirv_is_cooperative(uint32_t opcode)
{
    enum {
        OP_TYPE_COOPERATIVE_MATRIX = 4456,
        OP_TYPE_TENSOR_LAYOUT = 5370
    };
    return opcode == OP_TYPE_COOPERATIVE_MATRIX || opcode == OP_TYPE_TENSOR_LAYOUT ||
           opcode == SpvOpTypeCooperativeMatrixNV;
}

/* In ascending order. */
static const struct range {
    uint16_t first, last;
    uint8_t kind;
    bool is_new;
} ranges[] = {
#define RANGE(first, last, kind) \
    { \
        SpvOp##first, SpvOp##last, DM_OP_##kind, false \
    }
#define ONE(name, kind) RANGE(name, name, kind)
    RANGE(Nop, Undef, ANYWHERE),
    RANGE(SourceContinued, String, PREAMBLE),
    ONE(Line, ANYWHERE),
    RANGE(Extension, ExtInstImport, PREAMBLE),
    ONE(ExtInst, ANYWHERE),
    RANGE(MemoryModel, Capability, PREAMBLE),
    RANGE(TypeVoid, TypeFunction, DECLARATION),
    ONE(TypeForwardPointer, DECLARATION),
    RANGE(ConstantTrue, ConstantNull, DECLARATION),
    RANGE(SpecConstantTrue, SpecConstantOp, DECLARATION),
    RANGE(Function, FunctionEnd, FUNCTION),
    ONE(FunctionCall, FREE),
    ONE(Variable, ANYWHERE),
    ONE(ImageTexelPointer, FREE),
    RANGE(Load, CopyMemory, MEMORY),
    RANGE(AccessChain, InBoundsPtrAccessChain, FREE),
    RANGE(Decorate, MemberDecorate, PREAMBLE),
    RANGE(VectorExtractDynamic, Transpose, FREE),
    ONE(SampledImage, FREE),
    RANGE(ImageSampleImplicitLod, ImageWrite, TEXTURE),
    RANGE(Image, ImageQuerySamples, FREE),
    RANGE(ConvertFToU, QuantizeToF16, ALU),
    ONE(ConvertPtrToU, FREE),
    ONE(ConvertUToPtr, FREE),
    ONE(Bitcast, FREE),
    RANGE(SNegate, MatrixTimesScalar, ALU),
    RANGE(VectorTimesMatrix, OuterProduct, ALU),
    RANGE(Dot, SMulExtended, ALU_OPERAND),
    RANGE(Any, All, ALU_OPERAND),
    RANGE(IsNan, FUnordGreaterThanEqual, ALU),
    RANGE(ShiftRightLogical, BitCount, ALU),
    RANGE(DPdx, FwidthCoarse, ALU),
    RANGE(EmitVertex, EndStreamPrimitive, FREE),
    RANGE(ControlBarrier, MemoryBarrier, FREE),
    RANGE(AtomicLoad, AtomicXor, ATOMIC),
    RANGE(Phi, SelectionMerge, FREE),
    ONE(Label, FUNCTION),
    RANGE(Branch, Unreachable, TERMINATOR),
    RANGE(GroupAll, GroupSMax, ALU),
    RANGE(ImageSparseSampleImplicitLod, ImageSparseDrefGather, TEXTURE),
    ONE(ImageSparseTexelsResident, ALU),
    ONE(NoLine, ANYWHERE),
    ONE(ImageSparseRead, TEXTURE),
    RANGE(ModuleProcessed, DecorateId, PREAMBLE),
    RANGE(GroupNonUniformElect, GroupNonUniformQuadSwap, ALU),
    ONE(CopyLogical, FREE),
    RANGE(PtrEqual, PtrDiff, ALU),
    ONE(TerminateInvocation, TERMINATOR),
    RANGE(SubgroupBallotKHR, SubgroupFirstInvocationKHR, ALU),
    RANGE(SubgroupAllKHR, SubgroupReadInvocationKHR, ALU),
    {OP_EXT_INST_WITH_FORWARD_REFS, OP_EXT_INST_WITH_FORWARD_REFS, DM_OP_ANYWHERE, true},
    ONE(ConvertUToAccelerationStructureKHR, FREE),
    RANGE(SDot, SUDotAccSat, ALU_OPERAND),
    {OP_CONSTANT_COMPOSITE_REPLICATE, OP_SPEC_CONSTANT_COMPOSITE_REPLICATE, DM_OP_DECLARATION, true},
    {OP_COMPOSITE_CONSTRUCT_REPLICATE, OP_COMPOSITE_CONSTRUCT_REPLICATE, DM_OP_FREE, true},
    ONE(TypeRayQueryKHR, DECLARATION),
    RANGE(RayQueryInitializeKHR, RayQueryProceedKHR, FREE),
    ONE(RayQueryGetIntersectionTypeKHR, FREE),
    RANGE(GroupIAddNonUniformAMD, GroupSMaxNonUniformAMD, ALU),
    RANGE(FragmentMaskFetchAMD, FragmentFetchAMD, TEXTURE),
    ONE(ReadClockKHR, FREE),
    {OP_GROUP_QUAD_ALL, OP_GROUP_QUAD_ANY, DM_OP_ALU, true},
    ONE(ImageSampleFootprintNV, TEXTURE),
    ONE(EmitMeshTasksEXT, TERMINATOR),
    ONE(SetMeshOutputsEXT, FREE),
    ONE(GroupNonUniformPartitionNV, ALU),
    ONE(WritePackedPrimitiveIndices4x8NV, FREE),
    ONE(TypeAccelerationStructureKHR, DECLARATION),
    RANGE(BeginInvocationInterlockEXT, EndInvocationInterlockEXT, FREE),
    RANGE(DemoteToHelperInvocation, IsHelperInvocationEXT, FREE),
    RANGE(AtomicFMinEXT, AtomicFMaxEXT, ATOMIC),
    RANGE(AssumeTrueKHR, ExpectKHR, FREE),
    RANGE(DecorateString, MemberDecorateString, PREAMBLE),
    RANGE(RayQueryGetRayTMinKHR, RayQueryGetIntersectionWorldToObjectKHR, FREE),
    ONE(AtomicFAddEXT, ATOMIC),
};

struct dm_spirv_opcode dm_spirv_describe(uint32_t opcode)
{
    const struct range *range = ranges;
    for (size_t count = DM_COUNT_OF(ranges); count > 1; count -= count / 2)
        range += range[count / 2].first <= opcode ? count / 2 : 0;
    if (opcode > range->last)
        return (struct dm_spirv_opcode){.kind = DM_OP_UNKNOWN};

    struct dm_spirv_opcode description = {range->kind, true, true};
    if (!range->is_new)
        SpvHasResultAndType(opcode, &description.has_result, &description.has_type);
    return description;
}
