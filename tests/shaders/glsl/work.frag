#version 460
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(location = 0) out vec4 color;

void main()
{
    color = vec4(work(int(gl_FragCoord.x) % 3)); // 2 ALU
}
