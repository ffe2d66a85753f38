#version 460
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(triangles) in;

void main()
{
    int lane = int(dot(gl_TessCoord, vec3(0, 1, 2))); // 4 ALU
    gl_Position = corners[lane];
    work(lane);
}
