#version 460
#extension GL_GOOGLE_include_directive : require
// As some programs do, this declares more push constants than its layout has.
#define UNUSED_PUSH layout(offset = 252) int unused;
#include "work.glsl"

layout(location = 0) out vec4 color;

void main()
{
    color = vec4(work(int(gl_FragCoord.x) % 3));
}
