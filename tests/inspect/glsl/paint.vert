#version 450

// Any three vertices in a row cover the viewport.
layout(push_constant) uniform Paint { vec4 color; float depth, grain; } paint;

void main()
{
    int corner = gl_VertexIndex % 3;
    gl_Position = vec4(corner == 1 ? 3 : -1, corner == 2 ? 3 : -1, paint.depth, 1);
}
