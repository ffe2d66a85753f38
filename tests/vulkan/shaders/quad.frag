#version 450

// A negative count discards the left 32 columns.
layout(location = 0) flat in int iterations;
layout(location = 0) out vec4 color;

void main()
{
    if (iterations < 0 && gl_FragCoord.x < 32)
        discard;
    float value = gl_FragCoord.x * gl_FragCoord.y;
    for (int i = 0; i < iterations; i++)
        value = sin(value) + 1.5;
    color = vec4(fract(value));
}
