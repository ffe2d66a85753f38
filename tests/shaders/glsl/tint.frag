#version 460

// The derivative is 1, unless marking a footprint has upset the helper invocations.
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(gl_FragCoord.xy * dFdx(gl_FragCoord.x) - 0.5, 0, 255) / 255;
}
