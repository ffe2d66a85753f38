#version 450

layout(set = 0, binding = 1) uniform sampler2D single;
layout(set = 0, binding = 2) uniform sampler2D pair[2];
layout(location = 0) out vec4 color;

void main()
{
    color = texture(single, vec2(0)) + texture(pair[0], vec2(0)) + texture(pair[1], vec2(0));
}
