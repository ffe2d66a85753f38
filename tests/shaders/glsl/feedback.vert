#version 460
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out float result;

void main()
{
    gl_Position = corners[gl_VertexIndex];
    result = work(gl_VertexIndex);
}
