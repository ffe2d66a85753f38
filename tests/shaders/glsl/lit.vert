#version 460

// A rippled grid of 64 by 64 cells.
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;

void main()
{
    const ivec2 corners[6] = ivec2[](ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(0, 1), ivec2(1, 0), ivec2(1, 1));
    int cell = gl_VertexIndex / 6;
    vec2 place = vec2(ivec2(cell % 64, cell / 64) + corners[gl_VertexIndex % 6]) / 32 - 1;
    position = vec3(place, 0.5 + 0.1 * sin(9 * place.x) * cos(7 * place.y));
    normal = normalize(vec3(cos(9 * place.x), sin(7 * place.y), 2));
    gl_Position = vec4(position, 1);
}
