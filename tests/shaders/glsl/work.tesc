#version 460
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(vertices = 3) out;

void main()
{
    gl_TessLevelInner[0] = gl_TessLevelOuter[gl_InvocationID] = 1;
    work(gl_InvocationID);
}
