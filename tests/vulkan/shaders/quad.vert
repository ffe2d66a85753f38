#version 450

// Triangles 0 1 2 and 3 4 5 cover the rectangle; so do the indices 0 1 2 2 1 5.
layout(push_constant) uniform Quad { vec4 rectangle; float depth; int iterations; } quad;
layout(location = 0) flat out int iterations;

void main()
{
    const vec2 corners[6] = vec2[](vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1));
    gl_Position = vec4(mix(quad.rectangle.xy, quad.rectangle.zw, corners[gl_VertexIndex % 6]), quad.depth, 1);
    iterations = quad.iterations;
}
