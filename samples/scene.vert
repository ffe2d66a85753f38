#version 450

// A grid of quads over a rectangle, six vertices each.
layout(push_constant) uniform Draw { vec4 rectangle; int cells; int iterations; } draw;
layout(location = 0) flat out int iterations;

void main()
{
    const vec2 corners[6] = vec2[](vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1));
    int cell = gl_VertexIndex / 6;
    vec2 position = (vec2(cell % draw.cells, cell / draw.cells) + corners[gl_VertexIndex % 6]) / draw.cells;
    gl_Position = vec4(mix(draw.rectangle.xy, draw.rectangle.zw, position), 0, 1);
    iterations = draw.iterations;
}
