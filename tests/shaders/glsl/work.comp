#version 460
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(local_size_x = 48) in;
layout(binding = 2) buffer Results { uint runs; float values[]; } results;

void main()
{
    results.values[gl_GlobalInvocationID.x] = work(int(gl_LocalInvocationIndex % 3)); // 1 ALU, 4 bytes
    atomicAdd(results.runs, 1);
}
