#version 460
#extension GL_GOOGLE_include_directive : require
// Like llama.cpp's, this declares more push constants than its layout has.
#define UNUSED_PUSH layout(offset = 252) int unused;
#include "work.glsl"

layout(local_size_x = 3) in;
layout(binding = 2) buffer Results { float values[]; } results;

void main()
{
    results.values[gl_LocalInvocationIndex] = work(int(gl_LocalInvocationIndex));
}
