#version 460
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(triangles, invocations = 3) in;
layout(triangle_strip, max_vertices = 3) out;

void main()
{
    gl_Position = gl_in[0].gl_Position;
    EmitVertex();
    gl_Position = gl_in[1].gl_Position;
    EmitVertex();
    gl_Position = gl_in[2].gl_Position;
    EmitVertex();
    work(gl_InvocationID);
}
