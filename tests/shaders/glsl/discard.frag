#version 460
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(location = 0) out vec4 color;
layout(constant_id = 0) const float discarded_rows = 0;

void main()
{
    color = vec4(work(int(gl_FragCoord.x) % 3)); // 2 ALU
    if (gl_FragCoord.y < discarded_rows)         // 1 ALU, 1 branch
        discard;
}
