#version 450

// A grid of square cells that covers the target. With indices its corners are numbered row by row;
// without, each cell has six vertices of its own.
layout(push_constant) uniform Grid { int cells; int is_indexed; float depth; float shift; } grid;

void main()
{
    const ivec2 corners[6] = ivec2[](ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(0, 1), ivec2(1, 0), ivec2(1, 1));
    int cell = gl_VertexIndex / 6;
    ivec2 corner = grid.is_indexed != 0
        ? ivec2(gl_VertexIndex % (grid.cells + 1), gl_VertexIndex / (grid.cells + 1))
        : ivec2(cell % grid.cells, cell / grid.cells) + corners[gl_VertexIndex % 6];
    gl_Position = vec4(2 * vec2(corner) / grid.cells - 1 + vec2(grid.shift, 0), grid.depth, 1);
}
