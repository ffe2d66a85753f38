#version 460
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(location = 0) out vec4 color;
layout(set = 1, binding = 0) uniform Factor { float factor; };

void main()
{
    color = vec4(factor * work(int(gl_FragCoord.x) % 3)); // 3 ALU, 4 bytes read
}
