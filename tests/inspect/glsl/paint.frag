#version 450

// Grain makes a picture as hard to pack as a textured scene.
layout(push_constant) uniform Paint { vec4 color; float depth, grain; } paint;
layout(location = 0) out vec4 color;

void main()
{
    vec3 noise = fract(sin(dot(gl_FragCoord.xy, vec2(1.7, 9.2)) + vec3(0, 1, 2)) * 1000);
    color = paint.color + vec4(paint.grain * noise, 0);
}
