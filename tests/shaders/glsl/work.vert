#version 460
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

void main()
{
    gl_Position = corners[gl_VertexIndex];
    work(gl_VertexIndex);
}
